package recorded

import (
	"slices"

	"github.com/passtime/passtime/internal/read/gotrace"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

// snapshotOf returns the snapshot of a process that had no registry, but for the sums of its calls and its samples.
// The trace's other rows are those of goroutines and regions, which belong to the schedule alone.
func snapshotOf(t *gotrace.Trace) *report.Snapshot {
	called := map[string]bool{}
	for _, c := range t.Recorded.Calls {
		called[c.Name] = true
	}
	isPass := func(group, name string) bool { return group == snapshot.PassGroup && called[name] }

	from := t.Snapshot
	s := &report.Snapshot{Start: from.Start, Elapsed: from.Elapsed, Cores: from.Cores, Concurrent: true}
	s.Processes = slices.Clone(from.Processes)
	for i := range s.Processes {
		s.Processes[i].Events = nil
	}
	for _, r := range from.Rows {
		if isPass(r.Group, r.Name) {
			s.Rows = append(s.Rows, report.Row{Group: r.Group, Name: r.Name, Label: r.Label, Max: r.Max, Slowest: r.Slowest})
		}
	}
	s.Inputs = slices.DeleteFunc(slices.Clone(from.Inputs), func(in report.Input) bool { return !isPass(in.Group, in.Name) })
	s.Distributions = slices.DeleteFunc(slices.Clone(from.Distributions), func(d report.Distribution) bool {
		return !isPass(d.Group, d.Name)
	})
	return s
}
