//go:build !(linux || darwin || freebsd || openbsd)

package clock

import "time"

// ThreadCPU reports that this system has no precise thread clock.
func ThreadCPU() (time.Duration, bool) { return 0, false }
