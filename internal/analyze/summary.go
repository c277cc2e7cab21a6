// Package analyze adds up, narrows and subtracts timings that have been read.
// Package timeline beneath it turns spans into rows, and package diff compares runs.
package analyze

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/analyze/timeline"
	"github.com/passtime/passtime/internal/analyze/verdict"
	"github.com/passtime/passtime/internal/render/view"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

// A Summary is a snapshot and what was learned from the timelines behind it.
type Summary struct {
	Snapshot    *report.Snapshot
	Concurrency timeline.Concurrency
	Details     []timeline.Detail
	// Printed counts, for each group, the tables in LLVM's layout that its rows were
	// read from. Those have labels for names, rounded times and no counts.
	Printed map[string]int
	// Shown is the length of the lists that follow a table.
	Shown int
	// Options has the schedule, if there is one, and the metric that was asked for, if any. See [Summary.Ranking].
	view.Options
	known knownDetails
	// inputs was worked out before the summary was narrowed.
	inputs *Inputs
	// Notes are sentences for the top of an HTML page: what its reader could misread,
	// and the snapshot does not show.
	Notes []string
}

// batch is the least number of snapshots that wait for one call of report.Merge.
const batch = 8

// A Sum adds up summaries, in memory that grows with their distinct names and
// only by a few words with their number. The zero value is empty.
type Sum struct {
	// Needs is for its details.
	Needs snapshot.Needs

	pending []*report.Snapshot
	// Merge copies the sum so far. Waiting until as much again has been added
	// keeps the whole cost linear.
	merged, added int
	// whole holds what Merge would only copy again and again.
	whole     report.Snapshot
	levels    []time.Duration
	details   DetailSum
	known     knownDetails
	printed   map[string]int
	measures  measures
	schedules []*schedule.Schedule
	command   *verdict.Command
	goRun     *verdict.GoRun
	// limit is the InputLimit of the sum, while its lists are kept longer.
	limit int
}

// Add adds s, which the caller must not use afterwards.
func (t *Sum) Add(s *Summary) {
	if t.printed == nil {
		t.printed = map[string]int{}
	}
	for group, n := range s.Printed {
		t.printed[group] += n
	}
	if s.Schedule != nil {
		t.schedules = append(t.schedules, s.Schedule)
	}
	t.goRun = t.goRun.Add(s.Go)
	if c := s.Command; c != nil {
		sum := cmp.Or(t.command, new(verdict.Command))
		t.command = &verdict.Command{
			Elapsed: sum.Elapsed + c.Elapsed, CPU: sum.CPU + c.CPU, Own: sum.Own + c.Own,
			Resident: max(sum.Resident, c.Resident), Runs: sum.Runs + c.Runs, Endings: verdict.MergeEndings(sum.Endings, c.Endings),
		}
	}
	if snap := s.Snapshot; snap != nil {
		if len(snap.Inputs)+len(snap.Functions) > 0 || snap.InputLimit > 0 {
			t.limit = max(t.limit, cmp.Or(snap.InputLimit, snapshot.DefaultCosts))
		}
		t.measures.add(snap)
		t.whole.Processes = append(t.whole.Processes, snap.Processes...)
		snap.Processes = nil
		t.whole.Intervals = append(t.whole.Intervals, snap.Intervals...)
		if len(snap.Intervals) == 0 && (snap.Elapsed > 0 || !snap.Start.IsZero()) {
			t.whole.Intervals = append(t.whole.Intervals, report.Interval{Start: snap.Start, Elapsed: snap.Elapsed})
		}
		t.pending = append(t.pending, snap)
		t.added += size(snap)
		if len(t.pending) > batch && t.added >= t.merged {
			t.fold()
		}
	}
	for n, d := range s.Concurrency.Levels {
		if n == len(t.levels) {
			t.levels = append(t.levels, 0)
		}
		t.levels[n] += d
	}
	for i := range s.Details {
		t.details.Add(&s.Details[i])
	}
	t.known.raise(s.known)
}

// keptCosts is how many inputs and functions of each timer stay in the sum until the end. As much
// again is added between two folds, so one that costs a little in every file has the time to rise
// above those that cost more in a single file.
const keptCosts = 2000

func (t *Sum) fold() {
	merged := report.Merge(append(t.pending, &report.Snapshot{InputLimit: keptCosts})...)
	merged.Intervals = nil
	clear(t.pending)
	t.pending = append(t.pending[:0], merged)
	t.merged = size(merged)
	t.added = 0
}

// size is in proportion to what it costs to merge s.
func size(s *report.Snapshot) int {
	return 1 + len(s.Groups) + len(s.Rows) + len(s.Tree) + len(s.Stats) + len(s.Problems) +
		len(s.Inputs) + len(s.Functions) + len(s.Distributions)
}

// Summary returns the sum. Its details are ordered by timer, and the costliest
// of each come first.
func (t *Sum) Summary() *Summary {
	for _, part := range t.pending {
		part.InputLimit = t.limit
	}
	snap := report.Merge(t.pending...)
	whole := report.Merge(&t.whole)
	snap.Start = whole.Start
	snap.Elapsed = whole.Elapsed
	snap.Intervals = whole.Intervals
	snap.Processes = whole.Processes
	snap.Concurrent = snap.Concurrent || whole.Concurrent
	t.measures.mark(snap)

	s := &Summary{Snapshot: snap, Concurrency: timeline.Concurrency{Levels: t.levels}, Printed: t.printed}
	s.Command = t.command
	s.Go = t.goRun
	s.restorePeaks()
	s.AddSchedules(t.schedules...)
	s.known = maps.Clone(t.known)
	t.details.Fill(s, t.Needs)
	return s
}

// AddSchedules makes one schedule of its own, if it has one, and of some others. That is as long as its run.
func (s *Summary) AddSchedules(others ...*schedule.Schedule) {
	if s.Schedule != nil {
		others = append(slices.Clip(others), s.Schedule)
	}
	elapsed := s.Snapshot.Elapsed
	if s.Command != nil {
		elapsed = s.Command.Elapsed
	}
	s.Schedule = schedule.Compose(others, s.Snapshot.Start, elapsed)
}

// Check reports a sum that has overflowed.
func (s *Summary) Check() error {
	snap := s.Snapshot
	var all snapshot.Sums
	least := min(snap.Elapsed, snap.ProcessCPU)
	for i := range snap.Rows {
		own := Rows.Get(&snap.Rows[i])
		all.Add(own.Own())
		if own.Negative() || all.Negative() || all.CPU() < 0 {
			least = -1
		}
	}
	for _, in := range snap.Inputs {
		least = min(least, in.CPU)
	}
	for _, f := range snap.Functions {
		least = min(least, f.CPU, f.Cumulative, time.Duration(f.Allocated))
	}
	if least < 0 || slices.ContainsFunc(snap.Distributions, overflowed) {
		return errors.New("the inputs add up to more than the limit of 292 years")
	}
	return nil
}

func overflowed(d report.Distribution) bool {
	return slices.ContainsFunc(d.Buckets, func(b [2]int64) bool { return b[1] < 0 }) ||
		slices.ContainsFunc(d.Sizes, func(c report.SizeClass) bool { return min(c.Count, c.LogSize, c.LogTime, c.Squares) < 0 })
}
