package figures

import (
	"cmp"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/analyze/growth"
	"github.com/passtime/passtime/internal/snapshot"
)

// Growth returns how a timer's runs grow with their size, and the exponent that was fitted.
func (f *Figures) Growth(k snapshot.Key) (finding growth.Finding, exponent float64) {
	d := f.distributions[k]
	if d == nil {
		return growth.Unknown, 0
	}
	return growth.Judge(d.Growth, d.Sizes, f.superlinear(d)), d.Growth
}

// superlinear reports whether a timer surely grows faster than its inputs.
func (f *Figures) superlinear(d *snapshot.Distribution) bool {
	if !growth.Superlinear(d.Growth, d.Sizes) {
		return false
	}
	r := f.timer(d.Key)
	return r != nil && !growth.Crowded(d.Growth, d.Sizes, r.Sums.Time(snapshot.Self), f.onCore(r))
}

// onCore returns the least time for which a timer's runs were on a core. Without its own CPU
// time, all the waiting in the process may have been its own.
func (f *Figures) onCore(r *snapshot.Row) time.Duration {
	if f.HasCPU() {
		return r.Sums.CPU()
	}
	self := r.Sums.Time(snapshot.Self)
	if used := cmp.Or(max(0, f.ProcessCPU), f.Capacity()); used > 0 {
		return self - (f.Sum.Time(snapshot.Self) - used)
	}
	return self
}

// A Grower is a costly timer that grows clearly faster than its inputs.
type Grower struct {
	*snapshot.Row
	Exponent float64
	// Largest has its inputs that have a size, largest first.
	Largest []snapshot.Cost
}

// Growers returns them, costliest first.
func (f *Figures) Growers() (growers []Grower) {
	const costlyShare = 0.02
	by := snapshot.Metric("").Or(f.HasCPU())
	for i := range f.Distributions {
		d := &f.Distributions[i]
		if !f.superlinear(d) {
			continue
		}
		r := f.timer(d.Key)
		if float64(r.Sums.Cost(by)) < costlyShare*float64(f.Sum.Cost(by)) {
			continue
		}
		sized := slices.DeleteFunc(slices.Clone(f.Inputs[d.Key]), func(in snapshot.Cost) bool { return in.Size == 0 })
		slices.SortStableFunc(sized, func(a, b snapshot.Cost) int { return cmp.Compare(b.Size, a.Size) })
		growers = append(growers, Grower{r, d.Growth, sized})
	}
	slices.SortStableFunc(growers, func(a, b Grower) int { return cmp.Compare(b.Sums.Cost(by), a.Sums.Cost(by)) })
	return growers
}
