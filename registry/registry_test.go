package registry_test

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unsafe"

	"github.com/passtime/passtime/internal/record/goroutine"
	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
	"github.com/passtime/passtime/stack"
)

func recurse(r *rig) {
	a := r.Start("A")
	r.Advance(10 * ms)
	b := r.Start("B")
	r.Advance(20 * ms)
	r.run("A", 5*ms)
	r.Advance(1 * ms)
	b.End()
	r.Advance(2 * ms)
	a.End()
}

func TestRecursionCountsOnce(t *testing.T) {
	r := newRig(registry.Options{Strict: true})
	recurse(r)
	wantRows(t, r.Snapshot(), "A 2 17 38 38 0 38", "B 1 21 26 26 0 26")
}

func fanOut(r *rig) {
	span := r.Start("codegen")
	ctx := stack.NewContext(context.Background(), span)
	r.Advance(1 * ms)
	span.Wait(func() {
		for range 3 {
			elsewhere(func() {
				defer stack.FromContext(ctx).Attach().End()
				r.Advance(2 * ms)
				r.run("regalloc", 4*ms)
			})
		}
	})
	span.End()
}

func TestAttachAndWait(t *testing.T) {
	r := newRig(registry.Options{Strict: true})
	fanOut(r)
	s := r.Snapshot()
	wantRows(t, s, "codegen 1 7 19 19 18 19", "regalloc 3 12 12 12 0 4")
	if len(s.Tree) != 2 || s.Tree[1].Depth != 1 || !s.Concurrent {
		t.Errorf("tree = %+v, concurrent = %v", s.Tree, s.Concurrent)
	}
}

func TestGoroutineIDFallbackGivesTheSameNumbers(t *testing.T) {
	record := func() *report.Snapshot {
		r := newRig(registry.Options{Strict: true})
		recurse(r)
		fanOut(r)
		return r.Snapshot()
	}
	want := record()
	defer goroutine.Recheck(func() int64 { return 1 })()
	if goroutine.Quick() {
		t.Fatal("the check trusted a wrong id")
	}
	if got := record(); !reflect.DeepEqual(got.Rows, want.Rows) || !reflect.DeepEqual(got.Tree, want.Tree) {
		t.Errorf("with the fallback:\n got %+v\nwant %+v", got.Rows, want.Rows)
	}
}

func TestZeroValuesRecordNothing(t *testing.T) {
	r := newRig(registry.Options{Strict: true})
	var timer *registry.Timer
	ran := false
	timer.Start().Detail("x").Attach().Wait(func() { ran = true })
	timer.Start().EndWith(func() string { t.Error("unit was called"); return "" })
	stack.FromContext(context.Background()).Attach().End()
	timer.StartAfter(r.Start("ended")).End()
	if !ran {
		t.Error("Wait did not run its block")
	}
	wantRows(t, r.Snapshot(), "ended 1 0 0 0 0 0")
}

func TestRegistriesAreIndependent(t *testing.T) {
	a, b := newRig(registry.Options{Strict: true}), newRig(registry.Options{Strict: true})
	first := a.Start("first")
	a.Advance(3 * ms)
	b.run("inner", 2*ms)
	b.Timer("second").StartAfter(first).End()
	wantRows(t, a.Snapshot(), "first 1 3 3 3 0 3")
	wantRows(t, b.Snapshot(), "inner 1 2 2 2 0 2", "second 1 0 0 0 0 0")
	if registry.Default().Enabled() {
		t.Error("the global registry is on")
	}
}

func TestClockIsFixedByTheFirstSpan(t *testing.T) {
	r, other := newRig(registry.Options{}), new(rig)
	r.Enable(registry.Options{Clock: other.Now})
	s := r.Start("a")
	r.Enable(registry.Options{Clock: r.Now})
	r.Advance(9 * ms)
	other.Advance(2 * ms)
	s.End()
	wantRows(t, r.Snapshot(), "a 1 2 2 2 0 2")
}

func TestNamesAndDetailsAreCopied(t *testing.T) {
	r := newRig(registry.Options{Trace: true})
	buf := []byte("first")
	view := unsafe.String(&buf[0], len(buf))
	s, scope := r.Group(view, view).Timer(view).Start().Detail(view), r.Trace(view).Detail(view)
	r.Counter(view, view, view).Add(1)
	copy(buf, "XXXXX")
	scope.End()
	s.End()
	if got := fmt.Sprint(r.Snapshot()); strings.Contains(got, "XXXXX") || !strings.Contains(got, "first") {
		t.Errorf("the snapshot shares the caller's buffer: %s", got)
	}
}

func TestEndWithCallsUnitOnlyIfKept(t *testing.T) {
	r := newRig(registry.Options{Limits: registry.Limits{Inputs: 2}})
	var called []string
	for _, d := range []int{5, 3, 3, 2, 7, 4, 5, 6} {
		elsewhere(func() {
			defer r.Start(fmt.Sprint("parent", len(called))).End()
			s := r.Start("a")
			r.Advance(time.Duration(d) * ms)
			s.EndWith(func() string { called = append(called, fmt.Sprint(d)); return fmt.Sprint("took ", d) })
		})
	}
	if got := rowOf(r.Snapshot(), "a").Slowest; got != "took 7" || !slices.Equal(called, []string{"5", "3", "7", "6"}) {
		t.Errorf("Slowest = %q after calls for %v", got, called)
	}
}

func TestDrainOfOneGroup(t *testing.T) {
	r := newRig(registry.Options{})
	r.Counter("g", "n", "").Add(1)
	pass := r.Start("pass")
	analysis := r.Group("analysis", "Analyses").Timer("loops").Start()
	r.Advance(4 * ms)
	analysis.End()
	pass.End()

	wantRows(t, r.Drain("pass"), "pass 1 0 4 4 0 4")
	wantRows(t, r.Drain("pass"))
	rest := r.Drain()
	wantRows(t, rest, "loops 1 4 4 4 0 4")
	if len(rest.Stats) != 1 || len(r.Drain().Stats) != 0 {
		t.Errorf("the statistics belong to the full drain alone: %+v", rest.Stats)
	}
	wantRows(t, r.Lifetime(), "pass 1 0 4 4 0 4", "loops 1 4 4 4 0 4")
}

func TestPerRunNumbersHaveNoGaps(t *testing.T) {
	const goroutines, each = 8, 200
	r := newRig(registry.Options{PerRun: true})
	var wg sync.WaitGroup
	for range goroutines {
		wg.Go(func() {
			for range each {
				r.Start("LICM").Detail("f").End()
			}
		})
	}
	first := r.Drain()
	wg.Wait()
	s := report.Merge(first, r.Drain())
	for i, row := range s.Rows {
		if row.Run != i+1 || row.Count != 1 || row.Label != fmt.Sprint("LICM #", i+1) || row.Slowest != "f" {
			t.Fatalf("row %d = %+v", i, row)
		}
	}
	if len(s.Rows) != goroutines*each || len(s.Tree) != 1 {
		t.Errorf("%d rows and %d tree nodes", len(s.Rows), len(s.Tree))
	}
	wantRows(t, r.Lifetime(), "LICM 1600 0 0 0 0 0")
}

func TestStatistics(t *testing.T) {
	r := registry.New(registry.Options{})
	r.Disable()
	r.Counter("g", "untouched", "").Add(0)
	r.Maximum("g", "negative", "").Observe(-5)
	var wg sync.WaitGroup
	for g := range 8 {
		wg.Go(func() {
			for i := range 1000 {
				r.Counter("g", "sum", "Sum").Add(2)
				r.Maximum("g", "most", "Most").Observe(int64(g*1000 + i))
			}
		})
	}
	first := r.Drain()
	wg.Wait()
	want := []report.Stat{
		{Group: "g", Name: "most", Description: "Most", Maximum: true, Value: 7999},
		{Group: "g", Name: "negative", Maximum: true, Value: -5},
		{Group: "g", Name: "sum", Description: "Sum", Value: 16000},
	}
	if got := report.Merge(first, r.Drain()).Stats; !slices.Equal(got, want) {
		t.Errorf("drains = %+v", got)
	}
	if got := r.Lifetime().Stats; !slices.Equal(got, want) {
		t.Errorf("lifetime = %+v", got)
	}
	if r.Counter("g", "sum", "").Value() != 0 || r.Maximum("g", "most", "").Value() != 0 {
		t.Error("Drain did not reset the values")
	}
}
