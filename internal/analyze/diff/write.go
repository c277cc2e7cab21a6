package diff

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/render/column"
	"github.com/passtime/passtime/internal/render/layout"
	"github.com/passtime/passtime/internal/render/phrase"
	"github.com/passtime/passtime/internal/render/units"
	"github.com/passtime/passtime/internal/snapshot"
)

// Long names are shortened, so that a line is near lineWidth.
const (
	lineWidth   = 120
	nameWidth   = 30
	detailWidth = 50
)

// Write prints the changes of inputs, if they were compared. Otherwise it prints the
// first top changes, or all if top is 0, and the totals.
func (c *Comparison) Write(w io.Writer, top int) error {
	changes := c.Changes
	more := 0
	if c.Inputs != nil {
		changes = c.Inputs.Changes
		more = c.Inputs.More
	} else if top > 0 && top < len(changes) {
		more = len(changes) - top
		changes = changes[:top]
	}
	columns := c.Columns()
	align := bytes.Repeat([]byte("r"), len(columns))
	for i, col := range columns {
		if col.Text {
			align[i] = 'l'
		}
	}
	t := layout.NewTable(string(align))
	add := func(cell func(Column) string) {
		cells := make([]string, len(columns))
		for i, col := range columns {
			cells[i] = cell(col)
			if c.Inputs != nil && i == 0 {
				cells[i] = layout.Shorten(cells[i], nameWidth)
			} else if c.Inputs != nil {
				cells[i] = layout.Shorten(cells[i], detailWidth)
			}
		}
		t.Add(cells...)
	}
	lines := func(changes []Change) {
		for i := range changes {
			add(func(col Column) string { return col.Cell(&changes[i]) })
		}
	}
	add(func(col Column) string { return col.Heading })
	if c.Inputs == nil && c.Elapsed != nil {
		lines([]Change{*c.Elapsed})
	}
	lines(changes)
	if more > 0 {
		t.Add(phrase.Others(more))
	}
	if c.Inputs == nil {
		lines(c.Totals)
	}

	b := bufio.NewWriter(w)
	t.Write(b)
	b.WriteString("\n")
	for _, note := range c.AllNotes() {
		b.WriteString(layout.Wrap(note, lineWidth) + "\n")
	}
	return b.Flush()
}

// A Column is one of a table of changes. Its cells are safe to print.
type Column struct {
	Heading string
	Cell    func(*Change) string
	// Text is false for a number.
	Text bool
}

// Columns returns those of the inputs, if they were compared, and otherwise of the timers.
func (c *Comparison) Columns() []Column {
	figure := column.Of(c.Metric).Name
	if c.Inputs != nil {
		figure = string(c.Inputs.Figure)
	}
	columns := []Column{
		{"name", (*Change).label, true},
		{"old " + figure, func(ch *Change) string { return ch.cost(&ch.Old) }, false},
		{"new " + figure, func(ch *Change) string { return ch.cost(&ch.New) }, false},
		{"delta", (*Change).delta, false},
		{"change", (*Change).percent, false},
	}
	if c.Tested {
		columns = append(columns, Column{"at least", (*Change).least, false})
	}
	if c.Inputs == nil && c.Metric != snapshot.Wall {
		columns = append(columns,
			Column{"old wall", func(ch *Change) string { return units.Duration(ch.Old.Wall) }, false},
			Column{"new wall", func(ch *Change) string { return units.Duration(ch.New.Wall) }, false})
	}
	if c.Inputs == nil || c.Inputs.Figure == Self {
		columns = append(columns, Column{"count", (*Change).counts, false})
	}
	if c.Inputs != nil {
		heading := "detail"
		if c.Inputs.Functions {
			heading = "function"
		}
		columns = append(columns, Column{heading, func(ch *Change) string { return clean.Printable(ch.Detail) }, true})
	}
	return columns
}

// AllNotes returns how to read the table, and then the Notes.
func (c *Comparison) AllNotes() (notes []string) {
	if c.Why != "" {
		notes = append(notes, "Elapsed time: "+c.Why)
	}
	if c.Tested {
		what := "Times"
		if c.Metric.InBytes() {
			what = "Sizes"
		}
		notes = append(notes, what+" are medians. "+
			`"at least" is the change that noise cannot explain, and ~ means that it could explain all.`)
	}
	if c.TooFewRuns() {
		notes = append(notes, fmt.Sprintf("Any of this may be noise: telling it from change takes %d runs on each side.", EnoughRuns))
	}
	if c.Inputs != nil && c.Inputs.Figure != Self {
		what := "input"
		if c.Inputs.Functions {
			what = "function"
		}
		notes = append(notes, fmt.Sprintf("Only the top few %ss of each pass are known. ? marks a side where the %[1]s is not among them, "+
			"and ≤ the most that it can have cost there.", what))
	} else if c.Inputs != nil && slices.ContainsFunc(c.Inputs.Changes, func(ch Change) bool { return ch.unknown() }) {
		notes = append(notes, "? marks a side whose timeline lacks some runs of the pass, so the input may have been one of those.")
	}
	return append(notes, c.Notes...)
}

// String describes the change in one line that is safe to print.
func (c *Change) String() string {
	change := c.percent()
	if c.Least != c.Delta() && !c.Noise {
		change += ", at least " + c.least()
	}
	return fmt.Sprintf("%s: %s -> %s (%s)", c.label(), c.cost(&c.Old), c.cost(&c.New), change)
}

func (c *Change) label() string {
	row := snapshot.Row{Key: snapshot.Key{Group: c.Group, Name: c.Name}, Builtin: c.Builtin}
	return row.Qualified()
}

func (c *Change) delta() string {
	switch {
	case c.AtLeast() && c.Delta() > 0:
		return "≥ +" + c.amount(c.Delta())
	case c.AtLeast():
		return "≤ " + c.amount(c.Delta())
	case c.unknown():
		return "?"
	case c.Delta() > 0:
		return "+" + c.amount(c.Delta())
	}
	return c.amount(c.Delta())
}

func (c *Change) percent() string {
	switch {
	case c.AtLeast() && !c.Noise && c.Old.Cost > 0:
		return "at least " + c.share(c.Delta())
	case c.AtLeast() && !c.Noise:
		return "new"
	case c.unknown():
		return "unknown"
	case c.Noise:
		return "~"
	case !c.Old.Present:
		return "new"
	case !c.New.Present:
		return "gone"
	case c.Delta() == 0:
		return "0.0%"
	case c.Old.Cost == 0:
		return "from 0"
	}
	return c.share(c.Delta())
}

func (c *Change) least() string {
	if c.Noise || c.unknown() || c.Old.Cost == 0 {
		return "-"
	}
	return c.share(c.Least)
}

func (c *Change) share(d int64) string {
	return fmt.Sprintf("%+.1f%%", 100*float64(d)/float64(c.Old.Cost))
}

func (c *Change) counts() string {
	before, after := number(c.Old.Count), number(c.New.Count)
	switch {
	case c.unknown():
		return "?"
	case before != after:
		return before + " -> " + after
	case c.Old.Count == 0:
		return "-"
	}
	return before
}

func (c *Change) cost(s *Side) string {
	switch {
	case s.Bounded && s.Cost > 0:
		return "≤ " + c.amount(s.Cost)
	case s.Unknown:
		return "?"
	case !s.Present:
		return "-"
	case s.Spread == "":
		return c.amount(s.Cost)
	}
	return c.amount(s.Cost) + " ±" + s.Spread
}

func (c *Change) amount(n int64) string { return column.Of(c.Metric).Unit.Format(n) }

func (c *Change) unknown() bool { return c.Old.Unknown || c.New.Unknown }

// AtLeast reports whether one side is unknown, and yet the change is surely no smaller than Delta.
func (c *Change) AtLeast() bool {
	return c.Old.Bounded && c.Delta() > 0 || c.New.Bounded && c.Delta() < 0
}

// Sure returns the delta, or 0 if that is noise or unknown.
func (c *Change) Sure() int64 {
	if c.Noise || c.unknown() && !c.AtLeast() {
		return 0
	}
	return c.Delta()
}

func number(n float64) string { return strconv.FormatFloat(math.Round(1000*n)/1000, 'f', -1, 64) }
