package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/render/view"
	"github.com/passtime/passtime/internal/snapshot"
)

func init() {
	view.Of = func(s view.Snapshot, opts view.Options) view.View { return newViewer(s.(*Snapshot), opts) }
}

// A viewer decides what is shown of a snapshot. Package view documents its exported methods.
type viewer struct {
	view.Options
	s             *Snapshot
	sum, unplaced snapshot.Sums
	by            snapshot.Metric
	inputs        map[snapshot.Key][]Input
	functions     snapshot.Lists
	distributions map[snapshot.Key]*Distribution
	open          map[rowLabel]*openRun
	timers        map[snapshot.Key]*Row // made by byTimer
}

func newViewer(s *Snapshot, opts view.Options) *viewer {
	s = s.orEmpty()
	v := &viewer{
		Options: opts, s: s, sum: sumOf(s.Rows), open: openRuns(s), functions: s.addFunctions(snapshot.Lists{}, true),
		inputs: map[snapshot.Key][]Input{}, distributions: map[snapshot.Key]*Distribution{},
	}
	v.by = opts.Metric.Or(s.Sampled || v.sum.CPU() > 0)
	for _, in := range s.Inputs {
		k := snapshot.Key{Group: in.Group, Name: in.Name, Instance: in.Instance}
		v.inputs[k] = append(v.inputs[k], in)
	}
	for i := range s.Distributions {
		v.distributions[s.Distributions[i].key()] = &s.Distributions[i]
	}
	for i := range s.Rows {
		if r := &s.Rows[i]; r.Name == snapshot.Unplaced && snapshot.IsOutside(r.Group, r.Name) {
			v.unplaced.Add(r.sums())
		}
	}
	return v
}

// byTimer returns a row for each timer, over all its runs.
func (v *viewer) byTimer() map[snapshot.Key]*Row {
	if v.timers != nil {
		return v.timers
	}
	v.timers = map[snapshot.Key]*Row{}
	for i := range v.s.Rows {
		r := &v.s.Rows[i]
		sum := v.timers[r.key()]
		if sum == nil {
			sum = &Row{Group: r.Group, Name: r.Name, Instance: r.Instance}
			v.timers[r.key()] = sum
		}
		sum.merge(r, true, false)
		if r.Run == 0 {
			sum.Label = r.Label
		}
	}
	return v.timers
}

func (v *viewer) Table() *view.Table {
	rows := make([]*Row, len(v.s.Rows))
	for i := range rows {
		rows[i] = &v.s.Rows[i]
	}
	return v.table(rows, v.sum)
}

func (v *viewer) table(rows []*Row, sum snapshot.Sums) *view.Table {
	percentiles := slices.ContainsFunc(rows, func(r *Row) bool { return v.distribution(r) != nil })
	return &view.Table{Len: len(rows), Line: func(i int) view.Line { return v.line(rows[i]) }, Columns: view.Columns(sum, v.s.Sampled, percentiles)}
}

func (v *viewer) line(r *Row) view.Line {
	l := view.Line{Key: r.key(), Run: r.Run, Label: r.label(), Sums: r.sums(), Max: r.Max, Slowest: r.Slowest}
	if d := v.distribution(r); d != nil {
		l.P50, l.P90, l.P99 = d.P50, d.P90, d.P99
	}
	if inputs := v.inputs[l.Key]; r.Run == 0 && len(inputs) > 0 {
		if l.Slowest == "" && inputs[0].Max == r.Max {
			l.Slowest = inputs[0].Detail // of the span around it
		}
		l.Costliest = v.costliest(inputs)
	}
	self := r.Self
	if open := v.open[rowLabel{r.Group, l.Label}]; open != nil {
		self -= open.self
		if open.age > max(r.Max, v.Longest[l.Key]) {
			l.Running, l.RunningInput = open.age, open.input
		}
	}
	if r.Count > 0 {
		l.Mean = max(0, self) / time.Duration(r.Count)
	}
	// Self time has attached work in it, and rounding, which the length of no run has.
	if r.Max > 0 {
		l.Mean = min(l.Mean, r.Max)
	}
	return l
}

// distribution returns that of a row, unless it lacks many of the runs, as in a merge
// with snapshots that have none.
func (v *viewer) distribution(r *Row) *Distribution {
	if d := v.distributions[r.key()]; d != nil && r.Run == 0 && (len(d.Buckets) == 0 || d.runs() >= 0.9*float64(r.Count)) {
		return d
	}
	return nil
}

// leastTelling is the least CPU time that marks out an input. Among thousands of short runs,
// some get up to four samples by chance.
const leastTelling = 9 * samplePeriod / 2

// costliest returns the input with the most CPU time, or "" if that is not known.
func (v *viewer) costliest(inputs []Input) string {
	first := &inputs[0]
	if v.s.Sampled && (len(inputs) == 1 && first.Max > 0 || first.CPU >= leastTelling) || !v.s.Sampled && first.CPU > 0 {
		return first.Detail
	}
	return ""
}

type rowLabel struct{ group, label string }

// An openRun is the oldest of a row's open spans, with the self time of them all.
type openRun struct {
	age, self time.Duration
	input     string
}

func openRuns(s *Snapshot) map[rowLabel]*openRun {
	runs := map[rowLabel]*openRun{}
	for _, p := range s.Processes {
		var input string
		for _, o := range p.Open {
			input = snapshot.OpenInput(input, o.Detail, o.Input, o.Depth == 0 || o.Attached)
			key := rowLabel{o.Group, cmp.Or(o.Label, o.Name)}
			if runs[key] == nil {
				runs[key] = new(openRun)
			}
			run := runs[key]
			run.self += min(o.Self, cmp.Or(s.Elapsed, o.Self))
			if o.Age > run.age {
				run.age, run.input = o.Age, input
			}
		}
	}
	return runs
}
