package sampler

import "golang.org/x/sys/unix"

// disarmIntervalTimer stops the timer that outlives an exec. Go's own threads each have another,
// so only those that C code starts go unsampled.
func disarmIntervalTimer() {
	_, _ = unix.Setitimer(unix.ItimerProf, unix.Itimerval{}) // it fails only on bad arguments
}
