package clock

import (
	"time"

	"golang.org/x/sys/windows"
)

// ProcessCPU returns the CPU time of all the process's threads.
func ProcessCPU() time.Duration {
	var creation, exit, kernel, user windows.Filetime
	if windows.GetProcessTimes(windows.CurrentProcess(), &creation, &exit, &kernel, &user) != nil {
		return 0
	}
	ticks := func(t windows.Filetime) int64 { return int64(t.HighDateTime)<<32 | int64(t.LowDateTime) }
	return time.Duration(ticks(kernel)+ticks(user)) * 100
}

// ChildrenCPU returns 0, since this system keeps no such sum.
func ChildrenCPU() time.Duration { return 0 }
