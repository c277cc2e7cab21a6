package diff

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/snapshot"
)

// A Cause explains a change of the whole.
type Cause struct {
	Kind CauseKind
	// Timer is the pass, or the row of a schedule, whose cost or waiting changed by Amount.
	// It is the zero Key for Parallelism.
	Timer  snapshot.Key
	Amount int64
	// Counts is how often the timer ran on each side.
	Counts [2]float64
	// Function and Input have most of Amount, unless they are empty.
	Function, Input string
	// AtOnce is the parallelism of each side.
	AtOnce [2]float64
}

// A CauseKind says what changed.
type CauseKind string

// The kinds of cause.
const (
	Work        CauseKind = "work"
	Waiting     CauseKind = "waiting"
	Parallelism CauseKind = "parallelism"
)

// The times of a timer that may explain a change in the elapsed time.
const (
	running = iota
	waiting
	onPath
	kindsOfTime
)

// activity is how the timers of each run spent their time.
type activity struct {
	scheduled bool
	timers    map[snapshot.Key]*[kindsOfTime][2][]float64
	// busy is the time in which the program's own timers had something to do, summed over goroutines.
	busy [2][]float64
}

// activityOf goes by the schedules if every run has one, and otherwise by the rows.
func (c *Comparison) activityOf(sides [2][]*analyze.Summary, per divisors) *activity {
	blank := func() [2][]float64 { return [2][]float64{make([]float64, c.OldRuns), make([]float64, c.NewRuns)} }
	a := &activity{timers: map[snapshot.Key]*[kindsOfTime][2][]float64{}, busy: blank()}
	a.scheduled = !slices.ContainsFunc(slices.Concat(sides[:]...), func(s *analyze.Summary) bool { return s.Schedule == nil })
	isTimer := map[snapshot.Key]bool{}
	for _, change := range c.Changes {
		isTimer[change.timer] = !change.isOutside()
	}
	for side, runs := range sides {
		for run, s := range runs {
			add := func(k snapshot.Key, busy time.Duration, times [kindsOfTime]time.Duration) {
				if a.timers[k] == nil {
					a.timers[k] = &[kindsOfTime][2][]float64{blank(), blank(), blank()}
				}
				for kind, d := range times {
					a.timers[k][kind][side][run] += float64(d) / per.of(side, run)
				}
				if isTimer[k] {
					a.busy[side][run] += float64(busy) / per.of(side, run)
				}
			}
			// The go command's schedule has an action running even while it sleeps.
			byRows := !a.scheduled || s.Go != nil
			if a.scheduled {
				behind := waitsBehindOthers(s.Schedule)
				for _, r := range s.Schedule.Rows {
					add(r.Key(), 0, [...]time.Duration{0, 0, r.OnPath})
					if own := max(0, r.Blocked-behind[r.Name]); !byRows {
						add(r.Key(), r.Running+own, [...]time.Duration{r.Running, own, 0})
					}
				}
			}
			// Its rows are compared by wall time, but their CPU time still tells work from waiting.
			byCPU := c.Metric == snapshot.CPU || s.Go != nil && analyze.Measured(s.Snapshot.Rows, snapshot.CPU)
			for i := 0; byRows && i < len(s.Snapshot.Rows); i++ {
				r := &s.Snapshot.Rows[i]
				work := r.Self
				if byCPU {
					work = r.User + r.System
				}
				add(analyze.TimerOf(r), r.Self, [...]time.Duration{work, max(0, r.Self-work) + r.Wait, 0})
			}
			if c.Spanless {
				a.busy[side][run] = float64(c.cpuOf(s)) / per.of(side, run)
			}
		}
	}
	return a
}

// waitsBehindOthers returns how long each row waited for other goroutines. That is the doing of
// those, or of how the work is shared out, and not the row's own.
func waitsBehindOthers(s *schedule.Schedule) map[schedule.Name]time.Duration {
	behind := map[schedule.Name]time.Duration{}
	for _, w := range s.Waits {
		if w.Behind != "" && w.Reason != schedule.Sleep && w.Reason != schedule.IO {
			behind[w.Name] += w.Blocked
		}
	}
	return behind
}

// A shift is how one timer's time surely changed, and the effect of that on the elapsed time.
type shift struct{ work, waiting, effect float64 }

func (c *Comparison) shifts(a *activity) map[snapshot.Key]shift {
	// Running time also grows with the machine's load, so a timer whose cost did not change has no more work.
	changed := map[snapshot.Key]bool{}
	for _, change := range c.Changes {
		changed[change.timer] = changed[change.timer] || change.Sure() != 0
	}
	shifts := map[snapshot.Key]shift{}
	for k, times := range a.timers {
		s := shift{waiting: c.estimate(times[waiting], largeRow).sure()}
		if 100*math.Abs(s.waiting) < float64(c.Whole[0].Old.Cost) {
			s.waiting = 0
		}
		if changed[k] {
			s.work = c.estimate(times[running], largeRow).delta()
		}
		s.effect = s.work + s.waiting
		if a.scheduled {
			path := c.estimate(times[onPath], largeRow).delta()
			s.effect = min(max(s.effect, min(path, 0)), max(path, 0))
		}
		shifts[k] = s
	}
	return shifts
}

// explain sets the Cause, and the Waiting and Effect of each timer.
func (c *Comparison) explain(sides [2][]*analyze.Summary, per divisors) {
	lead := c.Lead()
	if c.Whole[0].Name == ElapsedTime {
		a := c.activityOf(sides, per)
		shifts := c.shifts(a)
		for i := range c.Changes {
			change := &c.Changes[i]
			change.Waiting = time.Duration(shifts[change.timer].waiting)
			change.Effect = time.Duration(shifts[change.timer].effect)
		}
		if lead.Name == ElapsedTime && lead.Sure() != 0 {
			c.Cause = c.causeOfElapsed(a, shifts)
		}
	}
	if c.Cause == nil && lead.Sure() != 0 {
		c.Cause = c.costliestChange(lead.Delta())
	}
	if c.Cause != nil && c.Cause.Kind != Parallelism {
		c.locate(sides, per)
	}
}

// explains reports whether a part is enough of a change, in the same direction, to be named for it.
func explains(part, change float64) bool { return change != 0 && part/change >= 1.0/3 }

// causeOfElapsed returns nil unless the cause is parallelism, or a timer with an effect on the elapsed time.
func (c *Comparison) causeOfElapsed(a *activity, shifts map[snapshot.Key]shift) *Cause {
	elapsed := &c.Whole[0]
	delta := float64(elapsed.Delta())
	var timer snapshot.Key
	var most shift
	for _, k := range slices.SortedFunc(maps.Keys(shifts), snapshot.Key.Compare) {
		if shifts[k].effect/delta > most.effect/delta {
			timer = k
			most = shifts[k]
		}
	}
	busy := c.estimate(a.busy, largeRow).typical
	atOnce := [2]float64{busy[0] / float64(max(1, elapsed.Old.Cost)), busy[1] / float64(max(1, elapsed.New.Cost))}
	// This is how the elapsed time would have changed with the old work at the new parallelism.
	byParallelism := busy[0]/atOnce[1] - float64(elapsed.Old.Cost)
	isParallelism := max(atOnce[0], atOnce[1]) > 1.1 && atOnce[1] > 0 && byParallelism/delta > 0.5

	isWait := most.waiting/delta > most.work/delta
	switch {
	// Only a schedule tells a wait of the timer's own from one for other goroutines.
	case explains(most.effect, delta) && isWait && (a.scheduled || !isParallelism):
		return &Cause{Kind: Waiting, Timer: timer, Amount: int64(most.waiting)}
	case explains(most.effect, delta) && !isWait && (!isParallelism || most.effect/delta > 0.5):
		return c.workOf(func(change *Change) bool { return change.timer == timer }, elapsed.Delta())
	case isParallelism:
		return &Cause{Kind: Parallelism, AtOnce: atOnce}
	}
	return nil
}

func (c *Comparison) costliestChange(delta int64) *Cause {
	// Without spans the rows only say how many samples were taken, and the whole is the better measure.
	if last := &c.Whole[len(c.Whole)-1]; c.Spanless && last.Name == CPUTime {
		if !explains(float64(last.Sure()), float64(delta)) {
			return nil
		}
		return &Cause{Kind: Work, Timer: snapshot.Key{Group: snapshot.RuntimeGroup, Name: snapshot.NoTimer}, Amount: last.Sure()}
	}
	return c.workOf(func(change *Change) bool {
		return !change.isUnplaced() && explains(float64(change.Sure()), float64(delta))
	}, delta)
}

// workOf blames the timer, among some, whose cost went furthest in the direction of delta. It may return nil.
func (c *Comparison) workOf(among func(*Change) bool, delta int64) (cause *Cause) {
	for i := range c.Changes {
		change := &c.Changes[i]
		isAlong := cmp.Compare(change.Sure(), 0) == cmp.Compare(delta, 0)
		if among(change) && isAlong && (cause == nil || abs(change.Sure()) > abs(cause.Amount)) {
			cause = &Cause{Kind: Work, Timer: change.timer, Amount: change.Sure(), Counts: [2]float64{change.Old.Count, change.New.Count}}
		}
	}
	return cause
}

// locate finds the function and the input that have most of the cause's amount.
func (c *Comparison) locate(sides [2][]*analyze.Summary, per divisors) {
	cause := c.Cause
	// find returns the cheapest of those that have over half of it. Among callers, that is the innermost.
	find := func(figure Figure, functions bool) string {
		isBlamed := func(timer snapshot.Key) bool { return timer == cause.Timer }
		changes := c.compareInputs(sides, query{figure, functions, isBlamed, math.MaxInt}, per).Changes
		changes = slices.DeleteFunc(changes, func(change Change) bool { return float64(change.Sure())/float64(cause.Amount) <= 0.5 })
		if len(changes) == 0 {
			return ""
		}
		return slices.MinFunc(changes, func(a, b Change) int { return cmp.Compare(a.Old.Cost+a.New.Cost, b.Old.Cost+b.New.Cost) }).Detail
	}
	if !c.Metric.InBytes() {
		cause.Function = cmp.Or(find(Own, true), find(within, true))
	}
	if cause.Kind == Work && cause.Function == "" {
		cause.Function = find(functionFigure(c.Metric), true)
	}
	// An input's CPU time has none of its waiting.
	if !c.Metric.InBytes() {
		metric := c.Metric
		if cause.Kind == Waiting {
			metric = snapshot.Wall
		}
		cause.Input = find(figureOf(slices.Concat(sides[:]...), metric), false)
	}
}
