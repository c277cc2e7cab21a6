package analyze

import (
	"slices"
	"time"

	"github.com/passtime/passtime/internal/rules"
	"github.com/passtime/passtime/report"
)

// Quantities points at the fields of a row or a node that add up. This file is the
// only one in the reading half that lists them.
type Quantities [8]*int64

// The quantities from own on are a timer's own: no other row or node holds them too.
const (
	count = iota
	total
	elapsed
	self
	wait
	user
	system
	allocated

	own = self
)

// OfRow returns the quantities of r.
func OfRow(r *report.Row) Quantities {
	return Quantities{&r.Count, ns(&r.Total), ns(&r.Elapsed), ns(&r.Self), ns(&r.Wait), ns(&r.User), ns(&r.System), &r.Allocated}
}

// OfNode returns the quantities of n.
func OfNode(n *report.Node) Quantities {
	return Quantities{&n.Count, ns(&n.Total), ns(&n.Elapsed), ns(&n.Self), ns(&n.Wait), ns(&n.User), ns(&n.System), &n.Allocated}
}

func ns(d *time.Duration) *int64 { return (*int64)(d) }

// CPU returns the CPU time of both kinds.
func (q Quantities) CPU() time.Duration { return time.Duration(*q[user] + *q[system]) }

// Cost returns the timer's own amount of a metric.
func (q Quantities) Cost(m rules.Metric) int64 {
	switch m {
	case rules.CPU:
		return int64(q.CPU())
	case rules.Memory:
		return *q[allocated]
	}
	return *q[self]
}

// Add adds o.
func (q Quantities) Add(o Quantities) { q.addFrom(count, o) }

func (q Quantities) addFrom(first int, o Quantities) {
	for i := first; i < len(q); i++ {
		*q[i] += *o[i]
	}
}

// subtract takes away an earlier reading, and reports whether anything is left.
func (q Quantities) subtract(o Quantities) (changed bool) {
	for i := range q {
		*q[i] = max(0, *q[i]-*o[i])
		changed = changed || *q[i] != 0
	}
	return changed
}

func (q Quantities) clearOwn() {
	for _, v := range q[own:] {
		*v = 0
	}
}

func (q Quantities) overflowed() bool {
	return slices.ContainsFunc(q[:], func(v *int64) bool { return *v < 0 })
}

// AddRow adds r to sum, which keeps the longer of their longest runs.
func AddRow(sum, r *report.Row) {
	if OfRow(sum).Add(OfRow(r)); r.Max > sum.Max {
		sum.Max, sum.Slowest = r.Max, r.Slowest
	}
}

// Tree returns the snapshot's call tree. If it has none, as from LLVM's text, each
// timer is a root.
func Tree(s *report.Snapshot) []report.Node {
	if len(s.Tree) > 0 {
		return s.Tree
	}
	var roots []report.Node
	index := map[timerKey]int{}
	for i := range s.Rows {
		r := &s.Rows[i]
		at, ok := index[keyOf(r)]
		if !ok {
			n := report.Node{Group: r.Group, Name: r.Name, Label: r.Label, Instance: r.Instance}
			if r.Run > 0 { // runs share a node
				n.Label = r.Name
			}
			at, index[keyOf(r)], roots = len(roots), len(roots), append(roots, n)
		}
		OfNode(&roots[at]).Add(OfRow(r))
		roots[at].Total = roots[at].Self
	}
	return roots
}

// A timerKey identifies a row, but for the number of its run.
type timerKey struct {
	group, name string
	instance    int
}

func keyOf(r *report.Row) timerKey { return timerKey{r.Group, r.Name, r.Instance} }

func inputTimer(in *report.Input) timerKey              { return timerKey{in.Group, in.Name, in.Instance} }
func functionTimer(f *report.Function) timerKey         { return timerKey{f.Group, f.Name, f.Instance} }
func distributionTimer(d *report.Distribution) timerKey { return timerKey{d.Group, d.Name, d.Instance} }
