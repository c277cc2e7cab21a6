//go:build !gc || purego || !(amd64 || arm64)

package clock

const (
	haveCounter = false
	kernelName  = ""
)

// Raw reads the monotonic clock, since this build has no cycle counter.
func Raw() int64 { return monotonic() }

// Ticks is Raw.
func Ticks() int64 { return Raw() }

func counterIsInvariant() bool { return false }
