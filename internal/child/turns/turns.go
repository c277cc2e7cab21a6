// Package turns decides in which order two commands run, and for how long, so that both meet the same noise.
package turns

import (
	"time"

	"github.com/passtime/passtime/internal/analyze/diff"
)

// leastPairs are run whatever the budget, since fewer would not tell change from noise.
const leastPairs = 4

// A Plan runs an old side, 0, and a new side, 1, in pairs.
type Plan struct {
	// Pairs is how many to run. If it is 0, they go on until Settled says so or the Budget is spent.
	Pairs  int
	Budget time.Duration
	// Run runs a side once. Pair 0 is the warm-up.
	Run func(side, pair int) error
	// Sound is asked after each pair, the warm-up included, whether the runs can still be compared.
	Sound func() bool
	// Settled reports whether the pairs so far give the answer. It is asked only as often as the statistics allow for.
	Settled func() bool
	// Progress is told before each run how much longer all of them may take, or 0 if that is unknown.
	Progress func(pair int, left time.Duration)
	Now      func() time.Time
}

// Do follows the plan until it is done, or a run fails.
func (p *Plan) Do() error {
	var start time.Time // of the first pair after the warm-up
	var each time.Duration
	for pair := 0; ; pair++ {
		began := p.Now()
		if pair == 1 {
			start = began
		}
		// The sides take turns to go first, so a steady drift adds as much to one as to the other.
		for _, side := range [2]int{1 - pair%2, pair % 2} {
			p.Progress(pair, p.left(pair, each, p.Now().Sub(start)))
			if err := p.Run(side, pair); err != nil {
				return err
			}
		}
		if !p.Sound() || p.Pairs > 0 && pair == p.Pairs {
			return nil
		}
		if pair == 0 {
			each = p.Now().Sub(began)
			continue
		}
		spent := p.Now().Sub(start)
		each = spent / time.Duration(pair)
		isSpent := pair >= leastPairs && pair%2 == 0 && spent+2*each > p.Budget
		if p.Pairs == 0 && (isSpent || diff.Looks(pair) && p.Settled()) {
			return nil
		}
	}
}

func (p *Plan) left(pair int, each, spent time.Duration) time.Duration {
	switch {
	case pair == 0:
		return 0
	case p.Pairs > 0:
		return max(0, time.Duration(p.Pairs)*each-spent)
	}
	return max(0, max(p.Budget, leastPairs*each)-spent)
}
