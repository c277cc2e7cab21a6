package clock

import (
	"errors"
	"os"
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

// ThreadID identifies the calling thread to [ThreadExited].
func ThreadID() int { return unix.Gettid() }

// ThreadExited reports whether a thread of this process is known to be gone.
func ThreadExited(id int) bool {
	return errors.Is(unix.Tgkill(os.Getpid(), id, 0), unix.ESRCH) // signal 0 only checks
}
