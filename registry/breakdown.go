package registry

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/clock"
	"github.com/passtime/passtime/internal/clock/logscale"
	"github.com/passtime/passtime/internal/stacks"
	"github.com/passtime/passtime/report"
)

// spareCosts is how many times more inputs and functions than are reported a timer keeps
// while they are ranked by sums, so that one which gathers its cost slowly is not lost.
const spareCosts = 20

// A breakdown is what is known of a timer's runs in one period, beyond their sums.
type breakdown struct {
	inputs, functions costs
	lengths           logscale.Histogram
	sizes             logscale.Classes
}

// costs holds the costliest of some things, by name.
type costs map[string]cost

type cost struct {
	cpu, max  time.Duration
	size      int // of the run that took max
	allocated int64
}

// add adds to one of them. Whenever there are twice as many as keep, the cheaper half goes.
func (cs *costs) add(name string, c cost, keep int) {
	if *cs == nil {
		*cs = costs{}
	}
	old := (*cs)[name]
	if cmp.Or(cmp.Compare(old.max, c.max), cmp.Compare(old.size, c.size)) > 0 {
		c.max, c.size = old.max, old.size
	}
	c.cpu, c.allocated = c.cpu+old.cpu, c.allocated+old.allocated
	if (*cs)[name] = c; len(*cs) >= 2*keep {
		// Deleting would leave tombstones, for which a map grows to several times its need.
		all := maps.Clone(*cs)
		clear(*cs)
		for _, name := range all.ranked()[:keep] {
			(*cs)[name] = all[name]
		}
	}
}

// ranked returns the names in the order of package report.
func (cs costs) ranked() []string {
	return slices.SortedFunc(maps.Keys(cs), func(a, b string) int {
		x, y := cs[a], cs[b]
		return cmp.Or(cmp.Compare(y.cpu, x.cpu), cmp.Compare(y.max, x.max), cmp.Compare(y.allocated, x.allocated), cmp.Compare(a, b))
	})
}

func (d *breakdown) addRow(row *stacks.Breakdown, wall clock.Rate, keep int) {
	d.lengths.Merge(&row.Lengths)
	for i := range row.Sizes {
		d.sizes.Merge(&row.Sizes[i])
	}
	for _, in := range row.Inputs {
		d.inputs.add(string(in.Detail), cost{max: wall.Duration(in.Max), size: in.Size}, keep)
	}
}

// appendTo adds the breakdown of the timer that names r.
func (d *breakdown) appendTo(s *report.Snapshot, r *report.Row, limit int) {
	first := func(cs costs) []string { return cs.ranked()[:min(limit, len(cs))] }
	for _, detail := range first(d.inputs) {
		c := d.inputs[detail]
		s.Inputs = append(s.Inputs, report.Input{Group: r.Group, Name: r.Name, Instance: r.Instance, Detail: detail, Max: c.max, CPU: c.cpu, Size: c.size})
	}
	for _, name := range first(d.functions) {
		c := d.functions[name]
		s.Functions = append(s.Functions, report.Function{Group: r.Group, Name: r.Name, Instance: r.Instance, Function: name, CPU: c.cpu, Allocated: c.allocated})
	}
	if buckets := d.lengths.Pairs(); len(buckets) > 0 {
		out := report.Distribution{Group: r.Group, Name: r.Name, Instance: r.Instance, Buckets: buckets}
		for _, c := range d.sizes {
			out.Sizes = append(out.Sizes, report.SizeClass(c))
		}
		s.Distributions = append(s.Distributions, out)
	}
}
