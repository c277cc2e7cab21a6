package registry_test

import (
	"runtime"
	"runtime/debug"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/passtime/passtime/internal/record/goroutine"
	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
)

// together runs n goroutines that each call meet, which returns once all have.
func together(n int, task func(meet func())) {
	var met, done sync.WaitGroup
	met.Add(n)
	meet := func() { met.Done(); met.Wait() }
	for range n {
		done.Go(func() { task(meet) })
	}
	done.Wait()
}

func TestNewGoroutinesAllocateNothing(t *testing.T) {
	if !goroutine.Quick() {
		t.Skip("the fallback for goroutine ids borrows from a sync.Pool, which may allocate")
	}
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // a collection may take idle stacks
	r := newRig(registry.Options{})
	parent, timer := r.Start("parent").Detail("unit"), r.Timer("task")
	task := func(meet func()) {
		defer parent.Attach().End()
		defer timer.Start().End()
		meet()
	}
	for _, n := range []int{1, 500} {
		if n > 1 && scale(t, 10) < 10 {
			t.Skip("under the race detector, sync.Pool drops stacks on purpose")
		}
		bare := testing.AllocsPerRun(50, func() { together(n, func(meet func()) { meet() }) })
		timed := testing.AllocsPerRun(50, func() { together(n, task) })
		if timed > bare {
			t.Errorf("%d at a time: %v allocations, and %v with no spans", n, timed, bare)
		}
	}
}

func TestBurstsLoseNothing(t *testing.T) {
	const bursts, each = 6, 700
	r := newRig(registry.Options{Strict: true, Trace: true})
	parent := r.Start("parent")
	var drains []*report.Snapshot
	for range bursts {
		together(each, func(meet func()) {
			defer parent.Attach().End()
			defer r.Start("task").End()
			meet()
		})
		liveHeap() // idle stacks go, and their lanes pass to new ones
		drains = append(drains, r.Drain())
	}
	parent.End()
	s := report.Merge(append(drains, r.Drain())...)
	ids, lanes := map[uint64]bool{}, map[int]bool{}
	for _, e := range s.Processes[0].Events {
		ids[e.ID], lanes[e.Lane] = true, true
	}
	if got := rowOf(s, "task").Count; got != bursts*each || len(ids) != 2*bursts*each+1 || len(lanes) > 2*each {
		t.Errorf("%d runs, and %d distinct events on %d lanes", got, len(ids), len(lanes))
	}
}

func TestLeakedSpansDoNotStarveOthers(t *testing.T) {
	for _, c := range []struct{ stacks, leaks, atOnce int }{{4, 100, 1}, {300, 1000, 1000}, {0, scale(t, 200_000), 100}} {
		r := newRig(registry.Options{Strict: true, Limits: registry.Limits{Stacks: c.stacks}})
		before := runtime.NumGoroutine()
		held := r.Start("held")
		first := startElsewhere(r.Registry, "leak")
		for range c.leaks / c.atOnce {
			together(c.atOnce, func(meet func()) { r.Start("leak"); meet() })
			for runtime.NumGoroutine() > before {
				runtime.Gosched()
			}
		}
		elsewhere(func() { r.run("healthy", 1*ms) })
		first.End() // not a misuse, whatever became of it
		held.End()
		s := r.Snapshot()
		if healthy, held := rowOf(s, "healthy"), rowOf(s, "held"); healthy.Self != 1*ms || held.Count != 1 || held.Self != 1*ms {
			t.Errorf("%+v: rows %+v", c, s.Rows)
		}
		accounted := int64(len(s.Processes[0].Open)) + rowOf(s, "leak").Count
		for _, p := range s.Problems {
			accounted += p.Count
		}
		if accounted != int64(c.leaks)+1 {
			t.Errorf("%+v: %d leaks are open or reported: %v", c, accounted, s.Problems)
		}
	}
}

func TestBlockedGoroutinesLeaveRoomForEvents(t *testing.T) {
	limit := scale(t, 400_000)
	r := newRig(registry.Options{Trace: true, Limits: registry.Limits{Events: limit}})
	var started, done sync.WaitGroup
	release := make(chan struct{})
	started.Add(2000)
	for range 2000 {
		done.Go(func() {
			defer r.Start("blocked").End()
			r.Start("first").End()
			started.Done()
			<-release
		})
	}
	started.Wait()
	for range limit - 2*2000 {
		r.Start("more").End()
	}
	close(release)
	done.Wait()
	r.Start("one too many").End()
	s := r.Drain()
	wantProblems(t, s, "limit-events one too many 1")
	if len(s.Processes[0].Events) != limit {
		t.Errorf("%d events", len(s.Processes[0].Events))
	}
}

func TestClockIsRealInsideSynctest(t *testing.T) {
	r, start := registry.New(registry.Options{}), time.Now()
	opened, read := make(chan struct{}), make(chan struct{})
	go func() { <-opened; r.Snapshot(); close(read) }()
	synctest.Test(t, func(*testing.T) {
		defer r.Start("a").End()
		time.Sleep(1000 * time.Hour)
		close(opened)
		<-read
	})
	if got := rowOf(r.Snapshot(), "a").Self; got <= 0 || got > 2*time.Since(start) {
		t.Errorf("self = %v", got)
	}
}
