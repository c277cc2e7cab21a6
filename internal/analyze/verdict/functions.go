package verdict

import (
	"cmp"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/snapshot"
)

// A callTree has the program's own functions, each beneath the one that mostly calls it.
type callTree struct {
	// all is in the schedule's order, and so is each list of callees. The roots are those of "".
	all     []*schedule.Function
	callees map[string][]*schedule.Function
}

func newCallTree(s *schedule.Schedule) callTree {
	t := callTree{callees: map[string][]*schedule.Function{}}
	callers := map[string]string{}
	for i := range s.Functions {
		if f := &s.Functions[i]; f.IsOwn() {
			t.all = append(t.all, f)
			callers[f.Name] = ""
		}
	}
	for _, f := range slices.Backward(t.all) {
		// Functions may call each other. The one that saves most is then put above the others.
		above := f.Caller
		for above != "" && above != f.Name {
			above = callers[above]
		}
		if _, isListed := callers[f.Caller]; isListed && above == "" {
			callers[f.Name] = f.Caller
		}
	}
	for _, f := range t.all {
		t.callees[callers[f.Name]] = append(t.callees[callers[f.Name]], f)
	}
	return t
}

// anyBeneath reports whether a condition holds for any function that f leads to.
func (t callTree) anyBeneath(f *schedule.Function, holds func(*schedule.Function) bool) bool {
	return slices.ContainsFunc(t.callees[f.Name], func(callee *schedule.Function) bool {
		return holds(callee) || t.anyBeneath(callee, holds)
	})
}

// mostSpecific returns the deepest function that has most of the largest saving, or nil if none is known to save much.
func (t callTree) mostSpecific(elapsed time.Duration) *schedule.Function {
	candidates := slices.DeleteFunc(slices.Clone(t.all), func(f *schedule.Function) bool {
		// A brief sleep is well known, and is no answer while far more time is not.
		outweighs := func(other *schedule.Function) bool { return other.Rough && other.Time > 4*f.Time }
		return Negligible(f.Rank(), elapsed) || t.isWholeProgram(f) || slices.ContainsFunc(t.all, outweighs)
	})
	isCandidate := func(f *schedule.Function) bool {
		return 2*f.Rank() > candidates[0].Rank() && slices.Contains(candidates, f)
	}
	for _, f := range candidates {
		if isCandidate(f) && !t.anyBeneath(f, isCandidate) {
			return f
		}
	}
	return nil
}

// BestFunction returns the one of the program's own functions to fix first, or nil if none is known to save much.
func BestFunction(s *schedule.Schedule) *schedule.Function {
	return newCallTree(s).mostSpecific(s.Elapsed)
}

// isWholeProgram reports whether a function is main.main, or as good as that, and leaves the work to others.
// To say that it should take less time tells no one where to look.
func (t callTree) isWholeProgram(f *schedule.Function) bool {
	at := slices.IndexFunc(t.all, func(f *schedule.Function) bool { return f.Name == "main.main" })
	switch {
	case at < 0 || 2*f.Self > f.Time:
		return false
	case f == t.all[at]:
		return true
	}
	// One that shares its time among many small callees is still the best place to begin.
	hasLargeCallee := slices.ContainsFunc(t.callees[f.Name], func(callee *schedule.Function) bool {
		return callee.Rank() >= 0 && 5*callee.Time >= f.Time
	})
	isSelf := func(other *schedule.Function) bool { return other == f }
	return hasLargeCallee && isAbout(f.Time, t.all[at].Time) && t.anyBeneath(t.all[at], isSelf)
}

// isAbout reports whether two times are within a tenth of each other.
func isAbout(a, b time.Duration) bool { return 10*(a-b).Abs() <= max(a, b) }

// A Branch is a line in the tree of the program's own functions.
type Branch struct {
	*schedule.Function
	Depth int
	// Allocated and Peak are of what it allocates itself or through libraries, outside any pass.
	Allocated, Peak int64
}

// Tree returns at most n of the program's own functions, each after the one that mostly calls it. They are those with the
// largest savings, those that the verdict names and those that hold much of the peak, but for any other that only calls one function.
func (e Evidence) Tree(v *Verdict, n int) (branches []Branch) {
	if e.Schedule == nil {
		return nil
	}
	t := newCallTree(e.Schedule)
	bytes := map[string]snapshot.Cost{}
	if outside := e.noTimer(); outside != nil {
		for _, c := range e.Functions.First(outside.Key, snapshot.Unbounded, snapshot.Memory) {
			bytes[c.Name] = c
		}
	}
	isNamed := func(f *schedule.Function) bool {
		leads := func(l *Leader) bool { return l != nil && l.Culprit != nil && l.Culprit.Name == f.Name }
		return v.Fix != nil && v.Fix.Culprit == f || leads(v.Leader) || leads(v.Holder)
	}
	var named, holders, others []*schedule.Function
	for _, f := range t.all {
		onlyCalls := slices.ContainsFunc(t.callees[f.Name], func(callee *schedule.Function) bool {
			return !callee.Rough && isAbout(callee.Time, f.Time)
		})
		matters := 100*f.Rank() >= e.Schedule.Elapsed || f.Rank() < 0 && 20*f.Time >= e.Schedule.Elapsed
		switch {
		case isNamed(f):
			named = append(named, f)
		case 10*bytes[f.Name].Peak > e.PeakHeap:
			holders = append(holders, f)
		case matters && !onlyCalls && !f.Rough:
			others = append(others, f)
		}
	}
	shown := slices.Concat(named, holders, others)
	shown = shown[:min(n, len(shown))]

	// Leaving a function out moves its callees up, among its siblings.
	var nearestShown func(caller string) []*schedule.Function
	nearestShown = func(caller string) (found []*schedule.Function) {
		for _, f := range t.callees[caller] {
			if slices.Contains(shown, f) {
				found = append(found, f)
			} else {
				found = append(found, nearestShown(f.Name)...)
			}
		}
		return found
	}
	var add func(caller string, depth int)
	add = func(caller string, depth int) {
		level := nearestShown(caller)
		slices.SortStableFunc(level, func(a, b *schedule.Function) int { return cmp.Compare(b.Rank(), a.Rank()) })
		for _, f := range level {
			branches = append(branches, Branch{f, depth, bytes[f.Name].Allocated, bytes[f.Name].Peak})
			add(f.Name, depth+1)
		}
	}
	add("", 0)
	return branches
}

// noTimer returns the row of what was sampled outside any pass, or nil.
func (e Evidence) noTimer() *snapshot.Row {
	for _, r := range e.Rows.All() {
		if r.IsOutside() && r.Name == snapshot.NoTimer {
			return &r
		}
	}
	return nil
}

// HasPasses reports whether any row is a span's, a region's or another tool's.
func (e Evidence) HasPasses() bool {
	if s := e.Schedule; s != nil && len(s.Rows) > 0 {
		return slices.ContainsFunc(s.Rows, func(r schedule.Row) bool { return !r.Goroutine })
	}
	for _, r := range e.Rows.All() {
		if !r.IsOutside() {
			return true
		}
	}
	return false
}

// fixFunction returns the fix for a run whose time is mostly outside any pass, or nil if a pass or a goroutine is the better answer.
func (e Evidence) fixFunction() *Fix {
	s := e.Schedule
	if !s.Rows[0].Goroutine || len(s.Functions) == 0 {
		return nil
	}
	f := BestFunction(s)
	if f == nil {
		return nil
	}
	return &Fix{Culprit: f, Saving: f.Rank(), Range: f.Range, Elapsed: s.Elapsed}
}

// costliestFunction is costliest for a program that has no pass.
func (e Evidence) costliestFunction(by snapshot.Metric) *Leader {
	outside := e.noTimer()
	if outside == nil || e.HasPasses() || by == snapshot.Wall {
		return nil
	}
	l := &Leader{Pass: *outside, By: by, Culprit: e.hottest(outside.Key, by)}
	if own := e.deepest(outside.Key); own != nil && by == snapshot.CPU && own.Name != "main.main" {
		l.Culprit = own
	}
	if l.Culprit == nil {
		return nil
	}
	switch by {
	case snapshot.Memory:
		l.Cost = l.Culprit.Allocated
	case snapshot.PeakMemory:
		l.Cost = l.Culprit.Peak
	default:
		l.Cost = int64(max(l.Culprit.CPU, l.Culprit.Cumulative))
	}
	if l.Cost <= 0 {
		return nil
	}
	return l
}
