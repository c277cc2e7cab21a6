package program

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"
)

const (
	depth = 3
	// A program takes about this long. Those that compute run one at a time, so they are scaled down.
	sleepingLength  = 600 * time.Millisecond
	computingLength = 160 * time.Millisecond
	// A branch with less time than this has no join of its own.
	leastForJoin = 40 * time.Millisecond
	// Sleeps are multiples of this, so that half of one is whole milliseconds, which the runtime's timers keep best.
	grain = 2 * time.Millisecond
)

// turns gives consecutive seeds each way in turn.
var turns = slices.Concat(Ordinary, Hidden, slices.Repeat([]Way{Mixed}, 5))

type generator struct {
	*rand.Rand
	way Way
	// computing is the chance that a step computes.
	computing     float64
	sites, inputs int
}

// Generate returns the program of a seed.
func Generate(seed uint64) *Program {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), way: turns[seed%uint64(len(turns))]}
	switch kind := g.Float64(); {
	case kind < 0.14:
		g.computing = 1
	case kind < 0.28:
		g.computing = 0.5
	}
	p := &Program{Seed: seed, Way: g.way, Steps: g.sequence(sleepingLength, depth, nil)}
	scale := 1.0
	if p.Computes() {
		const cores = 2
		scale = float64(computingLength) / float64(max(sleepingLength, computed(p.Steps)/cores))
	}
	for s := range p.All() {
		s.Compute = times(s.Compute, scale).Round(10 * time.Microsecond)
		s.Sleep = inGrains(times(s.Sleep, scale))
		if s.Join != nil {
			s.Join.Delay = inGrains(times(s.Join.Delay, scale))
		}
	}
	return p
}

func times(d time.Duration, factor float64) time.Duration { return time.Duration(float64(d) * factor) }

func inGrains(d time.Duration) time.Duration { return (d + grain - 1).Truncate(grain) }

// computed returns the CPU time of some steps.
func computed(steps []Step) (sum time.Duration) {
	for _, s := range steps {
		sum += s.Compute
		if j := s.Join; j != nil {
			sum += time.Duration(j.Rounds)*computed(slices.Concat(j.Branches...)) + computed(j.Meanwhile)
		}
	}
	return sum
}

func (g *generator) chance(p float64) bool { return g.Float64() < p }

// part returns a random part of d.
func (g *generator) part(d time.Duration, least, most float64) time.Duration {
	return times(d, least+(most-least)*g.Float64())
}

func (g *generator) work(length time.Duration) Step {
	g.inputs++
	s := Step{Pass: Passes[g.IntN(len(Passes))], Input: fmt.Sprintf("file%d.go", g.inputs)}
	switch {
	case !g.chance(g.computing):
		s.Sleep = length
	case g.computing < 1 && g.chance(0.5):
		s.Compute = g.part(length, 0.3, 0.7)
		s.Sleep = length - s.Compute
	default:
		s.Compute = length
	}
	return s
}

// sequence returns steps that take about some length, with joins nested up to some levels deep inside outer.
func (g *generator) sequence(length time.Duration, levels int, outer *Join) (steps []Step) {
	if levels == 0 || length < leastForJoin {
		if length < leastForJoin || g.chance(0.6) {
			return []Step{g.work(length)}
		}
		first := g.part(length, 0.2, 0.8)
		return []Step{g.work(first), g.work(length - first)}
	}
	var after []Step
	for _, side := range []*[]Step{&steps, &after} {
		if g.chance(0.5) {
			part := g.part(length, 0.05, 0.2)
			*side = append(*side, g.work(part))
			length -= part
		}
	}
	if g.chance(0.2) { // one phase after another
		part := g.part(length, 0.2, 0.4)
		steps = append(steps, g.join(part, 1, outer))
		length -= part
	}
	return slices.Concat(steps, []Step{g.join(length, levels, outer)}, after)
}

func (g *generator) join(length time.Duration, levels int, outer *Join) (s Step) {
	j := &Join{Way: g.way, Variant: g.IntN(Variants), Site: g.sites % Sites, Rounds: 1}
	g.sites++
	if j.Way == Mixed {
		j.Way = Ordinary[g.IntN(len(Ordinary))]
	}
	if outer != nil && g.chance(0.15) { // recursion
		j.Way = outer.Way
		j.Variant = outer.Variant
		j.Site = outer.Site
	}
	switch {
	case slices.Contains(Hidden, j.Way):
		s.Pass = Waiter
	case j.Way == Timer || g.chance(0.3):
		own := g.part(length, 0.05, 0.15)
		s = g.work(own)
		length -= own
	case g.chance(0.4):
		s.Pass = Waiter
	}
	s.Join = j

	branches, each := g.shape(j, length)
	deepest := g.IntN(branches)
	for i := range branches {
		var branch []Step
		if j.Way == Lock || j.Way == Once || j.Way == SingleFlight { // what it does first settles who comes first
			branch = append(branch, g.work(g.part(length, 0.03, 0.35)))
		}
		inner := 0
		if i == deepest || g.chance(0.25) {
			inner = levels - 1
		}
		j.Branches = append(j.Branches, append(branch, g.sequence(g.part(each, 0.4, 1.1), inner, j)...))
	}
	if g.chance(0.25) {
		j.Meanwhile = []Step{g.work(g.part(length, 0.3, 1.1))}
	}
	return s
}

// shape fills in the numbers that a join's way needs. It returns how many branches it has, and how long each may take.
func (g *generator) shape(j *Join, length time.Duration) (branches int, each time.Duration) {
	branches = 2 + g.IntN(MostSelected-1)
	inTurn := 1.0 // how many branches' time the join takes
	switch j.Way {
	case ErrGroupLimit, Semaphore, Pool:
		j.Limit = 2 + g.IntN(2)
		branches += j.Limit - 1
		inTurn = float64(branches) / float64(j.Limit)
	case Lock:
		inTurn = float64(branches)
	case Once, SingleFlight:
		branches = max(branches, 3)
		inTurn = 2.5
	case Pipeline:
		branches = min(branches, 3)
		j.Rounds = 2 + g.IntN(3)
		inTurn = 0.8 * float64(j.Rounds+branches-1)
	case Pull:
		branches = 2
		j.Rounds = 2 + g.IntN(2)
		inTurn = 0.7 * float64(j.Rounds*branches)
	case Ticker:
		branches = 1
		j.Rounds = 3 + g.IntN(2)
		inTurn = float64(j.Rounds)
		j.Delay = g.part(length, 0.6/inTurn, 1.1/inTurn)
	case Timer:
		j.Delay = g.part(length, 0.1, 0.3)
		inTurn = 1.25
	case Polling:
		j.Delay = grain
	}
	return branches, times(length, 1/inTurn)
}
