//go:build !linux

package clock

import "time"

// ThreadSplit returns zeros, since this system does not divide a thread's time.
func ThreadSplit() (user, system time.Duration) { return 0, 0 }

// ThreadID returns 0, since [ThreadExited] has no use for it here.
func ThreadID() int { return 0 }

// ThreadExited returns false, since there is no way to know here.
func ThreadExited(int) bool { return false }
