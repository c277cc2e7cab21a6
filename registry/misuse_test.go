package registry_test

import (
	"runtime"
	"strings"
	"testing"

	"github.com/passtime/passtime/registry"
)

func TestStaleSpanOnAnotherGoroutinesStack(t *testing.T) {
	r := newRig(registry.Options{})
	stale := r.Start("old")
	stale.End()
	open := startElsewhere(r.Registry, "new") // takes over the idle stack
	r.Advance(1 * ms)
	stale.Detail("wrong").End()
	r.Advance(1 * ms)
	open.End()
	s := r.Snapshot()
	wantRows(t, s, "new 1 2 2 2 0 2", "old 1 0 0 0 0 0")
	wantProblems(t, s, "ended-twice old 1")
	if got := rowOf(s, "new").Slowest; got != "" {
		t.Errorf("the stale span set the detail %q", got)
	}
}

func TestOuterEndsInner(t *testing.T) {
	r := newRig(registry.Options{})
	outer := r.Start("outer")
	r.Start("inner")
	r.Advance(3 * ms)
	outer.End()
	r.Advance(5 * ms)
	s := r.Snapshot()
	wantRows(t, s, "inner 1 3 3 3 0 3", "outer 1 0 3 3 0 3")
	wantProblems(t, s, "ended-by-outer inner 1")
}

func TestAbandonedSpanIsListedAndNeverAdopted(t *testing.T) {
	r := newRig(registry.Options{})
	startElsewhere(r.Registry, "lost")
	for range 200 {
		elsewhere(func() { r.run("later", 1*ms) })
	}
	s := r.Snapshot()
	wantRows(t, s, "later 200 200 200 200 0 1", "lost 0 200 200 0 0 0")
	if open := s.Processes[0].Open; len(open) != 1 || open[0].Name != "lost" || open[0].Age != 200*ms {
		t.Errorf("open = %+v", open)
	}
}

func TestStrictPanicsAndStaysUsable(t *testing.T) {
	r := newRig(registry.Options{Strict: true})
	s := r.Start("twice")
	s.End()
	func() {
		defer func() {
			if msg, _ := recover().(string); !strings.Contains(msg, "twice: End was called") {
				t.Errorf("recovered %q", msg)
			}
		}()
		s.End()
	}()
	r.run("twice", 1*ms)
	wantRows(t, r.Snapshot(), "twice 2 1 1 1 0 1")
}

func TestPanicAndGoexitThroughWait(t *testing.T) {
	for name, leave := range map[string]func(){"panic": func() { panic("boom") }, "Goexit": runtime.Goexit} {
		t.Run(name, func(t *testing.T) {
			r := newRig(registry.Options{Strict: true, Trace: true})
			elsewhere(func() {
				defer func() { _ = recover() }()
				s := r.Start("outer")
				defer s.End()
				defer r.Advance(1 * ms)
				s.Wait(func() {
					r.Advance(2 * ms)
					defer r.Start("inner").End()
					r.Advance(4 * ms)
					leave()
				})
			})
			wantRows(t, r.Snapshot(), "inner 1 4 4 4 0 4", "outer 1 1 5 7 2 7")
		})
	}
}

func TestEndWithMayStartSpansOrPanic(t *testing.T) {
	r := newRig(registry.Options{Strict: true, PerRun: true})
	s := r.Start("a")
	r.Advance(2 * ms)
	s.EndWith(func() string { r.run("describe", 3*ms); return "unit" })
	func() {
		defer func() { _ = recover() }()
		r.Start("b").EndWith(func() string { panic("boom") })
	}()
	snap := r.Snapshot()
	wantRows(t, snap, "a #1 1 2 2 2 0 2", "b #1 1 0 0 0 0 0", "describe #1 1 3 3 3 0 3")
	if got := snap.Rows[0].Slowest; got != "unit" {
		t.Errorf("detail = %q", got)
	}
}

func TestClockThatStepsBack(t *testing.T) {
	r := newRig(registry.Options{Strict: true})
	outer := r.Start("outer")
	r.Advance(10 * ms)
	r.run("inner", -50*ms)
	r.Advance(52 * ms)
	outer.End()
	r.Advance(-100 * ms)
	s := r.Snapshot()
	wantRows(t, s, "inner 1 0 0 0 0 0", "outer 1 12 12 12 0 12")
	if s.Elapsed != 12*ms {
		t.Errorf("Elapsed = %v", s.Elapsed)
	}
}
