package clock

import (
	"math"
	"sync/atomic"
	"time"
)

// A sample is good to some tens of nanoseconds, so the error of a rate is that
// divided by the time since the first sample.
const (
	// minBaseline has usually passed while the counter was being probed.
	minBaseline = 10 * time.Microsecond
	// finalBaseline gives an error under a part per million. The rate is then
	// fixed, so that successive drains place events on the same scale.
	finalBaseline = 100 * time.Millisecond
)

// A calibration measures the counter against the monotonic clock over the life
// of the program, which takes the place of a sleep at start-up.
type calibration struct {
	base  pair
	final atomic.Pointer[Rate]
}

// A pair is one instant on both clocks.
type pair struct{ ticks, nanos int64 }

// sample keeps the tightest of a few tries, in case one is interrupted.
func sample() pair {
	var best pair
	tightest := int64(math.MaxInt64)
	for range 5 {
		before := Raw()
		nanos := reference()
		if width := Raw() - before; width < tightest {
			best, tightest = pair{before + width/2, nanos}, width
		}
	}
	return best
}

func (c *calibration) rate() Rate {
	if r := c.final.Load(); r != nil {
		return *r
	}
	now := sample()
	for now.nanos-c.base.nanos < int64(minBaseline) {
		now = sample()
	}
	baseline := now.nanos - c.base.nanos
	r := Rate(float64(baseline) / float64(max(1, now.ticks-c.base.ticks)))
	if baseline >= int64(finalBaseline) {
		c.final.CompareAndSwap(nil, new(r))
	}
	return r
}
