// Package diff compares the timings of two builds, each run once or more.
package diff

import (
	"cmp"
	"math"
	"slices"
	"time"

	"golang.org/x/perf/benchmath"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

// A median's confidence interval is finite from spreadRuns on.
const (
	confidence = 0.95
	spreadRuns = 6
)

// The gate can be trusted with EnoughRuns on each side, and no more than
// maxScatter, which is about twice what noise of 10% gives.
const (
	EnoughRuns = 5
	maxScatter = 0.25
)

// A Comparison is the difference between two sets of runs.
type Comparison struct {
	Metric           snapshot.Metric
	OldRuns, NewRuns int
	// Tested says that there were enough runs to allow for noise at all.
	Tested bool
	// Scatter is how much the runs of one side typically differ in a large row,
	// as a fraction.
	Scatter float64
	// Changes has the real changes first, and the largest first among those.
	Changes []Change
	// Totals has one change for each group, named "Total".
	Totals []Change
	// Elapsed is nil unless every run has an elapsed time, and the metric is a time. Why then says
	// what explains its change, if it has changed.
	Elapsed *Change
	Why     string
	// Per is how many times the costs were divided, in the old side's median run.
	Per float64
	// Inputs is nil unless they were asked for, and each side has some.
	Inputs *InputChanges
	// Notes are sentences on how the sides were compared, and on what may mislead.
	Notes []string
}

// TooFewRuns reports whether noise may well have been taken for change.
func (c *Comparison) TooFewRuns() bool { return min(c.OldRuns, c.NewRuns) < EnoughRuns }

// TooNoisy reports whether that may have happened in spite of enough runs.
func (c *Comparison) TooNoisy() bool { return !c.TooFewRuns() && c.Scatter > maxScatter }

// A Change compares one timer, over all of its per-run rows, or one of its inputs.
type Change struct {
	Group, Name string
	// Builtin is that of the timer's rows.
	Builtin bool
	Detail  string
	// Metric says whether its costs are bytes or nanoseconds.
	Metric   snapshot.Metric
	Old, New Side
	// Least is the part of Delta that noise cannot explain, or all of it if the
	// comparison is not Tested. The table and the gate both go by it.
	Least int64
	// Noise says that the runs could not be told apart.
	Noise bool
}

// A Side is a timer's median over the runs of one build.
type Side struct {
	Present bool
	// Unknown marks an input that is not among those which the side kept. Cost is then
	// that of the least one kept.
	Unknown bool
	// Bounded says that Cost is the most that it can have been.
	Bounded bool
	// Cost is the timer's own amount of the metric, and Wall its self time.
	Cost  int64
	Wall  time.Duration
	Count float64
	// Spread is the confidence interval of Cost, such as "3%", or empty if the
	// runs are too few to give one.
	Spread string
}

// Delta returns the change in cost.
func (c *Change) Delta() int64 { return c.New.Cost - c.Old.Cost }

type key struct {
	snapshot.Key
	total bool
}

// A series holds a timer's figures for each run of each side. A timer that is
// missing from a run took no time in it.
type series struct {
	key
	label             string
	builtin           bool
	present           [2]bool
	cost, wall, count [2][]float64
}

func newSeries(k key, label string, oldRuns, newRuns int) *series {
	s := &series{key: k, label: label}
	for side, n := range [2]int{oldRuns, newRuns} {
		s.cost[side] = make([]float64, n)
		s.wall[side] = make([]float64, n)
		s.count[side] = make([]float64, n)
	}
	return s
}

func (s *series) sort() {
	for side := range s.cost {
		slices.Sort(s.cost[side])
		slices.Sort(s.wall[side])
		slices.Sort(s.count[side])
	}
}

// Compare compares two builds, given the rows of each of their runs. Each has at
// least one run.
func Compare(before, after [][]report.Row, metric snapshot.Metric) *Comparison {
	return compareRows(before, after, metric, divisors{})
}

// divisors holds what the figures of each run of each side are divided by, or nil.
type divisors [2][]float64

func (d divisors) of(side, run int) float64 {
	if d[side] == nil {
		return 1
	}
	return d[side][run]
}

// numberedFromOne is the key of a row. LLVM's text leaves the first instance without a number.
func numberedFromOne(k snapshot.Key) snapshot.Key {
	k.Instance = max(1, k.Instance)
	return k
}

func compareRows(before, after [][]report.Row, metric snapshot.Metric, per divisors) *Comparison {
	var all []*series
	index := map[key]*series{}
	find := func(k key, label string) *series {
		if index[k] == nil {
			s := newSeries(k, label, len(before), len(after))
			index[k] = s
			all = append(all, s)
		}
		return index[k]
	}
	for side, runs := range [2][][]report.Row{before, after} {
		for run, rows := range runs {
			by := per.of(side, run)
			for _, r := range analyze.Describe(rows).SumRuns(numberedFromOne) {
				own := find(key{Key: r.Key}, snapshot.Label(r.Name, r.Instance, 0))
				own.builtin = own.builtin || r.Builtin
				for _, s := range [...]*series{own, find(key{snapshot.Key{Group: r.Group}, true}, "Total")} {
					s.present[side] = true
					s.cost[side][run] += float64(r.Sums.Cost(metric)) / by
					s.wall[side][run] += float64(r.Sums[snapshot.Self]) / by
					s.count[side][run] += float64(r.Sums[snapshot.Count]) / by
				}
			}
		}
	}

	c := &Comparison{Metric: metric, OldRuns: len(before), NewRuns: len(after), Tested: testable(len(before), len(after)), Per: 1}
	if per[0] != nil {
		c.Per = median(slices.Sorted(slices.Values(per[0])))
	}
	var timers []*series
	for _, s := range all {
		s.sort()
		if s.total {
			c.Totals = append(c.Totals, s.compare(metric, c.Tested, true))
		} else {
			timers = append(timers, s)
		}
	}
	slices.SortFunc(timers, func(a, b *series) int { return cmp.Compare(b.size(), a.size()) })
	c.Changes = make([]Change, len(timers))
	var large [][]float64
	for i, s := range timers {
		c.Changes[i] = s.compare(metric, c.Tested, i < largeRows)
		if i < largeRows {
			large = append(large, s.cost[:]...)
		}
	}
	c.Scatter = scatter(large)
	slices.SortStableFunc(c.Changes, func(a, b Change) int {
		if a.Noise != b.Noise {
			if a.Noise {
				return 1
			}
			return -1
		}
		return cmp.Or(cmp.Compare(abs(b.Delta()), abs(a.Delta())), cmp.Compare(a.Group, b.Group), cmp.Compare(a.Name, b.Name))
	})
	return c
}

func abs(n int64) int64 { return max(n, -n) }

// testable reports whether any outcome of the runs could be significant. If none
// could, a test would call every change noise, and a gate would never close.
// A single run says nothing about its side's noise, however many the other has.
func testable(n, m int) bool {
	orders := 1.0 // the ways to interleave the runs, of which two keep the sides apart
	for i := 1; i <= n; i++ {
		orders *= float64(m+i) / float64(i)
	}
	return min(n, m) > 1 && 2/orders < benchmath.DefaultThresholds.CompareAlpha
}

// size counts both sides alike, so that choosing the large rows does not favour
// those that grew by chance.
func (s *series) size() float64 { return median(s.cost[0]) + median(s.cost[1]) }

// compare needs each side's figures in rising order.
func (s *series) compare(metric snapshot.Metric, tested, large bool) Change {
	c := Change{Group: s.Group, Name: s.label, Builtin: s.builtin, Metric: metric, Old: s.side(0), New: s.side(1)}
	c.Least = c.Delta()
	if !tested {
		return c
	}
	sure := sureSmall
	if large {
		sure = sureLarge
	}
	least := leastRatio(s.cost[0], s.cost[1], sure)
	if least == 1 {
		c.Least = 0
	} else if old := float64(c.Old.Cost); old > 0 {
		// The ranks may claim more than the medians do, and the table shows those.
		delta := float64(c.Delta())
		c.Least = int64(math.Round(min(max((least-1)*old, min(delta, 0)), max(delta, 0))))
	}
	c.Noise = c.Least == 0
	return c
}

func (s *series) side(i int) Side {
	side := Side{
		Present: s.present[i], Cost: int64(math.Round(median(s.cost[i]))),
		Wall: time.Duration(math.Round(median(s.wall[i]))), Count: median(s.count[i]),
	}
	if len(s.cost[i]) >= spreadRuns && side.Cost > 0 {
		sample := benchmath.NewSample(s.cost[i], &benchmath.DefaultThresholds)
		side.Spread = benchmath.AssumeNothing.Summary(sample, confidence).PctRangeString()
	}
	return side
}
