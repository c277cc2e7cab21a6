//go:build unix

package clock

import (
	"syscall"
	"time"
)

// ProcessCPU returns the CPU time of all the process's threads.
func ProcessCPU() time.Duration { return cpuOf(syscall.RUSAGE_SELF) }

// ChildrenCPU returns the CPU time of the child processes that have been waited for.
func ChildrenCPU() time.Duration { return cpuOf(syscall.RUSAGE_CHILDREN) }

func cpuOf(who int) time.Duration {
	var used syscall.Rusage
	if err := syscall.Getrusage(who, &used); err != nil {
		return 0
	}
	return time.Duration(used.Utime.Nano() + used.Stime.Nano())
}
