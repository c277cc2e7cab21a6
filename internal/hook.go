// Package internal is how this module's packages reach the parts of a registry
// that are not API. Package registry sets [Open] as it is initialized.
package internal

import (
	"io"

	"github.com/passtime/passtime/internal/record/stacks"
	"github.com/passtime/passtime/report"
	"github.com/passtime/passtime/stack"
)

// Open returns the private side of r, which is a *registry.Registry. For a nil or zero
// one it returns that of a registry which stays off.
var Open func(r interface{ Enabled() bool }) Registry

// A Registry is the private side of a registry.Registry.
type Registry interface {
	Recorder() *stacks.Recorder
	// Group returns one of the library's own groups, to which no limit applies.
	Group(name, title string) Group
	// Configure applies the settings that change leaves.
	Configure(change func(*Settings))
	// Read is Snapshot for a reader that shows only so much.
	Read(Extent) *report.Snapshot
	// Watch begins an interval of its own, which no drain disturbs.
	Watch() Watch
	// Print drains the groups, and writes their tables and problems as Write does.
	Print(w io.Writer, groups ...string) error
	// Write delivers a report to w, or to the registry's output if w is nil.
	Write(w io.Writer, report func(io.Writer) error) error
}

// Settings is all that can be set of a registry.
type Settings struct {
	stacks.Settings
	On bool
	// DefaultOutput is where reports go when Options.Output is nil.
	DefaultOutput io.Writer
	// Sampler, unless it is nil, is asked at every reading. One that is replaced is asked a last time.
	Sampler Sampler
}

// A Watch is what a registry records from some instant on. Numbered runs are folded as in a lifetime.
type Watch interface {
	Snapshot() *report.Snapshot
	Close()
}

// An Extent is how much of a registry is read. The size of the first three follows the
// program's, and that of the others grows with every run until a drain.
type Extent int

// The extents. Each has all that the one before it has.
const (
	// Nothing only takes the samples, so that they do not pile up. Its snapshot is nil.
	Nothing Extent = iota
	// NoRows has only the statistics, problems and open spans.
	NoRows
	// Timers adds numbered runs to their timer's row, whose Total and Elapsed then count
	// recursion more than once.
	Timers
	Runs
	Timeline
	// Flush is a drain for the end of a program, and may force a collection.
	Flush
)

// A Group is the private side of a registry.Group.
type Group interface {
	Timer(name string) *stacks.Timer
	// Instance returns the timer of p, or nil if it has none yet.
	Instance(p Pass) Timer
	// AddInstance returns the timer of p. If that is new, it has the next number
	// for the row's name.
	AddInstance(p Pass, name, title string) Timer
	// ReleaseInstance forgets p. Once its time is drained, its timer may pass to another.
	ReleaseInstance(p Pass)
}

// A Timer is a *registry.Timer.
type Timer interface{ Start() stack.Span }

// A Pass is the identity of a legacy pass instance. It must be comparable and
// equal to itself. The registry holds it until it is released, so its address
// cannot pass to another instance before then.
type Pass interface{ Name() string }
