package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/render/layout"
	"github.com/passtime/passtime/internal/render/units"
	"github.com/passtime/passtime/internal/render/view"
	"github.com/passtime/passtime/internal/snapshot"
)

// maxIndent keeps the output of a very deep tree in proportion to its nodes.
const maxIndent = 64

// WriteTree writes the call tree, costliest first: by CPU time if there is any, and
// otherwise by work. Work is a node's Total, so work / elapsed is the parallelism that it
// reached. CPU time and allocation include everything beneath, as work does.
func WriteTree(w io.Writer, s *Snapshot) error { return newViewer(s, view.Options{}).WriteTree(w) }

func (v *viewer) WriteTree(w io.Writer) error {
	b := bufio.NewWriter(w)
	writeParagraph(b, v.Caution())
	if len(v.s.Tree) > 0 {
		writeNodes(b, v.s, v.Metric)
		b.WriteByte('\n')
	}
	v.writeNotes(b)
	return b.Flush()
}

func writeNodes(b *bufio.Writer, s *Snapshot, metric snapshot.Metric) {
	var f forest
	f.add(s.Tree, true)
	// beneath holds the sums of each subtree. Its Self is the work in it.
	beneath := map[*branch]*snapshot.Sums{}
	for _, br := range slices.Backward(f.sorted(func(_, _ *branch) int { return 0 })) {
		beneath[br] = new(br.node.sums())
		for _, child := range br.children {
			beneath[br].Add(*beneath[child])
		}
	}
	all := beneath[&f.root]
	by := metric.Or(s.Sampled || all.CPU() > 0)
	cost := func(br *branch) int64 {
		if by == snapshot.Wall && br != &f.root {
			return int64(br.node.Total)
		}
		return beneath[br].Cost(by)
	}
	branches := f.sorted(func(x, y *branch) int {
		a, b := &x.node, &y.node
		if c := cmp.Or(compareBools(a.Name == snapshot.Other, b.Name == snapshot.Other), cmp.Compare(cost(y), cost(x)), cmp.Compare(b.Total, a.Total)); c != 0 {
			return c
		}
		return cmp.Or(strings.Compare(a.Label, b.Label), a.key().Compare(b.key()))
	})

	type column struct {
		heading string
		cell    func(*branch) string
	}
	var columns []column
	add := func(heading string, metric snapshot.Metric, cell func(*branch) string) {
		columns = append(columns, column{heading, cell})
		if metric == by {
			columns = append(columns, column{heading + "%", func(br *branch) string { return units.Share(cost(br), cost(&f.root)) }})
		}
	}
	if all.CPU() > 0 || by == snapshot.CPU {
		add("cpu", snapshot.CPU, func(br *branch) string { return units.Duration(beneath[br].CPU()) })
		add("self cpu", "", func(br *branch) string { return units.Duration(br.node.User + br.node.System) })
	}
	if all[snapshot.Allocated] > 0 || by == snapshot.Memory {
		add("alloc", snapshot.Memory, func(br *branch) string { return units.Bytes(beneath[br][snapshot.Allocated]) })
	}
	if all[snapshot.Peak] > 0 || by == snapshot.PeakMemory {
		add("peak", snapshot.PeakMemory, func(br *branch) string { return units.Bytes(beneath[br][snapshot.Peak]) })
	}
	add("work", snapshot.Wall, func(br *branch) string { return units.Duration(br.node.Total) })
	add("self", "", func(br *branch) string { return units.Duration(br.node.Self) })
	add("elapsed", "", func(br *branch) string { return units.Duration(br.node.Elapsed) })
	add("wait", "", func(br *branch) string { return units.Duration(br.node.Wait) })
	add("count", "", func(br *branch) string { return strconv.FormatInt(br.node.Count, 10) })
	add("name", "", func(br *branch) string {
		n := &br.node
		indent := strings.Repeat("  ", min(n.Depth, maxIndent))
		if n.Depth > maxIndent {
			indent += fmt.Sprintf("[%d] ", n.Depth)
		}
		return indent + clean.Printable(cmp.Or(n.Label, n.Name))
	})
	// The root's line is the headings.
	layout.Layout{Align: strings.Repeat("r", len(columns)-1) + "l"}.Write(b, len(branches), func(line int, cells []string) {
		for i, c := range columns {
			cells[i] = c.heading
			if line > 0 {
				cells[i] = c.cell(branches[line])
			}
		}
	})
}

// A forest joins preorder trees by path. The zero value is empty.
type forest struct {
	root  branch
	index map[branchKey]*branch
}

type branch struct {
	node     Node
	children []*branch
}

type branchKey struct {
	parent *branch
	timer  snapshot.Key
}

// add adds a tree, with or without its parts of the peak.
func (f *forest) add(tree []Node, withPeak bool) {
	if f.index == nil {
		f.index = make(map[branchKey]*branch, len(tree))
	}
	path := []*branch{&f.root}
	for i := range tree {
		n := tree[i]
		if !withPeak {
			n.Peak = 0
		}
		n.Depth = max(0, min(n.Depth, len(path)-1))
		parent := path[n.Depth]
		key := branchKey{parent, n.key()}
		br := f.index[key]
		if br == nil {
			br = &branch{node: n}
			f.index[key] = br
			parent.children = append(parent.children, br)
		} else {
			nodeFields.Add(&br.node, n.sums())
		}
		path = append(path[:n.Depth+1], br)
	}
}

// sorted returns the root and then the others in preorder, with siblings in the given order.
func (f *forest) sorted(compare func(a, b *branch) int) []*branch {
	all := make([]*branch, 0, len(f.index)+1)
	for _, br := range snapshot.Preorder(&f.root, func(br *branch) []*branch {
		slices.SortFunc(br.children, compare)
		return br.children
	}) {
		all = append(all, br)
	}
	return all
}

// flatten returns the nodes in the order of [Snapshot.Tree].
func (f *forest) flatten() []Node {
	nodes := slices.Grow([]Node(nil), len(f.index))
	for _, br := range f.sorted(func(a, b *branch) int { return a.node.key().Compare(b.node.key()) })[1:] {
		nodes = append(nodes, br.node)
	}
	return nodes
}
