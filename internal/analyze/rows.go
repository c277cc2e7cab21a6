package analyze

import (
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

// The quantities of rows and of nodes.
var (
	Rows  = snapshot.FieldsOf[report.Row]()
	Nodes = snapshot.FieldsOf[report.Node]()
)

// AddRow adds r to sum, which keeps the longer of their longest runs.
func AddRow(sum, r *report.Row) {
	Rows.Add(sum, Rows.Get(r))
	slowest := snapshot.Slowest{Length: sum.Max, Detail: sum.Slowest}
	slowest.Observe(r.Max, r.Slowest)
	sum.Max, sum.Slowest = slowest.Length, slowest.Detail
}

// Tree returns the snapshot's call tree. If it has none, as from LLVM's text, each
// timer is a root.
func Tree(s *report.Snapshot) []report.Node {
	if len(s.Tree) > 0 {
		return s.Tree
	}
	var roots []report.Node
	index := map[snapshot.Key]int{}
	for i := range s.Rows {
		r := &s.Rows[i]
		at, ok := index[keyOf(r)]
		if !ok {
			n := report.Node{Group: r.Group, Name: r.Name, Label: r.Label, Instance: r.Instance}
			if r.Run > 0 { // runs share a node
				n.Label = r.Name
			}
			at = len(roots)
			index[keyOf(r)], roots = at, append(roots, n)
		}
		Nodes.Add(&roots[at], Rows.Get(r))
		roots[at].Total = roots[at].Self
	}
	return roots
}

func keyOf(r *report.Row) snapshot.Key {
	return snapshot.Key{Group: r.Group, Name: r.Name, Instance: r.Instance}
}

func inputTimer(in *report.Input) snapshot.Key {
	return snapshot.Key{Group: in.Group, Name: in.Name, Instance: in.Instance}
}

func functionTimer(f *report.Function) snapshot.Key {
	return snapshot.Key{Group: f.Group, Name: f.Name, Instance: f.Instance}
}

func distributionTimer(d *report.Distribution) snapshot.Key {
	return snapshot.Key{Group: d.Group, Name: d.Name, Instance: d.Instance}
}
