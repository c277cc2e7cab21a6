package report

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/render/layout"
	"github.com/passtime/passtime/internal/render/phrase"
	"github.com/passtime/passtime/internal/render/units"
	"github.com/passtime/passtime/internal/render/view"
	"github.com/passtime/passtime/internal/snapshot"
)

// A summary fits on one screen.
const summaryLines, summaryWidth = 35, 100

func (v *viewer) WriteSummary(w io.Writer) error {
	const mostPasses, leastPasses = 12, 3
	part := func(write func(*bufio.Writer)) []byte {
		var text bytes.Buffer
		b := bufio.NewWriter(&text)
		write(b)
		_ = b.Flush() // a Buffer does not fail
		return text.Bytes()
	}
	verdict, more, passes := part(v.WriteVerdict), part(v.writeMore), v.summaryRows()
	// What is least needed goes first, until the table has room.
	var all []byte
	for _, size := range [...]struct{ steps, waits, notes int }{{5, 3, 4}, {3, 2, 3}, {2, 1, 2}, {1, 1, 1}, {0, 0, 1}} {
		rest := part(func(b *bufio.Writer) {
			v.writeTopOfSchedule(b, size.steps, size.waits)
			v.writeWarnings(b, size.notes)
		})
		const frame = 3 // the headings, the rest and a blank line
		room := summaryLines - frame - bytes.Count(slices.Concat(verdict, rest, more), []byte("\n"))
		table := part(func(b *bufio.Writer) {
			v.writePasses(b, passes, min(max(leastPasses, room), cmp.Or(v.MostRows, mostPasses)))
		})
		all = slices.Concat(verdict, table, rest, more)
		if room >= min(len(passes), 2*leastPasses) {
			break
		}
	}
	_, err := w.Write(all)
	return err
}

// A summaryRow is a timer, a row of the schedule, or both.
type summaryRow struct {
	view.Line
	scheduled *schedule.Row
}

func (r *summaryRow) saving() time.Duration {
	if r.scheduled == nil || r.scheduled.Saving == nil {
		return 0
	}
	return *r.scheduled.Saving
}

// summaryRows returns those of all groups, with the ones that matter most first.
func (v *viewer) summaryRows() (rows []summaryRow) {
	index := map[snapshot.Key]int{}
	for _, r := range v.costliestTimers() {
		k := snapshot.Key{Group: r.Group, Name: r.Name}
		if _, ok := index[k]; !ok {
			index[k] = len(rows)
		}
		rows = append(rows, summaryRow{Line: v.line(r)})
	}
	if v.fix() == nil {
		return rows
	}
	for i := range v.Schedule.Rows {
		r := &v.Schedule.Rows[i]
		if at, ok := index[r.Key()]; ok {
			rows[at].scheduled = r
		} else if 100**r.Saving >= v.Schedule.Elapsed {
			rows = append(rows, summaryRow{view.Line{Key: r.Key(), Label: r.Name.Name, Run: unrecorded}, r})
		}
	}
	// A row matters for what a fix would save, or for the CPU time that it would free.
	cores, runs := time.Duration(max(1, v.Schedule.Cores)), time.Duration(v.Schedule.Others+1)
	weight := func(r *summaryRow) time.Duration { return max(r.saving(), r.Sums.CPU()/runs/cores/8) }
	slices.SortStableFunc(rows, func(a, b summaryRow) int { return cmp.Compare(weight(&b), weight(&a)) })
	return rows
}

// unrecorded is the Run of a line that only the schedule has.
const unrecorded = -1

// matters reports whether a row is worth a line of its own.
func (v *viewer) matters(r *summaryRow) bool {
	over := func(by snapshot.Metric, percent int64) bool {
		return r.Sums.Cost(by) > 0 && float64(r.Sums.Cost(by)) >= float64(percent)*float64(v.sum.Cost(by))/100
	}
	return r.Name != snapshot.Other && (over(v.by, 1) || over(snapshot.PeakMemory, 10) || v.fix() != nil && 200*r.saving() >= v.Schedule.Elapsed)
}

// writePasses writes a table of at most n rows, and one line for the rest.
func (v *viewer) writePasses(b *bufio.Writer, all []summaryRow, n int) {
	if len(all) == 0 {
		return
	}
	// The verdict may name the holder of the peak, so that keeps its place.
	var holder snapshot.Key
	if v.holder() != "" && n > 1 {
		holder = v.leader(snapshot.PeakMemory).key()
		n--
	}
	var (
		shown []summaryRow
		rest  view.Line
	)
	for i := range all {
		switch r := &all[i]; {
		case r.Key == holder:
			shown = append(shown, *r)
		case n > 0 && (v.matters(r) || i == 0):
			shown = append(shown, *r)
			n--
		default:
			rest.Sums.Add(r.Sums)
		}
	}
	columns := textColumns(view.Columns(v.sum, v.s.Sampled, false), v.by, v.sum, func(c *view.Column) bool {
		return c.AddsUp && (v.fix() == nil || c.Heading != "wait")
	})
	last, input := v.inputColumn(&view.Table{Len: len(shown), Line: func(i int) view.Line { return shown[i].Line }})
	t := layout.NewTable("lr" + strings.Repeat("r", len(columns)) + "l")
	t.Width = summaryWidth
	add := func(name, saving, input string, cell func(textColumn) string) {
		cells := []string{name}
		if v.fix() != nil {
			cells = append(cells, saving)
		}
		for _, c := range columns {
			cells = append(cells, cell(c))
		}
		t.Add(append(cells, input)...)
	}
	if v.fix() == nil {
		t.Align = "l" + t.Align[2:]
	} else {
		last = "input" // the one with most of the critical path, where a pass has one
	}
	add("name", "saving", last, func(c textColumn) string { return c.heading })
	for i := range shown {
		r := &shown[i]
		saving, on := "-", input(&r.Line)
		if s := r.scheduled; s != nil {
			saving = units.Duration(r.saving())
			if 10*s.DetailOnPath >= s.OnPath && s.Detail != "" {
				on = s.Detail
			}
		}
		add(snapshot.Qualify(r.Group, r.Label), saving, clean.Printable(on), func(c textColumn) string {
			if r.Run == unrecorded {
				return "-"
			}
			return c.cell(&r.Line)
		})
	}
	if len(shown) < len(all) {
		label := phrase.Others(len(all) - len(shown))
		if slices.ContainsFunc(all, func(r summaryRow) bool { return r.Name == snapshot.Other }) {
			label = "(the rest)"
		}
		add(label, "", "", func(c textColumn) string { return c.cell(&rest) })
	}
	t.Write(b)
	b.WriteByte('\n')
}

// writeTopOfSchedule writes the longest steps of the critical path, the largest waits and the forecast.
func (v *viewer) writeTopOfSchedule(b *bufio.Writer, steps, waits int) {
	s := v.Schedule
	if s == nil || steps == 0 {
		return
	}
	longest := slices.DeleteFunc(s.LongestSteps(steps), func(i int) bool { return 1000*s.Path[i].Duration < s.Elapsed })
	if len(longest) > 0 {
		b.WriteString(v.bold("Longest steps of the critical path") + "\n")
		t := layout.NewTable("rrl")
		t.Width = summaryWidth
		for _, i := range longest {
			step := &s.Path[i]
			t.Add(units.Duration(step.Duration), units.Share(step.Duration, s.Elapsed), strings.TrimSpace(layout.Shorten(step.Label(), passWidth)+"  "+clean.Printable(step.Detail)))
		}
		t.Write(b)
	}
	largest := slices.DeleteFunc(slices.Clone(s.Waits[:min(waits, len(s.Waits))]), func(w schedule.Wait) bool { return 100*w.Blocked < s.Elapsed })
	if len(largest) > 0 {
		b.WriteString(v.bold("Largest waits") + ", summed over goroutines\n")
		t := layout.NewTable("rl")
		t.Width = summaryWidth
		for _, w := range largest {
			const room, shortest = summaryWidth - len("  12345s  "), 12
			width := passWidth
			for width > shortest && layout.Width(w.Describe(width)) > room {
				width--
			}
			t.Add(units.Duration(w.Blocked), w.Describe(width))
		}
		t.Write(b)
	}
	if len(s.Forecast) > 0 {
		var parts []string
		for _, f := range s.Forecast {
			parts = append(parts, fmt.Sprintf("%d: %s", f.Cores, units.Duration(f.Elapsed)))
		}
		b.WriteString(v.bold("On cores") + " " + layout.Shorten(strings.Join(parts, "  "), summaryWidth-len("On cores ")) + "\n")
	}
	b.WriteByte('\n')
}

// writeWarnings writes the first n of the sentences that a reader must not miss.
func (v *viewer) writeWarnings(b *bufio.Writer, n int) {
	lines := []string{v.Caution()}
	if s := v.Schedule; s != nil {
		lines = append(lines, s.Withheld)
	}
	if problems := v.Problems(); len(problems) == 1 {
		lines = append(lines, "Problem: "+problems[0])
	} else if len(problems) > 1 {
		lines = append(lines, fmt.Sprintf("%d problems, such as: %s", len(problems), problems[0]))
	}
	if s := v.Schedule; s != nil {
		lines = append(lines, s.AllNotes()...)
	}
	lines = slices.DeleteFunc(append(lines, v.Remarks()...), func(line string) bool { return line == "" })
	for _, line := range lines[:min(n, len(lines))] {
		b.WriteString(layout.Warning(layout.Wrap(layout.Shorten(line, 5*summaryWidth/2), summaryWidth), v.Color) + "\n")
	}
}

// writeMore says how to see what the summary leaves out.
func (v *viewer) writeMore(b *bufio.Writer) {
	switch {
	case len(v.s.Rows) == 0 && v.Command != nil:
		b.WriteString("No pass was recorded. To add one: defer passtime.Start(\"name\").End(), and passtime.Flush() at exit.\n")
		return
	case len(v.s.Rows) == 0 && v.Schedule == nil:
		b.WriteString("No pass was recorded.\n")
		return
	case v.Schedule == nil && !v.Scheduled && v.Command == nil && v.s.Cores > 0:
		b.WriteString("What a fix would save is not known: record with -time-schedule=F, or use passtime run.\n")
	}
	b.WriteString(layout.Shorten("More: "+cmp.Or(clean.Printable(v.More), "-time-format=table"), summaryWidth) + "\n")
}
