//go:build !linux

package clock

import "time"

// ThreadSplit returns zeros, since this system does not divide a thread's time.
func ThreadSplit() (user, system time.Duration) { return 0, 0 }
