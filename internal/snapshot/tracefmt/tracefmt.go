// Package tracefmt holds what the writer of passtime's traces, the file that
// they go to, and their reader must agree on.
//
// A trace is its drains, one after another, and then a tail:
//
//	{"traceEvents":[ version
//	snapshot, spans that ended     the first drain
//	snapshot, spans that ended     the second, and so on
//	open spans, totals ], ...}     the tail
//
// Only the tail changes with a further drain, which is written in its place.
// Viewers may stop at a top-level key that they do not know, so the version and
// the snapshots are metadata events.
package tracefmt

import (
	"io"
	"time"
)

// Version changes only when an older reader would misread a trace. A trace
// without one has version 1.
const Version = 2

// The names of passtime's own metadata events.
const (
	VersionEvent = "passtime_version"
	// A SnapshotEvent holds a piece of a snapshot's JSON, as a string. Pieces keep
	// every event small, and a string cannot be mistaken for a report of its own.
	SnapshotEvent = "passtime_snapshot"
)

// The categories that are not groups.
const (
	Scope = "scope"
	Wait  = "wait"
	Total = "total"
	Flow  = "flow"
)

// The suffixes of a category that is a group. A run has one only if it would
// otherwise be taken for something else.
const (
	AttachSuffix = ",attach"
	RunSuffix    = ",run"
)

// MissingRuns is the kind of the problem that says how many runs of a timer are
// only in a trace's totals, and so in no row.
const MissingRuns = "missing-runs"

// A trace file has a name between these until it is whole.
const (
	TempPrefix = ".passtime-"
	TempSuffix = ".tmp"
)

// An Appender is the end of a trace that takes successive drains of one registry. Given one,
// report.WriteTrace writes only what replaces the last Tail bytes, and brings File up to date.
type Appender struct {
	io.Writer
	File *File
}

// A File is what is remembered of a trace that takes successive drains. After an error it is of
// no more use.
type File struct {
	// Tail is 0 until something has been written.
	Tail int

	Origin    time.Time
	Flows     int64
	Processes []Process
}

// A Process is what a [File] remembers of a process, whose pid in the trace
// is its index plus one.
type Process struct {
	// TIDs maps lanes to thread ids, of which LastTID is the highest given out.
	TIDs    map[int]int
	LastTID int
	// Totals are those of the tail, by name.
	Totals map[string]Sum
}

// A Sum is the runs of one name.
type Sum struct {
	Count    int64
	Duration time.Duration
}
