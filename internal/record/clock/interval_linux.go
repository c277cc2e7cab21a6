package clock

import "golang.org/x/sys/unix"

// StopIntervalTimer stops the CPU profiler's timer that outlives an exec. Go's own threads each have another,
// so only those that C code starts go unsampled.
func StopIntervalTimer() {
	_, _ = unix.Setitimer(unix.ItimerProf, unix.Itimerval{}) // it fails only on bad arguments
}
