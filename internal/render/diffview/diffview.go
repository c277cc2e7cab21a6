// Package diffview puts a comparison of two builds into sentences and tables, and writes those as text,
// Markdown or JSON. Every format starts with the answer.
package diffview

import (
	"cmp"
	"slices"

	"github.com/passtime/passtime/internal/analyze/diff"
	"github.com/passtime/passtime/internal/render/phrase"
)

// A Report is a comparison as it is to be shown.
type Report struct {
	*diff.Comparison
	// Judgement is nil if there is no gate.
	Judgement *diff.Judgement
	// Old and New describe the sides.
	Old, New string
	// Top, unless it is 0, is how many passes to show.
	Top int
	// OnlyInputs leaves the passes out of the text.
	OnlyInputs bool
	// Remarks are sentences that come before the comparison's own notes.
	Remarks []string
}

// A Table is some changes, with their columns.
type Table struct {
	Columns []Column
	Rows    []diff.Change
	// More is how many rows were left out.
	More int
	// Totals has those of the groups, over all rows.
	Totals []diff.Change
}

// lines returns the headings, and the cells of each row and total. Show is for what a user wrote.
func (t *Table) lines(show func(column int, text string) string) [][]string {
	line := func(change *diff.Change) (cells []string) {
		for i, col := range t.Columns {
			switch {
			case change == nil:
				cells = append(cells, col.Heading)
			case col.Value == nil:
				cells = append(cells, show(i, col.Cell(change)))
			default:
				cells = append(cells, col.Cell(change))
			}
		}
		return cells
	}
	lines := [][]string{line(nil)}
	for i := range t.Rows {
		lines = append(lines, line(&t.Rows[i]))
	}
	if t.More > 0 {
		lines = append(lines, []string{phrase.Others(t.More)})
	}
	for i := range t.Totals {
		lines = append(lines, line(&t.Totals[i]))
	}
	return lines
}

// WholeTable has what a user feels.
func (r *Report) WholeTable() Table { return Table{Columns: r.columns("run"), Rows: r.Whole} }

// PassTable has the first passes.
func (r *Report) PassTable() Table {
	shown := min(len(r.Changes), cmp.Or(r.Top, len(r.Changes)))
	return Table{Columns: r.passColumns(), Rows: r.Changes[:shown], More: len(r.Changes) - shown, Totals: r.Totals}
}

// InputTable has the inputs or functions, if any were compared.
func (r *Report) InputTable() Table {
	if r.Inputs == nil {
		return Table{}
	}
	return Table{Columns: r.inputColumns(), Rows: r.Inputs.Changes, More: r.Inputs.More}
}

// tables returns those of the text that have rows.
func (r *Report) tables() []Table {
	tables := []Table{r.WholeTable(), r.PassTable(), r.InputTable()}
	if r.Inputs != nil && (r.OnlyInputs || r.Spanless) {
		tables = slices.Delete(tables, 1, 2)
	}
	return slices.DeleteFunc(tables, func(t Table) bool { return len(t.Rows) == 0 })
}
