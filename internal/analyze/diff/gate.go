package diff

import (
	"slices"
	"time"

	"github.com/passtime/passtime/internal/snapshot"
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

// Regressions returns the elapsed time, timers and group totals that grew by more than the gate
// allows: those that fail it, and those for which noise could be the reason. A new
// timer has grown from nothing, and fails unless it is too small to matter.
func (c *Comparison) Regressions(g Gate) (failed, unsure []Change) {
	total := map[string]int64{}
	largest := map[string]int64{}
	for _, t := range c.Totals {
		total[t.Group] = t.Old.Cost
	}
	for _, change := range c.Changes {
		largest[change.Group] = max(largest[change.Group], change.Old.Cost)
	}
	over := func(growth int64, percent float64, of int64) bool {
		return 100*float64(growth) > percent*float64(of)
	}
	var elapsed []Change
	if c.Elapsed != nil {
		elapsed = append(elapsed, *c.Elapsed)
	}
	for _, change := range slices.Concat(elapsed, c.Changes, c.Totals) {
		whole := total[change.Group]
		if change.Old.Cost < largest[change.Group] {
			whole -= largest[change.Group]
		}
		switch {
		case !c.Metric.InBytes() &&
			c.Per*float64(change.Delta()) < float64(g.MinTime), 100*float64(change.Delta()) < g.MinShare*float64(whole):
		case over(change.Least, g.Percent, change.Old.Cost):
			failed = append(failed, change)
		case over(change.Delta(), g.Percent, change.Old.Cost):
			unsure = append(unsure, change)
		}
	}
	return failed, unsure
}

// DifferentWork returns how many times as often the new side ran its passes, if the two sides
// plainly did different amounts of work, and otherwise 0. That is so when nearly all the cost is in
// passes whose counts changed by about one factor, and no frequent pass kept its count.
func (c *Comparison) DifferentWork() (factor float64) {
	const (
		plainly  = 1.2
		alike    = 1.25
		frequent = 10
	)
	var all, scaled, most int64
	for _, change := range c.Changes {
		if cost := max(change.Old.Cost, change.New.Cost); change.Old.Count > 0 && change.New.Count > 0 && cost > most {
			most = cost
			factor = change.New.Count / change.Old.Count
		}
	}
	if c.Metric == snapshot.PeakMemory || factor == 0 || max(factor, 1/factor) < plainly {
		return 0
	}
	for _, change := range c.Changes {
		if change.Old.Count == 0 || change.New.Count == 0 {
			continue
		}
		all += change.Old.Cost + change.New.Cost
		if own := change.New.Count / change.Old.Count; own != 1 && max(own/factor, factor/own) < alike {
			scaled += change.Old.Cost + change.New.Cost
		} else if change.Old.Count >= frequent {
			return 0
		}
	}
	if 10*scaled < 9*all {
		return 0
	}
	return factor
}
