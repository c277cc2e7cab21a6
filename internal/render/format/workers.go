package format

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/render/units"
	"github.com/passtime/passtime/report"
)

// writeWorkers lists each goroutine's open spans, innermost first as in a
// traceback. The likeliest cause of a hang leads: of the goroutines that are
// not waiting, the one that has been in its innermost span the longest.
func writeWorkers(w io.Writer, s *report.Snapshot) error {
	var stacks [][]report.OpenSpan
	for _, p := range s.Processes {
		for i, o := range slices.Backward(p.Open) {
			if i == len(p.Open)-1 || o.Goroutine != p.Open[i+1].Goroutine || o.Lane != p.Open[i+1].Lane {
				stacks = append(stacks, nil)
			}
			stacks[len(stacks)-1] = append(stacks[len(stacks)-1], o)
		}
	}
	slices.SortFunc(stacks, func(x, y []report.OpenSpan) int {
		a, b := &x[0], &y[0]
		return cmp.Or(cmp.Compare(state(b), state(a)), cmp.Compare(b.Age, a.Age), cmp.Compare(a.Goroutine, b.Goroutine))
	})

	b := bufio.NewWriter(w)
	if len(stacks) == 0 {
		b.WriteString("No goroutine has an open span.\n")
	}
	for _, stack := range stacks {
		fmt.Fprintf(b, "goroutine %d [%s]:\n", stack[0].Goroutine, state(&stack[0]))
		for _, o := range stack {
			fmt.Fprintf(b, "%9s  %s", units.Duration(o.Age), clean.Printable(cmp.Or(o.Label, o.Name)))
			if input := cmp.Or(o.Detail, o.Input); input != "" {
				fmt.Fprintf(b, " [%s]", clean.Printable(input))
			}
			if o.Attached {
				b.WriteString(" (attached)")
			}
			b.WriteByte('\n')
		}
		b.WriteByte('\n')
	}
	return b.Flush()
}

func state(innermost *report.OpenSpan) string {
	if innermost.Waiting {
		return "waiting"
	}
	return "working"
}
