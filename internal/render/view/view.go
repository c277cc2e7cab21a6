// Package view writes a snapshot for people: the summary, the table, the tree and LLVM's layout.
// The web page takes its sentences from here too, so that all reports say the same.
package view

import (
	"sync"
	"time"

	"github.com/passtime/passtime/internal/analyze/figures"
	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/analyze/verdict"
	"github.com/passtime/passtime/internal/render/layout"
	"github.com/passtime/passtime/internal/snapshot"
)

// Options says what a report needs to know besides its snapshot.
type Options struct {
	Metric snapshot.Metric
	// Partial says that rows were left out. Caution is then that of the whole, unless it is empty.
	Partial bool
	Caution string
	// Schedule may be nil. Scheduled says that one has been recorded, though it is not at hand.
	Schedule  *schedule.Schedule
	Scheduled bool
	// Command is what the system measured of the command that the snapshot's processes ran in.
	Command *verdict.Command
	// Live says that the process is still running, and so has no use for a schedule.
	Live bool
	// Go is what is known of the go commands among those, or nil.
	Go *verdict.GoRun
	// Longest has the longest runs from before the snapshot, which an open one must outlast to be pointed out.
	Longest map[snapshot.Key]time.Duration
	// More is a command line that shows more than a summary does.
	More string
	// Rebuild is a command line that builds the program from its source and runs it, if that is known.
	Rebuild string
	// MostRows is the most that a summary lists, unless it is 0.
	MostRows int
	Color    bool
}

// A View is a snapshot with its options. Where a method takes a bufio.Writer, an error
// stays in that until it is flushed.
type View struct {
	*figures.Figures
	opts     Options
	evidence verdict.Evidence
	// verdict ranks all timers, which only some reports need.
	verdict func() verdict.Verdict
}

// Of returns the view of a snapshot.
func Of(d *snapshot.Description, opts Options) *View {
	if opts.Go != nil && !d.Sampled {
		opts.Metric = opts.Metric.Or(false) // a slow test may only wait
	}
	f := figures.New(d, opts.Metric, opts.Longest)
	evidence := verdict.Evidence{Figures: f, Partial: opts.Partial, Live: opts.Live, Schedule: opts.Schedule, Command: opts.Command}
	evidence.Go = opts.Go
	return &View{
		Figures:  f,
		opts:     opts,
		evidence: evidence,
		verdict:  sync.OnceValue(func() verdict.Verdict { return verdict.Of(evidence) }),
	}
}

func (v *View) bold(s string) string { return layout.Bold(s, v.opts.Color) }
