package text

import (
	"bufio"
	"strings"
	"unicode/utf8"
)

// maxPadding keeps one very long cell from widening every line of a table.
const maxPadding = 60

// A Table lays cells out in columns. Cells must already be [Printable].
type Table struct {
	align  string
	widths []int
	cells  []string
}

// NewTable returns a table with one column for each byte of align, which is
// 'l' for left or 'r' for right.
func NewTable(align string) *Table {
	return &Table{align: align, widths: make([]int, len(align))}
}

// Add appends a line. Missing cells are empty.
func (t *Table) Add(cells ...string) {
	for i := range t.widths {
		cell := ""
		if i < len(cells) {
			cell = cells[i]
		}
		t.cells = append(t.cells, cell)
		t.widths[i] = max(t.widths[i], min(utf8.RuneCountInString(cell), maxPadding))
	}
}

// Write prints the lines, indented by two spaces. An error stays in w until it
// is flushed.
func (t *Table) Write(w *bufio.Writer) {
	blanks := strings.Repeat(" ", 2*maxPadding+2)
	owed := 0 // spaces are written only when text follows them
	for i, cell := range t.cells {
		column := i % len(t.widths)
		padding := max(0, t.widths[column]-utf8.RuneCountInString(cell))
		owed += 2
		if t.align[column] == 'r' {
			owed, padding = owed+padding, 0
		}
		if cell != "" {
			for ; owed > 0; owed -= min(owed, len(blanks)) {
				w.WriteString(blanks[:min(owed, len(blanks))])
			}
			w.WriteString(cell)
		}
		owed += padding
		if column == len(t.widths)-1 {
			w.WriteByte('\n')
			owed = 0
		}
	}
}
