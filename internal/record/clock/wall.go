package clock

import (
	"time"
	_ "unsafe" // for go:linkname
)

// Passtime's own goroutines read the time here. Package time will not do: inside a testing/synctest bubble its
// clock is fake, and Now reads the variable time.Local, which many programs set as they start. So does a timer's channel.

// The runtime keeps this available on purpose.
//
//go:linkname now time.now
func now() (seconds int64, nanoseconds int32, monotonic int64)

// Wall returns the nanoseconds since 1970.
func Wall() int64 {
	seconds, nanoseconds, _ := now()
	return seconds*1e9 + int64(nanoseconds)
}

// Steady returns the time since some fixed moment.
func Steady() time.Duration {
	_, _, monotonic := now()
	return time.Duration(monotonic)
}
