// Package diff compares the timings of two builds, each run once or more. Its findings are data,
// which package diffview puts into words.
//
// # What is compared
//
// The garbage collector and (no timer) are compared only if both sides have them. If only one side is LLVM's text, the other is
// compared as its text would show it, so that a run never differs from its own text. An input is compared by its CPU time if every
// run has that, or else by its self time from a timeline, or else by its longest run.
//
// # How sure the figures are
//
// An interval holds the true change with at least 95% confidence. Of runs in pairs it comes from the differences within the pairs,
// by Student's t, and from eight pairs on it leaves out about a tenth of them at each end. The intervals of the whole run are widened
// to make up for looking at them after every second pair. Without pairs, the figures are medians, and the interval is Hodges and
// Lehmann's for their ratio. That leaves out up to a fifth of a side's runs, if they took over 1.5 times its median.
//
// Every row is another chance of a false alarm. So the passes beyond the ten largest have 99% intervals, and with pairs a pass must be
// surer still to fail the gate. A seeded simulation checks the rates of false alarms and of missed slowdowns, in about an hour:
//
//	go test ./internal/analyze/diff -run Rates -v -trials 1000 -timeout 1h
//
// # The gate
//
// It passes only if the interval rules out a second, higher limit. Without that gap, no number of runs could settle a change that is
// close to the limit. A pass's growth counts only as far as the whole grew, if the pass is new or others shrank beside it, and by the
// peak no pass is judged alone. The least share that counts is of a total which leaves out the largest pass, so that one inflated row
// cannot hide the rest. Without a gate, a comparison is sure once the elapsed time has changed, or has changed by less than 5%.
// Runs that an older passtime kept do not say how they ended, so they are not judged against a side whose status is not 0.
package diff

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

// EnoughRuns is how many runs on each side tell change from noise well.
const EnoughRuns = 5

// A Comparison is the difference between two sets of runs.
type Comparison struct {
	Metric snapshot.Metric
	Design
	OldRuns, NewRuns int
	// Tested says that there were enough runs to allow for noise at all.
	Tested bool
	// Validity says whether the runs can be compared. The rest is filled in even if they cannot.
	Validity Validity
	// Whole has what a user feels: the elapsed time and the CPU time, or the bytes of the whole run.
	// Where none of those is known it has the sum of the rows, so it is never empty.
	Whole []Change
	// Cause explains the change in [Comparison.Lead]. It is nil if that is noise, or if nothing explains it.
	Cause *Cause
	// Changes is in order of effect on the elapsed time and then of size, with noise last.
	Changes []Change
	// Totals has one change for each group.
	Totals []Change
	// Inputs is nil unless they were asked for, and each side has some. Runs with no spans have their functions here.
	Inputs *InputChanges
	// Spanless says that no row is a timer of the program's.
	Spanless bool
	Caveats  Caveats
	// per is how many times the costs were divided, in the old side's median run.
	per float64
}

// Caveats says how the sides were compared, and what may mislead.
type Caveats struct {
	// Per is that of the [Options].
	Per string
	// SomeLackCPU says that wall time was compared for that reason.
	SomeLackCPU bool
	// OneIsText says that both sides were compared as LLVM's text shows them.
	OneIsText bool
	// NothingBuilt says that a go command found all its work in the build cache.
	NothingBuilt bool
	// Sampled and Cautions are those of each side's runs.
	Sampled  [2]bool
	Cautions [2]string
}

// TooFewRuns reports whether noise may well have been taken for change.
func (c *Comparison) TooFewRuns() bool {
	return !c.Tested || c.Design == Unpaired && min(c.OldRuns, c.NewRuns) < EnoughRuns
}

// Lead returns the first figure of the whole that changed, or the very first if none did.
func (c *Comparison) Lead() *Change {
	return &c.Whole[max(0, slices.IndexFunc(c.Whole, func(whole Change) bool { return whole.Sure() != 0 }))]
}

// The names of the changes that are of no one timer.
const (
	ElapsedTime = "Elapsed time"
	CPUTime     = "CPU time"
	PeakHeap    = "Peak heap"
	PeakMemory  = "Peak memory"
	Allocation  = "Allocation"
	Total       = "Total"
)

// A Change compares a figure of the whole, one timer over all of its per-run rows, or one of its inputs.
type Change struct {
	Group, Name string
	// Builtin is that of the timer's rows.
	Builtin bool
	Detail  string
	// Metric says whether its costs are bytes or nanoseconds.
	Metric   snapshot.Metric
	Old, New Side
	// Low and High are the ends of the interval in which the true change lies. Both are
	// Delta if the comparison is not Tested.
	Low, High int64
	// Noise says that the runs could not be told apart.
	Noise bool
	// Waiting is the change in how long a timer waits, and Effect is how much of the change in elapsed
	// time is due to the timer. Each is 0 if it is noise.
	Waiting, Effect time.Duration

	timer snapshot.Key
	// firm is Low for a gate, to which every row is another chance of a false alarm.
	firm int64
}

// A Side is a timer's typical figures over the runs of one build.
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
}

// Delta returns the change in cost.
func (c *Change) Delta() int64 { return c.New.Cost - c.Old.Cost }

// Least returns the part of Delta that noise cannot explain.
func (c *Change) Least() int64 { return max(c.Low, min(c.High, 0)) }

// Unknown reports whether either side is.
func (c *Change) Unknown() bool { return c.Old.Unknown || c.New.Unknown }

// AtLeast reports whether one side is unknown, and yet the change is surely no smaller than Delta.
func (c *Change) AtLeast() bool {
	return c.Old.Bounded && c.Delta() > 0 || c.New.Bounded && c.Delta() < 0
}

// Sure returns the delta, or 0 if that is noise or unknown.
func (c *Change) Sure() int64 {
	if c.Noise || c.Unknown() && !c.AtLeast() {
		return 0
	}
	return c.Delta()
}

type key struct {
	snapshot.Key
	total bool
}

// A series holds a timer's figures for each run of each side, in the order of the runs. A timer that is
// missing from a run took no time in it.
type series struct {
	key
	label             string
	builtin           bool
	present           [2]bool
	cost, wall, count [2][]float64
	// size counts both sides alike, so that choosing the large rows does not favour those that grew by chance.
	size float64
}

func (c *Comparison) newSeries(k key, label string) *series {
	s := &series{key: k, label: label}
	for side, n := range [2]int{c.OldRuns, c.NewRuns} {
		s.cost[side] = make([]float64, n)
		s.wall[side] = make([]float64, n)
		s.count[side] = make([]float64, n)
	}
	return s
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

func (c *Comparison) compareRows(sides [2][][]report.Row, per divisors) {
	var all []*series
	index := map[key]*series{}
	find := func(k key, label string) *series {
		if index[k] == nil {
			s := c.newSeries(k, label)
			index[k] = s
			all = append(all, s)
		}
		return index[k]
	}
	for side, runs := range sides {
		for run, rows := range runs {
			by := per.of(side, run)
			for _, r := range analyze.Describe(rows).SumRuns(numberedFromOne) {
				own := find(key{Key: r.Key}, snapshot.Label(r.Name, r.Instance, 0))
				own.builtin = own.builtin || r.Builtin
				for _, s := range [...]*series{own, find(key{snapshot.Key{Group: r.Group}, true}, Total)} {
					s.present[side] = true
					s.cost[side][run] += float64(r.Sums.Cost(c.Metric)) / by
					s.wall[side][run] += float64(r.Sums[snapshot.Self]) / by
					s.count[side][run] += float64(r.Sums[snapshot.Count]) / by
				}
			}
		}
	}

	var timers []*series
	for _, s := range all {
		if s.total {
			c.Totals = append(c.Totals, c.compare(s, c.Metric, largeRow))
		} else {
			s.size = median(s.cost[0]) + median(s.cost[1])
			timers = append(timers, s)
		}
	}
	slices.SortStableFunc(timers, func(a, b *series) int { return cmp.Compare(b.size, a.size) })
	for i, s := range timers {
		role := smallRow
		if i < largeRows {
			role = largeRow
		}
		change := c.compare(s, c.Metric, role)
		if c.Tested && c.Design != Unpaired {
			// The shares of the rows add up to the chance that one figure of the whole has.
			share := 1 / float64((i+1)*(i+2))
			change.firm = round64(pairedInterval(s.cost, share*c.risk(wholeRun)).low)
		}
		c.Changes = append(c.Changes, change)
	}
}

func (c *Comparison) sortChanges() {
	isQuiet := func(change *Change) bool { return change.Noise && change.Waiting == 0 || change.isUnplaced() }
	slices.SortStableFunc(c.Changes, func(a, b Change) int {
		if isQuiet(&a) != isQuiet(&b) {
			if isQuiet(&a) {
				return 1
			}
			return -1
		}
		return cmp.Or(cmp.Compare(b.Effect.Abs(), a.Effect.Abs()), cmp.Compare(abs(b.Delta()), abs(a.Delta())),
			cmp.Compare(a.Group, b.Group), cmp.Compare(a.Name, b.Name))
	})
}

func abs(n int64) int64 { return max(n, -n) }

func round64(x float64) int64 { return int64(math.Round(x)) }

func (c *Comparison) compare(s *series, metric snapshot.Metric, role role) Change {
	e := c.estimate(s.cost, role)
	side := func(i int) Side {
		wall := time.Duration(round64(median(s.wall[i])))
		return Side{Present: s.present[i], Cost: round64(e.typical[i]), Wall: wall, Count: median(s.count[i])}
	}
	change := Change{
		Group: s.Group, Name: s.label, Builtin: s.builtin, Metric: metric, Old: side(0), New: side(1),
		timer: snapshot.Key{Group: s.Group, Name: s.Name},
	}
	change.Low = change.Delta()
	change.High = change.Delta()
	if c.Tested {
		change.Low = min(change.Low, round64(e.low))
		change.High = max(change.High, round64(e.high))
		change.Noise = change.Least() == 0
	}
	change.firm = change.Low
	return change
}
