package profile_test

import (
	"context"
	"iter"
	"runtime"
	"runtime/pprof"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/passtime/passtime/internal/record/goroutine"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
)

// enough is the CPU time of twenty samples.
const enough = 200 * time.Millisecond

func elsewhere(f func()) {
	var wg sync.WaitGroup
	wg.Go(f)
	wg.Wait()
}

// In each program, all the work is the pass "right"'s. It must not go to "wrong", and where the process
// can know whose it is, it must not be unplaced either.
func TestCPUTimeGoesToThePassThatUsedIt(t *testing.T) {
	if !goroutine.ReadsLabels() {
		t.Skip("this build cannot tell when a sample was taken")
	}
	for name, c := range map[string]struct {
		program func(r *registry.Registry, sample func())
		want    string
	}{
		"open before the start": {func(r *registry.Registry, sample func()) {
			defer r.Start("right").End()
			sample()
			burn(enough)
		}, "right"},
		"the program's own labels": {func(r *registry.Registry, sample func()) {
			sample()
			defer r.Start("right").End()
			pprof.Do(context.Background(), pprof.Labels("k", "v"), func(context.Context) { burn(enough) })
		}, "right"},
		"ended by another goroutine": {func(r *registry.Registry, sample func()) {
			sample()
			defer r.Start("right").End()
			elsewhere(r.Start("wrong").End)
			burn(enough)
		}, "right"},
		"an iterator from an earlier pass": {func(r *registry.Registry, sample func()) {
			sample()
			span := r.Start("wrong")
			next, stop := iter.Pull(func(func(int) bool) { burn(enough) })
			defer stop()
			span.End()
			defer r.Start("right").End()
			next()
		}, snapshot.Unplaced},
		"a pool from an earlier pass": {func(r *registry.Registry, sample func()) {
			sample()
			span, jobs := r.Start("wrong"), make(chan time.Duration)
			go func() { burn(<-jobs); close(jobs) }()
			span.End()
			defer r.Start("right").End()
			jobs <- enough
			<-jobs
		}, snapshot.Unplaced},
	} {
		t.Run(name, func(t *testing.T) {
			r := registry.New(registry.Options{})
			var stop func()
			elsewhere(func() { c.program(r, func() { stop = start(t, r) }) })
			stop()
			if s := r.Snapshot(); rowOf(s, c.want).User < enough/4 || rowOf(s, "wrong").User > enough/10 {
				t.Errorf("got %+v", s.Rows)
			}
		})
	}
}

// A sample that falls in the middle of End is not that of a goroutine which the span left behind.
func TestBriefSpansLeaveNothingBehind(t *testing.T) {
	if !goroutine.ReadsLabels() {
		t.Skip("this build cannot tell when a sample was taken")
	}
	r := registry.New(registry.Options{})
	stop := start(t, r)
	// A timer's first run takes its call stack, so a deep one makes End a large part of the time.
	var beneath func(depth int)
	beneath = func(depth int) {
		if depth > 0 {
			beneath(depth - 1)
			return
		}
		for i := range 3000 {
			r.Start(strconv.Itoa(i)).End()
		}
	}
	beneath(200)
	stop()
	if s := r.Snapshot(); len(s.Problems) > 0 || s.ProcessCPU == 0 {
		t.Errorf("got %v in %v", s.Problems, s.ProcessCPU)
	}
}

func TestFrequentDrainsKeepCPUTimeAndLateInputs(t *testing.T) {
	r := registry.New(registry.Options{})
	stop := start(t, r)
	var drains []*report.Snapshot
	span := r.Start("a")
	for range 100 {
		burn(enough / 100)
		drains = append(drains, r.Drain())
	}
	span.EndWith(func() string { return "late.go" })
	stop()
	s := report.Merge(append(drains, r.Drain())...)
	if cpu := rowOf(s, "a").User; cpu < enough/4 || goroutine.ReadsLabels() && (len(s.Inputs) != 1 || s.Inputs[0].CPU < cpu/2) {
		t.Errorf("got %+v\nand %+v", s.Rows, s.Inputs)
	}
}

const block = 4 << 20

//go:noinline
func keep(blocks int) (kept [][]byte) {
	for range blocks {
		kept = append(kept, make([]byte, block))
	}
	return kept
}

func TestBytesAndPeakOfBriefPasses(t *testing.T) {
	r := registry.New(registry.Options{})
	before := keep(2)
	stop := start(t, r)
	span := r.Start("garbage")
	for range 20 {
		sink = make([]byte, block)
	}
	sink = nil
	span.End()
	span = r.Start("holder")
	kept := keep(16)
	span.End()
	stop()
	runtime.KeepAlive([...][][]byte{before, kept})

	s := r.Snapshot()
	const least = 18*block - block/4 // since what is taken off for passtime's own bytes is an estimate
	for name, want := range map[string][2]int64{"garbage": {20, 0}, "holder": {16, 16}} {
		i := slices.IndexFunc(s.Rows, func(r report.Row) bool { return r.Name == name })
		if got := [2]int64{s.Rows[i].Allocated / block, s.Rows[i].Peak / block}; got != want || s.PeakHeap < least {
			t.Errorf("%s allocated and held %d blocks, of a peak of %d; want %d", name, got, s.PeakHeap/block, want)
		}
	}
}
