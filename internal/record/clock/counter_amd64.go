//go:build gc && !purego

package clock

const (
	haveCounter = true
	kernelName  = "tsc"
)

// Raw reads the cycle counter, whether or not it can be trusted.
func Raw() int64

// Ticks reads the cycle counter as a clock: Raw plus the offset.
func Ticks() int64

func cpuid(leaf uint32) (eax, edx uint32)

// counterIsInvariant reports whether the counter keeps one rate in every power state.
func counterIsInvariant() bool {
	const extendedLeaves, powerManagement, invariantTSC = 0x80000000, 0x80000007, 1 << 8
	if highest, _ := cpuid(extendedLeaves); highest < powerManagement {
		return false
	}
	_, features := cpuid(powerManagement)
	return features&invariantTSC != 0
}
