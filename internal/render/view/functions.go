package view

import (
	"bufio"
	"strings"

	"github.com/passtime/passtime/internal/analyze/figures"
	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/render/column"
	"github.com/passtime/passtime/internal/render/layout"
	"github.com/passtime/passtime/internal/snapshot"
)

// A FunctionTable lists functions, with their share of one metric.
type FunctionTable struct {
	table     *layout.Table
	columns   []column.Column
	by        snapshot.Metric
	nameWidth int
}

// NewFunctionTable returns one with only its headings. Functions have no wall time, so by that
// metric the share is of CPU time.
func NewFunctionTable(by snapshot.Metric, peak bool, width int) *FunctionTable {
	if by == snapshot.Wall {
		by = snapshot.CPU
	}
	t := &FunctionTable{by: by, columns: []column.Column{column.CPU, column.Cumulative, column.Alloc}}
	if peak {
		t.columns = append(t.columns, column.Peak)
	}
	headings := append(column.Headings(nil, column.WithShare(t.columns, by, 0)), "name")
	t.table = layout.NewTable(strings.Repeat("r", len(headings)-1) + "l")
	t.table.Add(headings...)
	t.nameWidth = width - 8*len(headings)
	return t
}

// addTimer adds a line with a timer's own amount of each metric.
func (t *FunctionTable) addTimer(r snapshot.Row) {
	columns := column.WithShare(t.columns, t.by, 0)
	cells := make([]string, len(columns))
	for i, c := range columns {
		if c.Metric != "" {
			cells[i] = c.Cell(&figures.Line{Row: r})
		}
	}
	t.table.Add(append(cells, layout.Shorten(r.Qualified(), t.nameWidth))...)
}

// AddFunctions adds a line for each function, with its share of whole.
func (t *FunctionTable) AddFunctions(functions []snapshot.Cost, whole snapshot.Sums, indent string) {
	columns := column.WithShare(t.columns, t.by, whole.Cost(t.by))
	for _, f := range functions {
		l := figures.Line{Cumulative: f.Cumulative}
		l.Sums = snapshot.Sums{snapshot.User: int64(f.CPU), snapshot.Allocated: f.Allocated, snapshot.Peak: f.Peak}
		name := indent + layout.Shorten(FunctionName(f.Name, f.Source), t.nameWidth-len(indent))
		t.table.Add(append(column.Cells(nil, columns, &l), name)...)
	}
}

// Write prints the lines. An error stays in w until it is flushed.
func (t *FunctionTable) Write(w *bufio.Writer) { t.table.Write(w) }

// FunctionName returns a function's name, with its source if it has that. It is safe to print.
func FunctionName(name, source string) string {
	if source != "" {
		name += " (" + source + ")"
	}
	return clean.Printable(name)
}
