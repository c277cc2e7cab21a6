package diffview

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/render/layout"
)

// Long names are shortened, so that a line is near lineWidth.
const (
	lineWidth   = 120
	nameWidth   = 30
	detailWidth = 50
)

// WriteText writes the report for a terminal.
func (r *Report) WriteText(w io.Writer) error {
	b := bufio.NewWriter(w)
	for _, sentence := range r.Answer() {
		fmt.Fprintln(b, sentence)
	}
	fmt.Fprintf(b, "\nold: %s\nnew: %s\n\n", clean.Printable(r.Old), clean.Printable(r.New))
	for _, t := range r.tables() {
		hasDetail := t.Columns[len(t.Columns)-1].Value == nil
		text := layout.NewTable(t.alignment("l", "r"))
		for _, cells := range t.lines(func(column int, name string) string {
			switch {
			case !hasDetail:
				return name
			case column == 0:
				return layout.Shorten(name, nameWidth)
			}
			return layout.Shorten(name, detailWidth)
		}) {
			text.Add(cells...)
		}
		text.Write(b)
		fmt.Fprintln(b)
	}
	for _, note := range r.Notes() {
		fmt.Fprintln(b, layout.Wrap(note, lineWidth))
	}
	return b.Flush()
}

// alignment has left for each column of names, and right for each of numbers.
func (t *Table) alignment(left, right string) string {
	var b strings.Builder
	for _, col := range t.Columns {
		if col.Value == nil {
			b.WriteString(left)
		} else {
			b.WriteString(right)
		}
	}
	return b.String()
}
