package analyze

import (
	"cmp"
	"slices"

	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

// TimerFunctions is the hottest functions of one timer, first to last.
type TimerFunctions struct {
	// Row sums the timer's instances and runs.
	Row       *snapshot.Row
	Functions []snapshot.Cost
}

func functionCost(f *report.Function) snapshot.Cost {
	return snapshot.Cost{
		Name: f.Function, Source: f.Source, Depth: f.Depth, CPU: f.CPU, Cumulative: f.Cumulative, Allocated: f.Allocated, Peak: f.Peak,
	}
}

// KnownFunctions returns all the functions of each timer, over its instances.
func (s *Summary) KnownFunctions() snapshot.Lists {
	lists := snapshot.Lists{}
	for i := range s.Snapshot.Functions {
		f := &s.Snapshot.Functions[i]
		lists.Add(snapshot.Key{Group: f.Group, Name: f.Name}, functionCost(f))
	}
	return lists
}

// Functions returns the first [Summary.Shown] functions of each timer that has any,
// costliest timer first, and those over all timers.
// Functions have no wall time, so by that metric only the timers are ranked.
func (s *Summary) Functions() (timers []TimerFunctions, overall []snapshot.Cost) {
	lists := s.KnownFunctions()
	n := cmp.Or(s.Shown, snapshot.DefaultCosts)
	for _, r := range s.Timers() {
		if own := lists.First(r.Key, n, s.Metric); own != nil {
			timers = append(timers, TimerFunctions{r, own})
		}
	}
	var all snapshot.Costs
	for i := range s.Snapshot.Functions {
		all.Add(functionCost(&s.Snapshot.Functions[i]), snapshot.Unbounded)
	}
	return timers, all.First(n, s.Metric)
}

// TopFunctions keeps the n hottest functions of each timer, in their order.
func (s *Summary) TopFunctions(n int) {
	compare := func(a, b report.Function) int {
		x, y := functionCost(&a), functionCost(&b)
		return x.Compare(&y, s.Metric)
	}
	var kept []report.Function
	for own := range runsOf(s.Snapshot.Functions, functionTimer) {
		hottest := first(slices.Clone(own), n, compare)
		last := hottest[len(hottest)-1]
		kept = append(kept, slices.DeleteFunc(own, func(f report.Function) bool { return compare(f, last) > 0 })...)
	}
	s.Snapshot.Functions = kept
}
