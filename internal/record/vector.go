package record

import (
	"cmp"
	"slices"

	"github.com/passtime/passtime/internal/record/stacks"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

var (
	rowFields  = snapshot.FieldsOf[report.Row]()
	nodeFields = snapshot.FieldsOf[report.Node]()
)

// A timerVector is all that one period has of one timer: the figures of its plain runs and, in
// per-run mode, those of each numbered run.
type timerVector struct {
	plain figures
	runs  []numberedRun // in no order, and one run may have several parts
	breakdown
}

// figures are in nanoseconds, converted once, so that a number never changes as the clock's
// rate is refined.
type figures struct {
	sums    snapshot.Sums
	slowest snapshot.Slowest
}

func (f *figures) add(o *figures) {
	f.sums.Add(o.sums)
	f.slowest.Observe(o.slowest.Length, o.slowest.Detail)
}

type numberedRun struct {
	number int
	figures
}

// addRun adds a part of a run. Parts are joined before the vector grows, or a run that
// stays open would leave one for every snapshot.
func (v *timerVector) addRun(number int, part figures) {
	if len(v.runs) == cap(v.runs) {
		v.sortRuns()
		v.runs = slices.Grow(v.runs, len(v.runs)/4)
	}
	v.runs = append(v.runs, numberedRun{number, part})
}

// sortRuns leaves one element for each run, in order.
func (v *timerVector) sortRuns() {
	slices.SortFunc(v.runs, func(a, b numberedRun) int { return cmp.Compare(a.number, b.number) })
	joined := v.runs[:0]
	for i := range v.runs {
		if n := len(joined); n > 0 && joined[n-1].number == v.runs[i].number {
			joined[n-1].add(&v.runs[i].figures)
		} else {
			joined = append(joined, v.runs[i])
		}
	}
	v.runs = joined
}

// whole returns the figures of all its runs together.
func (v *timerVector) whole() figures {
	all := v.plain
	for i := range v.runs {
		all.add(&v.runs[i].figures)
	}
	return all
}

// instanceOf returns a timer's instance number. In a lifetime or a watch, the instances that have
// had one timer in turn are folded into the first.
func (h *history) instanceOf(t *stacks.Timer, p *period) int {
	if p != &h.interval {
		return t.Info().Instance
	}
	return t.Instance()
}

// appendRows appends the vector's rows. names has its group, name, instance, title and peak.
func (v *timerVector) appendRows(rows []report.Row, extent Extent, names *report.Row) []report.Row {
	add := func(f *figures, run int) {
		if *f != (figures{}) {
			rows = append(rows, report.Row{
				Group: names.Group, Name: names.Name, Label: snapshot.Label(names.Label, names.Instance, run),
				Instance: names.Instance, Run: run, Max: f.slowest.Length, Slowest: f.slowest.Detail, Builtin: names.Builtin,
			})
			rowFields.Set(&rows[len(rows)-1], f.sums)
		}
	}
	plain := v.plain
	runs := v.runs
	if extent == Timers {
		plain = v.whole()
		runs = nil
	}
	plain.sums[snapshot.Peak] = names.Peak
	add(&plain, 0)
	for i := range runs {
		add(&runs[i].figures, runs[i].number)
	}
	return rows
}
