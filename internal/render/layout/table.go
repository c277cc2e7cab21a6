// Package layout fits text to a terminal: widths, columns, wrapping and color.
package layout

import (
	"bufio"
	"strings"
)

const (
	// maxPadding keeps one very long cell from widening every line of a table.
	maxPadding = 60
	// A table that is too wide keeps at least this much of its first and last columns.
	leastFirst, leastLast = 28, 16
)

// A Layout sets cells in columns, indented by two spaces. Cells must already be
// [Printable].
type Layout struct {
	// Align has a byte for each column: 'l' for left or 'r' for right.
	Align string
	// Width, if not 0, is kept to by shortening the last column, and then the first.
	Width int
}

// Write prints n lines, whose cells fill sets. It calls fill twice for each, so that a
// million lines need not be held. An error stays in w until it is flushed.
func (l Layout) Write(w *bufio.Writer, n int, fill func(line int, cells []string)) {
	cells := make([]string, len(l.Align))
	widths := make([]int, len(l.Align))
	for line := range n {
		fill(line, cells)
		for i, cell := range cells {
			widths[i] = max(widths[i], Width(cell))
		}
	}
	l.narrow(widths)
	blanks := strings.Repeat(" ", 2*maxPadding+2)
	for line := range n {
		fill(line, cells)
		owed := 0 // spaces are written only when text follows them
		for i, cell := range cells {
			if l.Width > 0 {
				cell = Shorten(cell, widths[i])
			}
			padding := max(0, widths[i]-Width(cell))
			owed += 2
			if l.Align[i] == 'r' {
				owed += padding
				padding = 0
			}
			if cell != "" {
				for ; owed > 0; owed -= min(owed, len(blanks)) {
					w.WriteString(blanks[:min(owed, len(blanks))])
				}
				w.WriteString(cell)
			}
			owed += padding
		}
		w.WriteByte('\n')
	}
}

func (l Layout) narrow(widths []int) {
	excess := -l.Width
	for i := range widths {
		if l.Width == 0 {
			widths[i] = min(widths[i], maxPadding)
		}
		excess += 2 + widths[i]
	}
	if l.Width == 0 {
		return
	}
	// A long name may take half of what is left for the two.
	first, last := &widths[0], &widths[len(widths)-1]
	room := *first + *last - excess
	*first = min(*first, max(leastFirst, room-min(*last, max(leastLast, room/2))))
	*last = min(*last, max(leastLast, room-*first))
	*first = min(*first, max(leastLast, room-*last))
}

// A Table is a [Layout] that holds its cells.
type Table struct {
	Layout
	lines [][]string
}

// NewTable returns a table of any width, with the columns of [Layout.Align].
func NewTable(align string) *Table { return &Table{Layout: Layout{Align: align}} }

// Add appends a line. Missing cells are empty.
func (t *Table) Add(cells ...string) { t.lines = append(t.lines, cells) }

// Write prints the lines. An error stays in w until it is flushed.
func (t *Table) Write(w *bufio.Writer) {
	t.Layout.Write(w, len(t.lines), func(line int, cells []string) { clear(cells[copy(cells, t.lines[line]):]) })
}
