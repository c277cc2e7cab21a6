package main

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
	"github.com/passtime/passtime/internal/record/clock/faketime"
	"github.com/passtime/passtime/internal/snapshot/tracefmt"
	"github.com/passtime/passtime/legacy"
	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
	"github.com/passtime/passtime/stack"
)

// A traced is a registry that keeps a timeline, on a clock of its own.
type traced struct {
	*registry.Registry
	clock faketime.Clock
}

func newTraced(opts registry.Options) *traced {
	r := new(traced)
	opts.Trace, opts.Clock = true, r.clock.Now
	r.Registry = registry.New(opts)
	return r
}

// spend ends a span after that many milliseconds.
func (r *traced) spend(ms time.Duration, s stack.Span) {
	r.clock.Advance(ms * time.Millisecond)
	s.End()
}

// delegate has another goroutine do work for s, which waits.
func delegate(s stack.Span, work func(attached stack.Span)) {
	s.Wait(func() {
		done := make(chan bool)
		go func() {
			defer close(done)
			work(s.Attach())
		}()
		<-done
	})
}

func rendered(t *testing.T, write func(io.Writer, *report.Snapshot) error, s *report.Snapshot) string {
	t.Helper()
	var b strings.Builder
	if err := write(&b, s); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

// eventsOnly writes a trace that carries no rows.
func eventsOnly(w io.Writer, s *report.Snapshot) error {
	return report.WriteTrace(w, &report.Snapshot{Processes: s.Processes})
}

// A detailed is the JSON of -by=detail.
type detailed struct {
	report.Snapshot
	Concurrency timeline.Concurrency
	Details     []timeline.Detail
}

func detailsOf(t *testing.T, stdin string, paths ...string) (d detailed, lines string) {
	t.Helper()
	o := invoke(stdin, append([]string{"report", "-by=detail", "-format=json"}, paths...)...)
	if err := json.Unmarshal([]byte(o.stdout), &d); err != nil || o.status != 0 || o.stderr != "" {
		t.Fatalf("%v: %+v", err, o)
	}
	for _, x := range d.Details {
		lines += fmt.Sprintf("%s[%s]×%d %v/%v\n", x.Name, x.Detail, x.Count, x.Self, x.Elapsed)
	}
	return d, lines
}

type hoister struct{ _ int }

func (*hoister) Name() string     { return "Hoist Invariants" }
func (*hoister) Argument() string { return "hoist" }

// variedRun has what a timeline cannot show, and what it could mistake.
func variedRun(opts registry.Options) *report.Snapshot {
	r := newTraced(opts)
	r.Counter("demo", "Things", "Number of things").Add(3)
	outer := r.Start("compile").Detail("a.go")
	for range 5 {
		r.spend(1, r.Start("short"))
	}
	for range 2 {
		r.spend(4, legacy.New(r.Registry).Timer(new(hoister)).Start().Detail("f"))
	}
	link := r.Group("wait", "Linker").Timer("gc").Start()
	delegate(link, func(a stack.Span) { r.spend(8, a) })
	link.End()
	outer.End()
	r.Start("serve")
	r.clock.Advance(16 * time.Millisecond)
	return r.Drain()
}

func TestTraceAndSnapshotAgree(t *testing.T) {
	for _, perRun := range []bool{false, true} {
		s := variedRun(registry.Options{Granularity: 2 * time.Millisecond, PerRun: perRun})
		trace, snapshot := rendered(t, report.WriteTrace, s), rendered(t, report.WriteJSON, s)
		for _, args := range []string{"-format=table", "-format=tree", "-format=llvm", "-format=bench", "-by=detail"} {
			if got, want := invoke(trace, "report", args, "-"), invoke(snapshot, "report", args, "-"); got != want || got.status != 0 {
				t.Errorf("%s: from the trace\n%s%sand from the snapshot\n%s", args, got.stderr, got.stdout, want.stdout)
			}
		}
		got, details := detailsOf(t, trace, "-")
		if !reflect.DeepEqual(got.Rows, s.Rows) || !strings.Contains(details, "hoist[f]×2 8ms/8ms") {
			t.Errorf("got %+v\n%s", got.Rows, details)
		}
		again := invoke(trace, "report", "-format=trace", "-").stdout
		if got, want := invoke(again, "report", "-format=tree", "-"), invoke(snapshot, "report", "-format=tree", "-"); got != want {
			t.Errorf("through another trace, got\n%s%s", got.stderr, got.stdout)
		}
		populate(t, map[string]string{"trace": trace, "snapshot": snapshot})
		succeed(t, "diff", "-fail-over=0", "-min-time=1ns", "trace", "snapshot")
		succeed(t, "diff", "-fail-over=0", "-min-time=1ns", "snapshot", "trace")
	}
}

func TestEventsAloneSayWhatIsMissing(t *testing.T) {
	populate(t, map[string]string{"t": rendered(t, eventsOnly, variedRun(registry.Options{Granularity: 2 * time.Millisecond}))})
	want := []report.Problem{{Kind: tracefmt.MissingRuns, Group: "pass", Name: "short", Count: 5, Duration: 5 * time.Millisecond}}
	if got := reportOf(t, "t").Problems; !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
	if out := succeed(t, "report", "t"); !strings.Contains(out, "Missing: 5 run(s)") {
		t.Errorf("got\n%s", out)
	}
	if out := succeed(t, "report", "-filter=gc", "t"); strings.Contains(out, "Missing") {
		t.Errorf("got\n%s", out)
	}
	if o := invoke("", "diff", "t", "t"); o.status != 0 || !strings.Contains(o.stderr, "warning: 5 run(s)") {
		t.Errorf("got %+v", o)
	}
}

func TestRowsPrintedBeforeTheTrace(t *testing.T) {
	for _, others := range []bool{false, true} {
		r := newTraced(registry.Options{})
		r.spend(1, r.Start("parse"))
		if others {
			r.spend(1, r.Group("link", "Linker").Timer("gc").Start())
		}
		r.Drain("pass")
		o := invoke(rendered(t, report.WriteTrace, r.Drain()), "report", "-")
		if strings.Contains(o.stdout, "parse") == others || strings.Contains(o.stderr, `group "pass" lack at least 1 run(s)`) != others {
			t.Errorf("got %+v", o)
		}
	}
}

func TestGroupsSurviveInEvents(t *testing.T) {
	for _, group := range []string{"scope", "wait", "total", "flow", "a,attach", "a,run"} {
		r := newTraced(registry.Options{})
		s := r.Group(group, group).Timer("(wait)").Start()
		delegate(s, func(a stack.Span) { r.spend(2, a) })
		r.spend(1, s)
		want := r.Drain()
		if got, _ := detailsOf(t, rendered(t, eventsOnly, want), "-"); !reflect.DeepEqual(got.Rows, want.Rows) {
			t.Errorf("got %+v\nwant %+v", got.Rows, want.Rows)
		}
	}
}

// serve keeps one span open across five drains, in which it works for 15 ms and
// another goroutine for 50 ms more.
func serve(flush func(*report.Snapshot)) {
	r := newTraced(registry.Options{})
	outer := r.Start("serve").Detail("x")
	for i := range 5 {
		r.clock.Advance(3 * time.Millisecond)
		delegate(outer, func(a stack.Span) {
			r.spend(10, r.Start("compile"))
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
			var o flush.Series
			return func(s *report.Snapshot) {
				if err := o.Write(config.Values{Trace: true, TraceFile: output.NewPath(file)}, s, limit, stdout, io.Discard); err != nil {
					t.Fatal(err)
				}
			}
		}
	}
	files := func(write func(io.Writer, *report.Snapshot) error) func(io.Writer) func(*report.Snapshot) {
		return func(io.Writer) func(*report.Snapshot) {
			return func(s *report.Snapshot) {
				if err := os.WriteFile(s.Processes[0].Taken.String(), []byte(rendered(t, write, s)), 0o666); err != nil {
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
			populate(t, nil)
			var stdout strings.Builder
			serve(c.open(&stdout))
			input := "."
			if entries, _ := os.ReadDir("."); len(entries) != c.files {
				t.Fatalf("files %v", entries)
			} else if c.files == 0 {
				input = "-"
			}
			got, details := detailsOf(t, stdout.String(), input)
			if r := findRow(t, &got.Snapshot, "serve"); r.Count != 1 || r.Self != 15*time.Millisecond || got.Elapsed != 65*time.Millisecond {
				t.Errorf("got %+v in %v", r, got.Elapsed)
			}
			if !slices.Equal(got.Concurrency.Levels, []time.Duration{65 * time.Millisecond}) || len(got.Processes) != 1 || len(got.Processes[0].Open) > 0 {
				t.Errorf("got %+v and %+v", got.Concurrency, got.Processes)
			}
			if want := "compile[x]×5 50ms/50ms\nserve[x]×1 15ms/65ms\n"; details != want {
				t.Errorf("got\n%swant\n%s", details, want)
			}
			joined := invoke(stdout.String(), "report", "-format=trace", input).stdout
			if _, again := detailsOf(t, joined, "-"); again != details || strings.Count(joined, `"cat":"pass","name":"serve"`) != 1 {
				t.Errorf("as one trace:\n%s%s", again, joined)
			}
		})
	}
}

func TestCutTraceKeepsItsRows(t *testing.T) {
	s := variedRun(registry.Options{})
	trace := rendered(t, report.WriteTrace, s)
	whole := strings.Index(trace, `"last":true}}`) + len(`"last":true}}`)
	for n := 0; n < len(trace)-2; n += 13 {
		o := invoke(trace[:n], "report", "-format=json", "-")
		if n < whole {
			if o.status != exitFailure {
				t.Fatalf("cut at %d: got %+v", n, o)
			}
		} else if got, err := report.ReadJSON(strings.NewReader(o.stdout)); err != nil || !reflect.DeepEqual(got.Rows, s.Rows) || !strings.Contains(o.stderr, "cut short") {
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
	populate(t, map[string]string{"t": string(data)})
	s := reportOf(t, "t")
	if gc, alloc := findRow(t, s, "gc"), findRow(t, s, "alloc"); len(s.Rows) != 4 || gc.Count != 1 || alloc.Group != "wait" || alloc.Self != 8*time.Millisecond {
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
		if err := tracefmt.Append(&b, s, &file); err != nil {
			t.Fatal(err)
		}
		drains = append(drains, b.String())
		b.Reset()
	})
	populate(t, map[string]string{"t": drains[0], tracefmt.TempPrefix + "1" + tracefmt.TempSuffix: drains[0]})
	want := invoke(drains[0], "report", "-")
	if got := invoke("", "report", "."); got != want {
		t.Errorf("with a temporary file, got %+v", got)
	}
	// Any stretch of the next drain may follow the end of the trace.
	next := drains[1]
	for from := range 200 {
		for _, to := range []int{len(next), len(next) - 1 - 7*from} {
			if got := invoke(drains[0]+next[from:max(from, to)], "report", "-"); got != want {
				t.Fatalf("with %q after it, got %+v", next[from:max(from, to)], got)
			}
		}
	}
}

func TestAnyDepth(t *testing.T) {
	const depth = 20000
	r := newTraced(registry.Options{Limits: registry.Limits{Depth: depth}})
	var spans []stack.Span
	for i := range depth {
		spans = append(spans, r.Start(fmt.Sprint("expr", i%3)))
	}
	for _, s := range slices.Backward(spans) {
		r.spend(1, s)
	}
	s := r.Drain()
	for _, write := range []func(io.Writer, *report.Snapshot) error{report.WriteJSON, report.WriteTrace, eventsOnly} {
		if got, _ := detailsOf(t, rendered(t, write, s), "-"); !reflect.DeepEqual(got.Rows, s.Rows) || len(s.Problems) > 0 {
			t.Errorf("got %+v\nwant %+v", got.Rows, s.Rows)
		}
	}
}

func TestSpanTakesTheDetailAroundIt(t *testing.T) {
	r := newTraced(registry.Options{})
	outer := r.Start("compile").Detail("a.go")
	scope := r.Trace("scope").Detail("of the scope")
	r.spend(1, r.Start("parse"))
	scope.End()
	inner := r.Start("codegen")
	delegate(inner, func(a stack.Span) {
		r.spend(2, r.Start("alloc"))
		r.spend(4, a)
	})
	delegate(inner, func(a stack.Span) {
		a.Detail("f")
		r.spend(8, r.Start("alloc"))
		a.End()
	})
	inner.End()
	outer.End()
	r.spend(16, r.Start("link"))
	s := r.Drain()
	const want = `alloc[f]×1 8ms/8ms
alloc[a.go]×1 2ms/2ms
codegen[a.go]×1 4ms/14ms
codegen[f]×0 0s/0s
compile[a.go]×1 0s/15ms
parse[a.go]×1 1ms/1ms
`
	for _, write := range []func(io.Writer, *report.Snapshot) error{report.WriteJSON, report.WriteTrace, eventsOnly} {
		d, got := detailsOf(t, rendered(t, write, s), "-")
		if slowest := findRow(t, &d.Snapshot, "parse").Slowest; got != want || slowest != "" {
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
		if o := invoke(strings.Replace(string(data), c.old, c.next, 1), "report", "-"); o.status != exitFailure || o.stdout != "" || !strings.Contains(o.stderr, c.want) {
			t.Errorf("with %s, got %+v", c.next, o)
		}
	}
}

func TestTraceWithoutSpans(t *testing.T) {
	for _, trace := range []string{
		`{"traceEvents":[]}`, `[{"ph":"M","name":"thread_name"},{"ph":"i","ts":1}]`, `[{"ph":"B","ts":1,"name":"never ends"}]`,
		rendered(t, report.WriteTrace, newTraced(registry.Options{}).Drain()),
	} {
		populate(t, map[string]string{"old": traceOf("1 A 0 1"), "new/t": trace})
		for _, args := range []string{"report new", "report new/t", "diff -fail-over=1% old new", "diff -fail-over=1% old new/t"} {
			if o := invoke("", strings.Fields(args)...); o.status != exitFailure || o.stdout != "" || !strings.Contains(o.stderr, "no timings found") {
				t.Errorf("%s with %s: got %+v", args, trace, o)
			}
		}
	}
}

func TestWaitingSurvivesConversion(t *testing.T) {
	trace := strings.TrimSuffix(traceOf("1 LTO 0 10", "1 link 4 6", "2 opt 1 9"), "]") +
		`,{"ph":"b","tid":1,"ts":0,"id":1,"name":"fetch"},{"ph":"e","tid":1,"ts":5000,"id":1,"name":"fetch"}]`
	got, _ := detailsOf(t, invoke(trace, "report", "-format=trace", "-").stdout, "-")
	if want := []time.Duration{6 * time.Millisecond, 2 * time.Millisecond}; !slices.Equal(got.Concurrency.Levels, want) {
		t.Errorf("got %v, want %v", got.Concurrency.Levels, want)
	}
}

func TestCppDetails(t *testing.T) {
	long := strings.Repeat("x", 200)
	populate(t, map[string]string{
		"a": traceOf("1 Source 0 1 lib/../inc/u.h", "1 Source 1 3 other/u.h", "1 OptFunction 3 4 _ZN5scope200"+long+"3runEv"),
		"b": traceOf(`1 Source 0 4 .\inc\u.h`),
	})
	want := "OptFunction[scope::" + long + "::run()]×1 1ms/1ms\nSource[inc/u.h]×2 5ms/5ms\nSource[other/u.h]×1 2ms/2ms\n"
	if _, got := detailsOf(t, "", "."); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	out := succeed(t, "report", "-by=detail", ".")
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
		populate(t, map[string]string{"a.json": "[" + strings.Join(events, ",") + "]"})
		if rows := reportOf(t, "a.json").Rows; len(rows) != 1 || rows[0].Count != 300 {
			t.Errorf("%s: got %+v", odd, rows)
		}
	}
}
