package view

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/passtime/passtime/internal/analyze/figures"
	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/render/column"
	"github.com/passtime/passtime/internal/render/layout"
	"github.com/passtime/passtime/internal/snapshot"
)

// maxIndent keeps the output of a very deep tree in proportion to its nodes.
const maxIndent = 64

// WriteTree writes the call tree, costliest first, and the notes.
func (v *View) WriteTree(w io.Writer) error {
	b := bufio.NewWriter(w)
	writeParagraph(b, v.Caution())
	if v.Nodes > 0 {
		v.writeNodes(b)
		b.WriteByte('\n')
	}
	v.writeNotes(b)
	return b.Flush()
}

func (v *View) writeNodes(b *bufio.Writer) {
	forest := snapshot.NewForest(v.Nodes)
	forest.Add(v.Tree)
	branches := forest.Sorted(func(_, _ *snapshot.Branch) int { return 0 })
	// beneath holds the sums of each subtree. Its Self is the work in it.
	beneath := make(map[*snapshot.Branch]*snapshot.Sums, len(branches))
	for _, branch := range slices.Backward(branches) {
		sums := new(branch.Sums)
		for _, child := range branch.Children {
			sums.Add(*beneath[child])
		}
		beneath[branch] = sums
	}
	all := *beneath[branches[0]]
	by := v.opts.Metric.Or(v.Sampled || all.CPU() > 0)
	cost := func(branch *snapshot.Branch) int64 {
		if by == snapshot.Wall {
			return branch.Sums[snapshot.Total]
		}
		return beneath[branch].Cost(by)
	}
	branches = forest.Sorted(func(a, b *snapshot.Branch) int {
		order := cmp.Or(
			snapshot.FalseFirst(a.IsOther(), b.IsOther()),
			cmp.Compare(cost(b), cost(a)),
			cmp.Compare(b.Sums[snapshot.Total], a.Sums[snapshot.Total]),
		)
		if order != 0 {
			return order
		}
		return cmp.Or(strings.Compare(a.Label, b.Label), a.Compare(b.Key))
	})

	var l figures.Line
	columns := treeColumns(all, by)
	grid := layout.Layout{Align: strings.Repeat("r", len(columns)) + "l"}
	grid.Write(b, len(branches), func(at int, cells []string) {
		if at == 0 { // the root's line is the headings
			column.Headings(cells[:0], columns)
			cells[len(columns)] = "name"
			return
		}
		branch := branches[at]
		l = figures.Line{Row: branch.Row, SelfCPU: branch.Sums.CPU()}
		for _, q := range [...]snapshot.Quantity{snapshot.User, snapshot.System, snapshot.Allocated, snapshot.Peak} {
			l.Sums[q] = beneath[branch][q]
		}
		column.Cells(cells[:0], columns, &l)
		cells[len(columns)] = indentation(branch.Depth) + clean.Printable(branch.Title())
	})
}

// treeColumns returns the columns for a tree with the given sum.
func treeColumns(all snapshot.Sums, by snapshot.Metric) (columns []column.Column) {
	if all.CPU() > 0 || by == snapshot.CPU {
		columns = append(columns, column.CPU, column.SelfCPU)
	}
	for _, c := range []column.Column{column.Alloc, column.Peak} {
		if all.Cost(c.Metric) > 0 || by == c.Metric {
			columns = append(columns, c)
		}
	}
	// In a tree, wall time ranks a node with all that is beneath it.
	work := column.Total.As("work")
	work.Metric = snapshot.Wall
	columns = column.WithShare(append(columns, work), by, all.Cost(by))
	return append(columns, column.Self, column.Elapsed, column.Wait, column.Count)
}

func indentation(depth int) string {
	indent := strings.Repeat("  ", min(depth, maxIndent))
	if depth > maxIndent {
		indent += fmt.Sprintf("[%d] ", depth)
	}
	return indent
}
