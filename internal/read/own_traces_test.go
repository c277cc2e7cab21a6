package read_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/passtime/passtime/internal/analyze/timeline"
	"github.com/passtime/passtime/internal/config"
	"github.com/passtime/passtime/internal/output"
	"github.com/passtime/passtime/internal/output/flush"
	"github.com/passtime/passtime/internal/read/readtest"
	"github.com/passtime/passtime/internal/record/clock/faketime"
	"github.com/passtime/passtime/internal/snapshot/tracefmt"
	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
	"github.com/passtime/passtime/stack"
)

// A detailed is the JSON of -by=detail.
type detailed struct {
	report.Snapshot
	Concurrency timeline.Concurrency
	Details     []timeline.Detail
}

func detailsOf(t *testing.T, stdin string, paths ...string) (d detailed, lines string) {
	t.Helper()
	o := readtest.Report(readtest.Request{Format: "json", By: "detail", Stdin: stdin}, paths...)
	if err := json.Unmarshal([]byte(o.Text), &d); err != nil || o.Errors != "" || o.Warnings != "" {
		t.Fatalf("%v: %+v", err, o)
	}
	for _, detail := range d.Details {
		lines += fmt.Sprintf("%s[%s]×%d %v/%v\n", detail.Name, detail.Detail, detail.Count, detail.Self, detail.Elapsed)
	}
	return d, lines
}

func TestTraceAndSnapshotAgree(t *testing.T) {
	for _, perRun := range []bool{false, true} {
		s := readtest.VariedRun(registry.Options{Granularity: 2 * time.Millisecond, PerRun: perRun})
		trace := readtest.Written(t, report.WriteTrace, s)
		snapshot := readtest.Written(t, report.WriteJSON, s)
		requests := []readtest.Request{
			{Format: "table"}, {Format: "tree"}, {Format: "llvm"}, {Format: "bench"}, {By: "detail"},
		}
		for _, request := range requests {
			if got, want := readtest.Pipe(trace, request), readtest.Pipe(snapshot, request); got != want || got.Errors != "" {
				t.Errorf("%+v: from the trace\n%s%sand from the snapshot\n%s", request, got.Warnings+got.Errors, got.Text, want.Text)
			}
		}
		got, details := detailsOf(t, trace, "-")
		if !reflect.DeepEqual(got.Rows, s.Rows) || !strings.Contains(details, "hoist[f]×2 8ms/8ms") {
			t.Errorf("got %+v\n%s", got.Rows, details)
		}
		again := readtest.Pipe(trace, readtest.Request{Format: "trace"}).Text
		tree := readtest.Request{Format: "tree"}
		if got, want := readtest.Pipe(again, tree), readtest.Pipe(snapshot, tree); got != want {
			t.Errorf("through another trace, got\n%s%s", got.Warnings+got.Errors, got.Text)
		}
	}
}

func TestEventsAloneSayWhatIsMissing(t *testing.T) {
	readtest.Populate(t, map[string]string{
		"t": readtest.Written(t, readtest.EventsOnly, readtest.VariedRun(registry.Options{Granularity: 2 * time.Millisecond})),
	})
	want := []report.Problem{{Kind: tracefmt.MissingRuns, Group: "pass", Name: "short", Count: 5, Duration: 5 * time.Millisecond}}
	if got := readtest.Snapshot(t, "t").Problems; !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
	if out := readtest.Text(t, readtest.Request{}, "t"); !strings.Contains(out, "Missing: 5 run(s)") {
		t.Errorf("got\n%s", out)
	}
	if out := readtest.Text(t, readtest.Request{Filter: "gc"}, "t"); strings.Contains(out, "Missing") {
		t.Errorf("got\n%s", out)
	}
}

func TestRowsPrintedBeforeTheTrace(t *testing.T) {
	for _, others := range []bool{false, true} {
		r := readtest.NewTraced(registry.Options{})
		r.Spend(1, r.Start("parse"))
		if others {
			r.Spend(1, r.Group("link", "Linker").Timer("gc").Start())
		}
		r.Drain("pass")
		o := readtest.Pipe(readtest.Written(t, report.WriteTrace, r.Drain()), readtest.Request{})
		if strings.Contains(o.Text, "parse") == others || strings.Contains(o.Warnings, `group "pass" lack at least 1 run(s)`) != others {
			t.Errorf("got %+v", o)
		}
	}
}

func TestGroupsSurviveInEvents(t *testing.T) {
	for _, group := range []string{"scope", "wait", "total", "flow", "a,attach", "a,run"} {
		r := readtest.NewTraced(registry.Options{})
		s := r.Group(group, group).Timer("(wait)").Start()
		readtest.Delegate(s, func(a stack.Span) { r.Spend(2, a) })
		r.Spend(1, s)
		want := r.Drain()
		if got, _ := detailsOf(t, readtest.Written(t, readtest.EventsOnly, want), "-"); !reflect.DeepEqual(got.Rows, want.Rows) {
			t.Errorf("got %+v\nwant %+v", got.Rows, want.Rows)
		}
	}
}

// serve keeps one span open across five drains, in which it works for 15 ms and
// another goroutine for 50 ms more.
func serve(flush func(*report.Snapshot)) {
	r := readtest.NewTraced(registry.Options{})
	outer := r.Start("serve").Detail("x")
	for i := range 5 {
		r.Clock.Advance(3 * time.Millisecond)
		readtest.Delegate(outer, func(a stack.Span) {
			r.Spend(10, r.Start("compile"))
			a.End()
		})
		if i == 4 {
			outer.End()
		}
		flush(r.Drain())
	}
}

func TestOpenSpanCountsOnce(t *testing.T) {
	series := func(file string, limit int) func(io.Writer) func(*report.Snapshot) {
		return func(stdout io.Writer) func(*report.Snapshot) {
			var series flush.Series
			return func(s *report.Snapshot) {
				values := config.Values{Trace: true, TraceFile: output.NewPath(file)}
				if err := series.Write(values, s, limit, stdout, io.Discard); err != nil {
					t.Fatal(err)
				}
			}
		}
	}
	files := func(write func(io.Writer, *report.Snapshot) error) func(io.Writer) func(*report.Snapshot) {
		return func(io.Writer) func(*report.Snapshot) {
			return func(s *report.Snapshot) {
				if err := os.WriteFile(s.Processes[0].Taken.String(), []byte(readtest.Written(t, write, s)), 0o666); err != nil {
					t.Fatal(err)
				}
			}
		}
	}
	for name, c := range map[string]struct {
		open  func(stdout io.Writer) func(*report.Snapshot)
		files int
	}{
		"one file": {series("t", 100), 1}, "parts": {series("t", 8), 3}, "a stream": {series("-", 100), 0},
		"snapshots": {files(report.WriteJSON), 5}, "traces": {files(report.WriteTrace), 5},
	} {
		t.Run(name, func(t *testing.T) {
			readtest.Populate(t, nil)
			var stdout strings.Builder
			serve(c.open(&stdout))
			input := "."
			if entries, _ := os.ReadDir("."); len(entries) != c.files {
				t.Fatalf("files %v", entries)
			} else if c.files == 0 {
				input = "-"
			}
			got, details := detailsOf(t, stdout.String(), input)
			r := readtest.FindRow(t, &got.Snapshot, "serve")
			if r.Count != 1 || r.Self != 15*time.Millisecond || got.Elapsed != 65*time.Millisecond {
				t.Errorf("got %+v in %v", r, got.Elapsed)
			}
			if !slices.Equal(got.Concurrency.Levels, []time.Duration{65 * time.Millisecond}) || len(got.Processes) != 1 ||
				len(got.Processes[0].Open) > 0 {
				t.Errorf("got %+v and %+v", got.Concurrency, got.Processes)
			}
			if want := "compile[x]×5 50ms/50ms\nserve[x]×1 15ms/65ms\n"; details != want {
				t.Errorf("got\n%swant\n%s", details, want)
			}
			joined := readtest.Report(readtest.Request{Format: "trace", Stdin: stdout.String()}, input).Text
			if _, again := detailsOf(t, joined, "-"); again != details || strings.Count(joined, `"cat":"pass","name":"serve"`) != 1 {
				t.Errorf("as one trace:\n%s%s", again, joined)
			}
		})
	}
}

func TestCutTraceKeepsItsRows(t *testing.T) {
	s := readtest.VariedRun(registry.Options{})
	trace := readtest.Written(t, report.WriteTrace, s)
	whole := strings.Index(trace, `"last":true}}`) + len(`"last":true}}`)
	for n := 0; n < len(trace)-2; n += 13 {
		o := readtest.Pipe(trace[:n], readtest.Request{Format: "json"})
		if n < whole {
			if o.Errors == "" {
				t.Fatalf("cut at %d: got %+v", n, o)
			}
		} else if got, err := report.ReadJSON(strings.NewReader(o.Text)); err != nil || !reflect.DeepEqual(got.Rows, s.Rows) ||
			!strings.Contains(o.Warnings, "cut short") {
			t.Fatalf("cut at %d: got %+v", n, o)
		}
	}
}

func TestCutTraceOfTheFirstRelease(t *testing.T) {
	data, err := os.ReadFile("../../report/testdata/trace-first-release.json")
	if err != nil {
		t.Fatal(err)
	}
	data = bytes.ReplaceAll(data[:len(data)-30], []byte(`"pass"`), []byte(`"wait"`))
	readtest.Populate(t, map[string]string{"t": string(data)})
	s := readtest.Snapshot(t, "t")
	gc, alloc := readtest.FindRow(t, s, "gc"), readtest.FindRow(t, s, "alloc")
	if len(s.Rows) != 4 || gc.Count != 1 || alloc.Group != "wait" || alloc.Self != 8*time.Millisecond {
		t.Errorf("got %+v", s.Rows)
	}
}

func TestInterruptedFlushCountsNothing(t *testing.T) {
	var (
		drains []string
		b      strings.Builder
		file   tracefmt.File
	)
	serve(func(s *report.Snapshot) {
		if err := report.WriteTrace(tracefmt.Appender{Writer: &b, File: &file}, s); err != nil {
			t.Fatal(err)
		}
		drains = append(drains, b.String())
		b.Reset()
	})
	readtest.Populate(t, map[string]string{"t": drains[0], tracefmt.TempPrefix + "1" + tracefmt.TempSuffix: drains[0]})
	want := readtest.Pipe(drains[0], readtest.Request{})
	if got := readtest.Report(readtest.Request{}, "."); got != want {
		t.Errorf("with a temporary file, got %+v", got)
	}
	// Any stretch of the next drain may follow the end of the trace.
	next := drains[1]
	for from := range 200 {
		for _, to := range []int{len(next), len(next) - 1 - 7*from} {
			if got := readtest.Pipe(drains[0]+next[from:max(from, to)], readtest.Request{}); got != want {
				t.Fatalf("with %q after it, got %+v", next[from:max(from, to)], got)
			}
		}
	}
}

func TestAnyDepth(t *testing.T) {
	const depth = 20000
	r := readtest.NewTraced(registry.Options{Limits: registry.Limits{Depth: depth}})
	var spans []stack.Span
	for i := range depth {
		spans = append(spans, r.Start(fmt.Sprint("expr", i%3)))
	}
	for _, s := range slices.Backward(spans) {
		r.Spend(1, s)
	}
	s := r.Drain()
	for _, write := range []func(io.Writer, *report.Snapshot) error{report.WriteJSON, report.WriteTrace, readtest.EventsOnly} {
		if got, _ := detailsOf(t, readtest.Written(t, write, s), "-"); !reflect.DeepEqual(got.Rows, s.Rows) || len(s.Problems) > 0 {
			t.Errorf("got %+v\nwant %+v", got.Rows, s.Rows)
		}
	}
}

func TestSpanTakesTheDetailAroundIt(t *testing.T) {
	r := readtest.NewTraced(registry.Options{})
	outer := r.Start("compile").Detail("a.go")
	scope := r.Trace("scope").Detail("of the scope")
	r.Spend(1, r.Start("parse"))
	scope.End()
	inner := r.Start("codegen")
	readtest.Delegate(inner, func(a stack.Span) {
		r.Spend(2, r.Start("alloc"))
		r.Spend(4, a)
	})
	readtest.Delegate(inner, func(a stack.Span) {
		a.Detail("f")
		r.Spend(8, r.Start("alloc"))
		a.End()
	})
	inner.End()
	outer.End()
	r.Spend(16, r.Start("link"))
	s := r.Drain()
	const want = `alloc[f]×1 8ms/8ms
alloc[a.go]×1 2ms/2ms
codegen[a.go]×1 4ms/14ms
codegen[f]×0 0s/0s
compile[a.go]×1 0s/15ms
parse[a.go]×1 1ms/1ms
`
	for _, write := range []func(io.Writer, *report.Snapshot) error{report.WriteJSON, report.WriteTrace, readtest.EventsOnly} {
		d, got := detailsOf(t, readtest.Written(t, write, s), "-")
		if slowest := readtest.FindRow(t, &d.Snapshot, "parse").Slowest; got != want || slowest != "" {
			t.Errorf("parse is slowest on %q; got\n%swant\n%s", slowest, got, want)
		}
	}
}

// The fixture holds two drains, and is never regenerated.
func TestTraceOfVersion2(t *testing.T) {
	data, err := os.ReadFile("../../report/testdata/trace-v2.json")
	if err != nil {
		t.Fatal(err)
	}
	d, got := detailsOf(t, string(data), "-")
	for _, r := range d.Rows {
		got += fmt.Sprintf("%s.%s (%s)×%d self=%v wait=%v\n", r.Group, r.Name, r.Label, r.Count, r.Self, r.Wait)
	}
	const want = `hoist[f]×1 4ms/4ms
compile[a.go]×1 5ms/17ms
gc[a.go]×1 8ms/8ms
pass.compile (compile)×1 self=0s wait=0s
pass.serve (serve)×0 self=16ms wait=0s
pass.short (short)×5 self=5ms wait=0s
legacy.hoist (Hoist Invariants)×1 self=4ms wait=0s
wait.gc (gc)×1 self=8ms wait=8ms
`
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	for _, c := range []struct{ old, next, want string }{
		{`{"version":2}`, `{"version":3}`, "trace format version 3 is newer than version 2, which this program reads: upgrade passtime"},
		{`{\"version\":1`, `{\"version\":9`, "format version 9 is newer"},
		{`\"count\":5`, `\"count\":-5`, "negative"},
	} {
		o := readtest.Pipe(strings.Replace(string(data), c.old, c.next, 1), readtest.Request{})
		if o.Text != "" || !strings.Contains(o.Errors, c.want) {
			t.Errorf("with %s, got %+v", c.next, o)
		}
	}
}

func TestWaitingSurvivesConversion(t *testing.T) {
	trace := strings.TrimSuffix(readtest.Trace("1 LTO 0 10", "1 link 4 6", "2 opt 1 9"), "]") +
		`,{"ph":"b","tid":1,"ts":0,"id":1,"name":"fetch"},{"ph":"e","tid":1,"ts":5000,"id":1,"name":"fetch"}]`
	got, _ := detailsOf(t, readtest.Pipe(trace, readtest.Request{Format: "trace"}).Text, "-")
	if want := []time.Duration{6 * time.Millisecond, 2 * time.Millisecond}; !slices.Equal(got.Concurrency.Levels, want) {
		t.Errorf("got %v, want %v", got.Concurrency.Levels, want)
	}
}

func TestCppDetails(t *testing.T) {
	long := strings.Repeat("x", 200)
	readtest.Populate(t, map[string]string{
		"a": readtest.Trace("1 Source 0 1 lib/../inc/u.h", "1 Source 1 3 other/u.h", "1 OptFunction 3 4 _ZN5scope200"+long+"3runEv"),
		"b": readtest.Trace(`1 Source 0 4 .\inc\u.h`),
	})
	want := "OptFunction[scope::" + long + "::run()]×1 1ms/1ms\nSource[inc/u.h]×2 5ms/5ms\nSource[other/u.h]×1 2ms/2ms\n"
	if _, got := detailsOf(t, "", "."); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	out := readtest.Text(t, readtest.Request{By: "detail"}, ".")
	if !strings.Contains(out, " scope::xx") || !strings.Contains(out, "x…x") || !strings.Contains(out, "xx::run()\n") {
		t.Errorf("got\n%s", out)
	}
}

// The reader guesses the types of an event's members, and must recover wherever it is wrong.
func TestMembersOfUnusualTypes(t *testing.T) {
	for _, odd := range []string{`"name":"A","args":null`, `"name":"A","args":{"detail":7}`, `"name":null,"name":"A"`} {
		var events []string
		for i := range 300 {
			members := `"name":"A","args":{"detail":"f"}`
			if i%70 == 9 {
				members = odd
			}
			events = append(events, fmt.Sprintf(`{"ph":"X","ts":%d,"dur":1,%s}`, i, members))
		}
		readtest.Populate(t, map[string]string{"a.json": "[" + strings.Join(events, ",") + "]"})
		if rows := readtest.Snapshot(t, "a.json").Rows; len(rows) != 1 || rows[0].Count != 300 {
			t.Errorf("%s: got %+v", odd, rows)
		}
	}
}

// TestOwnOutput checks that a registry's trace yields the registry's own figures.
func TestOwnOutput(t *testing.T) {
	var clock faketime.Clock
	work := func(ms time.Duration) { clock.Advance(ms * time.Millisecond) }
	reg := registry.New(registry.Options{Trace: true, Clock: clock.Now})
	outer := reg.Start("compile")
	work(1)
	span := reg.Group("stage", "stage").Timer("Total codegen").Start()
	scope := reg.Trace("scope")
	work(2)
	scope.End()
	span.Wait(func() {
		done := make(chan bool)
		go func() {
			defer close(done)
			defer span.Attach().End()
			work(4)
			defer reg.Start("alloc").Detail("f").End()
			work(8)
		}()
		<-done
	})
	span.End()
	outer.End()
	want := reg.Snapshot()

	readtest.Populate(t, nil)
	for name, write := range map[string]func(io.Writer, *report.Snapshot) error{"trace": report.WriteTrace, "snapshot": report.WriteJSON} {
		var b strings.Builder
		if err := write(&b, want); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(b.String()), 0o666); err != nil {
			t.Fatal(err)
		}
		if got := readtest.Snapshot(t, name); !reflect.DeepEqual(got.Rows, want.Rows) || !reflect.DeepEqual(got.Tree, want.Tree) {
			t.Errorf("%s:\ngot  %+v\n     %+v\nwant %+v\n     %+v", name, got.Rows, got.Tree, want.Rows, want.Tree)
		}
		if out := readtest.Text(t, readtest.Request{By: "detail"}, name); !strings.Contains(out, "8.00ms  8.00ms      1  f\n") {
			t.Errorf("%s: got\n%s", name, out)
		}
	}
}

// The fixture was written by the first release, and is never regenerated.
func TestTraceOfTheFirstRelease(t *testing.T) {
	got := ""
	for _, n := range readtest.Snapshot(t, "../../report/testdata/trace-first-release.json").Tree {
		got += fmt.Sprintf("%d:%s.%s×%d self=%v wait=%v total=%v\n", n.Depth, n.Group, n.Name, n.Count, n.Self, n.Wait, n.Total)
	}
	const want = `0:pass.compile×1 self=1ms wait=0s total=15ms
1:link.gc×1 self=6ms wait=12ms total=14ms
2:pass.alloc×1 self=8ms wait=0s total=8ms
0:pass.serve×0 self=16ms wait=0s total=16ms
`
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
