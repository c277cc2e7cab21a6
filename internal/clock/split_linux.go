package clock

import (
	"time"

	"golang.org/x/sys/unix"
)

// ThreadSplit returns how the kernel divides the calling thread's CPU time.
// It moves only on scheduler ticks, so it is good for a ratio and not a sum.
func ThreadSplit() (user, system time.Duration) {
	var usage unix.Rusage
	if unix.Getrusage(unix.RUSAGE_THREAD, &usage) != nil {
		return 0, 0
	}
	return time.Duration(usage.Utime.Nano()), time.Duration(usage.Stime.Nano())
}
