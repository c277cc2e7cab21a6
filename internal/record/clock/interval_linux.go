package clock

import (
	"syscall"
	"unsafe"
)

// StopIntervalTimer stops the CPU profiler's timer that outlives an exec. Go's own threads each have another,
// so only those that C code starts go unsampled.
func StopIntervalTimer() {
	const profilingTimer = 2
	var never [2]syscall.Timeval
	// It fails only on bad arguments.
	_, _, _ = syscall.RawSyscall(syscall.SYS_SETITIMER, profilingTimer, uintptr(unsafe.Pointer(&never)), 0)
}
