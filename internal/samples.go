package internal

import (
	"time"

	"github.com/passtime/passtime/internal/record/stacks"
	"github.com/passtime/passtime/internal/snapshot"
)

// A Sampler returns the samples since its last call. Calls do not overlap.
type Sampler interface {
	Sample(Reading) *Samples
}

// A Reading says how thorough a [Sampler] is to be.
type Reading int

// The kinds of reading, from the least thorough.
const (
	Arrived  Reading = iota // no one waits for it, so it takes only what would pile up
	Current                 // what would be costly to get now may come with a later reading
	Complete                // the process may end after it
	Last                    // and it then stops
)

// Samples is what a profiler has found.
type Samples struct {
	// Sampled is false while the program has the profiler.
	Sampled bool
	// ProcessCPU is what the process had used by the last of them, or 0.
	ProcessCPU time.Duration
	// Costs has the CPU time and bytes of each place. Those with a Name are of that function.
	Costs []PlacedCost
	// Inputs has the CPU time of each input, which is in Costs as well.
	Inputs []PlacedCost
	// PeakHeap is the largest live heap since the last reading, and Peak has its parts.
	PeakHeap int64
	Peak     []PlacedCost
	Problems []Problem
}

// A Place is a node of the call tree or, if that is nil, one of the rows that snapshot.IsOutside knows.
type Place struct {
	Node    *stacks.Node
	Outside string
}

// A PlacedCost is a cost of a place.
type PlacedCost struct {
	Place
	snapshot.Cost
}

// A Problem is one occurrence.
type Problem struct {
	stacks.Problem
	Duration time.Duration
}
