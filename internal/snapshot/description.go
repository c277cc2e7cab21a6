package snapshot

import (
	"iter"
	"regexp"
	"time"

	"github.com/passtime/passtime/internal/snapshot/logscale"
)

// A Description is a report.Snapshot for the packages that report imports, which analyze and
// render it. report.Describe makes one. A field means what the snapshot's of that name does.
type Description struct {
	Elapsed, ProcessCPU time.Duration
	Cores               int
	Concurrent, Sampled bool
	PeakHeap            int64
	// Processes is how many there are.
	Processes int

	Groups []Group
	Rows   Rows
	// Tree yields so many Nodes.
	Tree  iter.Seq[Node]
	Nodes int
	// Inputs has those of each timer, costliest first.
	Inputs        map[Key][]Cost
	Functions     Lists
	Distributions []Distribution
	// Open has the open spans of all processes.
	Open     []OpenSpan
	Problems []Problem
}

// A Group is a set of timers that is printed as one table.
type Group struct{ Name, Title string }

// A Distribution says how long a timer's runs took.
type Distribution struct {
	Key
	P50, P90, P99 time.Duration
	Growth        float64
	Buckets       [][2]int64
	Sizes         logscale.Classes
}

// An OpenSpan is a span that had not ended.
type OpenSpan struct {
	Goroutine          int64
	Group, Name, Label string
	// Detail is its own, or else the one that it has from another goroutine. Input may also be
	// that of a span around it.
	Detail, Input string
	Age, Self     time.Duration
	Waiting       bool
}

// A Problem is a misuse, a limit that was reached, or a remark on what the rows lack.
type Problem struct {
	Kind        string
	Group, Name string
	Count       int64
	Duration    time.Duration
	// Text describes it in one line that is safe to print.
	Text string
}

// Needs says which of the costlier parts of the inputs are wanted, when they are read.
type Needs struct {
	Tree, Details bool
	// Events keeps the timelines of traces, and SnapshotEvents those of snapshots.
	Events, SnapshotEvents bool
	// TopDetails, unless it is 0, lets a sum keep only so many details of each timer, and those
	// of the costliest inputs over the timers that Filter matches. That is exact only if nothing
	// is added to it afterwards.
	TopDetails int
	Filter     *regexp.Regexp // nil matches all
}
