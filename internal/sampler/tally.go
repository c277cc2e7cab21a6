package sampler

import (
	"time"

	"github.com/passtime/passtime/internal"
	"github.com/passtime/passtime/internal/record/stacks"
	"github.com/passtime/passtime/internal/snapshot"
)

var (
	noTimer   = internal.Place{Outside: snapshot.NoTimer}
	collector = internal.Place{Outside: snapshot.Collector}
	unplaced  = internal.Place{Outside: snapshot.Unplaced}
)

// unsampled stands for the function in a figure that no sample covers.
var unsampled = &function{name: "(not sampled)"}

// A tally adds up one reading.
type tally struct {
	internal.Samples
	withFunctions       bool
	costs, inputs, peak sums
	problems            map[stacks.Problem]time.Duration
}

type sums map[placedName]*snapshot.Cost

type placedName struct {
	internal.Place
	name string
}

func newTally(withFunctions bool) *tally {
	return &tally{withFunctions: withFunctions, costs: sums{}, inputs: sums{}, peak: sums{}, problems: map[stacks.Problem]time.Duration{}}
}

func (s sums) of(at internal.Place, name, source string) *snapshot.Cost {
	key := placedName{at, name}
	if s[key] == nil {
		s[key] = &snapshot.Cost{Name: name, Source: source}
	}
	return s[key]
}

// cost returns that of a function at a place, to be added to.
func (t *tally) cost(at internal.Place, f *function) *snapshot.Cost {
	if !t.withFunctions {
		return t.costs.of(at, "", "")
	}
	return t.costs.of(at, f.name, f.source)
}

func (t *tally) problem(kind string, timer *stacks.Timer, d time.Duration) {
	t.problems[stacks.Problem{Kind: stacks.ProblemKind(kind), Timer: timer}] += d
}

func (s sums) list() (list []internal.PlacedCost) {
	for key, c := range s {
		if *c != (snapshot.Cost{Name: c.Name, Source: c.Source}) {
			list = append(list, internal.PlacedCost{Place: key.Place, Cost: *c})
		}
	}
	return list
}

func (t *tally) samples() *internal.Samples {
	t.Costs, t.Inputs, t.Peak = t.costs.list(), t.inputs.list(), t.peak.list()
	for p, d := range t.problems {
		t.Problems = append(t.Problems, internal.Problem{Problem: p, Duration: d})
	}
	return &t.Samples
}
