package report

import (
	"cmp"
	"time"

	"github.com/passtime/passtime/internal/snapshot"
)

// A Snapshot is what one or more registries recorded over an interval.
// It is plain data and shares no mutable memory with a registry.
type Snapshot struct {
	// Start is the beginning of the interval covered.
	Start time.Time `json:"start"`
	// Elapsed is the length of the interval covered, without any gaps.
	Elapsed time.Duration `json:"elapsed_ns"`
	// Intervals lists the parts covered when [Merge] left gaps between them.
	// Otherwise it is empty.
	Intervals []Interval `json:"intervals,omitempty"`
	// Cores is how many goroutines could run at once, or 0 if that is unknown.
	Cores int `json:"cores,omitempty"`
	// Concurrent reports whether more than one goroutine recorded spans.
	Concurrent bool `json:"concurrent,omitempty"`
	// ProcessCPU is the CPU time that the process used in the interval. It is 0 if that
	// is unknown, as with registry.Options.Clock, or in a drain of some groups and the next.
	ProcessCPU time.Duration `json:"process_cpu_ns,omitempty"`
	// Sampled reports whether the rows' CPU time comes from samples. It is then all in
	// User, and the group "runtime" holds what fell in no timer or could not be placed.
	// If the program has a group of that name itself, that one is "(runtime)".
	Sampled bool `json:"sampled,omitempty"`
	// PeakHeap is the largest live heap that a garbage collection found in the interval, in
	// bytes. It is 0 unless allocation was sampled.
	PeakHeap int64 `json:"peak_heap_bytes,omitempty"`

	// Groups has "pass" first, then the others in order of creation.
	Groups []Group `json:"groups,omitempty"`
	// Rows is ordered by group, as in Groups, then by name, instance and run.
	Rows []Row `json:"rows"`
	// Tree is the call tree in preorder. Siblings are ordered by group, name
	// and instance.
	Tree []Node `json:"tree,omitempty"`
	// Inputs holds each timer's costliest inputs, with the timers in the order of Rows.
	// They are ranked by CPU time, then by their longest run, then by detail.
	Inputs []Input `json:"inputs,omitempty"`
	// Functions holds each timer's hottest functions in the same way, if Sampled: the first
	// few by each of their figures.
	Functions []Function `json:"functions,omitempty"`
	// InputLimit is how many of each of those a timer keeps. 0 means 10.
	InputLimit int `json:"input_limit,omitempty"`
	// Distributions has an element for each timer with an ended run, in the order of Rows.
	Distributions []Distribution `json:"distributions,omitempty"`
	// Stats holds the statistics that were touched, by group and name.
	Stats []Stat `json:"stats,omitempty"`
	// Problems holds misuse and limits reached, by kind, group and name.
	Problems []Problem `json:"problems,omitempty"`
	// Processes holds what cannot be summed across registries: open spans and
	// timelines.
	Processes []Process `json:"processes,omitempty"`
}

func (s *Snapshot) orEmpty() *Snapshot { return cmp.Or(s, new(Snapshot)) }

// An Interval is a stretch of wall-clock time.
type Interval struct {
	Start   time.Time     `json:"start"`
	Elapsed time.Duration `json:"elapsed_ns"`
}

// A Group is a set of timers that is printed as one table.
type Group struct {
	Name  string `json:"name"`
	Title string `json:"title"`
}

// A Row is the time of one timer, or of one of its runs in per-run mode.
// Group, Name, Instance and Run identify it.
type Row struct {
	Group string `json:"group"`
	Name  string `json:"name"`
	// Label is what is printed, such as "LICM #2".
	Label string `json:"label"`
	// Instance numbers a legacy pass instance from 1. Otherwise it is 0.
	Instance int `json:"instance"`
	// Run numbers a run from 1 in per-run mode. Otherwise it is 0.
	Run int `json:"run"`
	// Builtin is true for a row that passtime made, such as "(other)" or "(no timer)". It is
	// false for the program's own timers, whatever they are called.
	Builtin bool `json:"builtin,omitempty"`

	// Count is the number of runs that ended.
	Count int64 `json:"count"`
	// Self is the time as the innermost timer, outside Wait, summed over
	// goroutines.
	Self time.Duration `json:"self_ns"`
	// Total is Self plus the Self of everything beneath the timer, on any
	// goroutine, each instant once.
	Total time.Duration `json:"total_ns"`
	// Elapsed is the time from start to end, summed over the ended runs that
	// have no ancestor in the same row.
	Elapsed time.Duration `json:"elapsed_ns"`
	// Wait is the time as the innermost timer, inside Wait.
	Wait time.Duration `json:"wait_ns"`
	// Max is the longest run that ended, from start to end.
	Max time.Duration `json:"max_ns"`
	// User and System are the CPU time within Self, if it was measured. Samples also
	// count the goroutines that the timer started, so they may exceed it.
	User   time.Duration `json:"user_ns"`
	System time.Duration `json:"system_ns"`
	// Slowest is the detail of the run that took Max.
	Slowest string `json:"slowest"`
	// Allocated estimates the bytes allocated within Self, if the snapshot is Sampled.
	Allocated int64 `json:"allocated_bytes,omitempty"`
	// Peak estimates how many bytes of the snapshot's PeakHeap the timer had allocated.
	Peak int64 `json:"peak_bytes,omitempty"`
}

// A Node is one timer at one place in the call tree. Its parent is the nearest
// earlier node whose Depth is one less. Its numbers mean what a [Row]'s do.
//
// Recursion is folded: a timer that is already on the path is placed under the
// last timer that was new to the path.
type Node struct {
	// Depth is 0 for a root.
	Depth    int    `json:"depth"`
	Group    string `json:"group"`
	Name     string `json:"name"`
	Label    string `json:"label"`
	Instance int    `json:"instance,omitempty"`
	Builtin  bool   `json:"builtin,omitempty"`

	Count   int64         `json:"count"`
	Self    time.Duration `json:"self_ns"`
	Total   time.Duration `json:"total_ns"`
	Elapsed time.Duration `json:"elapsed_ns"`
	Wait    time.Duration `json:"wait_ns"`
	User    time.Duration `json:"user_ns,omitempty"`
	System  time.Duration `json:"system_ns,omitempty"`

	Allocated int64 `json:"allocated_bytes,omitempty"`
	Peak      int64 `json:"peak_bytes,omitempty"`
}

var (
	rowFields  = snapshot.FieldsOf[Row]()
	nodeFields = snapshot.FieldsOf[Node]()
)

func (r *Row) sums() snapshot.Sums  { return rowFields.Get(r) }
func (n *Node) sums() snapshot.Sums { return nodeFields.Get(n) }

// A Stat is the value of a counter or of a maximum.
type Stat struct {
	Group       string `json:"group"`
	Name        string `json:"name"`
	Description string `json:"description"`
	// Maximum is true for a maximum and false for a counter.
	Maximum bool  `json:"maximum,omitempty"`
	Value   int64 `json:"value"`
}
