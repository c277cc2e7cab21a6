package write

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/analyze/figures"
	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/render/column"
	"github.com/passtime/passtime/internal/render/layout"
	"github.com/passtime/passtime/internal/render/units"
	"github.com/passtime/passtime/internal/snapshot"
)

// Longer names and details are shortened, so that a line fits in 120 columns.
const (
	lineWidth   = 120
	nameWidth   = 60
	detailWidth = 90
	numberWidth = 9 // of a column, with the space before it
)

// shortName returns the name of a timer over all its instances.
func shortName(r *snapshot.Row) string {
	short := snapshot.Row{Key: r.Key, Label: layout.Shorten(r.Name, nameWidth), Builtin: r.Builtin}
	return short.Qualified()
}

// writeDetails lists the costliest inputs of each timer, and then of all.
func writeDetails(w io.Writer, s *analyze.Summary) error {
	b := bufio.NewWriter(w)
	inputs := s.Inputs()
	missing := s.MissingRuns()
	if len(inputs.Timers) == 0 {
		b.WriteString("No span has a detail.\n")
		return b.Flush()
	}
	writeCaution(b, s)
	for _, t := range inputs.Timers {
		r := t.Row
		b.WriteString(shortName(r) + ": ")
		if cpu := r.Sums.CPU(); cpu > 0 {
			b.WriteString(units.Duration(cpu) + " cpu, ")
		}
		fmt.Fprintf(b, "%s self, %s total, %d run(s)",
			units.Duration(r.Sums.Time(snapshot.Self)), units.Duration(r.Sums.Time(snapshot.Total)), r.Sums[snapshot.Count])
		if n := missing[r.Key]; n > 0 {
			fmt.Fprintf(b, ", and %d more that the traces left out", n)
		}
		if t.TopFew {
			b.WriteString("; no timeline, so only the top few inputs")
		} else if t.Unlisted > 0 {
			fmt.Fprintf(b, "; elapsed, self and count lack %d of them", t.Unlisted)
		}
		b.WriteByte('\n')
		writeInputs(b, t)
		b.WriteByte('\n')
	}
	if len(inputs.Timers) > 1 {
		writeOverall(b, inputs)
	}
	if s.Snapshot.Sampled {
		b.WriteString("CPU time is sampled, so an input under 50ms may be listed by chance.\n")
	}
	return b.Flush()
}

func writeCaution(b *bufio.Writer, s *analyze.Summary) {
	if line := s.Caution(); line != "" {
		b.WriteString(layout.Wrap(line, lineWidth) + "\n\n")
	}
}

// writeInputs has a column for each figure that is known of any input.
func writeInputs(b *bufio.Writer, t analyze.TimerInputs) {
	lines := make([]figures.Line, len(t.Inputs))
	for i := range lines {
		lines[i] = inputLine(&t.Inputs[i])
	}
	// An input's figure is 0 if it is unknown.
	known := func(c *column.Column, l *figures.Line) bool {
		n, _ := c.Value(l)
		return n != 0
	}
	var columns []column.Column
	for _, c := range []column.Column{column.CPU, column.Elapsed, column.Self, column.Count, column.Max, column.OpenFor, column.Size} {
		for i := range lines {
			if known(&c, &lines[i]) {
				columns = append(columns, c)
				break
			}
		}
	}
	table := layout.NewTable(strings.Repeat("r", len(columns)) + "l")
	table.Add(append(column.Headings(nil, columns), "detail")...)
	details := shortDetails(t.Inputs, func(in *analyze.Input) string { return in.Detail }, detailWidth-numberWidth*max(0, len(columns)-3))
	for i := range lines {
		cells := column.Cells(nil, columns, &lines[i])
		for at := range columns {
			if !known(&columns[at], &lines[i]) {
				cells[at] = "-"
			}
		}
		table.Add(append(cells, details[i])...)
	}
	table.Write(b)
}

// shortDetails returns the details of a list as they are printed.
func shortDetails[T any](inputs []T, detail func(*T) string, width int) []string {
	details := make([]string, len(inputs))
	for i := range inputs {
		details[i] = clean.Printable(detail(&inputs[i]))
	}
	return layout.ShortenApart(details, width)
}

func inputLine(in *analyze.Input) figures.Line {
	l := figures.Line{Running: in.Open, Size: in.Size}
	l.Sums = snapshot.Sums{
		snapshot.Count:   in.Count,
		snapshot.Elapsed: int64(in.Elapsed),
		snapshot.Self:    int64(in.Self),
		snapshot.User:    int64(in.CPU),
	}
	if in.Count == 0 { // or the timeline has said more
		l.Longest.Length = in.Max
	}
	return l
}

func writeOverall(b *bufio.Writer, inputs *analyze.Inputs) {
	const timerWidth = 30
	if len(inputs.Overall) == 0 {
		return
	}
	b.WriteString("Costliest inputs over all passes")
	heading := "self"
	if inputs.TopFew {
		b.WriteString(": at least this much, from the top few of each")
		heading = "wall"
	}
	if inputs.ByCPU {
		heading = "cpu"
	}
	b.WriteByte('\n')
	headings := []string{"whole", heading, "most", "in", "detail"}
	from := 1
	if analyze.Nested(inputs.Overall) {
		from = 0
	}
	t := layout.NewTable("rrrll"[from:])
	t.Add(headings[from:]...)
	width := detailWidth - timerWidth + from*numberWidth
	details := shortDetails(inputs.Overall, func(in *analyze.OverallInput) string { return in.Detail }, width)
	for i, in := range inputs.Overall {
		timer := layout.Shorten(shortName(&snapshot.Row{Key: in.Key}), timerWidth)
		cells := []string{units.Duration(in.Whole), units.Duration(in.Time), units.Duration(in.Part), timer, details[i]}
		t.Add(cells[from:]...)
	}
	t.Write(b)
}
