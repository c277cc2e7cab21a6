package htmlreport

import (
	"io"

	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/snapshot/llvm"
)

// A Diff is the content of a page that compares two builds.
type Diff struct {
	// Answer is the sentences that the page starts with.
	Answer []string
	// Old and New describe the builds.
	Old, New string
	Notes    []string
	// Tested says that there were enough runs to tell change from noise, and Functions that Inputs lists those.
	Tested, Functions bool
	// Inputs may have no rows.
	Whole, Passes, Inputs Changes
}

// Changes is a table, which has the headings "delta" and "change" among others.
type Changes struct {
	Headings []string
	Rows     []Change
	// More is how many rows were left out.
	More int
}

// A Change is the row of a timer, or of one of its inputs.
type Change struct {
	Group, Name, Detail string
	// Sure is the delta, or 0 if that is noise or unknown.
	Sure int64
	// Cells has one for each heading.
	Cells []Cell
}

// A Cell is a figure, and the value that it sorts by.
type Cell struct {
	Text  string
	Value float64
}

// Write writes the page.
func (c *Diff) Write(w io.Writer) error {
	d := newData("diff", c.Notes)
	d.Verdict = c.Answer
	d.Diff = &comparison{
		clean.Printable(c.Old), clean.Printable(c.New), c.Tested, c.Functions,
		d.changes(&c.Whole), d.changes(&c.Passes), d.changes(&c.Inputs),
	}
	return d.write(w)
}

type comparison struct {
	Old       string   `json:"old"`
	New       string   `json:"new"`
	Tested    bool     `json:"tested"`
	Functions bool     `json:"functions"`
	Totals    *changes `json:"totals,omitempty"`
	Passes    *changes `json:"passes,omitempty"`
	Details   *changes `json:"details,omitempty"`
}

type changes struct {
	names
	// Timer is Name without the number of an instance, as inputs have it.
	Timer   []ref        `json:"timer"`
	Detail  []ref        `json:"detail"`
	Sure    []int64      `json:"sure"`
	Columns []diffColumn `json:"columns"`
	More    int          `json:"more"`
}

type diffColumn struct {
	Heading string    `json:"heading"`
	Cells   []ref     `json:"cells"`
	Values  []float64 `json:"values"`
}

func (d *data) changes(c *Changes) *changes {
	if len(c.Rows) == 0 {
		return nil
	}
	t := &changes{More: c.More}
	for _, heading := range c.Headings {
		t.Columns = append(t.Columns, diffColumn{Heading: heading})
	}
	for _, row := range c.Rows {
		timer, _ := llvm.CutNumber(row.Name)
		d.addName(&t.names, row.Group, row.Name)
		t.Timer = append(t.Timer, d.ref(timer))
		t.Detail = append(t.Detail, d.ref(row.Detail))
		t.Sure = append(t.Sure, row.Sure)
		for i, cell := range row.Cells {
			col := &t.Columns[i]
			col.Cells = append(col.Cells, d.ref(cell.Text))
			col.Values = append(col.Values, cell.Value)
		}
	}
	return t
}
