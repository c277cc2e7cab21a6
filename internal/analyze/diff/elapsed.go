package diff

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/render/units"
	"github.com/passtime/passtime/internal/snapshot"
)

// compareElapsed compares what the user waits for, which no row need show: a build whose tasks run
// one after another has the same rows as one that runs them at once.
func (c *Comparison) compareElapsed(sides [2][]*analyze.Summary, per divisors) {
	s := newSeries(key{}, "Elapsed", c.OldRuns, c.NewRuns)
	for side, runs := range sides {
		for run, summary := range runs {
			if summary.Snapshot.Elapsed <= 0 || len(summary.Printed) > 0 {
				return
			}
			s.present[side] = true
			s.cost[side][run] = float64(summary.Snapshot.Elapsed) / per.of(side, run)
			s.wall[side][run] = s.cost[side][run]
		}
	}
	s.sort()
	elapsed := s.compare(snapshot.Wall, c.Tested, true)
	c.Elapsed = &elapsed
	if delta := elapsed.Delta(); !elapsed.Noise && 20*abs(delta) >= elapsed.Old.Cost {
		c.Why = explain(medians(sides, per), &elapsed)
	}
}

// The times of a timer that may explain a change.
const (
	running = iota
	waiting
	onPath
	kindsOfTime
)

// times holds a timer's median of each kind, on each side.
type times [kindsOfTime][2]time.Duration

func (t *times) delta(kind int) time.Duration { return t[kind][1] - t[kind][0] }

// medians goes by the schedules if every run has one, and otherwise by the rows.
func medians(sides [2][]*analyze.Summary, per divisors) map[snapshot.Key]*times {
	scheduled := !slices.ContainsFunc(slices.Concat(sides[:]...), func(s *analyze.Summary) bool { return s.Schedule == nil })
	all := map[snapshot.Key]*[kindsOfTime][2][]float64{}
	for side, runs := range sides {
		for run, s := range runs {
			add := func(k snapshot.Key, figures ...time.Duration) {
				if all[k] == nil {
					all[k] = new([kindsOfTime][2][]float64)
					for kind := range all[k] {
						all[k][kind] = [2][]float64{make([]float64, len(sides[0])), make([]float64, len(sides[1]))}
					}
				}
				for kind, d := range figures {
					all[k][kind][side][run] += float64(d) / per.of(side, run)
				}
			}
			for i := 0; scheduled && i < len(s.Schedule.Rows); i++ {
				r := &s.Schedule.Rows[i]
				add(r.Key(), r.Running, r.Blocked, r.OnPath)
			}
			for i := 0; !scheduled && i < len(s.Snapshot.Rows); i++ {
				r := &s.Snapshot.Rows[i]
				add(analyze.TimerOf(r), r.Self, r.Wait)
			}
		}
	}
	out := map[snapshot.Key]*times{}
	for k, runs := range all {
		out[k] = new(times)
		for kind := range runs {
			for side := range runs[kind] {
				out[k][kind][side] = time.Duration(median(slices.Sorted(slices.Values(runs[kind][side]))))
			}
		}
	}
	return out
}

// explain returns a sentence on the timer that accounts for most of a change, or "".
func explain(all map[snapshot.Key]*times, elapsed *Change) string {
	change := time.Duration(abs(elapsed.Delta()))
	sign := time.Duration(1)
	more := "longer"
	if elapsed.Delta() < 0 {
		sign = -1
		more = "less"
	}
	most := func(measure func(*times) time.Duration) (name string, t *times) {
		t = new(times)
		for _, k := range slices.SortedFunc(maps.Keys(all), snapshot.Key.Compare) {
			if measure(all[k]) > measure(t) {
				name = snapshot.Qualify(k.Group, k.Name)
				t = all[k]
			}
		}
		return name, t
	}
	var work [2]time.Duration
	for _, t := range all {
		work[0] += t[running][0]
		work[1] += t[running][1]
	}
	atOnce := [2]float64{float64(work[0]) / float64(elapsed.Old.Cost), float64(work[1]) / float64(max(1, elapsed.New.Cost))}
	parallelism := fmt.Sprintf("parallelism went from %.1f to %.1f", atOnce[0], atOnce[1])

	if name, t := most(func(t *times) time.Duration { return sign * t.delta(onPath) }); 4*sign*t.delta(onPath) >= change {
		onIt := sign * t.delta(onPath)
		switch line := fmt.Sprintf("%s is on the critical path for %s %s", name, units.Duration(onIt), more); {
		case 2*sign*t.delta(running) >= onIt:
			return fmt.Sprintf("%s, as it runs for %s %s.", line, units.Duration(sign*t.delta(running)), more)
		case 2*sign*t.delta(waiting) >= onIt:
			return fmt.Sprintf("%s, as it waits for %s %s.", line, units.Duration(sign*t.delta(waiting)), more)
		default:
			return fmt.Sprintf("%s, with about the same work: %s.", line, parallelism)
		}
	}
	if name, t := most(func(t *times) time.Duration { return sign * t.delta(running) }); 2*sign*t.delta(running) >= change {
		return fmt.Sprintf("%s runs for %s %s.", name, units.Duration(sign*t.delta(running)), more)
	}
	busiest := max(atOnce[0], atOnce[1])
	parallelismChanged := busiest > 1.1 && float64(sign)*(atOnce[0]-atOnce[1]) > 0.1*busiest
	if name, _ := most(func(t *times) time.Duration { return t[running][1] }); name != "" && parallelismChanged {
		return fmt.Sprintf("No pass's own time explains it: %s, and %s has most of the work.", parallelism, name)
	}
	if name, t := most(func(t *times) time.Duration { return sign * t.delta(waiting) }); 2*sign*t.delta(waiting) >= change {
		return fmt.Sprintf("%s waits for %s %s.", name, units.Duration(sign*t.delta(waiting)), more)
	}
	return ""
}
