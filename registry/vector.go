package registry

import (
	"cmp"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/rules"
	"github.com/passtime/passtime/internal/stacks"
	"github.com/passtime/passtime/report"
)

// A timerVector is all that is recorded under one name, or for one legacy
// instance: a row for its plain runs and, in per-run mode, one for each run.
type timerVector struct {
	timer Timer

	// Registry.readMu guards the rest.
	plain    row      // since the last drain
	runs     []runRow // likewise; in no order, and one run may have several parts
	lifetime row      // all its runs, whatever was drained
	// These cover all its runs: since the last drain, and ever.
	recent, ever breakdown
}

// newVector is called with namesMu held.
func (r *Registry) newVector(info stacks.Info) *timerVector {
	v := new(timerVector)
	r.recorder.InitTimer(&v.timer.spans, info)
	v.timer.mode, r.vectors[&v.timer.spans] = r.recorder.Mode(), v
	return v
}

func (v *timerVector) breakdowns() [2]*breakdown { return [2]*breakdown{&v.recent, &v.ever} }

type row struct {
	sums
	max     time.Duration
	slowest string
}

type runRow struct {
	number int
	row
}

// observe notes a run. Of two equally long ones the first stays the slowest,
// unless only the second has a detail.
func (r *row) observe(d time.Duration, detail string) {
	if d > r.max || d == r.max && r.slowest == "" {
		r.max, r.slowest = d, detail
	}
}

// addRun adds a part of a run. Parts are joined before the vector grows, or a run that
// stays open would leave one for every snapshot.
func (v *timerVector) addRun(number int, part row) {
	if len(v.runs) == cap(v.runs) {
		v.sortRuns()
		v.runs = slices.Grow(v.runs, len(v.runs)/4)
	}
	v.runs = append(v.runs, runRow{number, part})
}

// sortRuns leaves one element for each run, in order.
func (v *timerVector) sortRuns() {
	slices.SortFunc(v.runs, func(a, b runRow) int { return cmp.Compare(a.number, b.number) })
	joined := v.runs[:0]
	for _, r := range v.runs {
		if n := len(joined); n > 0 && joined[n-1].number == r.number {
			joined[n-1].add(r.sums)
			joined[n-1].observe(r.max, r.slowest)
		} else {
			joined = append(joined, r)
		}
	}
	v.runs = joined
}

// instanceOf returns a timer's instance number. In a lifetime, the instances that have
// had one timer in turn are folded into the first.
func instanceOf(t *stacks.Timer, view view) int {
	if view == lifetimeView {
		return t.Info().Instance
	}
	return t.Instance()
}

// in returns what the vector has in a view.
func (v *timerVector) in(view view) (*row, []runRow, *breakdown) {
	switch view {
	case lifetimeView:
		return &v.lifetime, nil, &v.ever
	case timersView:
		all := v.plain
		for i := range v.runs {
			all.add(v.runs[i].sums)
			all.observe(v.runs[i].max, v.runs[i].slowest)
		}
		return &all, nil, &v.recent
	}
	return &v.plain, v.runs, &v.recent
}

// appendRows appends the vector's rows in a view. names has its group, name and instance.
func (v *timerVector) appendRows(rows []report.Row, view view, names *report.Row) []report.Row {
	add := func(r *row, run int) {
		if *r != (row{}) {
			out := r.row()
			out.Group, out.Name, out.Label = names.Group, names.Name, rules.Label(v.timer.spans.Info().Title, names.Instance, run)
			out.Instance, out.Run, out.Max, out.Slowest = names.Instance, run, r.max, r.slowest
			rows = append(rows, out)
		}
	}
	plain, runs, _ := v.in(view)
	add(plain, 0)
	for i := range runs {
		add(&runs[i].row, runs[i].number)
	}
	return rows
}

// reset forgets the rows since the last drain, and returns how many numbered runs
// ended in them.
func (v *timerVector) reset() (ended int) {
	for i := range v.runs {
		ended += int(v.runs[i].count)
	}
	v.plain, v.runs, v.recent = row{}, nil, breakdown{}
	v.timer.spans.Reset()
	return ended
}
