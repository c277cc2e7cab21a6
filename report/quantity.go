package report

import (
	"slices"
	"time"

	"github.com/passtime/passtime/internal/rules"
)

// quantities points at the fields of a row or a node that add up. This file is the
// only one in the package that lists them.
type quantities [8]*int64

func (r *Row) quantities() quantities {
	return quantities{&r.Count, ns(&r.Self), ns(&r.Total), ns(&r.Elapsed), ns(&r.Wait), ns(&r.User), ns(&r.System), &r.Allocated}
}

func (n *Node) quantities() quantities {
	return quantities{&n.Count, ns(&n.Self), ns(&n.Total), ns(&n.Elapsed), ns(&n.Wait), ns(&n.User), ns(&n.System), &n.Allocated}
}

func ns(d *time.Duration) *int64 { return (*int64)(d) }

func (q quantities) add(o quantities) {
	for i := range q {
		*q[i] += *o[i]
	}
}

func (q quantities) negative() bool {
	return slices.ContainsFunc(q[:], func(v *int64) bool { return *v < 0 })
}

func (r *Row) add(o *Row) { r.quantities().add(o.quantities()) }

func (r *Row) cpu() time.Duration { return r.User + r.System }

// A ranking is the metric that rows are sorted and shared out by.
type ranking = rules.Metric

// rankingOf resolves the default metric, for rows that add up to sum.
func rankingOf(wanted rules.Metric, sum *Row, sampled bool) ranking {
	switch {
	case wanted != "":
		return wanted
	case sampled || sum.cpu() > 0:
		return rules.CPU
	}
	return rules.Wall
}

// cost returns the row's own amount of a metric.
func (r *Row) cost(by ranking) int64 {
	switch by {
	case rules.CPU:
		return int64(r.cpu())
	case rules.Memory:
		return r.Allocated
	}
	return int64(r.Self)
}

// row returns a row with the node's quantities.
func (n *Node) row() *Row {
	r := new(Row)
	r.quantities().add(n.quantities())
	return r
}
