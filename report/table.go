package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/render/layout"
	"github.com/passtime/passtime/internal/render/units"
	"github.com/passtime/passtime/internal/render/view"
	"github.com/passtime/passtime/internal/snapshot"
)

// WriteTable writes a verdict, and then one table for each group that has rows. Groups and
// rows come costliest first: by CPU time if there is any, and otherwise by Self. It shows
// count, self, total, mean, percentiles, max and the slowest input, and any waiting, CPU
// time, allocation and peak. With samples, the hottest functions of the costliest rows follow.
//
// The share is of the group, or with samples of all rows. The mean is the Self of an
// ended run.
func WriteTable(w io.Writer, s *Snapshot) error { return newViewer(s, view.Options{}).WriteTable(w) }

func (v *viewer) WriteTable(w io.Writer) error {
	b := bufio.NewWriter(w)
	v.WriteVerdict(b)
	v.WriteGroups(b)
	return b.Flush()
}

func (v *viewer) WriteGroups(b *bufio.Writer) {
	writeParagraph(b, v.Caution())
	all := sections(v.s, v.Metric)
	slices.SortStableFunc(all, func(a, b *section) int {
		return cmp.Or(compareBools(a.outside(), b.outside()), cmp.Compare(b.sum.Cost(v.by), a.sum.Cost(v.by)))
	})
	for _, sec := range all {
		b.WriteString(v.bold(sec.title) + "\n")
		v.writeSection(b, sec)
		b.WriteByte('\n')
	}
	v.writeFunctions(b)
	v.writeNotes(b)
}

// outside reports whether the section has only the rows that are no timer's.
func (sec *section) outside() bool {
	return !slices.ContainsFunc(sec.rows, func(r *Row) bool { return !snapshot.IsOutside(r.Group, r.Name) })
}

// A textColumn is empty in the line of sums unless it adds up.
type textColumn struct {
	heading string
	cell    func(*view.Line) string
	addsUp  bool
}

// textColumns returns the columns that are wanted, with the share of whole after that of the metric.
func textColumns(all []view.Column, by snapshot.Metric, whole snapshot.Sums, wanted func(*view.Column) bool) (columns []textColumn) {
	for i := range all {
		c := &all[i]
		if c.Metric != by && !wanted(c) {
			continue
		}
		columns = append(columns, textColumn{c.Heading, c.Cell, c.AddsUp})
		if c.Metric == by {
			columns = append(columns, textColumn{c.Heading + "%", func(l *view.Line) string { return units.Share(l.Sums.Cost(by), whole.Cost(by)) }, true})
		}
	}
	return columns
}

// inputColumn returns the heading for the one input that is named beside each line, and that input.
func (v *viewer) inputColumn(t *view.Table) (heading string, input func(*view.Line) string) {
	// In a parallel program, the longest run is often only the one that waited longest for a core.
	byCPU := v.s.Sampled && v.by != snapshot.Wall
	for i := 0; i < t.Len && !byCPU && v.by != snapshot.Wall; i++ {
		byCPU = t.Line(i).Costliest != ""
	}
	heading = "slowest"
	if byCPU {
		heading = "costliest"
	}
	return heading, func(l *view.Line) string {
		switch {
		case l.Running > 0:
			return strings.TrimSpace(l.RunningInput + " (open)")
		case byCPU && (v.s.Sampled && l.Run == 0 || l.Costliest != ""):
			return l.Costliest
		}
		return l.Slowest
	}
}

func (v *viewer) writeSection(b *bufio.Writer, sec *section) {
	t, whole := v.table(sec.rows, sec.sum), sec.sum
	if v.s.Sampled {
		whole = v.sum
	}
	columns := textColumns(t.Columns, sec.by, whole, func(c *view.Column) bool { return !c.Minor })
	last, input := v.inputColumn(t)
	if sec.outside() {
		last = ""
	}
	var running []view.Line
	grid := layout.Layout{Align: "l" + strings.Repeat("r", len(columns)) + "l", Width: lineWidth}
	grid.Write(b, t.Len+2, func(at int, cells []string) {
		clear(cells)
		switch at {
		case 0:
			running = running[:0]
			cells[0], cells[len(cells)-1] = "name", last
			for i, c := range columns {
				cells[i+1] = c.heading
			}
		case t.Len + 1:
			cells[0] = "Total"
			for i, c := range columns {
				if c.addsUp {
					cells[i+1] = c.cell(&view.Line{Sums: sec.sum})
				}
			}
		default:
			l := t.Line(at - 1)
			cells[0], cells[len(cells)-1] = clean.Printable(l.Label), clean.Printable(input(&l))
			for i, c := range columns {
				cells[i+1] = c.cell(&l)
			}
			if l.Running > 0 && len(running) < maxNotes {
				running = append(running, l)
			}
		}
	})
	for _, l := range running {
		on := ""
		if l.RunningInput != "" {
			on = " on " + layout.Shorten(clean.Printable(l.RunningInput), lineWidth/3)
		}
		fmt.Fprintf(b, "  %s is still running%s, for %s: longer than any run that ended.\n", layout.Shorten(clean.Printable(l.Label), lineWidth/4), on, units.Duration(l.Running))
	}
}

// costliestTimers returns the rows of the timers, over all their runs, costliest first.
func (v *viewer) costliestTimers() (rows []*Row) {
	for _, r := range v.byTimer() {
		rows = append(rows, r)
	}
	sortRows(rows, v.by)
	return rows
}

// writeFunctions lists the first few functions of the costliest rows.
func (v *viewer) writeFunctions(b *bufio.Writer) {
	const mostRows, mostFunctions = 5, 5
	if len(v.functions) == 0 {
		return
	}
	rows := slices.DeleteFunc(v.costliestTimers(), func(r *Row) bool { return snapshot.IsOutside(r.Group, r.Name) || v.functions[r.key()] == nil })
	if len(rows) == 0 {
		return
	}
	t := view.NewFunctionTable(v.by, v.s.PeakHeap > 0, lineWidth)
	for _, r := range rows[:min(len(rows), mostRows)] {
		t.AddTimer(snapshot.Qualify(r.Group, r.label()), r.sums())
		t.AddFunctions(v.functions.First(r.key(), mostFunctions, v.by), r.sums(), "  ")
	}
	b.WriteString(v.bold("Hottest functions") + "\n")
	t.Write(b)
	b.WriteByte('\n')
}
