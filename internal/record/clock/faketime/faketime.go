// Package faketime is the clock that tests do timing arithmetic on.
package faketime

import (
	"sync/atomic"
	"time"
)

// A Clock moves only when it is told to. The zero value is ready.
type Clock struct{ now atomic.Int64 }

// Now suits registry.Options.Clock.
func (c *Clock) Now() time.Duration { return time.Duration(c.now.Load()) }

// Advance moves the clock by d, which may be negative.
func (c *Clock) Advance(d time.Duration) { c.now.Add(int64(d)) }
