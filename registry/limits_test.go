package registry_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/stack"
)

func TestLimitNames(t *testing.T) {
	r := newRig(registry.Options{Limits: registry.Limits{Names: 2}})
	for _, name := range []string{"a", "b", "c", "d", "a"} {
		r.run(name, 1*ms)
	}
	s := r.Drain()
	wantRows(t, s, "(other) 2 2 2 2 0 1", "a 2 2 2 2 0 1", "b 1 1 1 1 0 1")
	wantProblems(t, s, "limit-names (other) 2")

	for i := range 5 {
		r.Counter("g", fmt.Sprint(i), "").Add(1)
		r.Group(fmt.Sprint(i), "")
	}
	s = r.Drain()
	if len(s.Stats) != 3 || s.Stats[0].Value != 3 || len(s.Groups) != 2 {
		t.Errorf("stats = %+v, groups = %+v", s.Stats, s.Groups)
	}
}

func TestLimitLengths(t *testing.T) {
	r := newRig(registry.Options{Limits: registry.Limits{NameLength: 4, DetailLength: 2}})
	r.Start("abc出力").Detail("xyz").End()
	s := r.Snapshot()
	wantProblems(t, s, "limit-detail-length abc 1", "limit-name-length abc 1")
	if got := rowOf(s, "abc").Slowest; got != "xy" {
		t.Errorf("detail = %q", got)
	}
}

func TestLimitDepth(t *testing.T) {
	r := newRig(registry.Options{Strict: true, Limits: registry.Limits{Depth: 2}})
	var open []stack.Span
	for _, name := range []string{"a", "b", "c", "d"} {
		open = append(open, r.Start(name))
		r.Advance(1 * ms)
	}
	for _, s := range slices.Backward(open) {
		s.End()
		r.Advance(1 * ms)
	}
	s := r.Snapshot()
	wantRows(t, s, "a 1 2 7 7 0 7", "b 1 5 5 5 0 5")
	wantProblems(t, s, "limit-depth c 1", "limit-depth d 1")
}

func TestLimitNodesKeepsRowsExact(t *testing.T) {
	r := newRig(registry.Options{Limits: registry.Limits{Nodes: 1}})
	top := r.Start("top")
	recurse(r)
	fanOut(r)
	top.End()
	s := r.Snapshot()
	wantRows(t, s, "A 2 17 38 38 0 38", "B 1 21 26 26 0 26", "codegen 1 7 19 19 18 19", "regalloc 3 12 12 12 0 4", "top 1 0 57 57 0 57")
	wantProblems(t, s, "limit-nodes A 1", "limit-nodes codegen 1")
	if len(s.Tree) != 2 || s.Tree[1].Name != "(other)" || s.Tree[1].Self != 57*ms {
		t.Errorf("tree = %+v", s.Tree)
	}
}

// With so few nodes allowed, the stack's cells pass their budget and are compacted
// while spans and scopes are open.
func TestCompactionLosesNothing(t *testing.T) {
	r := newRig(registry.Options{Strict: true, Trace: true, Limits: registry.Limits{Nodes: 2}})
	outer, scope := r.Start("outer"), r.Trace("scope")
	for i := range 3000 {
		middle := r.Start("middle")
		r.run(fmt.Sprint(i%1000), 1*ms)
		middle.End()
	}
	scope.End()
	outer.End()
	s := r.Snapshot()
	if a, b, c := rowOf(s, "outer"), rowOf(s, "middle"), rowOf(s, "999"); a.Total != 3000*ms || b.Count != 3000 || c.Count != 3 ||
		c.Total != 3*ms {
		t.Errorf("rows: %+v %+v %+v", a, b, c)
	}
	if totals := s.Processes[0].Totals; len(totals) != 1003 || totals[1002].Duration != 3000*ms {
		t.Errorf("%d totals, the last %+v", len(totals), totals[len(totals)-1])
	}
}

func TestRecursionDoesNotGrowTheTree(t *testing.T) {
	r := newRig(registry.Options{})
	for i := range 5000 {
		r.Start([]string{"a", "b"}[i%2])
		r.Advance(1 * ms)
	}
	s := r.Snapshot()
	wantRows(t, s, "a 0 2500 5000 0 0 0", "b 0 2500 4999 0 0 0")
	if len(s.Tree) != 4 {
		t.Errorf("%d tree nodes", len(s.Tree))
	}
}

func TestLimitRunsAndEventsLastUntilADrain(t *testing.T) {
	r := newRig(registry.Options{PerRun: true, Trace: true, Limits: registry.Limits{Runs: 2, Events: 3}})
	for round := range 2 {
		for range 5 {
			r.run("a", 1*ms)
		}
		s := r.Drain()
		wantRows(t, s, "a 3 3 3 3 0 1", fmt.Sprintf("a #%d 1 1 1 1 0 1", 2*round+1), fmt.Sprintf("a #%d 1 1 1 1 0 1", 2*round+2))
		wantProblems(t, s, "limit-events a 2", "limit-runs a 3")
		if p := s.Processes[0]; len(p.Events) != 3 || p.Totals[0].Count != 5 {
			t.Errorf("%d events, totals %+v", len(p.Events), p.Totals)
		}
	}
}

func TestLimitStacks(t *testing.T) {
	r := newRig(registry.Options{Strict: true, Limits: registry.Limits{Stacks: 1}})
	held := r.Start("held")
	elsewhere(func() {
		s := r.Start("extra")
		defer s.End()
		r.run("nested", 2*ms)
		s.Wait(func() { r.Advance(3 * ms) })
	})
	held.End()
	elsewhere(func() { r.run("later", 1*ms) })
	s := r.Snapshot()
	wantRows(t, s, "(other) 2 0 0 0 0 0", "held 1 5 5 5 0 5", "later 1 1 1 1 0 1")
	wantProblems(t, s, "limit-stacks extra 1", "limit-stacks nested 1")
}
