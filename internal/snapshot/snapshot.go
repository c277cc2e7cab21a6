// Package snapshot holds the names and rules of a snapshot, which the recorder, package report
// and the readers must agree on. It imports none of them.
package snapshot

import (
	"cmp"
	"time"
)

// SnapshotVersion is the version of snapshot JSON. It changes only when an older
// reader would misread a file. A new key does not change it, since readers ignore
// the keys that they don't know.
const SnapshotVersion = 1

// Other names a row or node that stands in for many. The writers print it last.
const Other = "(other)"

// The kinds of problem that say how much self time came from inputs which lack what
// others in the same sum have.
const (
	NoCPU     = "mixed-no-cpu"
	Unsampled = "mixed-unsampled"
)

// The kinds of problem that a sampler raises, besides those that package report exports.
const (
	ProfilerStopped = "profiler-stopped"
	ProfilerYielded = "profiler-yielded"
	LabelsReplaced  = "labels-replaced"
	HeapRateChanged = "heap-rate-changed"
	HeapBehind      = "heap-behind"
	PeakMissed      = "peak-missed"
	// These two are no fault. Each has the CPU time concerned.
	Outlived = "outlived"
	Children = "child-cpu"
)

// SlowIDs is the kind of problem of a process that has only the slow way to tell goroutines apart.
const SlowIDs = "slow-goroutine-ids"

// RunRank ranks runs for the slowest. Of two equally long ones the first stays the slowest,
// unless only the second has a detail, so a run takes the place only with a greater rank.
// Half of a rank is the length.
func RunRank[D ~int64](length D, hasDetail bool) int64 {
	if hasDetail {
		return int64(length)<<1 | 1
	}
	return int64(length) << 1
}

// A Slowest is the longest of some runs.
type Slowest struct {
	Length time.Duration
	Detail string
}

// Observe notes a run that came after the others.
func (s *Slowest) Observe(length time.Duration, detail string) {
	if length > s.Length || length == s.Length && RunRank(length, detail != "") > RunRank(s.Length, s.Detail != "") {
		s.Length = length
		s.Detail = detail
	}
}

// OpenInput returns the input of an open span, given that of the one listed before it. One that is
// first on its goroutine, or attached, takes none from that.
func OpenInput(before, detail, inherited string, first bool) string {
	if first || detail != "" {
		return cmp.Or(detail, inherited)
	}
	return before
}
