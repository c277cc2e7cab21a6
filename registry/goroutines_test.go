package registry_test

import (
	"runtime"
	"sync"
	"testing"

	"github.com/passtime/passtime/internal/record"
	"github.com/passtime/passtime/registry"
)

func TestExitedGoroutineIsChargedNoFurther(t *testing.T) {
	r, goroutines := newRig(registry.Options{}), runtime.NumGoroutine()
	elsewhere(func() {
		r.Start("leaked")
		r.Advance(2 * ms)
		r.run("inner", 3*ms)
	})
	for runtime.NumGoroutine() > goroutines {
		runtime.Gosched()
	}
	r.run("work", 100*ms)
	s := (*record.Registry)(r.Registry).Drain(record.Complete)
	wantRows(t, s, "inner 1 3 3 3 0 3", "leaked 0 2 5 0 0 0", "work 1 100 100 100 0 100")
	if open := s.Processes[0].Open; len(open) != 1 || open[0].Name != "leaked" { // which Flush names as never ended
		t.Errorf("open: %+v", open)
	}
}

func TestGoroutineForEachFileOfAMonorepo(t *testing.T) {
	files := scale(t, 80_000)
	r := newRig(registry.Options{})
	var started, ended sync.WaitGroup
	started.Add(files + 1)
	for range files {
		ended.Go(func() {
			defer r.Start("file").End()
			started.Done()
			started.Wait()
		})
	}
	started.Done()
	ended.Wait()
	if s := r.Snapshot(); s.Rows[0].Count != int64(files) || len(s.Problems) > 0 {
		t.Errorf("got %+v and %+v", s.Rows, s.Problems)
	}
}
