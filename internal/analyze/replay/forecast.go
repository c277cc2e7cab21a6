package replay

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/render/units"
)

const (
	mostCores = 64
	// A replay of the run as it was may be this far off, and the rest is corrected in proportion.
	mostReplayError = 0.15
	// A saving is a range if it differs by more than this part of the run without what is guessed.
	mostDoubt = 0.02
	// The tasks' work may exceed the process's CPU time by this factor.
	mostStolen = 1.2
	// A graph is replayed for as many rows as replayBudget tasks allow. A larger one is still replayed
	// for those among the first leastReplays whose estimate could be off by 1% of the run.
	leastReplays = 12
	replayBudget = 10_000_000
)

// forecast fills in the savings and the elapsed time on other numbers of cores, or says why not.
func (a *analysis) forecast(last TaskID, queuedOnPath []time.Duration) {
	s := a.out
	if s.Elapsed <= 0 {
		return
	}
	slack := 2*time.Millisecond + s.Elapsed/50
	if a.CPU > 0 && a.CPUWork > slack+time.Duration(mostStolen*float64(a.CPU)) {
		s.Withheld = fmt.Sprintf("No forecast: the goroutines ran for %s, but the process got only %s of CPU time. "+
			"The machine was busy with other work.",
			units.Duration(a.CPUWork), units.Duration(a.CPU))
		return
	}
	a.prepareReplays(last)
	first := a.replay([]scenario{{cores: asRecorded, halved: None}, {cores: mostCores, halved: None}})
	recorded := first[0].elapsed
	onMost := first[1]
	if math.Abs(recorded-float64(s.Elapsed)) > mostReplayError*float64(s.Elapsed) {
		s.Withheld = fmt.Sprintf("No forecast: a replay of the run as it was takes %s instead of %s, "+
			"so something held it up that was not recorded.",
			units.Duration(time.Duration(recorded)), units.Duration(s.Elapsed))
		return
	}
	a.recorded = recorded
	corrected := func(replayed float64) time.Duration {
		return time.Duration(math.Round(replayed * float64(s.Elapsed) / recorded))
	}

	estimates := a.estimateSavings(queuedOnPath)
	var rows []int32
	for row := range s.Rows {
		s.Rows[row].Saving = &estimates[row]
		if s.Rows[row].Running+a.paused[row] > 0 {
			rows = append(rows, int32(row))
		}
	}
	slices.SortStableFunc(rows, func(x, y int32) int {
		return cmp.Or(cmp.Compare(estimates[y], estimates[x]), cmp.Compare(s.Rows[y].Running, s.Rows[x].Running))
	})
	var scenarios []scenario
	for i, row := range rows {
		if i < replayBudget/a.Len() || i < leastReplays && 100*a.mostSaving(row) >= s.Elapsed {
			scenarios = append(scenarios, scenario{cores: asRecorded, halved: row})
		}
	}
	// C code and the kernel use cores where the trace sees only a wait.
	if a.CPU > 2*slack+a.CPUWork*3/2 && a.CPU-a.CPUWork > s.Elapsed/4 {
		s.Withheld = fmt.Sprintf("No forecast for other numbers of cores: the process used %s of CPU time, "+
			"but its goroutines ran for only %s. The rest was in C code or system calls.",
			units.Duration(a.CPU), units.Duration(a.CPUWork))
	} else {
		s.Forecast = []schedule.Forecast{{Cores: s.Cores, Elapsed: s.Elapsed}}
		s.SameWorkers = !a.Exclusive
		for cores := 1; cores <= mostCores; cores *= 2 {
			switch {
			case cores == s.Cores:
			case cores >= min(onMost.widest, mostCores): // no task would wait for one
				s.Forecast = append(s.Forecast, schedule.Forecast{Cores: cores, Elapsed: corrected(onMost.elapsed)})
			default:
				scenarios = append(scenarios, scenario{cores: cores, halved: None})
			}
		}
	}
	outcomes := a.replay(scenarios)
	for i, replayed := range outcomes {
		if row := scenarios[i].halved; row == None {
			s.Forecast = append(s.Forecast, schedule.Forecast{Cores: scenarios[i].cores, Elapsed: corrected(replayed.elapsed)})
		} else {
			estimates[row] = a.saving(row, replayed.elapsed, recorded)
		}
	}
	slices.SortFunc(s.Forecast, func(x, y schedule.Forecast) int { return cmp.Compare(x.Cores, y.Cores) })
	a.doubt(scenarios, outcomes)
}

// doubt replays the savings without what is guessed, and makes a range of each that then differs.
func (a *analysis) doubt(likely []scenario, outcomes []outcome) {
	if len(a.guesses) == 0 {
		return
	}
	scenarios := []scenario{{cores: asRecorded, halved: None, bare: true}}
	var decisive []TaskID
	for i, s := range likely {
		if s.halved != None {
			scenarios = append(scenarios, scenario{cores: asRecorded, halved: s.halved, bare: true})
			decisive = append(decisive, outcomes[i].decisive)
		}
	}
	firstGuess := slices.Min(slices.Collect(maps.Keys(a.guesses)))
	bare := a.replay(scenarios)
	for i, replayed := range bare[1:] {
		row := scenarios[i+1].halved
		r := &a.out.Rows[row]
		saving := a.saving(row, replayed.elapsed, bare[0].elapsed)
		if float64((saving - *r.Saving).Abs()) > mostDoubt*float64(a.out.Elapsed) {
			why := cmp.Or(a.guesses[decisive[i]], a.guesses[firstGuess])
			r.Range = &schedule.Range{Least: min(saving, *r.Saving), Most: max(saving, *r.Saving), Likely: *r.Saving, Why: why}
			r.Saving = nil
		}
	}
}

// saving returns that of a row, given how long the replays take with it halved and as it is.
func (a *analysis) saving(row int32, halved, whole float64) time.Duration {
	saved := time.Duration(math.Round((1 - halved/whole) * float64(a.out.Elapsed)))
	return max(0, min(saved, a.mostSaving(row)))
}

// mostSaving returns half of a row's time.
func (a *analysis) mostSaving(row int32) time.Duration {
	return (a.out.Rows[row].Running + a.paused[row]) / 2
}

// estimateSavings gives each row half of its part of the critical path, and of the path's
// queued time while it held the cores. That takes no replay, and is close for a small row.
func (a *analysis) estimateSavings(queuedOnPath []time.Duration) []time.Duration {
	savings := make([]time.Duration, len(a.out.Rows))
	for slice, queued := range queuedOnPath {
		for row, work := range a.usage.rows[slice] {
			savings[row] += time.Duration(float64(queued) * float64(work) / float64(max(1, a.usage.all[slice])))
		}
	}
	for row, r := range a.out.Rows {
		savings[row] = min(savings[row]+r.OnPath, r.Running+a.paused[row]) / 2
	}
	return savings
}

func (a *analysis) prepareReplays(last TaskID) {
	a.counts = a.dependencies()
	for id, count := range a.counts {
		if count == 0 {
			a.roots = append(a.roots, TaskID(id))
		}
	}
	a.isNeeded = make([]uint64, a.Len()/64+1)
	for _, id := range append(a.needed, last) {
		word := &a.isNeeded[id/64]
		bit := uint64(1) << (id % 64)
		if *word&bit == 0 && (id == last || a.Task(id).End() < a.out.Elapsed) {
			*word |= bit
			a.mustEnd++
		}
	}
}

func (a *analysis) replay(scenarios []scenario) []outcome {
	const mostWorkers = 4 // each has a count for every task
	outcomes := make([]outcome, len(scenarios))
	workers := min(runtime.GOMAXPROCS(0), mostWorkers, len(scenarios))
	var wg sync.WaitGroup
	for first := range workers {
		wg.Go(func() {
			r := replayer{analysis: a}
			for i := first; i < len(scenarios); i += workers {
				outcomes[i] = r.run(scenarios[i])
			}
		})
	}
	wg.Wait()
	return outcomes
}
