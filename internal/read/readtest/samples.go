package readtest

import (
	"fmt"
	"strings"
	"time"

	"github.com/passtime/passtime/internal/record/clock/faketime"
	"github.com/passtime/passtime/legacy"
	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
	"github.com/passtime/passtime/stack"
)

const ms = time.Millisecond

// Trace builds a trace from spans written as "THREAD NAME START END [DETAIL]",
// in milliseconds.
func Trace(spans ...string) string {
	var events []string
	for _, s := range spans {
		var (
			thread, start, end int
			name, detail       string
		)
		_, _ = fmt.Sscan(s, &thread, &name, &start, &end, &detail) // the detail is optional
		events = append(events, fmt.Sprintf(`{"ph":"X","tid":%d,"name":%q,"ts":%d,"dur":%d,"args":{"detail":%q}}`,
			thread, name, start*1000, (end-start)*1000, detail))
	}
	return "[" + strings.Join(events, ",") + "]"
}

// ParallelCompile is a trace of two threads.
var ParallelCompile = Trace("1 parse 0 10 a.go", "1 codegen 10 30", "1 alloc 12 20 f", "2 codegen 10 50", "2 alloc 15 45 g", "1 link 50 60")

// Profiled returns a sampled run in which each metric has another pass first. The
// pass burn spends the given CPU time on the input hot.
func Profiled(hot time.Duration) *report.Snapshot {
	s := &report.Snapshot{Sampled: true, Elapsed: 9 * time.Second, Groups: []report.Group{{Name: "pass", Title: "Passes"}}}
	add := func(name string, wall, cpu time.Duration, bytes int64) {
		s.Rows = append(s.Rows, report.Row{
			Group: "pass", Name: name, Label: name, Count: 20, Self: wall, Total: wall, Max: wall / 2, User: cpu, Allocated: bytes,
		})
		s.Tree = append(s.Tree, report.Node{
			Group: "pass", Name: name, Label: name, Count: 20, Self: wall, Total: wall, User: cpu, Allocated: bytes,
		})
		s.Functions = append(s.Functions,
			report.Function{Group: "pass", Name: name, Function: name + ".Loop", CPU: cpu / 2, Allocated: bytes / 10},
			report.Function{Group: "pass", Name: name, Function: "lib.Grow", CPU: cpu / 4, Allocated: bytes / 2})
		s.Distributions = append(s.Distributions, report.Distribution{Group: "pass", Name: name, Buckets: [][2]int64{{1 << 20, 20}}})
		s.ProcessCPU += cpu
	}
	add("burn", 3000*ms, 1000*ms+hot, 1e6)
	add("copy", 1000*ms, 800*ms, 9e6)
	add("sleep", 5000*ms, 200*ms, 0)
	s.Inputs = []report.Input{
		{Group: "pass", Name: "burn", Detail: "hot", CPU: hot, Max: 1100 * ms, Size: 70},
		{Group: "pass", Name: "burn", Detail: "preempted", CPU: 100 * ms, Max: 1500 * ms},
		{Group: "pass", Name: "copy", Detail: "hot", CPU: 300 * ms, Max: 500 * ms},
	}
	return s
}

// Unprofiled returns the same run with only wall time.
func Unprofiled() *report.Snapshot {
	s := Profiled(0)
	s.Sampled = false
	s.Functions = nil
	s.Tree = nil
	for i := range s.Rows {
		s.Rows[i].User = 0
		s.Rows[i].Allocated = 0
	}
	for i := range s.Inputs {
		s.Inputs[i].CPU = 0
	}
	return s
}

// A Traced is a registry that keeps a timeline, on a clock of its own.
type Traced struct {
	*registry.Registry
	Clock faketime.Clock
}

// NewTraced sets Trace and Clock in opts.
func NewTraced(opts registry.Options) *Traced {
	r := new(Traced)
	opts.Trace = true
	opts.Clock = r.Clock.Now
	r.Registry = registry.New(opts)
	return r
}

// Spend ends a span after that many milliseconds.
func (r *Traced) Spend(milliseconds time.Duration, s stack.Span) {
	r.Clock.Advance(milliseconds * time.Millisecond)
	s.End()
}

// Delegate has another goroutine do work for s, which waits.
func Delegate(s stack.Span, work func(attached stack.Span)) {
	s.Wait(func() {
		done := make(chan bool)
		go func() {
			defer close(done)
			work(s.Attach())
		}()
		<-done
	})
}

type hoister struct{ _ int }

func (*hoister) Name() string     { return "Hoist Invariants" }
func (*hoister) Argument() string { return "hoist" }

// VariedRun has what a timeline cannot show, and what it could mistake.
func VariedRun(opts registry.Options) *report.Snapshot {
	r := NewTraced(opts)
	r.Counter("demo", "Things", "Number of things").Add(3)
	outer := r.Start("compile").Detail("a.go")
	for range 5 {
		r.Spend(1, r.Start("short"))
	}
	for range 2 {
		r.Spend(4, legacy.New(r.Registry).Timer(new(hoister)).Start().Detail("f"))
	}
	link := r.Group("wait", "Linker").Timer("gc").Start()
	Delegate(link, func(a stack.Span) { r.Spend(8, a) })
	link.End()
	outer.End()
	r.Start("serve")
	r.Clock.Advance(16 * time.Millisecond)
	return r.Drain()
}
