package view

import (
	"strconv"
	"time"

	"github.com/passtime/passtime/internal/render/units"
	"github.com/passtime/passtime/internal/snapshot"
)

// A Table describes some rows. There may be millions, so each line is made when it is asked for.
type Table struct {
	Len     int
	Line    func(i int) Line
	Columns []Column
}

// A Line is what is shown of one row.
type Line struct {
	snapshot.Key
	Run   int
	Label string
	Sums  snapshot.Sums
	// These are 0 if they are unknown. Mean is the self time of a run that ended.
	Mean, Max, P50, P90, P99 time.Duration
	// Slowest is the input of the longest run, and Costliest the one with the most CPU time, if that is known.
	Slowest, Costliest string
	// Running is the age of a run that is still open and longer than any that ended, or 0.
	Running      time.Duration
	RunningInput string
}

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
	// Name stays the same where Heading does not.
	Name, Heading, Hint string
	Unit                Unit
	// Metric is the one that the column shows, if any.
	Metric snapshot.Metric
	// Value returns false for a figure that is unknown.
	Value func(*Line) (int64, bool)
	// AddsUp says that the sum of the lines means something.
	AddsUp bool
	// Minor columns are left out where there is little room. Percentiles are also left out
	// where they can be shown as a plot.
	Minor, Percentile bool
}

// Cell returns the text of a line's figure.
func (c *Column) Cell(l *Line) string {
	if n, known := c.Value(l); known {
		return c.Unit.Format(n)
	}
	return "-"
}

// Columns returns those that are worth showing for some rows, given their sum.
func Columns(sum snapshot.Sums, sampled, percentiles bool) []Column {
	quantity := func(heading string, q snapshot.Quantity, unit Unit, metric snapshot.Metric, hint string) Column {
		return Column{Name: heading, Heading: heading, Hint: hint, Unit: unit, Metric: metric, AddsUp: true, Value: func(l *Line) (int64, bool) { return l.Sums[q], true }}
	}
	length := func(heading, hint string, of func(*Line) time.Duration) Column {
		return Column{Name: heading, Heading: heading, Hint: hint, Unit: Nanoseconds, Value: func(l *Line) (int64, bool) { return int64(of(l)), of(l) > 0 }}
	}
	var (
		count = quantity("count", snapshot.Count, Number, "", "Runs that ended")
		self  = quantity("self", snapshot.Self, Nanoseconds, snapshot.Wall, "Wall time as the innermost timer, summed over its runs")
		wait  = quantity("wait", snapshot.Wait, Nanoseconds, "", "Time as the innermost timer that was spent waiting, and is not work")
		total = quantity("total", snapshot.Total, Nanoseconds, "", "Its own wall time, and that of everything beneath")
		alloc = quantity("alloc", snapshot.Allocated, Bytes, snapshot.Memory, "Bytes allocated as the innermost timer, estimated")
		peak  = quantity("peak", snapshot.Peak, Bytes, snapshot.PeakMemory, "Of the live heap at its largest, the bytes that it allocated, estimated")
		cpu   = quantity("cpu", snapshot.User, Nanoseconds, snapshot.CPU, "CPU time as the innermost timer")
		mean  = length("mean", "Its own wall time for each run that ended", nil)
	)
	cpu.Value = func(l *Line) (int64, bool) { return int64(l.Sums.CPU()), true }
	mean.Value = func(l *Line) (int64, bool) { return int64(l.Mean), l.Sums[snapshot.Count] > 0 }
	total.AddsUp = false

	var columns []Column
	add := func(c Column, wanted bool) {
		if wanted {
			columns = append(columns, c)
		}
	}
	timed := !sampled || sum[snapshot.Self]+sum[snapshot.Count]+sum[snapshot.Wait] != 0
	if sampled {
		self.Heading, total.Minor, mean.Minor = "wall", true, true
	}
	add(count, !sampled)
	add(self, !sampled)
	add(cpu, sampled || sum.CPU() != 0)
	add(alloc, sum[snapshot.Allocated] != 0)
	add(peak, sum[snapshot.Peak] != 0)
	if !timed {
		return columns
	}
	add(count, sampled)
	add(self, sampled)
	add(wait, sum[snapshot.Wait] != 0)
	columns = append(columns, total, mean)
	for i, c := range []Column{
		length("p50", "", func(l *Line) time.Duration { return l.P50 }),
		length("p90", "", func(l *Line) time.Duration { return l.P90 }),
		length("p99", "", func(l *Line) time.Duration { return l.P99 }),
	} {
		c.Percentile, c.Minor = true, sampled && i == 1
		add(c, percentiles)
	}
	return append(columns, length("max", "The longest run, from start to end", func(l *Line) time.Duration { return l.Max }))
}
