//go:build !gc || purego || !(amd64 || arm64)

package clock

const (
	haveCounter = false
	kernelName  = ""
)

// Raw reads the monotonic clock, since this build has no cycle counter.
func Raw() int64 { return monotonic() }

func counterIsInvariant() bool { return false }
