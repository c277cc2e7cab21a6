package place

import (
	"time"

	"github.com/passtime/passtime/internal/record"
	"github.com/passtime/passtime/internal/record/stacks"
	"github.com/passtime/passtime/internal/snapshot"
)

var (
	noTimer   = record.Place{Outside: snapshot.NoTimer}
	collector = record.Place{Outside: snapshot.Collector}
	unplaced  = record.Place{Outside: snapshot.Unplaced}
)

// unsampled stands for the function in a figure that no sample covers.
var unsampled = &function{name: "(not sampled)"}

// A tally adds up one reading.
type tally struct {
	record.Samples
	withFunctions       bool
	own                 time.Duration // passtime's CPU time
	costs, inputs, peak sums
	problems            map[stacks.Problem]time.Duration
}

type sums map[placedName]*snapshot.Cost

type placedName struct {
	record.Place
	name string
}

func newTally(withFunctions bool) *tally {
	return &tally{withFunctions: withFunctions, costs: sums{}, inputs: sums{}, peak: sums{}, problems: map[stacks.Problem]time.Duration{}}
}

func (s sums) of(at record.Place, name, source string) *snapshot.Cost {
	key := placedName{at, name}
	if s[key] == nil {
		s[key] = &snapshot.Cost{Name: name, Source: source}
	}
	return s[key]
}

// cost returns that of a function at a place, to be added to.
func (t *tally) cost(at record.Place, f *function) *snapshot.Cost {
	if !t.withFunctions {
		return t.costs.of(at, "", "")
	}
	return t.costs.of(at, f.name, f.source)
}

func (t *tally) problem(kind string, timer *stacks.Timer, d time.Duration) {
	t.problems[stacks.Problem{Kind: stacks.ProblemKind(kind), Timer: timer}] += d
}

func (s sums) list() (list []record.PlacedCost) {
	for key, c := range s {
		if *c != (snapshot.Cost{Name: c.Name, Source: c.Source}) {
			list = append(list, record.PlacedCost{Place: key.Place, Cost: *c})
		}
	}
	return list
}

func (t *tally) samples() *record.Samples {
	t.Costs = t.costs.list()
	t.Inputs = t.inputs.list()
	t.Peak = t.peak.list()
	for p, d := range t.problems {
		t.Problems = append(t.Problems, record.SampledProblem{Problem: p, Duration: d})
	}
	return &t.Samples
}
