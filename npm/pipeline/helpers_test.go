package pipeline_test

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/passtime/passtime/npm"
	"github.com/passtime/passtime/npm/pipeline"
	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
)

type module struct{ functions []*function }

type function struct {
	name  string
	loops []*loop
	calls []*function
	// hidden holds the calls that each further visit reveals.
	hidden [][]*function
}

type loop struct{ name string }

func (*module) Name() string     { return "m" }
func (f *function) Name() string { return f.name }
func (l *loop) Name() string     { return l.name }

// newModule returns functions f0, f1 and so on, each with one loop.
func newModule(n int) *module {
	m := new(module)
	for i := range n {
		m.functions = append(m.functions, &function{name: fmt.Sprint("f", i), loops: []*loop{{fmt.Sprint("l", i)}}})
	}
	return m
}

func functionsOf(_ *pipeline.Context, m *module) ([]*function, error) { return m.functions, nil }
func loopsOf(_ *pipeline.Context, f *function) ([]*loop, error)       { return f.loops, nil }
func callsOf(_ *pipeline.Context, f *function) ([]*function, error)   { return f.calls, nil }

func eachFunction(passes ...pipeline.Pass[*function]) pipeline.Pass[*module] {
	return pipeline.Parallel("Function", functionsOf, pipeline.Sequence(passes...))
}

func eachLoop(passes ...pipeline.Pass[*loop]) pipeline.Pass[*function] {
	return pipeline.Serial("Loop", loopsOf, pipeline.Sequence(passes...))
}

func bottomUp(passes ...pipeline.Pass[*function]) pipeline.Pass[*module] {
	graph := pipeline.CallGraph[*module, *function]{Functions: functionsOf, Callees: callsOf}
	return pipeline.BottomUp(graph, pipeline.Sequence(passes...))
}

// do returns a pass that calls f and changes nothing.
func do[U pipeline.Unit](name string, f func(U)) pipeline.Pass[U] {
	return pipeline.NewPass(name, func(_ *pipeline.Context, unit U) (pipeline.Result, error) {
		f(unit)
		return pipeline.Unchanged(), nil
	})
}

func returning[U pipeline.Unit](name string, result pipeline.Result) pipeline.Pass[U] {
	return pipeline.NewPass(name, func(*pipeline.Context, U) (pipeline.Result, error) { return result, nil })
}

// asking returns a pass that gets a's result and changes nothing.
func asking[U pipeline.Unit, R any](a *pipeline.Analysis[U, R]) pipeline.Pass[U] {
	return pipeline.NewPass("ask", func(c *pipeline.Context, unit U) (pipeline.Result, error) {
		_, err := a.Get(c, unit)
		return pipeline.Unchanged(), err
	})
}

func nameAnalysis[U pipeline.Unit](name string) *pipeline.Analysis[U, string] {
	return pipeline.NewAnalysis(name, func(_ *pipeline.Context, unit U) (string, error) { return unit.Name(), nil })
}

// A rig times pipelines on a clock that moves only when told to. When the test
// ends, it requires every stack to be balanced.
type rig struct {
	pipeline.Options
	t   *testing.T
	now atomic.Int64
}

func newRig(t *testing.T, workers int) *rig {
	r := &rig{t: t}
	r.Workers, r.Callbacks = workers, new(npm.Callbacks)
	r.Registry = registry.New(registry.Options{Clock: func() time.Duration { return time.Duration(r.now.Load()) }})
	npm.NewHandler(r.Registry).Register(r.Callbacks)
	t.Cleanup(func() {
		s := r.Registry.Snapshot()
		if len(s.Problems) > 0 {
			t.Errorf("problems: %v", s.Problems)
		}
		for _, p := range s.Processes {
			if len(p.Open) > 0 {
				t.Errorf("spans left open: %v", p.Open)
			}
		}
	})
	return r
}

func (r *rig) run(m *module, passes ...pipeline.Pass[*module]) error {
	defer r.Registry.Start("root").End()
	return pipeline.Run(r.t.Context(), r.Options, pipeline.Sequence(passes...), m)
}

func (r *rig) mustRun(m *module, passes ...pipeline.Pass[*module]) {
	r.t.Helper()
	if err := r.run(m, passes...); err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) row(name string) report.Row {
	for _, row := range r.Registry.Snapshot().Rows {
		if row.Name == name {
			return row
		}
	}
	return report.Row{}
}

func (r *rig) wantRuns(name string, want int64) {
	r.t.Helper()
	if got := r.row(name).Count; got != want {
		r.t.Errorf("%s ran %d times, want %d", name, got, want)
	}
}

// tree returns the call tree with a dot for each level: "root*1 .a*2".
func (r *rig) tree() string {
	var nodes []string
	for _, n := range r.Registry.Snapshot().Tree {
		nodes = append(nodes, fmt.Sprintf("%s%s*%d", strings.Repeat(".", n.Depth), n.Name, n.Count))
	}
	return strings.Join(nodes, " ")
}

func (r *rig) stat(name string) int64 {
	for _, s := range r.Registry.Snapshot().Stats {
		if s.Name == name {
			return s.Value
		}
	}
	return 0
}

// barrier returns a function that blocks until n goroutines have called it.
func barrier(n int) func() {
	var wg sync.WaitGroup
	wg.Add(n)
	return func() {
		wg.Done()
		wg.Wait()
	}
}
