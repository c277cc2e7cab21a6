package verdict_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/analyze/verdict"
	"github.com/passtime/passtime/internal/snapshot"
)

// withFunctions returns the evidence of a second with no spans. Each function is "CALLER NAME MILLISECONDS SELF", and on the path.
func withFunctions(t *testing.T, functions ...string) verdict.Evidence {
	e := evidence("")
	main := schedule.Row{Name: schedule.Name{Name: "main.main"}, Goroutine: true, Saving: new(500 * ms)}
	e.Schedule = &schedule.Schedule{Elapsed: time.Second, Rows: []schedule.Row{main}}
	for _, text := range functions {
		f := schedule.Function{Source: "main.go:1"}
		if _, err := fmt.Sscan(text, &f.Caller, &f.Name, &f.Time, &f.Self); err != nil {
			t.Fatal(err)
		}
		f.Time *= ms
		f.Self *= ms
		f.Saving = new(f.Time / 2)
		e.Schedule.Functions = append(e.Schedule.Functions, f)
	}
	e.Schedule.Functions = append(e.Schedule.Functions, schedule.Function{Name: "sort.Sort", Time: time.Second, Saving: new(500 * ms)})
	schedule.SortFunctions(e.Schedule.Functions)
	return e
}

func TestFunctionToFix(t *testing.T) {
	for want, functions := range map[string][]string{
		"deep":      {"- main.main 1000 0", "main.main check 800 100", "check deep 600 200", "deep deeper 300 300"},
		"largest":   {"- main.main 1000 0", "main.main run 990 0", "run largest 400 400", "run next 300 300", "run last 290 290"},
		"spreads":   {"- main.main 1000 0", "main.main spreads 990 0", "spreads rule 100 100"},
		"main.main": {"- main.main 1000 900", "main.main small 100 100"},
		"worker":    {"- worker 900 900", "- main.main 500 0", "main.main outer 500 0", "outer inner 500 500"},
		"odd":       {"odd even 900 300", "even odd 800 500"},
	} {
		if fix := verdict.Of(withFunctions(t, functions...)).Fix; fix.Culprit == nil || fix.Culprit.Name != want {
			t.Errorf("want %s, got %+v", want, fix.Culprit)
		}
	}
	if fix := verdict.Of(withFunctions(t, "- main.main 1000 0")).Fix; fix.Culprit != nil || !fix.Unclear {
		t.Errorf("with nothing but main.main, got %+v", fix)
	}
	e := withFunctions(t, "- nap 50 50")
	e.Schedule.Functions = append(e.Schedule.Functions, schedule.Function{Name: "work", Source: "main.go:9", Time: 900 * ms, Rough: true})
	if v := verdict.Of(e); !v.Fix.Unclear || len(e.Tree(&v, 10)) != 1 {
		t.Errorf("with too few samples of the work, got %+v and %+v", v.Fix, e.Tree(&v, 10))
	}
}

func TestTreeLeavesOutMereCallers(t *testing.T) {
	e := withFunctions(t, "- main.main 1000 0", "main.main run 1000 0", "run load 300 300", "run check 690 0", "check walk 680 680",
		"run tiny 10 10")
	v := verdict.Of(e)
	var lines []string
	for _, b := range e.Tree(&v, 10) {
		lines = append(lines, strings.Repeat(">", b.Depth)+b.Name)
	}
	if want := []string{"run", ">walk", ">load"}; !slices.Equal(lines, want) {
		t.Errorf("got %q, want %q", lines, want)
	}
}

func TestPassIsExplainedByItsDeepestOwnFunction(t *testing.T) {
	e := evidence(snapshot.CPU)
	e.Functions = snapshot.Lists{}
	for _, c := range []snapshot.Cost{
		{Name: "check", Depth: 2, Cumulative: 300 * ms},
		{Name: "forward", Depth: 3, Cumulative: 200 * ms},
		{Name: "intern", Depth: 4, Cumulative: 200 * ms},
		{Name: "minor", Depth: 5, Cumulative: 150 * ms},
		{Name: "sort.Sort", CPU: 160 * ms, Cumulative: 160 * ms},
	} {
		e.Functions.Add(snapshot.Key{Group: snapshot.PassGroup, Name: "(x)"}, c)
	}
	if l := verdict.Of(e).Leader; l.Own.Name != "intern" || l.Function.Name != "sort.Sort" {
		t.Errorf("got %+v, and then %+v", l.Own, l.Function)
	}
}

func TestUnseenTime(t *testing.T) {
	e := evidence("")
	e.Command = &verdict.Command{Elapsed: 2 * time.Second, Own: 300 * ms, Runs: 1}
	part := &schedule.Schedule{Elapsed: time.Second, Path: []schedule.Step{{Duration: time.Second}}}
	e.Schedule = schedule.Compose([]*schedule.Schedule{part}, time.Time{}, e.Command.Elapsed)
	want := verdict.Unseen{Unrecorded: time.Second, Elapsed: 2 * time.Second, Own: 300 * ms}
	if v := verdict.Of(e); v.Unseen == nil || *v.Unseen != want || v.Totals.Elapsed != want.Elapsed {
		t.Errorf("got %+v and %+v", v.Unseen, v.Totals)
	}
}
