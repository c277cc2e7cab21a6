// Package clock reads time as cheaply as the machine allows.
//
// A reading is in ticks: of the cycle counter where that can be trusted, and
// otherwise of the monotonic clock, whose tick is a nanosecond. Ticks become
// nanoseconds later, through a [Rate].
package clock

import (
	"math"
	"sync"
	"sync/atomic" // for 64 bits, which it keeps aligned on 32-bit systems
	"time"
)

// A Clock is a source of ticks. Readings from two cores may be slightly out of
// order, so callers clamp their differences at zero.
type Clock struct {
	read func() int64 // nil is the cycle counter
}

// New returns a clock that reads now, and stands still while now is behind a value
// that it has already returned. If now is nil, it is the cheapest that can be trusted.
func New(now func() time.Duration) Clock {
	switch {
	case now == nil && counter() != nil:
		return Clock{}
	case now == nil:
		return Clock{monotonic}
	}
	var latest atomic.Int64
	latest.Store(math.MinInt64)
	return Clock{func() int64 {
		t := int64(now())
		for {
			old := latest.Load()
			if t <= old || latest.CompareAndSwap(old, t) {
				return max(t, old)
			}
		}
	}}
}

// Monotonic returns the time since some fixed instant, by the system's clock.
func Monotonic() time.Duration { return time.Duration(monotonic()) }

// offset makes up for the times that the counter has started again from zero.
var offset atomic.Int64

// MaxSkew is more ticks than the counters of two cores differ by.
const MaxSkew = 1 << 22

// Resume puts the clock right if it is behind floor, or any earlier call, by more than
// MaxSkew. That happens to the cycle counter when some machines are suspended.
func (c Clock) Resume(floor int64) {
	if c.read == nil && counter() != nil {
		counter().resume(floor)
	}
}

// FakeReset sets the cycle counter back, for tests.
func FakeReset(ticks int64) { offset.Add(-ticks) }

// IsCounter reports whether Now is the same as [Ticks]. The hot path tests it and
// calls Ticks itself, because Now is too large to be inlined.
func (c Clock) IsCounter() bool { return c.read == nil }

// Now returns the current tick.
func (c Clock) Now() int64 {
	if c.read == nil {
		return Ticks()
	}
	return c.read()
}

// NowAndWall returns the current tick, and [Wall] at that instant. It takes the closest of a few pairs
// of readings, as any may be interrupted.
func (c Clock) NowAndWall() (tick, wall int64) {
	var closest int64
	for try := range 4 {
		before := c.Now()
		now := Wall()
		if gap := c.Now() - before; try == 0 || gap < closest {
			closest = gap
			tick = before + gap/2
			wall = now
		}
	}
	return tick, wall
}

// Rate returns the length of a tick.
func (c Clock) Rate() Rate {
	if c.read == nil {
		return counter().rate()
	}
	return 1
}

// A Rate is a number of nanoseconds per tick.
type Rate float64

// Duration converts ticks to time, rounding towards zero.
func (r Rate) Duration(ticks int64) time.Duration {
	if r == 1 {
		return time.Duration(ticks) // exact beyond a float's 53 bits
	}
	return time.Duration(float64(ticks) * float64(r))
}

// Ticks converts time to ticks.
func (r Rate) Ticks(d time.Duration) int64 {
	if r == 1 {
		return int64(d)
	}
	return int64(min(float64(d)/float64(r), 1<<62))
}

// counter is nil if the cycle counter is missing or cannot be trusted. It is
// probed on first use, so a program that never times anything pays nothing.
var counter = sync.OnceValue(func() *calibration {
	if !haveCounter || !counterIsInvariant() || !systemTrustsCounter() {
		return nil
	}
	return newCalibration(sample)
})
