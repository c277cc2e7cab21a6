package gotrace

import (
	"context"
	"iter"
	"runtime/pprof"
	"runtime/trace"
	"slices"
	"sync"
	"testing"
	"time"

	exptrace "golang.org/x/exp/trace"

	"github.com/passtime/passtime/internal/analyze/schedule"
)

func doze() { time.Sleep(2 * ms) }

func grouped()     { doze() }
func alsoGrouped() { doze() }
func helped()      { doze() }
func alsoHelped()  { doze() }
func job()         { doze() }
func nextJob()     { doze() }

func helper(wg *sync.WaitGroup, f func()) {
	defer wg.Done()
	f()
}

func drain(wg *sync.WaitGroup, jobs ...func()) {
	defer wg.Done()
	for _, job := range jobs {
		job()
	}
}

func produce(yield func(int) bool) {
	doze()
	yield(0)
}

func TestGoroutinesAreNamedForWhatTheyRan(t *testing.T) {
	var wg sync.WaitGroup
	s := mustRead(t, traced(t, func() {
		for _, f := range []func(){grouped, alsoGrouped} {
			wg.Go(f)
		}
		wg.Add(5)
		for _, f := range []func(){helped, alsoHelped} {
			go helper(&wg, f)
		}
		go drain(&wg, job, nextJob)
		go pprof.Do(context.Background(), pprof.Labels(), func(context.Context) { helper(&wg, func() { region("labelled", doze) }) })
		go trace.WithRegion(context.Background(), "launched", func() { drain(&wg, doze) })
		next, stop := iter.Pull(produce)
		next()
		stop()
		wg.Wait()
	})).Schedule
	for _, want := range []string{
		"gotrace.grouped", "gotrace.alsoGrouped", "gotrace.helped", "gotrace.alsoHelped", "gotrace.drain", "gotrace.produce",
		"labelled", "launched",
	} {
		if !slices.ContainsFunc(s.Rows, func(r schedule.Row) bool { return r.Name.Name == want && r.Running+r.Queued+r.Blocked > 0 }) {
			t.Errorf("no row %s in %+v", want, s.Rows)
		}
	}
}

func TestCallbackFromCIsTheProgramsOwn(t *testing.T) {
	frames := []exptrace.StackFrame{{Func: "time.Sleep"}, {Func: "main.visit"}, {Func: "_cgoexp_0123_visit"}, {Func: "runtime.cgocallback"}}
	b := newBuilder(Options{})
	if name := b.nameOf(*b.outermostCalls(frames)); name != "main.visit" || describe(frames).system {
		t.Errorf("got %s, at %+v", name, describe(frames))
	}
}

func TestGoroutineThatTurnsOutToBeTheSystems(t *testing.T) {
	const sampler = 7
	s := newScript(t)
	s.begins(sampler)
	s.block(5*ms, sampler, "sleep")
	s.unblock(10*ms, mainGoroutine, sampler)
	s.see(s.goroutines[sampler], stack{site: &site{system: true}})
	s.block(11*ms, sampler, "sleep")
	if got := s.analyze(); len(got.Rows) != 1 || got.Rows[0].Name.Name != "main.main" || len(got.Waits) > 0 {
		t.Errorf("got %+v, and %+v", got.Rows, got.Waits)
	}
}
