package record

import (
	"github.com/passtime/passtime/internal/record/clock"
	"github.com/passtime/passtime/internal/record/stacks"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/internal/snapshot/logscale"
	"github.com/passtime/passtime/report"
)

// spareCosts is how many times more inputs and functions than are reported a timer keeps
// while they are ranked by sums, so that one which gathers its cost slowly is not lost.
const spareCosts = 20

// A breakdown is what is known of a timer's runs in one period, beyond their sums.
type breakdown struct {
	inputs, functions snapshot.Costs
	lengths           logscale.Histogram
	sizes             logscale.Classes
}

func (d *breakdown) addRecorded(from *stacks.Breakdown, wall clock.Rate, keep int) {
	d.lengths.Merge(&from.Lengths)
	for i := range from.Sizes {
		d.sizes.Merge(&from.Sizes[i])
	}
	for _, in := range from.Inputs {
		d.inputs.Add(snapshot.Cost{Name: string(in.Detail), Max: wall.Duration(in.Max), Size: in.Size}, keep)
	}
}

// appendTo adds the breakdown of the timer that names r. peak has its functions' parts of the peak.
func (d *breakdown) appendTo(s *report.Snapshot, r *report.Row, peak []snapshot.Cost, limit int) {
	for _, c := range d.inputs.Top(limit) {
		s.Inputs = append(s.Inputs, report.Input{
			Group: r.Group, Name: r.Name, Instance: r.Instance, Detail: c.Name, Max: c.Max, CPU: c.CPU, Size: c.Size,
		})
	}
	functions := &d.functions
	if len(peak) > 0 {
		functions = functions.Clone()
	}
	for _, c := range peak {
		functions.Add(c, snapshot.Unbounded)
	}
	for _, c := range functions.Top(limit) {
		s.Functions = append(s.Functions, report.Function{
			Group: r.Group, Name: r.Name, Instance: r.Instance, Function: c.Name, Source: c.Source, Depth: c.Depth,
			CPU: c.CPU, Cumulative: c.Cumulative, Allocated: c.Allocated, Peak: c.Peak,
		})
	}
	if buckets := d.lengths.Pairs(); len(buckets) > 0 {
		out := report.Distribution{Group: r.Group, Name: r.Name, Instance: r.Instance, Buckets: buckets}
		for _, c := range d.sizes {
			out.Sizes = append(out.Sizes, report.SizeClass(c))
		}
		s.Distributions = append(s.Distributions, out)
	}
}
