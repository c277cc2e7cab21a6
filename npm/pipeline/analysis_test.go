package pipeline_test

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/passtime/passtime/npm/pipeline"
)

func TestInvalidation(t *testing.T) {
	type passes = []pipeline.Pass[*module]
	onModule, onFunction, onLoop := nameAnalysis[*module]("M"), nameAnalysis[*function]("F"), nameAnalysis[*loop]("L")
	derived := pipeline.NewAnalysis("D", onFunction.Get)
	askM, askF, askL, askD := asking(onModule), asking(onFunction), asking(onLoop), asking(derived)
	changeModule := func(keep ...pipeline.AnyAnalysis) pipeline.Pass[*module] {
		return returning[*module]("change", pipeline.Changed(keep...))
	}
	change := func(keep ...pipeline.AnyAnalysis) pipeline.Pass[*function] {
		return returning[*function]("change", pipeline.Changed(keep...))
	}
	changeFirst := pipeline.NewPass("change", func(_ *pipeline.Context, f *function) (pipeline.Result, error) {
		if f.name == "f0" {
			return pipeline.Changed(), nil
		}
		return pipeline.Unchanged(), nil
	})
	askLoopDirectly := pipeline.NewPass("ask", func(c *pipeline.Context, f *function) (pipeline.Result, error) {
		_, err := onLoop.Get(c, f.loops[0])
		return pipeline.Unchanged(), err
	})
	for _, test := range []struct {
		name, analysis string
		runs           int64 // on two functions
		passes         passes
	}{
		{"cached", "F", 2, passes{eachFunction(askF, askF), eachFunction(askF)}},
		{"preserved", "F", 2, passes{eachFunction(askF, change(onFunction), askF)}},
		{"not preserved", "F", 4, passes{eachFunction(askF, change(derived), askF)}},
		{"only the changed unit", "F", 3, passes{eachFunction(askF, changeFirst), eachFunction(askF)}},
		{"computed after the change", "F", 2, passes{eachFunction(change(), askF), eachFunction(askF)}},
		{"falls with what it used", "D", 4, passes{eachFunction(askD, change(derived), askD)}},
		{"falls with what it found cached", "D", 4, passes{eachFunction(askF, askD, change(derived), askD)}},
		{"stands with what it used", "D", 2, passes{eachFunction(askD, change(derived, onFunction), askD)}},
		{"module pass reaches functions", "F", 4, passes{eachFunction(askF), changeModule(), eachFunction(askF)}},
		{"module pass preserves functions", "F", 2, passes{eachFunction(askF), changeModule(onFunction), eachFunction(askF)}},
		{"function pass reaches the module", "M", 2, passes{askM, eachFunction(changeFirst), askM}},
		{"function pass preserves the module", "M", 1, passes{askM, eachFunction(change(onModule, derived), change(onModule)), askM}},
		{"one of two preserves the module", "M", 2, passes{askM, bottomUp(change(onModule, derived), change(derived)), askM}},
		{"function pass reaches its loops", "L", 3, passes{eachFunction(eachLoop(askL), changeFirst, eachLoop(askL))}},
		{"loops that no adaptor visited", "L", 3, passes{eachFunction(askLoopDirectly, changeFirst, askLoopDirectly)}},
		{"removing a loop changes its function", "F", 4,
			passes{eachFunction(askF, eachLoop(returning[*loop]("x", pipeline.Removed())), askF)}},
	} {
		t.Run(test.name, func(t *testing.T) {
			r := newRig(t, 2)
			r.mustRun(newModule(2), test.passes...)
			r.wantRuns(test.analysis, test.runs)
		})
	}
}

func TestCacheKnowsAUnitWhoseFieldsChange(t *testing.T) {
	r, a := newRig(t, 2), nameAnalysis[*function]("A")
	r.mustRun(newModule(100), eachFunction(asking(a), do("rename", func(f *function) { f.name += "'" })), eachFunction(asking(a)))
	r.wantRuns("A", 100)
}

// depthAnalysis asks for itself on each callee, after calling enter.
func depthAnalysis(enter func()) (a *pipeline.Analysis[*function, int]) {
	a = pipeline.NewAnalysis("depth", func(c *pipeline.Context, f *function) (depth int, _ error) {
		enter()
		for _, callee := range f.calls {
			d, err := a.Get(c, callee)
			if err != nil {
				return 0, err
			}
			depth = max(depth, d+1)
		}
		return depth, nil
	})
	return a
}

func TestAnalysisAsksForItself(t *testing.T) {
	r, m := newRig(t, 8), newModule(30)
	for i, f := range m.functions {
		f.calls = m.functions[i+1:]
	}
	depth := depthAnalysis(func() {})
	r.mustRun(m, eachFunction(pipeline.NewPass("check", func(c *pipeline.Context, f *function) (pipeline.Result, error) {
		got, err := depth.Get(c, f)
		if got != len(f.calls) {
			t.Errorf("depth of %s = %d, want %d", f.name, got, len(f.calls))
		}
		return pipeline.Unchanged(), err
	})))
	r.wantRuns("depth", 30)
}

func TestAnalysisCycleIsAnError(t *testing.T) {
	for _, test := range []struct{ functions, workers int }{{1, 1}, {3, 1}, {3, 3}} {
		synctest.Test(t, func(t *testing.T) {
			m := newModule(test.functions)
			for i, f := range m.functions {
				f.calls = []*function{m.functions[(i+1)%test.functions]}
			}
			enter := func() {}
			if test.workers > 1 {
				enter = barrier(test.workers) // each worker holds one link of the cycle
			}
			err := newRig(t, test.workers).run(m, eachFunction(asking(depthAnalysis(enter))))
			if err == nil || !strings.Contains(err.Error(), "depends on itself") {
				t.Errorf("%+v: error = %v", test, err)
			}
		})
	}
}

func TestWorkersShareOneComputation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, m := newRig(t, 4), newModule(4)
		shared := pipeline.NewAnalysis("shared", func(*pipeline.Context, *module) (error, error) {
			synctest.Wait()
			r.now.Add(int64(time.Second))
			return nil, nil // a nil interface is a result like any other
		})
		r.mustRun(m, eachFunction(pipeline.NewPass("ask", func(c *pipeline.Context, _ *function) (pipeline.Result, error) {
			_, err := shared.Get(c, m)
			return pipeline.Unchanged(), err
		})))
		r.wantRuns("shared", 1)
		if ask := r.row("ask"); ask.Self != 0 || ask.Wait != 3*time.Second || ask.Total != time.Second {
			t.Errorf("ask = %+v, want no work of its own, 3s of waiting and 1s beneath it", ask)
		}
	})
}

func TestAnalysisErrorIsNotCached(t *testing.T) {
	errFirst := errors.New("first try")
	next := errFirst
	flaky := pipeline.NewAnalysis("flaky", func(*pipeline.Context, *module) (_ int, err error) {
		err, next = next, nil
		return 7, err
	})
	newRig(t, 1).mustRun(newModule(0), pipeline.NewPass("retry", func(c *pipeline.Context, m *module) (pipeline.Result, error) {
		if got, err := flaky.Get(c, m); got != 0 || !errors.Is(err, errFirst) {
			t.Errorf("first Get = %v, %v", got, err)
		}
		got, err := flaky.Get(c, m)
		if got != 7 {
			t.Errorf("second Get = %v, want 7", got)
		}
		return pipeline.Unchanged(), err
	}))
}
