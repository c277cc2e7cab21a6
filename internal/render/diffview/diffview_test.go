package diffview

import (
	"encoding/json"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/analyze/diff"
	"github.com/passtime/passtime/internal/analyze/verdict"
	"github.com/passtime/passtime/report"
)

// side has a run for each time. The pass that is named takes that long, on one input, beside a steady one.
func side(name string, times ...time.Duration) (runs []*analyze.Summary) {
	for _, d := range times {
		d *= time.Millisecond
		runs = append(runs, &analyze.Summary{Snapshot: &report.Snapshot{
			Elapsed: d + 100*time.Millisecond,
			Rows: []report.Row{
				{Group: "pass", Name: name, Count: 1, Self: d},
				{Group: "pass", Name: "steady", Count: 1, Self: 100 * time.Millisecond},
			},
			Inputs: []report.Input{{Group: "pass", Name: name, Detail: "big.go", Max: d}},
		}})
	}
	return runs
}

func written(t *testing.T, before, after []*analyze.Summary, write func(*Report, io.Writer) error) string {
	t.Helper()
	c, err := diff.Builds(before, after, diff.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var b strings.Builder
	if err := write(&Report{Comparison: c, Judgement: c.Judge(diff.Gate{Percent: 20}), Old: "main", New: "branch"}, &b); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestText(t *testing.T) {
	got := written(t, side("a\n", 100, 104, 96, 102, 98), side("a\n", 130, 134, 126, 132, 128), (*Report).WriteText)
	want := `The elapsed time rose by 15.0% (+11.9% to +18.2%), from 200ms to 230ms: a\n takes 30.0ms longer, mostly on big.go.
The gate failed, over 20% slower: a\n: 100ms -> 130ms (+30.0%, +23.5% to +36.7%).

old: main
new: branch

  name          old run  new run    delta  change          interval
  Elapsed time    200ms    230ms  +30.0ms  +15.0%  +11.9% to +18.2%

  name    old self  new self    delta  change          interval  count
  a\n        100ms     130ms  +30.0ms  +30.0%  +23.5% to +36.7%      1
  steady     100ms     100ms        0       ~    +0.0% to +0.0%      1
  Total      200ms     230ms  +30.0ms  +15.0%  +11.9% to +18.2%      2

Figures are medians. An interval holds the true change with at least 95% confidence, and ~ marks one that includes 0.
`
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestMarkdownKeepsNamesAsText(t *testing.T) {
	const name = "`a|b` <img> @all **"
	got := written(t, side(name, 100), side(name, 200), (*Report).WriteMarkdown)
	for _, want := range []string{
		"**The elapsed time rose by 50.0%, from 200ms to 300ms: `` " + name + " `` takes 100ms longer, mostly on `big.go`.**\n",
		"\n|:--|--:|--:|--:|--:|--:|\n| `` `a\\|b` <img> @all ** `` | 100ms | 200ms | +100ms | +100.0% | 1 |\n",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
	if got, want := prose.Replace("<b>@all [x](y) #1"), `&lt;b&gt;@<!---->all \[x\](y) #<!---->1`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestJSON(t *testing.T) {
	text := written(t, side("a", 100, 104, 96, 102, 98), side("a", 130, 134, 126, 132, 128), (*Report).WriteJSON)
	var got document
	if err := json.Unmarshal([]byte(text), &got); err != nil {
		t.Fatal(err)
	}
	whole := got.Whole[0]
	if !strings.HasPrefix(text, "{\n  \"answer\": \"The elapsed time rose") || got.Gate.Outcome != diff.Failed ||
		got.Cause.Input != "big.go" ||
		*whole.Old.Cost != 200e6 || *whole.Delta != 30e6 || whole.Interval[0] <= 0 || !got.Passes[1].Noise {
		t.Errorf("got\n%s", text)
	}
}

func TestCrashIsNoSpeedUp(t *testing.T) {
	before := side("a", 100)
	before[0].Command = &verdict.Command{Endings: []verdict.Ending{{}}}
	after := side("a", 1)
	after[0].Command = &verdict.Command{Endings: []verdict.Ending{{Status: 139, Signal: "segmentation fault"}}}
	const want = "The runs cannot be compared: the old side ended with status 0, " +
		"and the new side ended with a signal (segmentation fault).\nThe gate could not judge"
	if got := written(t, before, after, (*Report).WriteText); !strings.HasPrefix(got, want) {
		t.Errorf("got\n%s", got)
	}
}
