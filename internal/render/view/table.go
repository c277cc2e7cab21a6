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
	"github.com/passtime/passtime/internal/render/units"
	"github.com/passtime/passtime/internal/snapshot"
)

// WriteTable writes the verdict and the groups.
func (v *View) WriteTable(w io.Writer) error {
	b := bufio.NewWriter(w)
	v.WriteVerdict(b)
	v.WriteGroups(b)
	return b.Flush()
}

// WriteGroups writes a table for each group, costliest first, and then the hottest functions and the notes.
func (v *View) WriteGroups(b *bufio.Writer) {
	writeParagraph(b, v.Caution())
	sections := v.Sections(v.opts.Metric)
	slices.SortStableFunc(sections, func(a, b *figures.Section) int {
		return cmp.Or(snapshot.FalseFirst(a.Outside, b.Outside), cmp.Compare(b.Sum.Cost(v.By), a.Sum.Cost(v.By)))
	})
	for _, section := range sections {
		b.WriteString(v.bold(clean.Printable(section.Title)) + "\n")
		v.writeSection(b, section)
		b.WriteByte('\n')
	}
	v.writeFunctions(b)
	v.writeNotes(b)
}

// inputColumn returns the heading for the one input that is named beside each of n lines, and that input.
func (v *View) inputColumn(n int, line func(int) figures.Line) (heading string, input func(*figures.Line) string) {
	// In a parallel program, the longest run is often only the one that waited longest for a core.
	byCPU := v.Sampled && v.By != snapshot.Wall
	for i := 0; i < n && !byCPU && v.By != snapshot.Wall; i++ {
		byCPU = line(i).Costliest != ""
	}
	heading = "slowest"
	if byCPU {
		heading = "costliest"
	}
	return heading, func(l *figures.Line) string {
		switch {
		case l.Running > 0:
			return strings.TrimSpace(l.RunningInput + " (open)")
		case byCPU && (v.Sampled && l.Run == 0 || l.Costliest != ""):
			return l.Costliest
		}
		return l.Longest.Detail
	}
}

func (v *View) writeSection(b *bufio.Writer, section *figures.Section) {
	rows := section.Rows
	line := func(i int) figures.Line { return v.Line(rows.At(i)) }
	whole := section.Sum
	if v.Sampled {
		whole = v.Sum
	}
	columns := column.ForRows(section.Sum, v.Sampled, v.HasPercentiles(rows))
	columns = slices.DeleteFunc(columns, func(c column.Column) bool { return c.Minor })
	columns = column.WithShare(columns, section.By, whole.Cost(section.By))
	inputHeading, input := v.inputColumn(rows.Len, line)
	if section.Outside {
		inputHeading = ""
	}

	var (
		l       figures.Line
		running []figures.Line
	)
	last := len(columns) + 1
	grid := layout.Layout{Align: "l" + strings.Repeat("r", len(columns)) + "l", Width: lineWidth}
	grid.Write(b, rows.Len+2, func(at int, cells []string) {
		clear(cells)
		switch at {
		case 0:
			running = running[:0]
			cells[0] = "name"
			column.Headings(cells[:1], columns)
			cells[last] = inputHeading
		case rows.Len + 1:
			cells[0] = "Total"
			l = figures.Line{Row: snapshot.Row{Sums: section.Sum}}
			for i, c := range columns {
				if v.addsUp(&c) {
					cells[i+1] = c.Cell(&l)
				}
			}
		default:
			l = line(at - 1)
			cells[0] = clean.Printable(l.Title())
			column.Cells(cells[:1], columns, &l)
			cells[last] = clean.Printable(input(&l))
			if l.Running > 0 && len(running) < maxNotes {
				running = append(running, l)
			}
		}
	})
	for i := range running {
		writeRunning(b, &running[i])
	}
}

func writeRunning(b *bufio.Writer, l *figures.Line) {
	on := ""
	if l.RunningInput != "" {
		on = " on " + layout.Shorten(clean.Printable(l.RunningInput), lineWidth/3)
	}
	fmt.Fprintf(b, "  %s is still running%s, for %s: longer than any run that ended.\n",
		layout.Shorten(clean.Printable(l.Title()), lineWidth/4), on, units.Duration(l.Running))
}

// writeFunctions lists the first few functions of the costliest rows.
func (v *View) writeFunctions(b *bufio.Writer) {
	const (
		mostRows      = 5
		mostFunctions = 5
	)
	if len(v.Functions) == 0 {
		return
	}
	t := NewFunctionTable(v.By, v.PeakHeap > 0, lineWidth)
	listed := 0
	for _, r := range v.Timers(v.By).All() {
		if listed < mostRows && !r.IsOutside() && v.Functions[r.Key] != nil {
			t.addTimer(r)
			t.AddFunctions(v.Functions.First(r.Key, mostFunctions, v.By), r.Sums, "  ")
			listed++
		}
	}
	if listed > 0 {
		b.WriteString(v.bold("Hottest functions") + "\n")
		t.Write(b)
		b.WriteByte('\n')
	}
}

// addsUp is the column's AddsUp, except that the peaks of the go command's tools are no parts of one heap.
func (v *View) addsUp(c *column.Column) bool {
	return c.AddsUp && (c.Metric != snapshot.PeakMemory || v.PeakHeap > 0)
}
