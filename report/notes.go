package report

import (
	"bufio"
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/rules"
	"github.com/passtime/passtime/internal/text"
)

const (
	// maxNotes bounds each list of notes. The JSON has them all.
	maxNotes = 50
	// lineWidth is what the reports for people keep within, where they can.
	lineWidth = 120
	// A timer with less than this share of the work is not costly.
	costlyShare = 0.02
)

// writeCaution writes a line as a paragraph, unless it is empty.
func writeCaution(b *bufio.Writer, line string) {
	if line == "" {
		return
	}
	b.WriteString(text.Wrap(line, lineWidth) + "\n\n")
}

// writeNotes writes what follows the tables in every report for people. sum is the rows'.
func writeNotes(b *bufio.Writer, s *Snapshot, sum *Row) {
	writeGrowth(b, s, sum)
	if s.Sampled {
		allocation := "Allocation is an estimate, and rough in a row under 2% of it."
		if sum.Allocated == 0 {
			allocation = "Allocation is unknown: it needs a garbage collection, and a runtime.MemProfileRate above 0."
		}
		b.WriteString(text.Wrap("CPU time is sampled, so a row under 100ms is rough. "+allocation, lineWidth) + "\n")
	}
	if (s.Concurrent || s.Sampled && s.ProcessCPU > 0) && s.Elapsed > 0 && len(s.Rows) > 0 {
		work, what := sum.Self, "work"
		if sum.cpu() > 0 {
			work, what = sum.cpu(), "CPU time"
		}
		fmt.Fprintf(b, "Elapsed: %.4f seconds for %.4f seconds of %s (parallelism %.2f)\n\n", seconds(s.Elapsed), seconds(work), what, float64(work)/float64(s.Elapsed))
	} else if s.Sampled {
		b.WriteByte('\n')
	}

	var open []OpenSpan
	for _, p := range s.Processes {
		open = append(open, p.Open...)
	}
	writeList(b, "Open spans", open, func(o OpenSpan) string {
		name := o.Label
		if o.Detail != "" {
			name += " [" + o.Detail + "]"
		}
		return fmt.Sprintf("goroutine %d: %s, open for %s", o.Goroutine, text.Printable(name), text.Duration(o.Age))
	})
	writeList(b, "Problems", writeMissing(b, s.Problems), Problem.String)
}

// writeGrowth points out the costly timers that grow clearly faster than their inputs.
func writeGrowth(b *bufio.Writer, s *Snapshot, sum *Row) {
	const largest = 3
	suspects := map[timerKey]*Row{}
	for i := range s.Distributions {
		if d := &s.Distributions[i]; d.superlinear() {
			suspects[d.timer()] = &Row{Group: d.Group, Name: d.Name, Instance: d.Instance}
		}
	}
	if len(suspects) == 0 {
		return
	}
	for i := range s.Rows {
		if r, total := &s.Rows[i], suspects[s.Rows[i].timer()]; total != nil {
			if total.add(r); r.Run == 0 {
				total.Label = r.Label
			}
		}
	}
	by := rankingOf("", sum, s.Sampled)
	var costly []*Distribution
	for i := range s.Distributions {
		d := &s.Distributions[i]
		if r := suspects[d.timer()]; r != nil && float64(r.cost(by)) >= costlyShare*float64(sum.cost(by)) && !d.crowded(r) {
			costly = append(costly, d)
		}
	}
	slices.SortStableFunc(costly, func(a, b *Distribution) int {
		return cmp.Compare(suspects[b.timer()].cost(by), suspects[a.timer()].cost(by))
	})

	inputs, heading := inputList.byTimer(s), "Growing faster than their inputs"
	if cpu := cmp.Or(s.ProcessCPU, sum.cpu()); cpu > 0 && sum.Self > cpu+cpu/2 {
		heading += " (in wall time, which waiting for a core inflates most in long runs)"
	}
	writeList(b, heading, costly, func(d *Distribution) string {
		line := fmt.Sprintf("%s takes about size^%.1f", rules.Qualify(d.Group, suspects[d.timer()].label()), d.Growth)
		sized := slices.DeleteFunc(inputs[d.timer()], func(in *Input) bool { return in.Size == 0 })
		slices.SortStableFunc(sized, func(a, b *Input) int { return cmp.Compare(b.Size, a.Size) })
		for _, in := range sized[:min(len(sized), largest)] {
			line += fmt.Sprintf("\n    size %d, %s: %s", in.Size, text.Duration(in.Max), text.Shorten(text.Printable(in.Detail), lineWidth-40))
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

func orDash(d time.Duration) string {
	if d <= 0 {
		return "-"
	}
	return text.Duration(d)
}
