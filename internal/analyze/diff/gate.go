package diff

import (
	"slices"
	"time"

	"github.com/passtime/passtime/internal/rules"
)

// A Gate says which slowdowns fail a build.
type Gate struct {
	// Percent is the growth that is allowed.
	Percent float64
	// Growth of less than MinTime, or of less than MinShare percent of the old
	// cost of the timer's group, is too small to matter. For every timer but
	// the group's largest, that cost leaves the largest out: one that is inflated,
	// as by waiting, must not make all the others too small.
	MinTime  time.Duration
	MinShare float64
}

// Regressions returns the timers and group totals that grew by more than the gate
// allows: those that fail it, and those for which noise could be the reason. A new
// timer has grown from nothing, and fails unless it is too small to matter.
func (c *Comparison) Regressions(g Gate) (failed, unsure []Change) {
	total, largest := map[string]int64{}, map[string]int64{}
	for _, t := range c.Totals {
		total[t.Group] = t.Old.Cost
	}
	for _, ch := range c.Changes {
		largest[ch.Group] = max(largest[ch.Group], ch.Old.Cost)
	}
	over := func(growth int64, percent float64, of int64) bool {
		return 100*float64(growth) > percent*float64(of)
	}
	for _, ch := range slices.Concat(c.Changes, c.Totals) {
		whole := total[ch.Group]
		if ch.Old.Cost < largest[ch.Group] {
			whole -= largest[ch.Group]
		}
		switch {
		case c.Metric != rules.Memory && ch.Delta() < int64(g.MinTime), 100*float64(ch.Delta()) < g.MinShare*float64(whole):
		case over(ch.Least, g.Percent, ch.Old.Cost):
			failed = append(failed, ch)
		case over(ch.Delta(), g.Percent, ch.Old.Cost):
			unsure = append(unsure, ch)
		}
	}
	return failed, unsure
}
