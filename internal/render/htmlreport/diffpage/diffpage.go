// Package diffpage writes a comparison of two builds as a web page. It is apart from
// package htmlreport so that programs which only serve their own timings do not compile
// in the statistics.
package diffpage

import (
	"io"
	"slices"

	"github.com/passtime/passtime/internal/render/diffview"
	"github.com/passtime/passtime/internal/render/htmlreport"
)

// Write writes the page for a report.
func Write(w io.Writer, r *diffview.Report) error {
	page := htmlreport.Diff{
		Answer: r.Answer(), Old: r.Old, New: r.New, Notes: r.Notes(), Tested: r.Tested,
		Functions: r.Inputs != nil && r.Inputs.Functions,
		Whole:     table(r.WholeTable()), Passes: table(r.PassTable()), Inputs: table(r.InputTable()),
	}
	return page.Write(w)
}

// table has the figures that the text has.
func table(t diffview.Table) htmlreport.Changes {
	out := htmlreport.Changes{More: t.More}
	columns := slices.DeleteFunc(t.Columns, func(col diffview.Column) bool { return col.Value == nil })
	for _, col := range columns {
		out.Headings = append(out.Headings, col.Heading)
	}
	for i := range t.Rows {
		change := &t.Rows[i]
		row := htmlreport.Change{Group: change.Group, Name: change.Name, Detail: change.Detail, Sure: change.Sure()}
		for _, col := range columns {
			row.Cells = append(row.Cells, htmlreport.Cell{Text: col.Cell(change), Value: col.Value(change)})
		}
		out.Rows = append(out.Rows, row)
	}
	return out
}
