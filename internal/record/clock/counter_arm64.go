//go:build gc && !purego

package clock

const (
	haveCounter = true
	kernelName  = "arch_sys_counter"
)

// Raw reads the virtual counter, whether or not it can be trusted.
//
// It has no barrier. The architecture keeps reads of the counter in program order, so
// no difference is negative. Other instructions may pass one, which moves a transition
// by as little as it does on amd64, and by less than an ISB would cost.
func Raw() int64

// Ticks reads the cycle counter as a clock.
func Ticks() int64 { return Raw() + offset.Load() }

// counterIsInvariant is true because the architecture fixes the counter's rate.
func counterIsInvariant() bool { return true }
