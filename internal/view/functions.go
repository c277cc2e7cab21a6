package view

import (
	"bufio"
	"strings"

	"github.com/passtime/passtime/internal/rules"
	"github.com/passtime/passtime/internal/text"
)

// A FunctionTable lists functions, with their share of one metric.
type FunctionTable struct {
	table     *text.Table
	by        rules.Metric
	peak      bool
	nameWidth int
}

// NewFunctionTable returns one with only its headings. Functions have no wall time, so by that
// metric the share is of CPU time.
func NewFunctionTable(by rules.Metric, peak bool, width int) *FunctionTable {
	if by == rules.Wall {
		by = rules.CPU
	}
	t := &FunctionTable{by: by, peak: peak}
	share := map[rules.Metric]string{rules.CPU: "cpu%", rules.Memory: "alloc%", rules.PeakMemory: "peak%"}[by]
	headings := t.cells("cpu", "cum", "alloc", "peak", share, "name")
	t.table = text.NewTable(strings.Repeat("r", len(headings)-1) + "l")
	t.table.Add(headings...)
	t.nameWidth = width - 8*len(headings)
	return t
}

// cells puts the share after its metric.
func (t *FunctionTable) cells(cpu, cumulative, alloc, peak, share, name string) (cells []string) {
	add := func(cell string, m rules.Metric) {
		cells = append(cells, cell)
		if m == t.by {
			cells = append(cells, share)
		}
	}
	add(cpu, rules.CPU)
	add(cumulative, "")
	add(alloc, rules.Memory)
	if t.peak {
		add(peak, rules.PeakMemory)
	}
	return append(cells, name)
}

// AddTimer adds a line for a timer, whose label is safe to print.
func (t *FunctionTable) AddTimer(label string, sums rules.Sums) {
	t.table.Add(t.cells(text.Duration(sums.CPU()), "", text.Bytes(sums[rules.Allocated]), text.Bytes(sums[rules.Peak]), "", text.Shorten(label, t.nameWidth))...)
}

// AddFunctions adds a line for each function, with its share of whole.
func (t *FunctionTable) AddFunctions(functions []rules.Cost, whole rules.Sums, indent string) {
	for _, f := range functions {
		own := rules.Sums{rules.User: int64(f.CPU), rules.Allocated: f.Allocated, rules.Peak: f.Peak}
		cumulative := "-"
		if f.Cumulative > 0 {
			cumulative = text.Duration(f.Cumulative)
		}
		t.table.Add(t.cells(text.Duration(f.CPU), cumulative, text.Bytes(f.Allocated), text.Bytes(f.Peak),
			text.Share(own.Cost(t.by), whole.Cost(t.by)), indent+text.Shorten(FunctionName(f.Name, f.Source), t.nameWidth-len(indent)))...)
	}
}

// Write prints the lines. An error stays in w until it is flushed.
func (t *FunctionTable) Write(w *bufio.Writer) { t.table.Write(w) }

// FunctionName returns a function's name, with its source if it has that. It is safe to print.
func FunctionName(name, source string) string {
	if source != "" {
		name += " (" + source + ")"
	}
	return text.Printable(name)
}
