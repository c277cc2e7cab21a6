package view

import (
	"bufio"
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/analyze/figures"
	"github.com/passtime/passtime/internal/analyze/growth"
	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/render/layout"
	"github.com/passtime/passtime/internal/render/units"
	"github.com/passtime/passtime/internal/sampler/evidence"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/internal/snapshot/llvm"
	"github.com/passtime/passtime/internal/snapshot/tracefmt"
)

const (
	// maxNotes bounds each list of notes. The JSON has them all.
	maxNotes = 50
	// lineWidth is what the reports for people keep within, where they can.
	lineWidth = 120
)

// writeParagraph writes a line as a paragraph, unless it is empty.
func writeParagraph(b *bufio.Writer, line string) {
	if line != "" {
		b.WriteString(layout.Wrap(line, lineWidth) + "\n\n")
	}
}

// writeNotes writes what follows the tables in every whole report for people.
func (v *View) writeNotes(b *bufio.Writer) {
	writeList(b, "Growing faster than their inputs", v.Growers(), describeGrower)
	remarks := v.Remarks()
	if v.Sampled {
		remarks = slices.Insert(remarks, 0, v.precision())
	}
	for _, line := range remarks {
		b.WriteString(layout.Wrap(line, lineWidth) + "\n")
	}
	if v.Parallel() && v.Elapsed > 0 && v.Rows.Len > 0 {
		v.writeParallelism(b)
	} else if len(remarks) > 0 {
		b.WriteByte('\n')
	}
	writeList(b, "Open spans", v.Open, describeOpen)
	writeMissing(b, v.Problems)
	writeList(b, "Problems", v.Faults(), func(line string) string { return line })
}

// Parallel reports whether to give the rows' time over the elapsed time as the parallelism.
// A schedule knows better than wall time, which depends on where the program calls Wait.
func (v *View) Parallel() bool {
	return (v.Concurrent || v.Sampled && v.ProcessCPU > 0) && v.opts.Schedule == nil
}

func (v *View) writeParallelism(b *bufio.Writer) {
	work := v.Sum.Time(snapshot.Self)
	what := "work"
	if v.Sum.CPU() > 0 {
		work = v.Sum.CPU()
		what = "CPU time"
	}
	fmt.Fprintf(b, "Elapsed: %.4f seconds for %.4f seconds of %s (parallelism %.2f)\n\n",
		llvm.Seconds(v.Elapsed), llvm.Seconds(work), what, float64(work)/float64(v.Elapsed))
}

func describeOpen(span snapshot.OpenSpan) string {
	name := span.Label
	if span.Detail != "" {
		name += " [" + span.Detail + "]"
	}
	return fmt.Sprintf("goroutine %d: %s, open for %s", span.Goroutine, clean.Printable(name), units.Duration(span.Age))
}

// precision says how far samples can be trusted.
func (v *View) precision() string {
	line := "CPU time is sampled, so a row under 100ms is rough."
	switch {
	case v.Sum[snapshot.Allocated] > 0:
		line += " Allocation is an estimate, and rough in a row under 2% of it."
	case len(v.Functions) > 0:
		line += " Allocation is unknown: it needs a garbage collection, and a runtime.MemProfileRate above 0."
	}
	return line
}

// Faults returns a line for each misuse and each limit reached. The other problems have notes of their own.
func (v *View) Faults() (lines []string) {
	for _, p := range v.Problems {
		if p.Kind != tracefmt.MissingRuns && p.Kind != snapshot.Outlived && p.Kind != snapshot.Children {
			lines = append(lines, p.Text)
		}
	}
	return lines
}

// Remarks returns sentences on what the rows do not hold.
func (v *View) Remarks() (lines []string) {
	const worthSaying = 0.02
	lines = nonEmpty(v.remarkOnChildren())
	outlived, parts := v.timeOf(snapshot.Outlived)
	if outlived > 0 && float64(outlived) >= worthSaying*float64(v.Sum.CPU()) {
		lines = append(lines, fmt.Sprintf("%s is (unplaced) as it ran on goroutines whose span had ended, such as a pool's or "+
			"an iterator's%s. Start a span, or Attach to one, around each of their jobs.", units.Duration(outlived), parts))
	}
	rest := v.Unplaced.CPU() - outlived
	if rest >= enoughSamples*evidence.SamplePeriod/10 && float64(rest) >= 5*worthSaying*float64(v.Sum.CPU()) {
		lines = append(lines, units.Duration(rest)+" is (unplaced) as no sample says whose it is. "+
			"Threads that live only briefly, or that C code starts, are sampled too seldom.")
	}
	if bytes := v.Unplaced[snapshot.Allocated]; bytes > 0 && float64(bytes) >= worthSaying*float64(v.Sum[snapshot.Allocated]) {
		lines = append(lines, units.Bytes(bytes)+" is (unplaced): its call stacks are shared by several passes, "+
			"too deep for the profiler, or in code that no sample reached.")
	}
	return lines
}

func (v *View) remarkOnChildren() string {
	all, parts := v.timeOf(snapshot.Children)
	if all <= 0 {
		return ""
	}
	return fmt.Sprintf("Child processes used %s of CPU time, which is in no row%s.", units.Duration(all), parts)
}

// timeOf returns the time in the problems of one kind, and a phrase with the largest parts of it.
func (v *View) timeOf(kind string) (all time.Duration, parts string) {
	const listed = 3
	var named []snapshot.Problem
	for _, p := range v.Problems {
		if p.Kind != kind {
			continue
		}
		all += p.Duration
		if p.Name != "" {
			named = append(named, p)
		}
	}
	slices.SortStableFunc(named, func(a, b snapshot.Problem) int { return cmp.Compare(b.Duration, a.Duration) })
	separator := ": "
	for _, p := range named[:min(len(named), listed)] {
		parts += separator + units.Duration(p.Duration) + " from " + layout.Shorten(snapshot.Qualify(p.Group, p.Name), 30)
		separator = ", "
	}
	return all, parts
}

// SayGrowth returns a sentence on how a timer's runs grow with their size, and the exponent if the sentence gives it.
func (v *View) SayGrowth(k snapshot.Key) (sentence string, exponent float64) {
	switch finding, exponent := v.Growth(k); finding {
	case growth.Unknown:
		return "Too few runs or sizes to tell how it grows.", 0
	case growth.Flat:
		return "It is flat: a run takes about as long whatever its size.", 0
	case growth.Fast:
		return fmt.Sprintf("It grows faster than its inputs: a large run takes about size^%.1f.", exponent), exponent
	case growth.Modest:
		return fmt.Sprintf("A large run takes about size^%.1f.", exponent), exponent
	}
	return "It is not clear that it grows faster than its inputs: noise, or waiting for a core, may explain the slope.", 0
}

func describeGrower(g figures.Grower) string {
	const listed = 3
	line := fmt.Sprintf("%s takes about size^%.1f", g.Qualified(), g.Exponent)
	for _, in := range g.Largest[:min(len(g.Largest), listed)] {
		line += fmt.Sprintf("\n    size %d, %s: %s", in.Size, units.Duration(in.Max),
			layout.Shorten(clean.Printable(in.Name), lineWidth-40))
	}
	return line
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
