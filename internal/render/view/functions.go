package view

import (
	"bufio"
	"strings"

	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/render/layout"
	"github.com/passtime/passtime/internal/render/units"
	"github.com/passtime/passtime/internal/snapshot"
)

// A FunctionTable lists functions, with their share of one metric.
type FunctionTable struct {
	table     *layout.Table
	by        snapshot.Metric
	peak      bool
	nameWidth int
}

// NewFunctionTable returns one with only its headings. Functions have no wall time, so by that
// metric the share is of CPU time.
func NewFunctionTable(by snapshot.Metric, peak bool, width int) *FunctionTable {
	if by == snapshot.Wall {
		by = snapshot.CPU
	}
	t := &FunctionTable{by: by, peak: peak}
	share := map[snapshot.Metric]string{snapshot.CPU: "cpu%", snapshot.Memory: "alloc%", snapshot.PeakMemory: "peak%"}[by]
	headings := t.cells("cpu", "cum", "alloc", "peak", share, "name")
	t.table = layout.NewTable(strings.Repeat("r", len(headings)-1) + "l")
	t.table.Add(headings...)
	t.nameWidth = width - 8*len(headings)
	return t
}

// cells puts the share after its metric.
func (t *FunctionTable) cells(cpu, cumulative, alloc, peak, share, name string) (cells []string) {
	add := func(cell string, m snapshot.Metric) {
		cells = append(cells, cell)
		if m == t.by {
			cells = append(cells, share)
		}
	}
	add(cpu, snapshot.CPU)
	add(cumulative, "")
	add(alloc, snapshot.Memory)
	if t.peak {
		add(peak, snapshot.PeakMemory)
	}
	return append(cells, name)
}

// AddTimer adds a line for a timer, whose label is safe to print.
func (t *FunctionTable) AddTimer(label string, sums snapshot.Sums) {
	t.table.Add(t.cells(units.Duration(sums.CPU()), "", units.Bytes(sums[snapshot.Allocated]), units.Bytes(sums[snapshot.Peak]), "", layout.Shorten(label, t.nameWidth))...)
}

// AddFunctions adds a line for each function, with its share of whole.
func (t *FunctionTable) AddFunctions(functions []snapshot.Cost, whole snapshot.Sums, indent string) {
	for _, f := range functions {
		own := snapshot.Sums{snapshot.User: int64(f.CPU), snapshot.Allocated: f.Allocated, snapshot.Peak: f.Peak}
		cumulative := "-"
		if f.Cumulative > 0 {
			cumulative = units.Duration(f.Cumulative)
		}
		t.table.Add(t.cells(units.Duration(f.CPU), cumulative, units.Bytes(f.Allocated), units.Bytes(f.Peak),
			units.Share(own.Cost(t.by), whole.Cost(t.by)), indent+layout.Shorten(FunctionName(f.Name, f.Source), t.nameWidth-len(indent)))...)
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
