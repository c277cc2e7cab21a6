// Package column describes each figure that a report can show, once for every writer: what it is
// called, what it means, its unit, and where in a line it is. A writer only chooses among them.
package column

import (
	"strconv"
	"time"

	"github.com/passtime/passtime/internal/analyze/figures"
	"github.com/passtime/passtime/internal/render/units"
	"github.com/passtime/passtime/internal/snapshot"
)

// A Unit says what a column's numbers are.
type Unit string

// The units.
const (
	Nanoseconds Unit = "ns"
	Bytes       Unit = "bytes"
	Number      Unit = "number"
)

// Format formats a number in the unit.
func (u Unit) Format(n int64) string {
	switch u {
	case Nanoseconds:
		return units.Duration(time.Duration(n))
	case Bytes:
		return units.Bytes(n)
	}
	return strconv.FormatInt(n, 10)
}

// A Column is one figure of every line.
type Column struct {
	// Name is also its heading, unless it was given another by [Column.As].
	Name, Hint string
	// Bench is its unit in Go's benchmark format, and Profile its sample type in pprof's.
	Bench, Profile string
	Unit           Unit
	// Metric is the one that the column shows, if any.
	Metric snapshot.Metric
	// Value returns false for a figure that is unknown.
	Value func(*figures.Line) (int64, bool)
	// AddsUp says that the sum of the lines means something.
	AddsUp bool
	// Minor columns are left out where there is little room.
	Minor bool

	heading string
	// A share shows the figure as a percentage of whole.
	share bool
	whole int64
}

// Heading returns what is printed above the column.
func (c *Column) Heading() string {
	if c.heading != "" {
		return c.heading
	}
	return c.Name
}

// As returns the column under another heading.
func (c Column) As(heading string) Column {
	c.heading = heading
	return c
}

// Cell returns the text of a line's figure.
func (c *Column) Cell(l *figures.Line) string {
	n, known := c.Value(l)
	switch {
	case !known:
		return "-"
	case c.share:
		return units.Share(n, c.whole)
	}
	return c.Unit.Format(n)
}

// WithShare returns the columns, and after that of a metric another with its share of whole.
func WithShare(columns []Column, by snapshot.Metric, whole int64) (all []Column) {
	for _, c := range columns {
		all = append(all, c)
		if c.Metric == by {
			all = append(all, Column{Name: c.Heading() + "%", Value: c.Value, AddsUp: true, share: true, whole: whole})
		}
	}
	return all
}

// Headings appends the heading of each column to cells.
func Headings(cells []string, columns []Column) []string {
	for i := range columns {
		cells = append(cells, columns[i].Heading())
	}
	return cells
}

// Cells appends a line's text in each column to cells.
func Cells(cells []string, columns []Column, l *figures.Line) []string {
	for i := range columns {
		cells = append(cells, columns[i].Cell(l))
	}
	return cells
}
