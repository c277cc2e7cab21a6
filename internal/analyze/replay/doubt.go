package replay

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/analyze/schedule"
)

// A graph that lacks a dependency, or has one too many, still fits the run that it came from. So each saving is worked
// out with all that is guessed, and again bare. It is known only if the two agree.

// mostDoubt is the part of the run by which they may differ.
const mostDoubt = 0.02

// savings replays some scenarios, and returns the range of each, whose saving can be no more than most.
// Only one whose ends are far apart has a Why.
func (a *analysis) savings(scenarios []scenario, most []time.Duration) []schedule.Range {
	n := len(scenarios)
	bareOf := map[int]int{}
	for i, bare := range scenarios {
		if a.bareRecorded > 0 && (a.busy != "" || a.isDoubt(most[i])) { // a smaller saving cannot be far off
			bare.bare = true
			bareOf[i] = len(scenarios)
			scenarios = append(scenarios, bare)
		}
	}
	outcomes := a.replay(scenarios)
	ranges := make([]schedule.Range, n)
	for i := range ranges {
		saving := func(o outcome, whole float64) time.Duration {
			saved := max(0, whole-o.elapsed) / whole
			if a.busy != "" { // the run had more time to save a part of
				return time.Duration(math.Round(saved * float64(a.out.Elapsed)))
			}
			return min(time.Duration(math.Round(saved*float64(a.out.Elapsed))), most[i]+o.collected)
		}
		likely := saving(outcomes[i], a.recorded)
		bare := likely
		if at, ok := bareOf[i]; ok {
			bare = saving(outcomes[at], a.bareRecorded)
		}
		r := schedule.Range{Least: min(likely, bare), Most: max(likely, bare), Likely: likely}
		if a.isDoubt(r.Most - r.Least) {
			r.Why = cmp.Or(a.guesses[outcomes[i].decisive], a.busy, a.poolGuess, a.firstGuess())
		}
		ranges[i] = r
	}
	return ranges
}

func (a *analysis) isDoubt(d time.Duration) bool {
	return float64(d) > mostDoubt*float64(a.out.Elapsed)
}

func (a *analysis) firstGuess() string {
	if len(a.guesses) == 0 {
		return ""
	}
	return a.guesses[slices.Min(slices.Collect(maps.Keys(a.guesses)))]
}
