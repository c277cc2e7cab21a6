package analyze

import (
	"cmp"
	"maps"
	"slices"

	"github.com/passtime/passtime/internal/analyze/timeline"
	"github.com/passtime/passtime/internal/rules"
	"github.com/passtime/passtime/report"
)

// TimerFunctions is the hottest functions of one timer, first to last.
type TimerFunctions struct {
	// Row sums the timer's instances and runs. It has no Label.
	Row       *report.Row
	Functions []report.Function
}

// Functions returns the first [Summary.Shown] functions of each timer that has any,
// costliest timer first, and those over all timers. They have only a name and figures.
// Functions have no wall time, so by that metric only the timers are ranked.
func (s *Summary) Functions() (timers []TimerFunctions, overall []report.Function) {
	type sums map[string]report.Function
	byTimer, all := map[timeline.Timer]sums{}, sums{}
	for _, f := range s.Snapshot.Functions {
		timer := timeline.Timer{Group: f.Group, Name: f.Name}
		if byTimer[timer] == nil {
			byTimer[timer] = sums{}
		}
		for _, to := range [...]sums{byTimer[timer], all} {
			sum := to[f.Function]
			to[f.Function] = report.Function{Function: f.Function, CPU: sum.CPU + f.CPU, Allocated: sum.Allocated + f.Allocated}
		}
	}
	hottest := func(of sums) []report.Function {
		return first(slices.Collect(maps.Values(of)), cmp.Or(s.Shown, ShortList), s.compareFunctions)
	}
	for _, r := range s.Timers() {
		if own := byTimer[TimerOf(r)]; own != nil {
			timers = append(timers, TimerFunctions{r, hottest(own)})
		}
	}
	return timers, hottest(all)
}

func (s *Summary) compareFunctions(a, b report.Function) int {
	byBytes := cmp.Compare(b.Allocated, a.Allocated)
	if s.Metric == rules.Memory && byBytes != 0 {
		return byBytes
	}
	return cmp.Or(cmp.Compare(b.CPU, a.CPU), byBytes, cmp.Compare(a.Function, b.Function))
}

// TopFunctions keeps the n hottest functions of each timer, in their order.
func (s *Summary) TopFunctions(n int) {
	var kept []report.Function
	for own := range runsOf(s.Snapshot.Functions, functionTimer) {
		hottest := first(slices.Clone(own), n, s.compareFunctions)
		last := hottest[len(hottest)-1]
		kept = append(kept, slices.DeleteFunc(own, func(f report.Function) bool { return s.compareFunctions(f, last) > 0 })...)
	}
	s.Snapshot.Functions = kept
}
