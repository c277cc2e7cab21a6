package report

import (
	"fmt"
	"time"

	"github.com/passtime/passtime/internal/render/units"
	"github.com/passtime/passtime/internal/snapshot"
)

const (
	// overbooked is the ratio of work to cores × elapsed that rounding and the moments
	// between reading one stack and the next cannot explain.
	overbooked = 1.1
	// A smaller difference between the rows and the process is not worth a word.
	leastGap = 20 * time.Millisecond
	// samplePeriod is that of Go's CPU profiler.
	samplePeriod = 10 * time.Millisecond
	// With fewer samples than this in all, a share may well be ten points off.
	enoughSamples = 100
)

func (v *viewer) Caution() string {
	if v.Options.Caution != "" {
		return v.Options.Caution
	}
	s := v.s
	work, cpu, process := v.sum.Time(snapshot.Self), v.sum.CPU(), s.ProcessCPU
	far := func(more, less time.Duration, ratio float64) bool {
		return process > 0 && more-less >= leastGap && float64(more) > ratio*float64(less)
	}
	lacking := func(kind ProblemKind) (self time.Duration) {
		for _, p := range s.Problems {
			if p.Kind == kind {
				self += p.Duration
			}
		}
		return self
	}
	switch noCPU, unsampled := lacking(snapshot.NoCPU), lacking(snapshot.Unsampled); {
	case len(s.Rows) == 0, v.Partial:
	case noCPU > 0:
		return fmt.Sprintf("Only some inputs have CPU time: the others hold %s of wall time, which counts for nothing in a ranking by CPU time or allocation. Use -metric=wall, or report them apart.", units.Duration(noCPU))
	case unsampled > 0:
		return fmt.Sprintf("Only some inputs were sampled: the others hold %s of wall time, and add CPU time, but no allocation or functions. Report them apart.", units.Duration(unsampled))
	case s.Sampled && far(process, cpu, 1.25):
		return fmt.Sprintf("Samples cover only %s of the %s of CPU time that was used: the profiler did not run throughout.", units.Duration(cpu), units.Duration(process))
	case s.Sampled && cpu < enoughSamples*samplePeriod:
		return fmt.Sprintf("There are too few samples to trust: about %d, one for each 10ms of CPU time. Time more work, or merge several runs.", cpu.Round(samplePeriod)/samplePeriod)
	case s.Sampled && 4*v.unplaced.CPU() > cpu:
		return fmt.Sprintf("%s of the CPU time could not be placed in any pass, so the ranking may be wrong.", units.Share(v.unplaced.CPU(), cpu))
	case s.Sampled, v.Schedule != nil:
	case cpu > 0 && far(process, cpu, 2):
		return fmt.Sprintf("The rows hold %s of CPU time, but the process used %s: most of it ran outside any span, as on a library's goroutines. Use -time-profile to see it.", units.Duration(cpu), units.Duration(process))
	case cpu > 0:
	case far(work, process, 1.5):
		return fmt.Sprintf("The rows hold %s of wall time, but the process used only %s of CPU time: they include blocking and waiting for a core, so the first may not be the costliest. Use -time-profile to rank by CPU time.", units.Duration(work), units.Duration(process))
	case far(process, work, 2):
		return fmt.Sprintf("The rows hold %s of wall time, but the process used %s of CPU time: most of it ran outside any span, as on a library's goroutines. Use -time-profile to see it.", units.Duration(work), units.Duration(process))
	// Merged processes may have run on several machines, so their cores say nothing.
	case process == 0 && s.Concurrent && s.Cores > 0 && s.Elapsed > 0 && len(s.Processes) <= 1 && float64(work) > overbooked*float64(s.Cores)*float64(s.Elapsed):
		return fmt.Sprintf("The rows hold more work than %d core(s) can do: the times include waiting for a core, or blocking outside Wait. Use -time-profile or -time-cpu to measure CPU time.", s.Cores)
	}
	return ""
}
