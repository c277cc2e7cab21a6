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

// Describe returns rows in the form in which they are added up and shown.
func Describe(rows []report.Row) snapshot.Rows {
	return report.Describe(&report.Snapshot{Rows: rows}).Rows
}

// TimerOf identifies a row's timer, over all its instances and runs.
func TimerOf(r *report.Row) snapshot.Key { return snapshot.ByName(keyOf(r)) }

// SumOf adds up rows, whatever their timers.
func SumOf(rows []report.Row) (sum snapshot.Row) {
	for _, r := range Describe(rows).All() {
		sum.Add(&r)
	}
	return sum
}

// Tree returns the snapshot's call tree. If it has none, as from LLVM's text, each
// timer is a root.
func Tree(s *report.Snapshot) []report.Node {
	if len(s.Tree) > 0 {
		return s.Tree
	}
	var roots []report.Node
	for i, r := range Describe(s.Rows).SumRuns(snapshot.ByInstance) {
		r.Sums[snapshot.Total] = r.Sums[snapshot.Self]
		roots = append(roots, report.Node{Group: r.Group, Name: r.Name, Label: r.Title(), Instance: r.Instance, Builtin: r.Builtin})
		Nodes.Set(&roots[i], r.Sums)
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
