package view

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/passtime/passtime/internal/analyze/figures"
	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/analyze/verdict"
	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/render/column"
	"github.com/passtime/passtime/internal/render/layout"
	"github.com/passtime/passtime/internal/render/phrase"
	"github.com/passtime/passtime/internal/render/units"
	"github.com/passtime/passtime/internal/sampler/evidence"
	"github.com/passtime/passtime/internal/snapshot"
)

// A summary fits on one screen.
const (
	summaryLines = 35
	summaryWidth = 100
)

// WriteSummary writes the verdict and the passes that matter, on one screen.
func (v *View) WriteSummary(w io.Writer) error {
	const (
		mostPasses  = 12
		leastPasses = 3
	)
	part := func(write func(*bufio.Writer)) []byte {
		var text bytes.Buffer
		b := bufio.NewWriter(&text)
		write(b)
		_ = b.Flush() // a Buffer does not fail
		return text.Bytes()
	}
	head := part(v.WriteVerdict)
	more := part(v.writeMore)
	passes := v.summaryRows()
	// The functions of a program with no pass take the table's place.
	calls := part(func(b *bufio.Writer) { v.WriteCalls(b, cmp.Or(v.opts.MostRows, mostPasses)) })
	hasPasses := v.evidence.HasPasses()
	if len(calls) > 0 && !hasPasses {
		passes = nil
	}
	// What is least needed goes first, until the table has room.
	var all []byte
	type lengths struct{ steps, waits, notes, calls int }
	for _, size := range [...]lengths{{5, 3, 4, 5}, {3, 2, 3, 4}, {2, 1, 2, 3}, {1, 1, 1, 0}, {0, 0, 1, 0}} {
		if hasPasses {
			calls = part(func(b *bufio.Writer) { v.WriteCalls(b, size.calls) })
		}
		rest := part(func(b *bufio.Writer) {
			b.Write(calls)
			v.WriteGo(b, size.steps, 2, v.Elapsed/100)
			v.writeTopOfSchedule(b, size.steps, size.waits)
			v.writeWarnings(b, size.notes)
		})
		const frame = 3 // the headings, the rest and a blank line
		room := summaryLines - frame - bytes.Count(slices.Concat(head, rest, more), []byte("\n"))
		table := part(func(b *bufio.Writer) {
			v.writePasses(b, passes, min(max(leastPasses, room), cmp.Or(v.opts.MostRows, mostPasses)))
		})
		all = slices.Concat(head, table, rest, more)
		if room >= min(len(passes), 2*leastPasses) {
			break
		}
	}
	_, err := w.Write(all)
	return err
}

// A summaryRow is a timer, a row of the schedule, or both.
type summaryRow struct {
	figures.Line
	scheduled *schedule.Row
	// unrecorded says that only the schedule has it.
	unrecorded bool
}

func (r *summaryRow) saving() time.Duration {
	if r.scheduled == nil {
		return 0
	}
	saving, _ := r.scheduled.Rank()
	return saving
}

// bySaving reports whether the summary goes by what a fix would save.
func (v *View) bySaving() bool { return v.verdict().Fix != nil }

// summaryRows returns those of all groups, with the ones that matter most first.
func (v *View) summaryRows() (rows []summaryRow) {
	index := map[snapshot.Key]int{}
	for i, r := range v.Timers(v.By).All() {
		k := snapshot.ByName(r.Key)
		if _, ok := index[k]; !ok {
			index[k] = i
		}
		rows = append(rows, summaryRow{Line: v.Line(r)})
	}
	if overdue := v.verdict().Overdue; overdue != nil {
		at := index[snapshot.ByName(overdue.Pass.Key)]
		rows = slices.Concat(rows[at:at+1], rows[:at], rows[at+1:])
	}
	if !v.bySaving() {
		return rows
	}
	s := v.opts.Schedule
	for i := range s.Rows {
		r := &s.Rows[i]
		if at, ok := index[r.Key()]; ok {
			rows[at].scheduled = r
		} else if 100*r.MostSaving() >= s.Elapsed {
			rows = append(rows, summaryRow{Line: figures.Line{Row: snapshot.Row{Key: r.Key()}}, scheduled: r, unrecorded: true})
		}
	}
	// A row matters for what a fix would save, or for the CPU time that it would free.
	cores := time.Duration(max(1, s.Cores))
	weight := func(r *summaryRow) time.Duration { return max(r.saving(), r.Sums.CPU()/cores/8) }
	slices.SortStableFunc(rows, func(a, b summaryRow) int { return cmp.Compare(weight(&b), weight(&a)) })
	return rows
}

// answersWithoutSamples reports whether there are too few to rank by, and the schedule needs none for its verdict.
func (v *View) answersWithoutSamples() bool {
	fix := v.verdict().Fix
	return fix != nil && v.Sampled && v.Sum.CPU() < enoughSamples*evidence.SamplePeriod
}

// matters reports whether a row is worth a line of its own.
func (v *View) matters(r *summaryRow) bool {
	over := func(by snapshot.Metric, percent int64) bool {
		return r.Sums.Cost(by) > 0 && float64(r.Sums.Cost(by)) >= float64(percent)*float64(v.Sum.Cost(by))/100
	}
	saves := r.scheduled != nil && !verdict.Negligible(r.scheduled.MostSaving(), v.opts.Schedule.Elapsed)
	if r.IsOutside() && v.answersWithoutSamples() {
		return over(snapshot.PeakMemory, 10) && r.Name != snapshot.Unplaced
	}
	return !r.IsOther() && (saves || over(v.By, 1) || over(snapshot.PeakMemory, 10))
}

// choosePasses returns at most n rows, and the sum of the rest.
func (v *View) choosePasses(all []summaryRow, n int) (shown []summaryRow, rest figures.Line) {
	// The verdict may name the holder of the peak, so that keeps its place.
	holder := v.verdict().Holder
	keepsPlace := holder != nil && n > 1
	if keepsPlace {
		n--
	}
	for i := range all {
		switch r := &all[i]; {
		case keepsPlace && r.Key == holder.Pass.Key:
			shown = append(shown, *r)
		case n > 0 && (v.matters(r) || i == 0):
			shown = append(shown, *r)
			n--
		default:
			rest.Add(&r.Row)
		}
	}
	return shown, rest
}

// writePasses writes a table of at most n rows, and one line for the rest.
func (v *View) writePasses(b *bufio.Writer, all []summaryRow, n int) {
	if len(all) == 0 {
		return
	}
	shown, rest := v.choosePasses(all, n)
	columns := slices.DeleteFunc(column.ForRows(v.Sum, v.Sampled, false), func(c column.Column) bool {
		return !c.AddsUp || v.bySaving() && c.Name == column.Wait.Name
	})
	columns = column.WithShare(columns, v.By, v.Sum.Cost(v.By))
	inputHeading, inputOf := v.inputColumn(len(shown), func(i int) figures.Line { return shown[i].Line })
	numbers := len(columns)
	if v.bySaving() {
		numbers++
		inputHeading = "input" // the one with most of the critical path, where a pass has one
	}
	t := layout.NewTable("l" + strings.Repeat("r", numbers) + "l")
	t.Width = summaryWidth
	add := func(name, saving string, cells []string, input string) {
		first := []string{name}
		if v.bySaving() {
			first = append(first, saving)
		}
		t.Add(slices.Concat(first, cells, []string{input})...)
	}
	add("name", "saving", column.Headings(nil, columns), inputHeading)
	for i := range shown {
		r := &shown[i]
		saving := "-"
		input := inputOf(&r.Line)
		if r.scheduled != nil {
			saving = r.scheduled.SavingText()
			input = cmp.Or(verdict.InputOnPath(r.scheduled), input)
		}
		cells := column.Cells(nil, columns, &r.Line)
		if r.unrecorded {
			cells = slices.Repeat([]string{"-"}, len(columns))
		}
		add(r.Qualified(), saving, cells, clean.Printable(input))
	}
	if len(shown) < len(all) {
		label := phrase.Others(len(all) - len(shown))
		if slices.ContainsFunc(all, func(r summaryRow) bool { return r.IsOther() }) {
			label = "(the rest)"
		}
		cells := column.Cells(nil, columns, &rest)
		for i := range columns {
			if !v.addsUp(&columns[i]) {
				cells[i] = ""
			}
		}
		add(label, "", cells, "")
	}
	t.Write(b)
	b.WriteByte('\n')
}

// writeTopOfSchedule writes the longest steps of the critical path, the largest waits and the forecast.
func (v *View) writeTopOfSchedule(b *bufio.Writer, steps, waits int) {
	s := v.opts.Schedule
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
			what := layout.Shorten(step.Label(), passWidth) + "  " + clean.Printable(step.Detail)
			t.Add(units.Duration(step.Duration), units.Share(step.Duration, s.Elapsed), strings.TrimSpace(what))
		}
		t.Write(b)
	}
	largest := slices.DeleteFunc(slices.Clone(s.Waits), func(w schedule.Wait) bool { return 100*w.Cost < s.Elapsed })
	slices.SortStableFunc(largest, func(a, b schedule.Wait) int { return cmp.Compare(b.Cost, a.Cost) })
	largest = largest[:min(waits, len(largest))]
	if len(largest) > 0 {
		b.WriteString(v.bold("Largest waits") + ", by how long they held up the critical path\n")
		t := layout.NewTable("rl")
		t.Width = summaryWidth
		for _, w := range largest {
			const (
				room     = summaryWidth - len("  12345s  ")
				shortest = 12
			)
			width := passWidth
			for width > shortest && layout.Width(w.Describe(width)) > room {
				width--
			}
			t.Add(units.Duration(w.Cost), w.Describe(width))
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
func (v *View) writeWarnings(b *bufio.Writer, n int) {
	lines := []string{v.Caution()}
	remarks := v.Remarks()
	if v.answersWithoutSamples() {
		lines = nil
		remarks = []string{v.remarkOnChildren()}
	}
	if s := v.opts.Schedule; s != nil {
		lines = append(lines, s.Withheld)
	}
	if problems := v.Faults(); len(problems) == 1 {
		lines = append(lines, "Problem: "+problems[0])
	} else if len(problems) > 1 {
		lines = append(lines, fmt.Sprintf("%d problems, such as: %s", len(problems), problems[0]))
	}
	if s := v.opts.Schedule; s != nil {
		lines = append(lines, s.AllNotes()...)
	}
	lines = nonEmpty(append(lines, remarks...)...)
	for _, line := range lines[:min(n, len(lines))] {
		b.WriteString(layout.Warning(layout.Wrap(layout.Shorten(line, 5*summaryWidth/2), summaryWidth), v.opts.Color) + "\n")
	}
}

// writeMore says how to see what the summary leaves out.
func (v *View) writeMore(b *bufio.Writer) {
	switch {
	case v.Rows.Len == 0 && v.opts.Command != nil:
		b.WriteString("No pass was recorded. To add one: defer passtime.Start(\"name\").End()\n")
		return
	case v.Rows.Len == 0 && v.opts.Schedule == nil:
		b.WriteString("No pass was recorded.\n")
		return
	case v.opts.Schedule == nil && !v.opts.Scheduled && !v.opts.Live && v.opts.Command == nil && v.Cores > 0:
		b.WriteString("What a fix would save is not known: record with -time-schedule=F, or use passtime run.\n")
	}
	more := "More: " + cmp.Or(clean.Printable(v.opts.More), "-time-format=table")
	if len(more) > summaryWidth { // a command that is shortened cannot be pasted
		more = "More: give passtime the flag -format=table"
	}
	b.WriteString(more + "\n")
}
