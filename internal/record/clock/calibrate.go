package clock

import (
	"math"
	"sync"
	"time"

	"go.uber.org/atomic"
)

const (
	// sampleError bounds how far two samples can be off, on the coarsest clocks.
	sampleError = 500 * time.Nanosecond
	// shortBaseline is spent spinning, twice, for the first estimate.
	shortBaseline = 25 * time.Microsecond
	// finalBaseline gives an error of about a part per million. The rate is then
	// fixed, so that successive drains place events on the same scale.
	finalBaseline = 100 * time.Millisecond
)

// A calibration measures the counter against the monotonic clock over the life of the
// program, which takes the place of a sleep at start-up.
//
// The machine may be suspended meanwhile, and the counter then runs on, stops or starts
// again from zero. So a long interval is believed only if it agrees with a short one.
type calibration struct {
	sample func() pair
	final  atomic.Pointer[Rate]

	mu       sync.Mutex
	base     pair // where the interval that is to be measured next begins
	estimate pair // the longest that was believed
	latest   pair // the last instant at which Ticks was known to be right
}

// A pair is one instant, or one interval, on both clocks.
type pair struct{ ticks, nanos int64 }

func (p pair) since(q pair) pair { return pair{p.ticks - q.ticks, p.nanos - q.nanos} }

func (p pair) rate() Rate { return Rate(float64(p.nanos) / float64(max(1, p.ticks))) }

// agrees reports whether two intervals have one rate, as far as they can tell.
func (p pair) agrees(q pair) bool {
	const drift = 1e-3 // NTP may slew the monotonic clock
	tolerance := drift + float64(sampleError)/float64(min(p.nanos, q.nanos))
	return p.ticks > 0 && q.ticks > 0 && math.Abs(float64(p.rate()/q.rate())-1) <= tolerance
}

// sample keeps the tightest of a few tries, in case one is interrupted.
func sample() pair {
	var best pair
	tightest := int64(math.MaxInt64)
	for range 5 {
		before := Raw()
		nanos := monotonic()
		if width := Raw() - before; width < tightest {
			best = pair{before + width/2, nanos}
			tightest = width
		}
	}
	return best
}

func newCalibration(sample func() pair) *calibration {
	c := &calibration{sample: sample}
	c.restart()
	c.latest = c.base
	return c
}

// restart makes a short estimate, from two intervals in a row that agree. Under an
// emulator none may, and the last try is then as good as any.
func (c *calibration) restart() {
	spin := func(from pair) pair {
		for {
			if now := c.sample(); now.nanos-from.nanos >= int64(shortBaseline) {
				return now
			}
		}
	}
	for range 10 {
		c.base = c.sample()
		middle := spin(c.base)
		end := spin(middle)
		c.estimate = end.since(c.base)
		if middle.since(c.base).agrees(end.since(middle)) {
			return
		}
	}
}

func (c *calibration) rate() Rate {
	if r := c.final.Load(); r != nil {
		return *r
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.final.Load() != nil {
		return c.estimate.rate()
	}
	if interval := c.sample().since(c.base); interval.agrees(c.estimate) {
		c.estimate = interval
	} else {
		c.restart()
	}
	if c.estimate.nanos >= int64(finalBaseline) {
		c.final.Store(new(c.estimate.rate()))
	}
	return c.estimate.rate()
}

// resume raises the offset if the counter has gone back, so that Ticks goes on from
// where it would have been, and is at least floor.
func (c *calibration) resume(floor int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := c.sample()
	now.ticks += offset.Load()
	if max(floor, c.latest.ticks)-now.ticks > MaxSkew {
		due := max(floor, c.latest.ticks+c.estimate.rate().Ticks(time.Duration(now.nanos-c.latest.nanos)))
		offset.Add(due - now.ticks)
		now.ticks = due
	}
	c.latest = now
}
