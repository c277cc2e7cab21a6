// Package diffpage writes a comparison of two builds as a web page. It is apart from
// package htmlreport so that programs which only serve their own timings do not compile
// in the statistics.
package diffpage

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/passtime/passtime/internal/analyze/diff"
	"github.com/passtime/passtime/internal/render/htmlreport"
)

// Write writes the page for c, with its first top passes, or all if top is 0. Before and
// after say how each side was understood.
func Write(w io.Writer, c *diff.Comparison, before, after string, top int) error {
	byPass := *c
	shown := min(len(c.Changes), cmp.Or(top, len(c.Changes)))
	byPass.Inputs = nil
	totals := c.Totals
	if c.Elapsed != nil {
		elapsed := *c.Elapsed
		elapsed.Group = elapsed.Name
		totals = append([]diff.Change{elapsed}, totals...)
	}
	page := htmlreport.Diff{
		Old: before, New: after, Notes: c.AllNotes(), Tested: c.Tested,
		Passes: table(&byPass, c.Changes[:shown], len(c.Changes)-shown), Totals: table(&byPass, totals, 0),
	}
	if c.Inputs != nil {
		page.Functions = c.Inputs.Functions
		page.Inputs = table(c, c.Inputs.Changes, c.Inputs.More)
	}
	return page.Write(w)
}

// table has the figures that the text has.
func table(c *diff.Comparison, changes []diff.Change, more int) htmlreport.Changes {
	t := htmlreport.Changes{More: more}
	columns := slices.DeleteFunc(c.Columns(), func(col diff.Column) bool { return col.Text })
	for _, col := range columns {
		t.Headings = append(t.Headings, col.Heading)
	}
	for i := range changes {
		change := &changes[i]
		row := htmlreport.Change{Group: change.Group, Name: change.Name, Detail: change.Detail, Sure: change.Sure()}
		for _, col := range columns {
			row.Cells = append(row.Cells, htmlreport.Cell{Text: col.Cell(change), Value: sortValue(col.Heading, change)})
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func sortValue(heading string, c *diff.Change) float64 {
	side := &c.New
	old := float64(max(1, c.Old.Cost))
	if strings.HasPrefix(heading, "old ") {
		side = &c.Old
	}
	switch {
	case heading == "count":
		return c.New.Count - c.Old.Count
	case strings.HasSuffix(heading, " wall"):
		return float64(side.Wall)
	case strings.HasPrefix(heading, "old "), strings.HasPrefix(heading, "new "):
		if side.Unknown && !side.Bounded {
			return 0
		}
		return float64(side.Cost)
	case (c.Old.Unknown || c.New.Unknown) && !c.AtLeast():
		return 0
	case heading == "change":
		return float64(c.Sure()) / old
	case heading == "at least":
		return float64(c.Least) / old
	}
	return float64(c.Delta())
}
