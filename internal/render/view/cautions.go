package view

import (
	"fmt"
	"time"

	"github.com/passtime/passtime/internal/render/units"
	"github.com/passtime/passtime/internal/sampler/evidence"
	"github.com/passtime/passtime/internal/snapshot"
)

const (
	// overbooked is the ratio of work to cores × elapsed that rounding and the moments
	// between reading one stack and the next cannot explain.
	overbooked = 1.1
	// A smaller difference between the rows and the process is not worth a word.
	leastGap = 20 * time.Millisecond
	// With fewer samples than this in all, a share may well be ten points off.
	enoughSamples = 100

	ranOutside = "most of it ran outside any span, as on a library's goroutines. Use -time-profile to see it."
)

// Caution returns a line on why the rows may mislead as a whole, or "".
func (v *View) Caution() string {
	if v.opts.Caution != "" || v.opts.Partial || v.Rows.Len == 0 {
		return v.opts.Caution
	}
	if self, _ := v.timeOf(snapshot.NoCPU); self > 0 {
		return fmt.Sprintf("Only some inputs have CPU time: the others hold %s of wall time, which counts for nothing in a ranking "+
			"by CPU time or allocation. Use -metric=wall, or report them apart.", units.Duration(self))
	}
	if self, _ := v.timeOf(snapshot.Unsampled); self > 0 {
		return fmt.Sprintf("Only some inputs were sampled: the others hold %s of wall time, and add CPU time, "+
			"but no allocation or functions. Report them apart.", units.Duration(self))
	}
	switch cpu := v.Sum.CPU(); {
	case v.Sampled:
		return v.cautionOnSamples()
	case v.opts.Schedule != nil:
	case cpu <= 0:
		return v.cautionOnWallTime()
	case v.far(v.ProcessCPU, cpu, 2):
		return fmt.Sprintf("The rows hold %s of CPU time, but the process used %s: %s",
			units.Duration(cpu), units.Duration(v.ProcessCPU), ranOutside)
	}
	return ""
}

// far compares two times, one of which is the process's CPU time, if that is known.
func (v *View) far(more, less time.Duration, ratio float64) bool {
	return v.ProcessCPU > 0 && more-less >= leastGap && float64(more) > ratio*float64(less)
}

func (v *View) cautionOnSamples() string {
	switch cpu := v.Sum.CPU(); {
	case v.far(v.ProcessCPU, cpu, 1.25):
		return fmt.Sprintf("Samples cover only %s of the %s of CPU time that was used: the profiler did not run throughout.",
			units.Duration(cpu), units.Duration(v.ProcessCPU))
	case cpu < enoughSamples*evidence.SamplePeriod:
		return fmt.Sprintf("There are too few samples to trust: about %d, one for each 10ms of CPU time. "+
			"Time more work, or merge several runs.", cpu.Round(evidence.SamplePeriod)/evidence.SamplePeriod)
	case 4*v.Unplaced.CPU() > cpu:
		return units.Share(v.Unplaced.CPU(), cpu) + " of the CPU time could not be placed in any pass, so the ranking may be wrong."
	}
	return ""
}

func (v *View) cautionOnWallTime() string {
	switch work := v.Sum.Time(snapshot.Self); {
	case v.far(work, v.ProcessCPU, 1.5):
		return fmt.Sprintf("The rows hold %s of wall time, but the process used only %s of CPU time: they include blocking and "+
			"waiting for a core, so the first may not be the costliest. Use -time-profile to rank by CPU time.",
			units.Duration(work), units.Duration(v.ProcessCPU))
	case v.far(v.ProcessCPU, work, 2):
		return fmt.Sprintf("The rows hold %s of wall time, but the process used %s of CPU time: %s",
			units.Duration(work), units.Duration(v.ProcessCPU), ranOutside)
	case v.ProcessCPU == 0 && v.Capacity() > 0 && float64(work) > overbooked*float64(v.Capacity()):
		return fmt.Sprintf("The rows hold more work than %d core(s) can do: the times include waiting for a core, "+
			"or blocking outside Wait. Use -time-profile or -time-cpu to measure CPU time.", v.Cores)
	}
	return ""
}
