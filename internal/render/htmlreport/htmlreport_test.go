package htmlreport

import (
	"bytes"
	"encoding/json"
	"errors"
	"html"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/render/units"
	"github.com/passtime/passtime/report"
)

func write(t *testing.T, s *report.Snapshot) string {
	t.Helper()
	var b bytes.Buffer
	if err := Write(&b, &analyze.Summary{Snapshot: s}); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func dataOf(s *report.Snapshot) *data { return summaryData(&analyze.Summary{Snapshot: s}) }

func between(t *testing.T, page, opening, closing string) string {
	t.Helper()
	_, rest, opened := strings.Cut(page, opening)
	inside, _, closed := strings.Cut(rest, closing)
	if !opened || !closed {
		t.Fatalf("the page has no %s...%s", opening, closing)
	}
	return inside
}

func TestPolicyAdmitsOnlyThePage(t *testing.T) {
	page := write(t, &report.Snapshot{})
	policy := html.UnescapeString(between(t, page, `"Content-Security-Policy" content="`, `"`))
	for _, want := range []string{
		"default-src 'none';",
		"script-src " + hash(between(t, page, `<script type="module">`, "</script>")) + ";",
		"style-src " + hash(between(t, page, "<style>", "</style>")) + ";",
	} {
		if !strings.Contains(policy, want) {
			t.Errorf("policy %q lacks %q", policy, want)
		}
	}
	if found := regexp.MustCompile(`https?:|\bsrc=|url\(|@import|innerHTML`).FindString(page); found != "" {
		t.Errorf("the page contains %q", found)
	}
}

func TestEverySourceIsInlined(t *testing.T) {
	page := write(t, &report.Snapshot{})
	entries, err := fs.ReadDir(sources, "page")
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range entries {
		if e.Name() != "report.html" && !strings.Contains(page, source(e.Name())) {
			t.Errorf("%s is not in the page", e.Name())
		}
	}
}

func TestTextStaysInTheDataBlock(t *testing.T) {
	const name = "</script><!--<b>&\n\u202e\xff"
	s := &report.Snapshot{
		Rows:      []report.Row{{Group: name, Name: name, Slowest: name}},
		Problems:  []report.Problem{{Kind: name, Name: name}},
		Processes: []report.Process{{Name: name, Events: []report.Event{{Name: name}}}},
	}
	page := write(t, s)
	blank := write(t, &report.Snapshot{})
	const opening = `type="application/json">`
	block := between(t, page, opening, "</script>")
	if strings.Replace(page, block, "", 1) != strings.Replace(blank, between(t, blank, opening, "</script>"), "", 1) {
		t.Error("the snapshot changed the page outside the data block")
	}
	var d data
	if err := json.Unmarshal([]byte(block), &d); err != nil || strings.Contains(block, "<") {
		t.Fatalf("block %s: %v", block, err)
	}
	if got, want := d.Strings[d.Rows.Label[0]], `</script><!--<b>&\n\u202e\xff`; got != want {
		t.Errorf("label %q, want %q", got, want)
	}
	if write(t, s) != page {
		t.Error("a second page differs")
	}
}

func TestTreeDepthsHaveParents(t *testing.T) {
	d := dataOf(&report.Snapshot{Tree: []report.Node{{Depth: 2}, {Depth: 5}, {Depth: 2}, {Depth: -1}}})
	if want := []int{0, 1, 2, 0}; !slices.Equal(d.Tree.Depth, want) {
		t.Errorf("depths %v, want %v", d.Tree.Depth, want)
	}
}

func TestTimelineLayout(t *testing.T) {
	origin := time.Unix(1000, 0)
	s := &report.Snapshot{Processes: []report.Process{
		{Start: origin.Add(100), Events: []report.Event{
			{Lane: 2, Name: "other lane", Start: 1, Duration: 1},
			{Lane: 1, Name: "overlaps", Start: 8, Duration: 6},
			{Lane: 1, Name: "child", Start: 0, Duration: 4},
			{Lane: 1, Name: "parent", Start: 0, Duration: 10},
			{Lane: 1, Name: "sibling", Start: 4, Duration: 2},
			{Lane: 1, Name: "next", Start: 14, Duration: 1, Unfinished: true},
		}},
		{Start: origin, Events: []report.Event{{Lane: 1, Name: "earlier", Start: 3}}},
	}}
	d := dataOf(s)
	var names []string
	for _, r := range d.Timeline.Name {
		names = append(names, d.Strings[r])
	}
	tl := &d.Timeline
	if !slices.Equal(names, []string{"parent", "child", "sibling", "overlaps", "next", "other lane", "earlier"}) ||
		!slices.Equal(tl.Depth, []int{0, 1, 1, 1, 0, 0, 0}) ||
		!slices.Equal(tl.Start, []time.Duration{100, 100, 104, 108, 114, 101, 3}) ||
		!slices.Equal(tl.Unfinished, []int{4}) || len(tl.Lanes) != 3 {
		t.Errorf("names %q in %+v", names, *tl)
	}
	if s.Processes[0].Events[0].Name != "other lane" {
		t.Error("the snapshot was reordered")
	}
}

func TestEventLimitKeepsTheLongest(t *testing.T) {
	var p report.Process
	for i, length := range []time.Duration{5, 1, 5, 9, 5, 2} {
		p.Events = append(p.Events, report.Event{Start: time.Duration(10 * i), Duration: length})
	}
	d := dataOf(&report.Snapshot{})
	d.addTimeline([]report.Process{p}, time.Time{}, 3)
	if want := []time.Duration{5, 5, 9}; !slices.Equal(d.Timeline.Duration, want) || d.Timeline.Omitted != 3 {
		t.Errorf("kept %v and omitted %d, want %v and 3", d.Timeline.Duration, d.Timeline.Omitted, want)
	}
}

func TestWriteError(t *testing.T) {
	r, w := io.Pipe()
	if err := r.Close(); err != nil {
		t.Fatal(err)
	}
	if err := Write(w, &analyze.Summary{Snapshot: &report.Snapshot{}}); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v, want %v", err, io.ErrClosedPipe)
	}
}

// The page cannot share the table's code for these, so it is held to the table's output.
func TestOpenRunsAsInTheTable(t *testing.T) {
	const ms = time.Millisecond
	s := &report.Snapshot{
		Elapsed: time.Second,
		Rows: []report.Row{
			{Name: "stuck", Count: 2, Self: 906 * ms, Max: 4 * ms, Slowest: "harmless"},
			{Name: "brief", Count: 2, Self: 25 * ms, Max: 20 * ms, Slowest: "long"},
		},
		Processes: []report.Process{{Open: []report.OpenSpan{
			{Name: "brief", Detail: "outer", Age: 950 * ms, Attached: true},
			{Name: "stuck", Depth: 1, Age: 900 * ms, Self: 900 * ms},
			{Name: "brief", Detail: "short", Age: ms, Self: ms},
		}}},
	}
	var table strings.Builder
	if err := report.WriteTable(&table, s); err != nil {
		t.Fatal(err)
	}
	d := dataOf(s)
	means := d.Rows.Figures[slices.IndexFunc(d.Rows.Figures, func(f figure) bool { return f.Name == "mean" })].Values
	if len(d.Rows.Running) != 2 || !slices.Equal(means, []int64{3e6, 12e6}) {
		t.Fatalf("running %v, means %v", d.Rows.Running, means)
	}
	run := d.Rows.Running[0]
	for _, want := range []string{
		`% +\S+ +` + units.Duration(time.Duration(means[0])), `% +\S+ +` + units.Duration(time.Duration(means[1])),
		s.Rows[run.Row].Name + " is still running on " + d.Strings[run.Input] + ", for " + units.Duration(run.Age),
	} {
		if !regexp.MustCompile(want).MatchString(table.String()) {
			t.Errorf("the table lacks %q:\n%s", want, &table)
		}
	}
}
