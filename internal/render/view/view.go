// Package view describes a snapshot as people read it, so that the text reports and the web page
// show the same figures and findings. Package report makes the description, and sets [Of] as it is
// initialized. Its exported writers are these with no options.
package view

import (
	"bufio"
	"io"
	"time"

	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/snapshot"
)

// A Snapshot is a *report.Snapshot. That package imports this one, so it cannot be named here.
type Snapshot any

// Of returns the view of a snapshot.
var Of func(Snapshot, Options) View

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
	Command *Command
	// Longest has the longest runs from before the snapshot, which an open one must outlast to be pointed out.
	Longest map[snapshot.Key]time.Duration
	// More is a command line that shows more than a summary does.
	More string
	// MostRows is the most that a summary lists, unless it is 0.
	MostRows int
	Color    bool
}

// A Command is the cost of a command and all its processes. A figure that is unknown is 0.
type Command struct {
	Elapsed time.Duration `json:"elapsed_ns"`
	CPU     time.Duration `json:"cpu_ns"`
	// Resident is the most memory of any one process.
	Resident int64 `json:"resident_bytes"`
	// Runs is how many the times are the sum of.
	Runs int `json:"runs"`
	// Among says which of several runs this is, for the verdict.
	Among string `json:"-"`
}

// A View is a snapshot with its options.
type View interface {
	WriteSummary(io.Writer) error
	WriteTable(io.Writer) error
	WriteTree(io.Writer) error
	WriteText(io.Writer) error
	// These are the two parts of WriteTable. An error stays in the writer until it is flushed.
	WriteVerdict(*bufio.Writer)
	WriteGroups(*bufio.Writer)

	// Verdict returns the sentences that a report starts with.
	Verdict() []string
	// Caution returns a line on why the rows may mislead as a whole, or "".
	Caution() string
	// Remarks returns sentences on what the rows do not hold, and Problems the misuse and limits.
	Remarks() []string
	Problems() []string
	// Table describes all rows, in the order of the snapshot.
	Table() *Table
	// Growth returns a sentence on how a timer's runs grow with their size, and the exponent
	// if the sentence gives it.
	Growth(snapshot.Key) (finding string, exponent float64)
}
