package write

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/render/units"
	"github.com/passtime/passtime/internal/render/view"
	"github.com/passtime/passtime/internal/snapshot"
)

// writeFunctions lists the hottest functions of each timer, and then of all.
func writeFunctions(w io.Writer, s *analyze.Summary) error {
	b := bufio.NewWriter(w)
	writeCaution(b, s)
	s.View().WriteCalls(b, 3*cmp.Or(s.Shown, snapshot.DefaultCosts))
	timers, overall := s.Functions()
	list := func(functions []snapshot.Cost, whole snapshot.Sums) {
		t := view.NewFunctionTable(s.Ranking(), s.Snapshot.PeakHeap > 0, lineWidth)
		t.AddFunctions(functions, whole, "")
		t.Write(b)
		b.WriteByte('\n')
	}
	for _, t := range timers {
		fmt.Fprintf(b, "%s: %s cpu, %s allocated\n",
			shortName(t.Row), units.Duration(t.Row.Sums.CPU()), units.Bytes(t.Row.Sums[snapshot.Allocated]))
		list(t.Functions, t.Row.Sums)
	}
	if len(timers) > 1 && slices.ContainsFunc(timers, func(t analyze.TimerFunctions) bool { return !t.Row.IsOutside() }) {
		b.WriteString("Hottest functions over all passes: at least this much, from the top few of each\n")
		list(overall, analyze.SumOf(s.Snapshot.Rows).Sums)
	}
	switch {
	case len(timers) == 0 && s.Schedule != nil && len(s.Schedule.Functions) > 0: // as in a trace, which has only those
	case len(timers) == 0:
		b.WriteString("No sample fell in these passes.\n")
	default:
		b.WriteString("Each pass keeps only its top few functions by each figure. CPU time is sampled, so a line under 100ms is rough.\n")
		b.WriteString("cum adds all that a function calls within the pass. Bytes are an estimate.\n")
	}
	return b.Flush()
}
