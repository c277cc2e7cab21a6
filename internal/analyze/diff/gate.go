package diff

import (
	"time"

	"github.com/passtime/passtime/internal/snapshot"
)

// A Gate says which slowdowns fail a build.
type Gate struct {
	// Percent is the growth that is allowed.
	Percent float64
	// Growth of less than MinTime is too small to matter. So is a timer's of less than MinShare percent
	// of the old cost of its group. For every timer but the group's largest, that cost leaves the largest
	// out: one that is inflated, as by waiting, must not make all the others too small.
	MinTime  time.Duration
	MinShare float64
}

// resolution is the percentage below which a change is not worth more runs.
const resolution = 5

// RuledOut returns the growth, in percent, that the runs must rule out for the gate to pass. No number
// of runs could tell a growth of just under Percent from one of just over, so there has to be a gap.
func (g Gate) RuledOut() float64 { return g.Percent + max(g.Percent, resolution) }

// An Outcome is what a gate decides.
type Outcome string

// The outcomes.
const (
	Passed   Outcome = "passed"
	Failed   Outcome = "failed"
	Unjudged Outcome = "unjudged"
)

// A Judgement is a gate's outcome, and its reasons.
type Judgement struct {
	Gate    Gate
	Outcome Outcome
	// Over has the figures of the whole, and the timers, that surely grew by more than is allowed.
	Over []Change
	// Unsure has the figures of the whole that noise keeps from passing or failing.
	Unsure []Change
}

// Judge applies a gate.
func (c *Comparison) Judge(g Gate) *Judgement {
	j := &Judgement{Gate: g, Outcome: Unjudged}
	if !c.Validity.Comparable() || c.Validity.MayHaveBroken() || c.Design != Unpaired && !c.Tested {
		return j
	}
	for _, whole := range c.Whole {
		switch {
		case c.matters(g, whole.Delta()) && whole.over(whole.Low, g.Percent):
			j.Over = append(j.Over, whole)
		case c.matters(g, whole.Delta()) && whole.over(whole.Delta(), g.Percent),
			c.matters(g, whole.High) && whole.over(whole.High, g.RuledOut()):
			j.Unsure = append(j.Unsure, whole)
		}
	}
	// A timer's part of the peak depends on when that came, and is no growth of its own.
	if c.Metric != snapshot.PeakMemory {
		j.Over = append(j.Over, c.timersOver(g)...)
	}
	if len(j.Over) > 0 {
		j.Outcome = Failed
	} else if len(j.Unsure) == 0 {
		j.Outcome = Passed
	}
	return j
}

func (c *Change) over(growth int64, percent float64) bool {
	return 100*float64(growth) > percent*float64(c.Old.Cost)
}

func (c *Comparison) matters(g Gate, growth int64) bool {
	return c.Metric.InBytes() || c.per*float64(growth) >= float64(g.MinTime)
}

// timersOver returns the timers that fail the gate by themselves. Growth may only have been moved from
// another row if the timer is new, or if others lost a good part of it. Then it counts only as far as the whole grew.
func (c *Comparison) timersOver(g Gate) (over []Change) {
	total := map[string]int64{}
	largest := map[string]int64{}
	var lost, wholeGrew int64
	for _, change := range c.Changes {
		total[change.Group] += change.Old.Cost
		largest[change.Group] = max(largest[change.Group], change.Old.Cost)
		lost -= min(0, change.Least())
	}
	for _, whole := range c.Whole {
		wholeGrew = max(wholeGrew, whole.Low)
	}
	for _, change := range c.Changes {
		growth := change.Delta()
		surely := change.firm
		if !change.Old.Present || 3*lost >= change.Low {
			growth = min(growth, wholeGrew)
			surely = min(surely, wholeGrew)
		}
		rest := total[change.Group]
		if change.Old.Cost < largest[change.Group] {
			rest -= largest[change.Group]
		}
		isLarge := c.matters(g, growth) && 100*float64(growth) >= g.MinShare*float64(rest)
		if isLarge && !change.isOutside() && change.over(surely, g.Percent) {
			over = append(over, change)
		}
	}
	return over
}

// Looks reports whether the sequential design looks at its result after so many pairs. An even
// number has each side first equally often.
func Looks(pairs int) bool { return pairs >= firstLook && pairs%2 == 0 }

// patience is how many pairs it may take to explain a change that is sure already.
const patience = 8

// Settled reports whether more runs would not change the answer. With a gate, which may be nil, the answer is
// its outcome. Otherwise it is that the first figure of the whole changed, or that it did not by much.
func (c *Comparison) Settled(g *Gate) bool {
	first := &c.Whole[0]
	isClear := c.Tested && (!first.Noise || !first.over(max(first.High, -first.Low), resolution))
	if g != nil {
		j := c.Judge(*g)
		if j.Outcome != Failed {
			return j.Outcome == Passed
		}
		// One pass may fail the gate before it is known what that does to the whole.
		isClear = len(j.Unsure) == 0 || !first.Noise
	}
	isExplained := c.Cause != nil && (c.Cause.Function != "" || c.Cause.Kind == Parallelism || !c.Caveats.Sampled[1])
	return isClear && (first.Noise || isExplained || c.OldRuns >= patience)
}
