//go:build !linux

package clock

// StopIntervalTimer does nothing: the CPU profiler has no other timer here.
func StopIntervalTimer() {}
