package write

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/render/layout"
	"github.com/passtime/passtime/internal/render/units"
	"github.com/passtime/passtime/internal/snapshot"
)

// Longer names and details are shortened, so that a line fits in 120 columns.
const lineWidth, nameWidth, detailWidth = 120, 60, 90

func shortName(t snapshot.Key) string {
	return snapshot.Qualify(t.Group, layout.Shorten(t.Name, nameWidth))
}

// writeDetails lists the costliest inputs of each timer, and then of all.
func writeDetails(w io.Writer, s *analyze.Summary) error {
	b := bufio.NewWriter(w)
	inputs, missing := s.Inputs(), s.MissingRuns()
	if len(inputs.Timers) == 0 {
		b.WriteString("No span has a detail.\n")
		return b.Flush()
	}
	writeCaution(b, s)
	for _, t := range inputs.Timers {
		r := t.Row
		b.WriteString(shortName(analyze.TimerOf(r)) + ": ")
		if cpu := analyze.Rows.Get(r).CPU(); cpu > 0 {
			b.WriteString(units.Duration(cpu) + " cpu, ")
		}
		fmt.Fprintf(b, "%s self, %s total, %d run(s)", units.Duration(r.Self), units.Duration(r.Total), r.Count)
		if n := missing[analyze.TimerOf(r)]; n > 0 {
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
	type column struct {
		heading string
		of      func(analyze.Input) int64
		format  func(int64) string
	}
	duration := func(n int64) string { return units.Duration(time.Duration(n)) }
	number := func(n int64) string { return strconv.FormatInt(n, 10) }
	columns := slices.DeleteFunc([]column{
		{"cpu", func(in analyze.Input) int64 { return int64(in.CPU) }, duration},
		{"elapsed", func(in analyze.Input) int64 { return int64(in.Elapsed) }, duration},
		{"self", func(in analyze.Input) int64 { return int64(in.Self) }, duration},
		{"count", func(in analyze.Input) int64 { return in.Count }, number},
		{"max", func(in analyze.Input) int64 {
			if in.Count > 0 { // the timeline has said more
				return 0
			}
			return int64(in.Max)
		}, duration},
		{"open for", func(in analyze.Input) int64 { return int64(in.Open) }, duration},
		{"size", func(in analyze.Input) int64 { return int64(in.Size) }, number},
	}, func(c column) bool {
		return !slices.ContainsFunc(t.Inputs, func(in analyze.Input) bool { return c.of(in) != 0 })
	})
	grid := layout.Layout{Align: strings.Repeat("r", len(columns)) + "l"}
	grid.Write(b, len(t.Inputs)+1, func(line int, cells []string) {
		for i, c := range columns {
			cells[i] = c.heading
			if line > 0 {
				cells[i] = "-"
				if n := c.of(t.Inputs[line-1]); n != 0 {
					cells[i] = c.format(n)
				}
			}
		}
		cells[len(columns)] = "detail"
		if line > 0 {
			cells[len(columns)] = clean.Printable(layout.Shorten(t.Inputs[line-1].Detail, detailWidth-9*max(0, len(columns)-3)))
		}
	})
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
	t := layout.NewTable("rrll")
	t.Add(heading, "most", "in", "detail")
	for _, in := range inputs.Overall {
		t.Add(units.Duration(in.Time), units.Duration(in.Part), layout.Shorten(shortName(in.Key), timerWidth), clean.Printable(layout.Shorten(in.Detail, detailWidth-timerWidth+9)))
	}
	t.Write(b)
}
