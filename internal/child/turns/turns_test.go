package turns

import (
	"errors"
	"fmt"
	"testing"
	"time"
)

func TestPlan(t *testing.T) {
	for _, c := range []struct {
		name                      string
		pairs, settledAt, failsAt int
		budget                    time.Duration
		// order has the side of each run, and looks the pairs after which the plan asked whether to stop.
		order, looks string
	}{
		{name: "a fixed number", pairs: 3, settledAt: 1, order: "10 01 10 01", looks: "[]"},
		{name: "until settled", settledAt: 7, budget: time.Hour, order: "10 01 10 01 10 01 10 01 10", looks: "[6 8]"},
		{name: "until the budget", settledAt: 99, budget: 17 * time.Second, order: "10 01 10 01 10 01 10 01 10", looks: "[6]"},
		{name: "no budget to speak of", budget: 1, order: "10 01 10 01 10", looks: "[]"},
		{name: "a failure", pairs: 5, failsAt: 2, order: "10 01 1", looks: "[]"},
	} {
		var (
			now    time.Time
			order  string
			looks  []int
			latest int
		)
		p := Plan{
			Pairs: c.pairs, Budget: c.budget, Now: func() time.Time { return now }, Progress: func(int, time.Duration) {},
			Run: func(side, pair int) error {
				if pair != latest {
					order += " "
				}
				latest = pair
				order += fmt.Sprint(side)
				now = now.Add(time.Second)
				if pair > 0 && pair == c.failsAt {
					return errors.New("failed")
				}
				return nil
			},
			Sound: func() bool { return true },
			Settled: func() bool {
				looks = append(looks, latest)
				return latest >= c.settledAt
			},
		}
		if err := p.Do(); order != c.order || fmt.Sprint(looks) != c.looks || (err != nil) != (c.failsAt > 0) {
			t.Errorf("%s: ran %s, looked at %v, and returned %v", c.name, order, looks, err)
		}
	}
}

func TestTimeLeft(t *testing.T) {
	var now time.Time
	var told []time.Duration
	p := Plan{
		Pairs: 2, Now: func() time.Time { return now }, Sound: func() bool { return true },
		Progress: func(_ int, left time.Duration) { told = append(told, left) },
		Run: func(int, int) error {
			now = now.Add(time.Second)
			return nil
		},
	}
	if err := p.Do(); err != nil || fmt.Sprint(told) != "[0s 0s 4s 3s 2s 1s]" {
		t.Errorf("got %v, %v", told, err)
	}
}
