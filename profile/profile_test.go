package profile_test

import (
	"io"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/passtime/passtime/internal/record/clock"
	"github.com/passtime/passtime/internal/record/goroutine"
	"github.com/passtime/passtime/profile"
	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
)

// These tests use the real profiler, and so assert only what noise cannot change.

var sink []byte

// burn allocates, and uses at least d of CPU time. It stays out of the race detector, in which a sample has no Go stack.
//
//go:norace
func burn(d time.Duration) {
	for start := clock.ProcessCPU(); clock.ProcessCPU()-start < d; {
		sink = make([]byte, 8192)
		for i := range sink {
			sink[i] = byte(i * i)
		}
	}
}

func start(t *testing.T, r *registry.Registry) (stop func()) {
	if clock.ProcessCPU() == 0 {
		t.Skip("this system has no CPU profiler")
	}
	stop, err := profile.Start(r)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stop)
	return stop
}

func rowOf(s *report.Snapshot, name string) (sum report.Row) {
	for _, r := range s.Rows {
		if name == "" || r.Name == name && r.Run == 0 {
			sum.User, sum.System, sum.Allocated = sum.User+r.User, sum.System+r.System, sum.Allocated+r.Allocated
		}
	}
	return sum
}

func TestSamplesFollowGoroutinesAndAreDrainedOnce(t *testing.T) {
	r := registry.New(registry.Options{PerRun: true})
	stop := start(t, r)
	var drains []*report.Snapshot
	for range 2 {
		outer := r.Start("outer").Detail("a.go")
		span := r.Start("library")
		var wg sync.WaitGroup
		wg.Go(func() { burn(300 * time.Millisecond) })
		wg.Wait()
		span.End()
		outer.End()
		drains = append(drains, r.Drain())
	}
	stop()
	s, lifetime := report.Merge(append(drains, r.Drain())...), r.Lifetime()

	library, all := rowOf(s, "library"), rowOf(s, "")
	if !s.Sampled || library.User <= 10*rowOf(s, "outer").User || library.Allocated == 0 || all.System != 0 || all.User > s.ProcessCPU {
		t.Errorf("in %v: %+v", s.ProcessCPU, s.Rows)
	}
	if second := drains[1]; rowOf(second, "").User != second.ProcessCPU {
		t.Errorf("the rows add up to %v, in a process that used %v", rowOf(second, "").User, second.ProcessCPU)
	}
	if all != rowOf(lifetime, "") {
		t.Errorf("the drains have %+v, and the lifetime %+v", all, rowOf(lifetime, ""))
	}
	if !slices.ContainsFunc(s.Tree, func(n report.Node) bool { return n.Name == "library" && n.Depth == 1 && n.User == library.User }) {
		t.Errorf("tree = %+v", s.Tree)
	}
	if in := s.Inputs[0]; in.Detail != "a.go" || in.CPU != library.User || in.Max == 0 {
		t.Errorf("inputs = %+v", s.Inputs)
	}
	if !slices.ContainsFunc(s.Functions,
		func(f report.Function) bool { return f.Name == "library" && strings.HasSuffix(f.Function, ".burn") }) {
		t.Errorf("functions = %+v", s.Functions)
	}
}

func TestOneAtATime(t *testing.T) {
	r := registry.New(registry.Options{})
	stop := start(t, r)
	if _, err := profile.Start(r); err == nil || pprof.StartCPUProfile(io.Discard) == nil {
		t.Error("a second profile started")
	}
	stop()
	stop()
	defer r.Start("a").End()
	if goroutine.CurrentLabels() != nil {
		t.Error("stop left labels on")
	}
	if _, err := profile.Start(nil); err == nil {
		t.Error("a nil registry was profiled")
	}
	start(t, r)
}

func TestProgramThatHasTheProfiler(t *testing.T) {
	if err := pprof.StartCPUProfile(io.Discard); err != nil {
		t.Fatal(err)
	}
	defer pprof.StopCPUProfile()
	r := registry.New(registry.Options{})
	stop := start(t, r)
	span := r.Start("a")
	if l := goroutine.CurrentLabels(); goroutine.ReadsLabels() && l.Value("pass") != "a" {
		t.Error("there are no labels")
	}
	span.End()
	stop()
	s := r.Snapshot()
	if s.Sampled || s.Rows[0].Count != 1 ||
		!slices.ContainsFunc(s.Problems, func(p report.Problem) bool { return p.Kind == report.ProfilerBusy }) {
		t.Errorf("got %+v", s)
	}
	if pprof.StartCPUProfile(io.Discard) == nil {
		t.Error("the program's profile was stopped")
	}
}

func TestProgramThatStopsTheProfiler(t *testing.T) {
	r := registry.New(registry.Options{})
	stop := start(t, r)
	pprof.StopCPUProfile()
	if err := pprof.StartCPUProfile(io.Discard); err != nil {
		t.Fatal(err)
	}
	defer pprof.StopCPUProfile()
	r.Snapshot()
	stop()
	if pprof.StartCPUProfile(io.Discard) == nil {
		t.Error("the program's profile was stopped")
	}
}

// The Go compiler does this in main, when a profile from PASSTIME has already started.
func TestProgramThatSwitchesTheHeapProfileOff(t *testing.T) {
	r := registry.New(registry.Options{})
	stop := start(t, r)
	burn(10 * time.Millisecond)
	defer func(rate int) { runtime.MemProfileRate = rate }(runtime.MemProfileRate)
	runtime.MemProfileRate = 0
	span := r.Start("a")
	burn(10 * time.Millisecond)
	span.End()
	stop()
	var table strings.Builder
	s := r.Snapshot()
	if err := report.WriteTable(&table, s); err != nil || rowOf(s, "a").Allocated != 0 ||
		!strings.Contains(table.String(), "changed runtime.MemProfileRate") {
		t.Errorf("%v, and\n%s", err, &table)
	}
}

func TestReadingForcesNoCollection(t *testing.T) {
	r := registry.New(registry.Options{})
	start(t, r)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	r.Snapshot()
	r.Drain()
	r.Lifetime()
	runtime.ReadMemStats(&after)
	if after.NumForcedGC != before.NumForcedGC {
		t.Errorf("%d collections", after.NumForcedGC-before.NumForcedGC)
	}
}

func TestSnapshotInABubble(t *testing.T) {
	r := registry.New(registry.Options{})
	start(t, r)
	synctest.Test(t, func(t *testing.T) { // which returns only when its goroutines have
		if !r.Snapshot().Sampled {
			t.Error("there are no samples")
		}
	})
}
