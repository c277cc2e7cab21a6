package snapshot

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// DefaultCosts is how many inputs, and functions, a timer lists unless it is told otherwise.
const DefaultCosts = 10

// A Cost is what a timer spent on one input, or in one function. report.Input and report.Function
// define the figures. One that does not apply is 0.
type Cost struct {
	Name, Source    string
	CPU, Cumulative time.Duration
	Allocated, Peak int64
	Max             time.Duration
	Size, Depth     int
}

// Add adds another cost of the same thing.
func (c *Cost) Add(o *Cost) {
	c.CPU += o.CPU
	c.Cumulative += o.Cumulative
	c.Allocated += o.Allocated
	c.Peak += o.Peak
	c.Source = cmp.Or(c.Source, o.Source)
	c.Depth = max(c.Depth, o.Depth)
	if Outlasts(o.Max, o.Size, c.Max, c.Size) {
		c.Max = o.Max
		c.Size = o.Size
	}
}

// Outlasts reports whether a run takes the place of an input's longest so far.
func Outlasts[D ~int64](length D, size int, longest D, itsSize int) bool {
	return length > longest || length == longest && size > itsSize
}

// Compare puts the costlier first: by a metric in bytes if it is given one, and then by CPU
// time, longest run, allocation and name.
func (c *Cost) Compare(o *Cost, by Metric) int {
	switch {
	case by == Memory && c.Allocated != o.Allocated:
		return cmp.Compare(o.Allocated, c.Allocated)
	case by == PeakMemory && c.Peak != o.Peak:
		return cmp.Compare(o.Peak, c.Peak)
	case c.CPU != o.CPU:
		return cmp.Compare(o.CPU, c.CPU)
	}
	return cmp.Or(cmp.Compare(o.Max, c.Max), cmp.Compare(o.Allocated, c.Allocated),
		cmp.Compare(o.Cumulative, c.Cumulative), strings.Compare(c.Name, o.Name))
}

// otherMeasures are those by which a cost may earn a place, besides the order of Compare.
var otherMeasures = [...]func(*Cost) int64{
	func(c *Cost) int64 { return c.Allocated },
	func(c *Cost) int64 { return c.Peak },
	func(c *Cost) int64 { return int64(c.Cumulative - c.CPU) },
	// The verdict needs the deepest of the program's own that has much of the time, however many lead to it.
	func(c *Cost) int64 { return int64(c.Cumulative/time.Microsecond) * int64(c.Depth) },
}

// Costs adds up costs by name. The zero value is empty.
//
// When it is bounded, it drops the cheaper half from time to time. A name that is new after that
// may have been dropped, so in later rankings it is credited with the most CPU time that a dropped
// name had. A name that costs a little again and again thus rises above those that cost more only
// once, and none with more than a share of 1/keep is lost. The credit is in no figure.
type Costs struct {
	list    []creditedCost
	index   map[string]int32 // nil while the list is short
	dropped time.Duration
	cutAt   int
}

type creditedCost struct {
	Cost
	credit time.Duration
}

// Unbounded is a value of keep that drops nothing.
const Unbounded = 1 << 28

// Add adds a cost, and may drop those that are not among the first keep by any measure.
func (cs *Costs) Add(c Cost, keep int) {
	if own := cs.find(c.Name); own != nil {
		own.Add(&c)
		return
	}
	if len(cs.list) >= max(2*keep, cs.cutAt) {
		cs.cut(keep)
	}
	if cs.index != nil {
		cs.index[c.Name] = int32(len(cs.list))
	}
	cs.list = append(cs.list, creditedCost{c, cs.dropped})
}

func (cs *Costs) find(name string) *Cost {
	const short = 32
	if len(cs.list) <= short && cs.index == nil {
		for i := range cs.list {
			if cs.list[i].Name == name {
				return &cs.list[i].Cost
			}
		}
		return nil
	}
	if cs.index == nil {
		cs.index = make(map[string]int32, len(cs.list))
		for i := range cs.list {
			cs.index[cs.list[i].Name] = int32(i)
		}
	}
	if at, ok := cs.index[name]; ok {
		return &cs.list[at].Cost
	}
	return nil
}

func (cs *Costs) cut(keep int) {
	slices.SortFunc(cs.list, func(a, b creditedCost) int {
		a.CPU += a.credit
		b.CPU += b.credit
		return a.Compare(&b.Cost, "")
	})
	wanted := leaders(cs.list, keep)
	kept := cs.list[:0]
	for i, c := range cs.list {
		if wanted[i] {
			kept = append(kept, c)
		} else {
			cs.dropped = max(cs.dropped, c.CPU+c.credit)
		}
	}
	clear(cs.list[len(kept):])
	cs.list = kept
	cs.index = nil
	cs.cutAt = len(kept) + keep
}

// leaders says which costs of a sorted list are among the first n, in its order or by another measure.
func leaders(sorted []creditedCost, n int) []bool {
	wanted := make([]bool, len(sorted))
	for i := range min(n, len(sorted)) {
		wanted[i] = true
	}
	var order []int
	for _, measure := range otherMeasures {
		order = order[:0]
		for i := range sorted {
			if measure(&sorted[i].Cost) > 0 {
				order = append(order, i)
			}
		}
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(measure(&sorted[b].Cost), measure(&sorted[a].Cost)) })
		for _, i := range order[:min(n, len(order))] {
			wanted[i] = true
		}
	}
	return wanted
}

// Top returns those that are among the first n by any measure, in the order of Compare.
func (cs *Costs) Top(n int) (top []Cost) {
	sorted := slices.Clone(cs.list)
	slices.SortFunc(sorted, func(a, b creditedCost) int { return a.Compare(&b.Cost, "") })
	for i, wanted := range leaders(sorted, n) {
		if wanted {
			top = append(top, sorted[i].Cost)
		}
	}
	return top
}

// First returns the first n by one metric.
func (cs *Costs) First(n int, by Metric) []Cost {
	all := make([]Cost, len(cs.list))
	for i := range all {
		all[i] = cs.list[i].Cost
	}
	slices.SortFunc(all, func(a, b Cost) int { return a.Compare(&b, by) })
	return all[:min(n, len(all))]
}

// Deepest returns the deepest of the program's own functions that has over half of some CPU time with all that it calls, or nil.
func (cs *Costs) Deepest(whole time.Duration) (deepest *Cost) {
	for i := range cs.list {
		c := &cs.list[i].Cost
		if c.Depth > 0 && 2*c.Cumulative > whole &&
			(deepest == nil || cmp.Or(cmp.Compare(deepest.Cumulative, c.Cumulative), cmp.Compare(c.Depth, deepest.Depth)) > 0) {
			deepest = c
		}
	}
	return deepest
}

// Clone returns a copy.
func (cs *Costs) Clone() *Costs { return &Costs{list: slices.Clone(cs.list)} }

// Lists holds the costs of each timer, unbounded.
type Lists map[Key]*Costs

// Add adds a cost of a timer.
func (l Lists) Add(k Key, c Cost) {
	if l[k] == nil {
		l[k] = new(Costs)
	}
	l[k].Add(c, Unbounded)
}

// First is [Costs.First] for a timer that may have none.
func (l Lists) First(k Key, n int, by Metric) []Cost {
	if l[k] == nil {
		return nil
	}
	return l[k].First(n, by)
}
