package clock

import (
	"syscall"
	"time"
)

// ProcessCPU returns the CPU time of all the process's threads.
func ProcessCPU() time.Duration {
	var creation, exit, kernel, user syscall.Filetime
	process, err := syscall.GetCurrentProcess()
	if err != nil || syscall.GetProcessTimes(process, &creation, &exit, &kernel, &user) != nil {
		return 0
	}
	ticks := func(t syscall.Filetime) int64 { return int64(t.HighDateTime)<<32 | int64(t.LowDateTime) }
	return time.Duration(ticks(kernel)+ticks(user)) * 100
}

// ChildrenCPU returns 0, since this system keeps no such sum.
func ChildrenCPU() time.Duration { return 0 }
