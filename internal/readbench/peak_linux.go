package main

import (
	"os"
	"syscall"
)

// peakMemory returns the most bytes that the process had resident.
func peakMemory(p *os.ProcessState) int64 {
	if usage, ok := p.SysUsage().(*syscall.Rusage); ok {
		return int64(usage.Maxrss) << 10 //nolint:unconvert // 32 bits on some systems
	}
	return 0
}
