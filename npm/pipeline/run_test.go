package pipeline_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/passtime/passtime/npm"
	"github.com/passtime/passtime/npm/pipeline"
)

var adaptors = map[string]func(...pipeline.Pass[*function]) pipeline.Pass[*module]{
	"Parallel": eachFunction,
	"BottomUp": bottomUp,
}

func TestTreeDoesNotDependOnWorkers(t *testing.T) {
	inner := asking(nameAnalysis[*function]("A"))
	outer := pipeline.NewPass("outer", func(c *pipeline.Context, f *function) (pipeline.Result, error) {
		return pipeline.RunPass(c, inner, f)
	})
	for name, adapt := range adaptors {
		for _, workers := range []int{1, 2, 16} {
			r := newRig(t, workers)
			r.mustRun(newModule(50), adapt(outer, outer, eachLoop(do("licm", func(*loop) {}))))
			if got, want := r.tree(), "root*1 .licm*50 .outer*100 ..ask*100 ...A*50"; got != want {
				t.Errorf("%s on %d workers: tree is %q, want %q", name, workers, got, want)
			}
		}
	}
}

func TestCoordinatorWaitsWhileWorkersWork(t *testing.T) {
	for name, adapt := range adaptors {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, 4)
			allStarted, clockMoved := barrier(4), barrier(4)
			r.mustRun(newModule(4), adapt(do("work", func(*function) {
				allStarted()
				r.now.Store(int64(time.Second))
				clockMoved()
			})))
			root := r.row("root")
			if root.Self != 0 || root.Wait != time.Second || root.Total != 4*time.Second || root.Elapsed != time.Second {
				t.Errorf("root = %+v, want no work of its own, 1s of waiting and 4s beneath it", root)
			}
		})
	}
}

func TestIdleWorkersWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, m := newRig(t, 2), newModule(2)
		m.functions[0].calls = m.functions[1:]
		r.mustRun(m, bottomUp(do("work", func(*function) {
			synctest.Wait()
			r.now.Add(int64(time.Second))
		})))
		if root := r.row("root"); root.Self != 0 || root.Total != 2*time.Second {
			t.Errorf("root = %+v, want no work of its own and 2s beneath it", root)
		}
	})
}

func TestNestedAdaptorsStayWithinWorkers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, m := newRig(t, 3), newModule(5)
		for _, f := range m.functions {
			f.loops = append(f.loops, &loop{"second"}, &loop{"third"})
		}
		var running atomic.Int64
		release, done := make(chan struct{}), make(chan error)
		go func() {
			done <- r.run(m, eachFunction(pipeline.Parallel("Loop", loopsOf, do("hold", func(*loop) {
				running.Add(1)
				<-release
			}))))
		}()
		synctest.Wait()
		if got := running.Load(); got != 3 {
			t.Errorf("%d passes ran at once, want 3", got)
		}
		close(release)
		if err := <-done; err != nil {
			t.Fatal(err)
		}
		r.wantRuns("hold", 15)
	})
}

func TestFailureStopsWorkers(t *testing.T) {
	errBroken := errors.New("broken")
	type outcome struct {
		returned bool
		err      error
		panicked any
	}
	for _, test := range []struct {
		name  string
		fail  func(cancel func()) error
		check func(outcome) bool
	}{
		{"error", func(func()) error { return errBroken }, func(o outcome) bool {
			return errors.Is(o.err, errBroken) && o.err.Error() == "analysis A on f2: broken"
		}},
		{"cancel", func(cancel func()) error { cancel(); return nil }, func(o outcome) bool {
			return errors.Is(o.err, context.Canceled) && o.err.Error() == context.Canceled.Error()
		}},
		{"panic", func(func()) error { panic(errBroken) }, func(o outcome) bool {
			p, ok := o.panicked.(*pipeline.PanicError)
			return ok && errors.Is(p, errBroken) && strings.Contains(p.Error(), "run_test.go")
		}},
		{"Goexit", func(func()) error { runtime.Goexit(); return nil }, func(o outcome) bool {
			return !o.returned && o.panicked == nil
		}},
	} {
		for name, adapt := range adaptors {
			t.Run(test.name+"/"+name, func(t *testing.T) {
				// The bubble also fails the test if a worker is left behind.
				synctest.Test(t, func(t *testing.T) {
					r := newRig(t, 4)
					ctx, cancel := context.WithCancel(t.Context())
					defer cancel()
					allStarted := barrier(4)
					a := pipeline.NewAnalysis("A", func(c *pipeline.Context, f *function) (int, error) {
						allStarted()
						if f.name == "f2" {
							return 0, test.fail(cancel)
						}
						<-c.Done()
						return 0, nil
					})
					var o outcome
					done := make(chan struct{})
					go func() {
						defer close(done)
						defer func() { o.panicked = recover() }()
						defer r.Registry.Start("root").End()
						o.err = pipeline.Run(ctx, r.Options, adapt(asking(a), do("later", func(*function) {})), newModule(100))
						o.returned = true
					}()
					<-done
					if !test.check(o) {
						t.Errorf("outcome = %+v", o)
					}
					if got, want := r.tree(), "root*1 .ask*4 ..A*4"; got != want {
						t.Errorf("tree is %q, want %q", got, want)
					}
				})
			})
		}
	}
}

func TestErrorInListingParts(t *testing.T) {
	errBroken := errors.New("broken")
	noFunctions := func(*pipeline.Context, *module) ([]*function, error) { return nil, errBroken }
	noCallees := func(*pipeline.Context, *function) ([]*function, error) { return nil, errBroken }
	pass := do("p", func(*function) { t.Error("the pass ran") })
	for _, adaptor := range []pipeline.Pass[*module]{
		pipeline.Serial("S", noFunctions, pass),
		pipeline.Parallel("P", noFunctions, pass),
		pipeline.BottomUp(pipeline.CallGraph[*module, *function]{Functions: noFunctions, Callees: callsOf}, pass),
		pipeline.BottomUp(pipeline.CallGraph[*module, *function]{Functions: functionsOf, Callees: noCallees}, pass),
	} {
		want := fmt.Sprintf("pass %s on m: broken", adaptor.Name())
		if err := newRig(t, 2).run(newModule(3), adaptor); err == nil || err.Error() != want {
			t.Errorf("error = %v, want %q", err, want)
		}
	}
}

func TestSkippedAndRemoved(t *testing.T) {
	r := newRig(t, 1)
	var invalidated []string
	r.Callbacks.Subscribe(npm.Hooks{
		ShouldRun:            func(pass, unit string) bool { return pass != "delete" || unit == "l1" },
		AfterPassInvalidated: func(pass string) { invalidated = append(invalidated, pass) },
	})
	r.mustRun(newModule(3), eachFunction(
		eachLoop(returning[*loop]("delete", pipeline.Removed()), do("next", func(*loop) {})),
		do("after", func(*function) {}),
	))
	if got, want := r.tree(), "root*1 .after*3 .delete*1 .next*2"; got != want {
		t.Errorf("tree is %q, want %q", got, want)
	}
	if got, want := fmt.Sprint(invalidated), "[delete PassManager]"; got != want {
		t.Errorf("invalidated passes = %s, want %s", got, want)
	}
}

func TestZeroOptionsAndEmptyModule(t *testing.T) {
	for name, adapt := range adaptors {
		for _, n := range []int{0, 7} {
			var runs atomic.Int64
			err := pipeline.Run(t.Context(), pipeline.Options{}, adapt(do("p", func(*function) { runs.Add(1) })), newModule(n))
			if err != nil || runs.Load() != int64(n) {
				t.Errorf("%s over %d functions: %d runs, error %v", name, n, runs.Load(), err)
			}
		}
	}
}

func TestPassRunAllocatesNothing(t *testing.T) {
	a := nameAnalysis[*function]("A")
	passes := pipeline.Sequence(asking(a), returning[*function]("keep", pipeline.Changed(a)))
	measure := pipeline.NewPass("measure", func(c *pipeline.Context, f *function) (_ pipeline.Result, err error) {
		if allocs := testing.AllocsPerRun(100, func() { _, err = pipeline.RunPass(c, passes, f) }); allocs != 0 {
			t.Errorf("%v allocations per sequence", allocs)
		}
		return pipeline.Unchanged(), err
	})
	newRig(t, 1).mustRun(newModule(1), eachFunction(measure))
}
