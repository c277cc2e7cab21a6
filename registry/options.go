package registry

import (
	"io"
	"time"

	"github.com/passtime/passtime/internal/record"
	"github.com/passtime/passtime/internal/record/stacks"
)

// Options says what a registry records. Clock and Limits are fixed once a span
// has been recorded; the rest apply to the spans started after each Enable.
type Options struct {
	// PerRun gives each run a row of its own, labelled "Name #N".
	PerRun bool
	// Trace keeps a timeline.
	Trace bool
	// Granularity keeps shorter spans off the timeline. Zero keeps all.
	Granularity time.Duration
	// Labels gives the goroutine the profiler labels "pass" and "input" inside a span,
	// beside the program's own. A new goroutine inherits them, and its outermost spans go
	// beneath that span in the tree, with no Attach.
	Labels bool
	// Strict panics on misuse, for tests.
	Strict bool
	// Clock returns the time since some fixed instant, and must be safe for
	// concurrent use. While it is behind an earlier reading, time stands still.
	// Nil is the fastest clock that can be trusted.
	Clock func() time.Duration
	// Output is where packages npm and legacy print by default. Nil is stderr,
	// or for the global registry the file named by -info-output-file.
	Output io.Writer
	// Limits bounds the registry's memory.
	Limits Limits
}

// Limits bounds a registry's memory. Past a limit, time goes to a coarser row and
// the snapshot has a problem that says so. A field that is not positive means
// its default. The table in docs/limits.md has the defaults and the details.
//
// Work that is attached to a span past Nodes is missing from the Total of those ancestors that
// are also past the limit, and from all of them if the span has ended. If it starts one of those
// timers again, that run is counted again in Elapsed.
//
// With CPU time, a timer follows up to 40 times Inputs inputs, so that one which gathers its cost
// slowly is not lost. That takes about 35 KiB for a timer that has seen so many.
type Limits struct {
	Names        int // timers and groups; separately, statistics and timeline names
	NameLength   int // bytes in a name
	DetailLength int // bytes in a detail
	Depth        int // open spans on one goroutine
	Nodes        int // nodes in the call tree
	Runs         int // per-run rows between drains
	Events       int // timeline events between drains
	Stacks       int // goroutines with open spans
	Inputs       int // inputs, and functions, reported for each timer
}

// split tells what others may ask for too from what only the program can set.
func (o *Options) split() (record.Wish, record.Options) {
	wish := record.Wish{On: true, PerRun: o.PerRun, Trace: o.Trace, Labels: o.Labels, Granularity: o.Granularity}
	return wish, record.Options{Strict: o.Strict, Clock: o.Clock, Output: o.Output, Limits: stacks.Limits(o.Limits)}
}
