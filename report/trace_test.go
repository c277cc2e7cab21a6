package report_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/passtime/passtime/internal/snapshot/tracefmt"
	"github.com/passtime/passtime/report"
)

func TestTrace(t *testing.T) {
	got := regexp.MustCompile(`"json":".*",`).ReplaceAllString(render(t, report.WriteTrace, sample()), `"json":"...",`)
	wantText(t, got, fmt.Sprintf(`{"traceEvents":[
{"pid":1,"tid":1,"ph":"M","ts":0,"cat":"","name":"passtime_version","args":{"version":2}},
{"pid":1,"tid":1,"ph":"M","ts":0,"cat":"","name":"passtime_snapshot","args":{"json":"...","last":true}},
{"pid":1,"tid":1,"ph":"M","ts":0,"cat":"","name":"process_name","args":{"name":"cc"}},
{"pid":1,"tid":1,"ph":"M","ts":0,"cat":"","name":"thread_name","args":{"name":"main","lane":5}},
{"pid":1,"tid":1,"ph":"X","ts":0,"cat":"pass","name":"codegen","dur":20000},
{"pid":1,"tid":2,"ph":"M","ts":0,"cat":"","name":"thread_name","args":{"name":"lane 9","lane":9}},
{"pid":1,"tid":2,"ph":"X","ts":11000,"cat":"pass,attach","name":"codegen","dur":9000,`+
		`"args":{"detail":"f","attached":true,"unfinished":true,"span":2}},
{"pid":1,"tid":1,"ph":"s","ts":11000,"cat":"flow","name":"attach","id":1},
{"pid":1,"tid":2,"ph":"f","ts":11000,"cat":"flow","name":"attach","id":1,"bp":"e"},
{"pid":1,"tid":3,"ph":"X","ts":0,"cat":"total","name":"Total codegen","dur":20000,"args":{"count":8,"avg ms":2.5}}
],"beginningOfTime":%d,"producer":"passtime"}
`, epoch.UnixMicro()))
}

func TestTraceRoundsEndpointsAndWritesParentsFirst(t *testing.T) {
	got := render(t, report.WriteTrace, &report.Snapshot{Processes: []report.Process{{Events: []report.Event{
		{Name: "child", Start: 1600, Duration: 1700}, // 2 + 2 would end after the parent
		{Name: "parent", Start: 1400, Duration: 2000},
	}}}})
	parent := strings.Index(got, `"ts":1,"cat":"","name":"parent","dur":2}`)
	child := strings.Index(got, `"ts":2,"cat":"","name":"child","dur":1}`)
	if parent < 0 || child < parent {
		t.Error(got)
	}
}

type traceEvent struct {
	Name string
	TID  int
	Args struct {
		JSON  string
		Count int
	}
}

func traceEvents(t *testing.T, trace []byte) []traceEvent {
	t.Helper()
	var file struct{ TraceEvents []traceEvent }
	if err := json.Unmarshal(trace, &file); err != nil {
		t.Fatal(err)
	}
	return file.TraceEvents
}

func TestTraceCarriesTheRestOfTheSnapshot(t *testing.T) {
	for pad := range 4 { // so that a piece ends at each byte of a character
		want := sample()
		want.Rows[0].Slowest = strings.Repeat("x", pad) + strings.Repeat("\U0001F600", 20000)
		var pieces []string
		for _, e := range traceEvents(t, []byte(render(t, report.WriteTrace, want))) {
			if e.Name == tracefmt.SnapshotEvent {
				pieces = append(pieces, e.Args.JSON)
			}
		}
		got, err := report.ReadJSON(strings.NewReader(strings.Join(pieces, "")))
		p := &want.Processes[0]
		p.Events = nil
		p.Lanes = nil
		p.Totals = nil
		if err != nil || len(pieces) < 2 || !reflect.DeepEqual(got, want) {
			t.Errorf("%d pieces, error %v, got %.100v", len(pieces), err, got)
		}
	}
}

func TestTotalsOfOldDrainsAreNotRewrittenForever(t *testing.T) {
	const (
		drains = 30
		names  = 100
	)
	var b bytes.Buffer
	var file tracefmt.File
	for i := range drains {
		p := report.Process{Totals: []report.Total{{Name: "always", Count: 1}}}
		for k := range names {
			p.Totals = append(p.Totals, report.Total{Name: fmt.Sprint(i, ".", k), Count: 1})
		}
		b.Truncate(b.Len() - file.Tail)
		if err := report.WriteTrace(tracefmt.Appender{Writer: &b, File: &file},
			&report.Snapshot{Processes: []report.Process{p}}); err != nil {
			t.Fatal(err)
		}
		if lines := bytes.Count(b.Bytes()[b.Len()-file.Tail:], []byte("\n")); lines > 1600 {
			t.Fatalf("after %d drains, %d lines are to be written again", i+1, lines)
		}
	}
	runs := 0
	threads := map[int]bool{}
	for _, e := range traceEvents(t, b.Bytes()) {
		if e.Args.Count > 0 && threads[e.TID] {
			t.Fatalf("%+v shares its thread", e)
		}
		runs += e.Args.Count
		threads[e.TID] = e.Args.Count > 0
	}
	if runs != drains*(names+1) {
		t.Errorf("the totals have %d runs", runs)
	}
}

func TestMissingRunsAreSummedUp(t *testing.T) {
	s := &report.Snapshot{Problems: []report.Problem{{Kind: report.NeverEnded, Name: "z", Count: 1}}}
	for i, name := range strings.Fields("a b c d e f g") {
		s.Problems = append(s.Problems, report.Problem{Kind: tracefmt.MissingRuns, Group: "pass", Name: name, Count: 10, Duration: ms << i})
	}
	wantText(t, render(t, report.WriteTable, s),
		`Missing: 70 run(s) are only in the traces' totals, as they were too short or too many to keep.
No count, mean or percentile includes them, and their time went to the spans around them, if any.
  name      runs    time
  g           10  64.0ms
  f           10  32.0ms
  e           10  16.0ms
  d           10  8.00ms
  c           10  4.00ms
  (2 more)    20

Problems:
  z: a span was still open at Flush (once)

`)
}
