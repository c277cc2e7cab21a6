package main

import (
	"bufio"
	"io"
	"strconv"
	"time"

	"golang.org/x/tools/go/analysis/checker"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/record/clock"
	"github.com/passtime/passtime/internal/render/layout"
	"github.com/passtime/passtime/internal/render/units"
	"github.com/passtime/passtime/report"
)

// A usageMark is a reading of the two clocks that owe nothing to the registry.
type usageMark struct {
	wall time.Time
	cpu  time.Duration // 0 where the system doesn't say
}

// A usageSpan is what the whole process used between two marks.
type usageSpan struct{ elapsed, cpu time.Duration }

func readUsage() usageMark { return usageMark{time.Now(), clock.ProcessCPU()} }

func (m usageMark) since(start usageMark) usageSpan {
	return usageSpan{m.wall.Sub(start.wall), m.cpu - start.cpu}
}

// writeComparison sets the analyzers' rows beside what they should fit within,
// and beside the durations that the driver measures itself.
func writeComparison(w io.Writer, s *report.Snapshot, graph *checker.Graph, used usageSpan, limited bool) error {
	var driver, self, cpu time.Duration
	for act := range graph.All() {
		driver += act.Duration
	}
	for _, r := range s.Rows {
		if r.Group == "analyzer" {
			self += r.Self
			cpu += analyze.Rows.Get(&r).CPU()
		}
	}
	table := layout.NewTable("lr")
	add := func(label string, d time.Duration) {
		if d > 0 { // the rest were not measured
			table.Add(label, units.Duration(d))
		}
	}
	add("elapsed", used.elapsed)
	add("elapsed × "+strconv.Itoa(s.Cores)+" core(s)", used.elapsed*time.Duration(s.Cores))
	add("CPU time of the process", used.cpu)
	if limited {
		add("sum of the driver's durations, with the queue", driver)
	} else {
		add("sum of the driver's durations", driver)
	}
	add("sum of the analyzers' self time", self)
	add("sum of the analyzers' CPU time", cpu)

	b := bufio.NewWriter(w)
	b.WriteString("The analysis, without loading\n")
	table.Write(b)
	return b.Flush()
}
