//go:build !gc || purego

package sampler

func handsOverAtOnce() bool { return false }

// startProfiler returns nil if the program has the profiler.
func startProfiler() profiler { return startPortable() }
