package report

import (
	"fmt"
	"time"

	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/render/units"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/internal/snapshot/tracefmt"
)

// A Problem is a misuse of the API, or a limit that was reached.
type Problem struct {
	Kind ProblemKind `json:"kind"`
	// Group and Name identify the timer concerned, if there is one.
	Group string `json:"group,omitempty"`
	Name  string `json:"name,omitempty"`
	// Count is how often it happened.
	Count int64 `json:"count"`
	// Duration is the time affected, for the kinds that say so.
	Duration time.Duration `json:"duration_ns,omitempty"`
}

// A ProblemKind says what went wrong.
type ProblemKind string

// The kinds of problem. A later release may add more.
const (
	EndedTwice     ProblemKind = "ended-twice"     // End on a span that had ended
	EndedByOuter   ProblemKind = "ended-by-outer"  // a span was still open when an outer one ended
	NeverEnded     ProblemKind = "never-ended"     // a span was still open at Flush
	UnmatchedAfter ProblemKind = "unmatched-after" // an After callback had no Before

	LabelsLimited ProblemKind = "labels-limited" // this build cannot read profiler labels
	ProfilerBusy  ProblemKind = "profiler-busy"  // the program has the CPU profiler, so there are no samples

	LimitNames        ProblemKind = "limit-names"
	LimitNameLength   ProblemKind = "limit-name-length"
	LimitDetailLength ProblemKind = "limit-detail-length"
	LimitDepth        ProblemKind = "limit-depth"
	LimitNodes        ProblemKind = "limit-nodes"
	LimitRuns         ProblemKind = "limit-runs"
	LimitEvents       ProblemKind = "limit-events"
	LimitStacks       ProblemKind = "limit-stacks"
)

var explanations = map[ProblemKind]string{
	EndedTwice:     "End was called on a span that had already ended",
	EndedByOuter:   "a span was still open when an outer span ended",
	NeverEnded:     "a span was still open at Flush",
	UnmatchedAfter: "an After callback had no matching Before",
	LabelsLimited: "this build cannot read profiler labels, so spans replace the program's own, " +
		"and new goroutines need Attach for their place in the tree",
	ProfilerBusy:      "the program is using the CPU profiler itself, so there are labels and wall time, but no samples",
	LimitNames:        "Limits.Names was reached; further names are counted as (other)",
	LimitNameLength:   "Limits.NameLength was reached; the name was cut",
	LimitDetailLength: "Limits.DetailLength was reached; the detail was cut",
	LimitDepth:        "Limits.Depth was reached; the time went to the enclosing timer",
	LimitNodes:        "Limits.Nodes was reached; the tree shows further paths as (other)",
	LimitRuns:         "Limits.Runs was reached; further runs share the row without a number",
	LimitEvents:       "Limits.Events was reached; further spans are only in the timeline's totals",
	LimitStacks:       "Limits.Stacks was reached; further goroutines' runs are counted in (other), and not timed",

	// These are in stored files from when CPU time was read from threads' clocks.
	"cpu-unavailable": "CPU time is unavailable on this system",
	"cpu-unmeasured":  "CPU time went unmeasured because another goroutine ended a span",
	"limit-pinned":    "Limits.Pinned was reached; CPU time went unmeasured",

	snapshot.SlowIDs: "this Go or build has no quick way to tell goroutines apart, so each span costs microseconds, " +
		"which are in the times: update passtime, and build without the tag purego",
	snapshot.ProfilerStopped: "the program stopped the CPU profiler, so the CPU time until it ran again is (unplaced)",
	snapshot.ProfilerYielded: "the program writes a CPU profile itself, " +
		"so the CPU figures are in that file: go tool pprof -tags shows them by pass",
	snapshot.LabelsReplaced: "the program replaced a span's profiler labels, " +
		"as pprof.Do does, so CPU time went by call stack or is (unplaced)",
	snapshot.HeapRateChanged: "the program changed runtime.MemProfileRate, so the bytes around that time are (unplaced)",
	snapshot.PeakMissed:      "collections came too quickly to see each, so the peak heap may have been higher: passtime run sees them all",
	snapshot.HeapBehind: "over a tenth of the allocated bytes are in no row, because Go's heap profile lags two collections behind: " +
		"call Flush once the work is done",
	snapshot.Outlived: "goroutines that it started ran on after it had ended, so their CPU time is (unplaced)",
	snapshot.Children: "child processes used CPU time that is in no row",

	tracefmt.MissingRuns: "a run is only in its trace's totals, and in no row",
	snapshot.NoCPU:       "a run is from an input without CPU time, unlike the others",
	snapshot.Unsampled:   "a run is from an input without samples, unlike the others",
}

// String describes the problem in one line that is safe to print.
func (p Problem) String() string {
	s, known := explanations[p.Kind]
	if !known {
		s = clean.Printable(string(p.Kind))
	}
	if p.Name != "" {
		s = clean.Printable(p.Name) + ": " + s
	}
	times := "once"
	if p.Count != 1 {
		times = fmt.Sprint(p.Count, " times")
	}
	if p.Duration > 0 {
		times += ", " + units.Duration(p.Duration)
	}
	return s + " (" + times + ")"
}
