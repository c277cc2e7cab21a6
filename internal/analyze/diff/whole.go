package diff

import (
	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

// compareWhole compares what the user feels, which no row need show: a build whose tasks run
// one after another has the same rows as one that runs them at once.
func (c *Comparison) compareWhole(sides [2][]*analyze.Summary, wanted snapshot.Metric, per divisors) {
	// add reports whether every run has the figure.
	add := func(name string, metric snapshot.Metric, figure func(*analyze.Summary) int64) bool {
		s := c.newSeries(key{}, name)
		for side, runs := range sides {
			s.present[side] = true
			for run, summary := range runs {
				s.cost[side][run] = float64(figure(summary)) / per.of(side, run)
				if s.cost[side][run] <= 0 || len(summary.Printed) > 0 {
					return false
				}
			}
		}
		c.Whole = append(c.Whole, c.compare(s, metric, wholeRun))
		return true
	}
	switch c.Metric {
	case snapshot.Memory: // the rows have it all
	case snapshot.PeakMemory:
		if !add(PeakHeap, c.Metric, func(s *analyze.Summary) int64 { return s.Snapshot.PeakHeap }) {
			add(PeakMemory, c.Metric, func(s *analyze.Summary) int64 { return commandOf(s).Resident })
		}
	default:
		add(ElapsedTime, snapshot.Wall, func(s *analyze.Summary) int64 { return int64(s.Snapshot.Elapsed) })
		if wanted != snapshot.Wall {
			add(CPUTime, snapshot.CPU, c.cpuOf)
		}
	}
}

// cpuOf returns the widest measure of CPU time that a run has, or 0.
func (c *Comparison) cpuOf(s *analyze.Summary) int64 {
	switch command := commandOf(s); {
	case command.CPU > 0 || c.Caveats.SomeLackCPU:
		return int64(command.CPU)
	case s.Snapshot.ProcessCPU > 0 || c.Metric != snapshot.CPU:
		return int64(s.Snapshot.ProcessCPU)
	}
	sum := analyze.SumOf(s.Snapshot.Rows)
	return sum.Sums.Cost(snapshot.CPU)
}

// compareSum lets the sum of the rows stand for the whole.
func (c *Comparison) compareSum(sides [2][][]report.Row, per divisors) {
	s := c.newSeries(key{}, Total)
	if c.Metric == snapshot.Memory {
		s.label = Allocation
	}
	for side, runs := range sides {
		s.present[side] = true
		for run, rows := range runs {
			sum := analyze.SumOf(rows)
			s.cost[side][run] = float64(sum.Sums.Cost(c.Metric)) / per.of(side, run)
		}
	}
	c.Whole = append(c.Whole, c.compare(s, c.Metric, wholeRun))
}
