package report

import (
	"bufio"
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/render/layout"
	"github.com/passtime/passtime/internal/render/units"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/internal/snapshot/tracefmt"
)

const (
	// maxNotes bounds each list of notes. The JSON has them all.
	maxNotes = 50
	// lineWidth is what the reports for people keep within, where they can.
	lineWidth = 120
	// A timer with less than this share of the work is not costly.
	costlyShare = 0.02
)

// writeParagraph writes a line as a paragraph, unless it is empty.
func writeParagraph(b *bufio.Writer, line string) {
	if line != "" {
		b.WriteString(layout.Wrap(line, lineWidth) + "\n\n")
	}
}

// writeNotes writes what follows the tables in every whole report for people.
func (v *viewer) writeNotes(b *bufio.Writer) {
	s := v.s
	v.writeGrowth(b)
	remarks := v.Remarks()
	if s.Sampled {
		remarks = slices.Insert(remarks, 0, v.precision())
	}
	for _, line := range remarks {
		b.WriteString(layout.Wrap(line, lineWidth) + "\n")
	}
	// The schedule knows better than wall time, which depends on where the program calls Wait.
	if (s.Concurrent || s.Sampled && s.ProcessCPU > 0) && s.Elapsed > 0 && len(s.Rows) > 0 && v.Schedule == nil {
		work, what := v.sum.Time(snapshot.Self), "work"
		if v.sum.CPU() > 0 {
			work, what = v.sum.CPU(), "CPU time"
		}
		fmt.Fprintf(b, "Elapsed: %.4f seconds for %.4f seconds of %s (parallelism %.2f)\n\n", seconds(s.Elapsed), seconds(work), what, float64(work)/float64(s.Elapsed))
	} else if len(remarks) > 0 {
		b.WriteByte('\n')
	}

	var open []OpenSpan
	for _, p := range s.Processes {
		open = append(open, p.Open...)
	}
	writeList(b, "Open spans", open, func(o OpenSpan) string {
		name := o.Label
		if input := cmp.Or(o.Detail, o.Input); input != "" {
			name += " [" + input + "]"
		}
		return fmt.Sprintf("goroutine %d: %s, open for %s", o.Goroutine, clean.Printable(name), units.Duration(o.Age))
	})
	writeMissing(b, s.Problems)
	writeList(b, "Problems", v.Problems(), func(line string) string { return line })
}

// precision says how far samples can be trusted.
func (v *viewer) precision() string {
	line := "CPU time is sampled, so a row under 100ms is rough."
	switch {
	case v.sum[snapshot.Allocated] > 0:
		line += " Allocation is an estimate, and rough in a row under 2% of it."
	case len(v.s.Functions) > 0:
		line += " Allocation is unknown: it needs a garbage collection, and a runtime.MemProfileRate above 0."
	}
	return line
}

func (v *viewer) Problems() (lines []string) {
	for _, p := range v.s.Problems {
		if p.Kind != tracefmt.MissingRuns && p.Kind != snapshot.Outlived && p.Kind != snapshot.Children {
			lines = append(lines, p.String())
		}
	}
	return lines
}

func (v *viewer) Remarks() (lines []string) {
	const worthSaying = 0.02
	if all, parts := v.timeOf(snapshot.Children); all > 0 {
		lines = append(lines, fmt.Sprintf("Child processes used %s of CPU time, which is in no row%s.", units.Duration(all), parts))
	}
	outlived, parts := v.timeOf(snapshot.Outlived)
	if outlived > 0 && float64(outlived) >= worthSaying*float64(v.sum.CPU()) {
		lines = append(lines, fmt.Sprintf("%s is (unplaced) as it ran on goroutines whose span had ended, such as a pool's or an iterator's%s. Start a span, or Attach to one, around each of their jobs.",
			units.Duration(outlived), parts))
	}
	if rest := v.unplaced.CPU() - outlived; rest >= enoughSamples*samplePeriod/10 && float64(rest) >= 5*worthSaying*float64(v.sum.CPU()) {
		lines = append(lines, units.Duration(rest)+" is (unplaced) as no sample says whose it is. Threads that live only briefly, or that C code starts, are sampled too seldom.")
	}
	if bytes := v.unplaced[snapshot.Allocated]; bytes > 0 && float64(bytes) >= worthSaying*float64(v.sum[snapshot.Allocated]) {
		lines = append(lines, units.Bytes(bytes)+" is (unplaced): its call stacks are shared by several passes, too deep for the profiler, or in code that no sample reached.")
	}
	return lines
}

// timeOf returns the time in the problems of one kind, and a phrase with the largest parts of it.
func (v *viewer) timeOf(kind ProblemKind) (all time.Duration, parts string) {
	const listed = 3
	var named []Problem
	for _, p := range v.s.Problems {
		if p.Kind != kind {
			continue
		}
		all += p.Duration
		if p.Name != "" {
			named = append(named, p)
		}
	}
	slices.SortStableFunc(named, func(a, b Problem) int { return cmp.Compare(b.Duration, a.Duration) })
	separator := ": "
	for _, p := range named[:min(len(named), listed)] {
		parts += separator + units.Duration(p.Duration) + " from " + layout.Shorten(snapshot.Qualify(p.Group, p.Name), 30)
		separator = ", "
	}
	return all, parts
}

// onCore returns the least time for which a timer's runs were on a core. Without its own CPU
// time, all the waiting in the process may have been its own.
func (v *viewer) onCore(r *Row) time.Duration {
	s, all := v.s, v.sum.Time(snapshot.Self)
	switch {
	case s.Sampled || v.sum.CPU() > 0:
		return r.User + r.System
	case s.ProcessCPU > 0:
		return r.Self - (all - s.ProcessCPU)
	case s.Concurrent && s.Cores > 0 && s.Elapsed > 0 && len(s.Processes) <= 1:
		return r.Self - (all - time.Duration(s.Cores)*s.Elapsed)
	}
	return r.Self
}

// superlinear reports whether a timer surely grows faster than its inputs.
func (v *viewer) superlinear(d *Distribution) bool {
	if !d.superlinear() {
		return false
	}
	r := v.byTimer()[d.key()]
	return r != nil && !d.crowded(r.Self, v.onCore(r))
}

func (v *viewer) Growth(k snapshot.Key) (finding string, exponent float64) {
	switch d := v.distributions[k]; {
	case d == nil || pointsOf(d.Sizes) == nil:
		return "Too few runs or sizes to tell how it grows.", 0
	case d.flat():
		return "It is flat: a run takes about as long whatever its size.", 0
	case v.superlinear(d):
		return fmt.Sprintf("It grows faster than its inputs: a large run takes about size^%.1f.", d.Growth), d.Growth
	case d.Growth < surelyAbove:
		return fmt.Sprintf("A large run takes about size^%.1f.", d.Growth), d.Growth
	}
	return "It is not clear that it grows faster than its inputs: noise, or waiting for a core, may explain the slope.", 0
}

// writeGrowth points out the costly timers that grow clearly faster than their inputs.
func (v *viewer) writeGrowth(b *bufio.Writer) {
	const largest = 3
	by := snapshot.Metric("").Or(v.s.Sampled || v.sum.CPU() > 0)
	cost := func(d *Distribution) int64 { return v.byTimer()[d.key()].sums().Cost(by) }
	var costly []*Distribution
	for i := range v.s.Distributions {
		if d := &v.s.Distributions[i]; v.superlinear(d) && float64(cost(d)) >= costlyShare*float64(v.sum.Cost(by)) {
			costly = append(costly, d)
		}
	}
	slices.SortStableFunc(costly, func(a, b *Distribution) int { return cmp.Compare(cost(b), cost(a)) })
	writeList(b, "Growing faster than their inputs", costly, func(d *Distribution) string {
		line := fmt.Sprintf("%s takes about size^%.1f", snapshot.Qualify(d.Group, v.byTimer()[d.key()].label()), d.Growth)
		sized := slices.DeleteFunc(slices.Clone(v.inputs[d.key()]), func(in Input) bool { return in.Size == 0 })
		slices.SortStableFunc(sized, func(a, b Input) int { return cmp.Compare(b.Size, a.Size) })
		for _, in := range sized[:min(len(sized), largest)] {
			line += fmt.Sprintf("\n    size %d, %s: %s", in.Size, units.Duration(in.Max), layout.Shorten(clean.Printable(in.Detail), lineWidth-40))
		}
		return line
	})
}

func writeList[T any](b *bufio.Writer, heading string, items []T, describe func(T) string) {
	if len(items) == 0 {
		return
	}
	b.WriteString(heading + ":\n")
	for _, item := range items[:min(len(items), maxNotes)] {
		b.WriteString("  " + describe(item) + "\n")
	}
	if len(items) > maxNotes {
		fmt.Fprintf(b, "  and %d more\n", len(items)-maxNotes)
	}
	b.WriteByte('\n')
}
