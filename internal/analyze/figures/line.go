package figures

import (
	"cmp"
	"time"

	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/internal/snapshot/logscale"
)

// A Line is what is shown of one row, or of one node, input or function. A figure that is
// unknown or does not apply is 0.
type Line struct {
	snapshot.Row
	// Mean is the self time of a run that ended.
	Mean, P50, P90, P99 time.Duration
	// Costliest is the input with the most CPU time, if that is known.
	Costliest string
	// Running is the age of a run that is still open. A row has it only if that is longer than any run that ended.
	Running      time.Duration
	RunningInput string

	// SelfCPU is a node's own CPU time, where Sums has that of all beneath it too.
	SelfCPU time.Duration
	// Cumulative is a function's CPU time with that of all it called.
	Cumulative time.Duration
	// Size is an input's.
	Size int
}

// Line returns the line of a row.
func (f *Figures) Line(r snapshot.Row) Line {
	l := Line{Row: r}
	if d := f.distribution(&r); d != nil {
		l.P50 = d.P50
		l.P90 = d.P90
		l.P99 = d.P99
	}
	longest := r.Longest.Length
	if inputs := f.Inputs[r.Key]; r.Run == 0 && len(inputs) > 0 {
		if l.Longest.Detail == "" && inputs[0].Max == longest {
			l.Longest.Detail = inputs[0].Name // of the span around it
		}
		l.Costliest = f.costliest(inputs)
	}
	self := r.Sums.Time(snapshot.Self)
	if open := f.open[rowTitle{r.Group, r.Title()}]; open != nil {
		self -= open.self
		if open.age > f.LongestRun(r) {
			l.Running = open.age
			l.RunningInput = open.input
		}
	}
	if count := r.Sums[snapshot.Count]; count > 0 {
		l.Mean = max(0, self) / time.Duration(count)
	}
	// Self time has attached work in it, and rounding, which the length of no run has.
	if longest > 0 {
		l.Mean = min(l.Mean, longest)
	}
	return l
}

// LongestRun returns the length of a row's longest run that has ended, in the snapshot or before it.
func (f *Figures) LongestRun(r snapshot.Row) time.Duration {
	return max(r.Longest.Length, f.longest[r.Key])
}

// HasPercentiles reports whether the line of any of the rows has them.
func (f *Figures) HasPercentiles(rows snapshot.Rows) bool {
	if len(f.distributions) == 0 {
		return false
	}
	for _, r := range rows.All() {
		if f.distribution(&r) != nil {
			return true
		}
	}
	return false
}

// distribution returns that of a row, unless it lacks many of the runs, as in a merge
// with snapshots that have none.
func (f *Figures) distribution(r *snapshot.Row) *snapshot.Distribution {
	if r.Run != 0 {
		return nil
	}
	d := f.distributions[r.Key]
	if d == nil || len(d.Buckets) > 0 && logscale.Runs(d.Buckets) < 0.9*float64(r.Sums[snapshot.Count]) {
		return nil
	}
	return d
}

// costliest returns the input with the most CPU time, or "" if that is not known.
func (f *Figures) costliest(inputs []snapshot.Cost) string {
	first := &inputs[0]
	known := first.CPU > 0
	if f.Sampled {
		known = first.CPU >= LeastTelling || len(inputs) == 1 && first.Max > 0
	}
	if !known {
		return ""
	}
	return first.Name
}

type rowTitle struct{ group, title string }

// An openRun is the oldest of a row's open spans, with the self time of them all.
type openRun struct {
	age, self time.Duration
	input     string
}

func openRuns(d *snapshot.Description) map[rowTitle]*openRun {
	runs := map[rowTitle]*openRun{}
	for _, span := range d.Open {
		key := rowTitle{span.Group, cmp.Or(span.Label, span.Name)}
		if runs[key] == nil {
			runs[key] = new(openRun)
		}
		run := runs[key]
		run.self += min(span.Self, cmp.Or(d.Elapsed, span.Self))
		if span.Age > run.age {
			run.age = span.Age
			run.input = span.Input
		}
	}
	return runs
}
