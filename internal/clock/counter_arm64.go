//go:build gc && !purego

package clock

const (
	haveCounter = true
	kernelName  = "arch_sys_counter"
)

// Raw reads the virtual counter, whether or not it can be trusted.
func Raw() int64

// counterIsInvariant is true because the architecture fixes the counter's rate.
func counterIsInvariant() bool { return true }
