package report

import "time"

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

	// Groups has "pass" first, then the others in order of creation.
	Groups []Group `json:"groups,omitempty"`
	// Rows is ordered by group, as in Groups, then by name, instance and run.
	Rows []Row `json:"rows"`
	// Tree is the call tree in preorder. Siblings are ordered by group, name
	// and instance.
	Tree []Node `json:"tree,omitempty"`
	// Stats holds the statistics that were touched, by group and name.
	Stats []Stat `json:"stats,omitempty"`
	// Problems holds misuse and limits reached, by kind, group and name.
	Problems []Problem `json:"problems,omitempty"`
	// Processes holds what cannot be summed across registries: open spans and
	// timelines.
	Processes []Process `json:"processes,omitempty"`
}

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
	// User and System are the CPU time within Self, if it was measured.
	User   time.Duration `json:"user_ns"`
	System time.Duration `json:"system_ns"`
	// Slowest is the detail of the run that took Max.
	Slowest string `json:"slowest"`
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

	Count   int64         `json:"count"`
	Self    time.Duration `json:"self_ns"`
	Total   time.Duration `json:"total_ns"`
	Elapsed time.Duration `json:"elapsed_ns"`
	Wait    time.Duration `json:"wait_ns"`
	User    time.Duration `json:"user_ns,omitempty"`
	System  time.Duration `json:"system_ns,omitempty"`
}

// A Stat is the value of a counter or of a maximum.
type Stat struct {
	Group       string `json:"group"`
	Name        string `json:"name"`
	Description string `json:"description"`
	// Maximum is true for a maximum and false for a counter.
	Maximum bool  `json:"maximum,omitempty"`
	Value   int64 `json:"value"`
}
