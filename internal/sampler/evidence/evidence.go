// Package evidence gathers, as spans start and end, what a profile's samples cannot say: where in the
// code each timer's runs lie, and which timer waited for a child process.
package evidence

import "time"

// SamplePeriod is the CPU time between two samples.
const SamplePeriod = 10 * time.Millisecond

// An Extent is where in the code one run started and ended. Allocations carry no labels, only a
// call stack, and this tells which call stacks lie inside the run.
type Extent struct {
	Node uint32 `json:"node"`
	// Start and End are call stacks, innermost first. End is nil if it is not known, or not yet.
	Start []uintptr `json:"start"`
	End   []uintptr `json:"end,omitempty"`
	// Typical says that the timer has more runs than extents, so this stands for others too.
	Typical bool `json:"typical,omitempty"`
}

// Evidence is what has been seen in some time. It names nodes by their IDs.
type Evidence struct {
	// Extents has each extent when its run starts, and again when it ends.
	Extents []Extent `json:"extents,omitempty"`
	// Children is the CPU time of child processes, by the node that waited for them, or 0 if that is not known.
	Children map[uint32]time.Duration `json:"children,omitempty"`
}
