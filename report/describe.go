package report

import (
	"cmp"
	"iter"

	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/internal/snapshot/logscale"
)

// Describe returns s in the form that passtime's own command and handlers analyze and write.
// Other programs have no use for it: the result's type is internal, and may change in any release.
// It refers to s, which must not change while it is in use.
func Describe(s *Snapshot) *snapshot.Description {
	s = s.orEmpty()
	d := &snapshot.Description{
		Elapsed:       s.Elapsed,
		ProcessCPU:    s.ProcessCPU,
		Cores:         s.Cores,
		Concurrent:    s.Concurrent,
		Sampled:       s.Sampled,
		PeakHeap:      s.PeakHeap,
		Processes:     len(s.Processes),
		Rows:          describeRows(s.Rows),
		Tree:          describeTree(s.Tree, true),
		Nodes:         len(s.Tree),
		Inputs:        map[snapshot.Key][]snapshot.Cost{},
		Functions:     snapshot.Lists{},
		Distributions: make([]snapshot.Distribution, len(s.Distributions)),
	}
	for _, g := range s.Groups {
		d.Groups = append(d.Groups, snapshot.Group(g))
	}
	for i := range s.Inputs {
		in := &s.Inputs[i]
		d.Inputs[in.key()] = append(d.Inputs[in.key()], in.cost())
	}
	for i := range s.Functions {
		f := &s.Functions[i]
		d.Functions.Add(f.key(), f.cost())
	}
	for i := range s.Distributions {
		d.Distributions[i] = s.Distributions[i].describe()
	}
	for i := range s.Processes {
		d.Open = appendOpen(d.Open, s.Processes[i].Open)
	}
	for _, p := range s.Problems {
		d.Problems = append(d.Problems, snapshot.Problem{
			Kind: string(p.Kind), Group: p.Group, Name: p.Name, Count: p.Count, Duration: p.Duration, Text: p.String(),
		})
	}
	return d
}

func describeRows(rows []Row) snapshot.Rows {
	return snapshot.Rows{Len: len(rows), At: func(i int) snapshot.Row { return rows[i].describe() }}
}

func (r *Row) describe() snapshot.Row {
	return snapshot.Row{
		Key: r.key(), Run: r.Run, Label: r.Label, Builtin: r.Builtin,
		Sums: r.sums(), Longest: snapshot.Slowest{Length: r.Max, Detail: r.Slowest},
	}
}

// describeTree yields the nodes, with or without their parts of the peak.
func describeTree(tree []Node, withPeak bool) iter.Seq[snapshot.Node] {
	return func(yield func(snapshot.Node) bool) {
		for i := range tree {
			n := &tree[i]
			row := snapshot.Row{Key: n.key(), Label: n.Label, Builtin: n.Builtin, Sums: n.sums()}
			if !withPeak {
				row.Sums[snapshot.Peak] = 0
			}
			if !yield(snapshot.Node{Row: row, Depth: n.Depth}) {
				return
			}
		}
	}
}

func (d *Distribution) describe() snapshot.Distribution {
	out := snapshot.Distribution{Key: d.key(), P50: d.P50, P90: d.P90, P99: d.P99, Growth: d.Growth, Buckets: d.Buckets}
	for _, c := range d.Sizes {
		out.Sizes = append(out.Sizes, logscale.Class(c))
	}
	return out
}

// appendOpen appends the open spans of one process.
func appendOpen(all []snapshot.OpenSpan, open []OpenSpan) []snapshot.OpenSpan {
	var input string
	for _, o := range open {
		input = snapshot.OpenInput(input, o.Detail, o.Input, o.Depth == 0 || o.Attached)
		all = append(all, snapshot.OpenSpan{
			Goroutine: o.Goroutine, Group: o.Group, Name: o.Name, Label: o.Label,
			Detail: cmp.Or(o.Detail, o.Input), Input: input, Age: o.Age, Self: o.Self, Waiting: o.Waiting,
		})
	}
	return all
}
