package diffview

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/passtime/passtime/internal/analyze/diff"
	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/render/column"
	"github.com/passtime/passtime/internal/render/units"
	"github.com/passtime/passtime/internal/snapshot"
)

// A Column is one of a table of changes. Its cells are safe to print.
type Column struct {
	Heading string
	Cell    func(*diff.Change) string
	// Value is what a number sorts by. It is nil for a column of names.
	Value func(*diff.Change) float64
}

// columns returns those that every table has, for costs that are called figure.
func (r *Report) columns(figure string) []Column {
	columns := []Column{{Heading: "name", Cell: label}}
	columns = append(columns, bySide(figure, cost, func(s *diff.Side) int64 {
		if s.Unknown && !s.Bounded {
			return 0
		}
		return s.Cost
	})...)
	columns = append(columns,
		Column{"delta", delta, func(c *diff.Change) float64 { return ifKnown(c, c.Delta()) }},
		Column{"change", percent, func(c *diff.Change) float64 { return float64(c.Sure()) / float64(max(1, c.Old.Cost)) }})
	if r.Tested {
		least := func(c *diff.Change) float64 { return ifKnown(c, c.Least()) / float64(max(1, c.Old.Cost)) }
		columns = append(columns, Column{"interval", interval, least})
	}
	return columns
}

func bySide(figure string, cell func(*diff.Change, *diff.Side) string, value func(*diff.Side) int64) []Column {
	of := func(name string, side func(*diff.Change) *diff.Side) Column {
		return Column{
			Heading: name + " " + figure,
			Cell:    func(c *diff.Change) string { return cell(c, side(c)) },
			Value:   func(c *diff.Change) float64 { return float64(value(side(c))) },
		}
	}
	return []Column{
		of("old", func(c *diff.Change) *diff.Side { return &c.Old }),
		of("new", func(c *diff.Change) *diff.Side { return &c.New }),
	}
}

func ifKnown(c *diff.Change, n int64) float64 {
	if c.Unknown() && !c.AtLeast() {
		return 0
	}
	return float64(n)
}

var countColumn = Column{"count", counts, func(c *diff.Change) float64 { return c.New.Count - c.Old.Count }}

func (r *Report) passColumns() []Column {
	columns := r.columns(column.Of(r.Metric).Name)
	if slices.ContainsFunc(r.Changes, func(c diff.Change) bool { return c.Waiting != 0 }) {
		columns = append(columns, Column{"waiting", waiting, func(c *diff.Change) float64 { return float64(c.Waiting) }})
	}
	if r.Metric != snapshot.Wall {
		wall := func(_ *diff.Change, s *diff.Side) string { return units.Duration(s.Wall) }
		columns = append(columns, bySide("wall", wall, func(s *diff.Side) int64 { return int64(s.Wall) })...)
	}
	return append(columns, countColumn)
}

func (r *Report) inputColumns() []Column {
	columns := r.columns(string(r.Inputs.Figure))
	if r.Inputs.Figure == diff.Self {
		columns = append(columns, countColumn)
	}
	detail := Column{Heading: "detail", Cell: func(c *diff.Change) string { return clean.Printable(c.Detail) }}
	if r.Inputs.Functions {
		detail.Heading = "function"
	}
	if r.Spanless {
		columns = columns[1:]
	}
	return append(columns, detail)
}

func label(c *diff.Change) string {
	if c.Group == "" {
		return clean.Printable(c.Name)
	}
	row := snapshot.Row{Key: snapshot.Key{Group: c.Group, Name: c.Name}, Builtin: c.Builtin}
	return row.Qualified()
}

func amount(metric snapshot.Metric, n int64) string { return column.Of(metric).Unit.Format(n) }

func signed(metric snapshot.Metric, n int64) string {
	if n > 0 {
		return "+" + amount(metric, n)
	}
	return amount(metric, n)
}

func cost(c *diff.Change, s *diff.Side) string {
	switch {
	case s.Bounded && s.Cost > 0:
		return "≤ " + amount(c.Metric, s.Cost)
	case s.Unknown:
		return "?"
	case !s.Present:
		return "-"
	}
	return amount(c.Metric, s.Cost)
}

func delta(c *diff.Change) string {
	switch {
	case c.AtLeast() && c.Delta() > 0:
		return "≥ " + signed(c.Metric, c.Delta())
	case c.AtLeast():
		return "≤ " + signed(c.Metric, c.Delta())
	case c.Unknown():
		return "?"
	}
	return signed(c.Metric, c.Delta())
}

func percent(c *diff.Change) string {
	switch {
	case c.AtLeast() && !c.Noise && c.Old.Cost > 0:
		return "at least " + share(c, c.Delta())
	case c.AtLeast() && !c.Noise:
		return "new"
	case c.Unknown():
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
	return share(c, c.Delta())
}

func interval(c *diff.Change) string {
	if c.Unknown() || c.Old.Cost == 0 {
		return "-"
	}
	return share(c, max(c.Low, -c.Old.Cost)) + " to " + share(c, c.High)
}

func share(c *diff.Change, part int64) string {
	return fmt.Sprintf("%+.1f%%", 100*float64(part)/float64(c.Old.Cost))
}

func waiting(c *diff.Change) string {
	if c.Waiting == 0 {
		return "-"
	}
	return signed(snapshot.Wall, int64(c.Waiting))
}

func counts(c *diff.Change) string {
	before := number(c.Old.Count)
	switch after := number(c.New.Count); {
	case c.Unknown():
		return "?"
	case before != after:
		return before + " -> " + after
	case c.Old.Count == 0:
		return "-"
	}
	return before
}

func number(n float64) string { return strconv.FormatFloat(math.Round(1000*n)/1000, 'f', -1, 64) }
