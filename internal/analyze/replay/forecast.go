package replay

import (
	"cmp"
	"fmt"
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
	// A graph is replayed for as many rows as replayBudget tasks allow. A larger one is still replayed
	// for those among the first leastReplays whose estimate could be off by 1% of the run.
	leastReplays = 12
	replayBudget = 10_000_000
	manyTasks    = 10_000
)

// forecast fills in the savings and the elapsed time on other numbers of cores, or says why not.
func (a *analysis) forecast(last TaskID, queuedOnPath []time.Duration) {
	s := a.out
	if s.Elapsed <= 0 {
		return
	}
	if !a.discountStolen() {
		s.Withheld = "No forecast. " + a.busy
		return
	}
	a.prepareReplays(last)
	scenarios := []scenario{{cores: asRecorded, halved: None}, {cores: mostCores, halved: None}}
	if len(a.guesses)+len(a.unpooled) > 0 || a.busy != "" {
		scenarios = append(scenarios, scenario{cores: asRecorded, halved: None, bare: true})
	}
	first := a.replay(scenarios)
	checked := slices.Delete(slices.Clone(first), 1, 2)
	if a.busy != "" { // only the bare one is of the run as it was
		checked = checked[1:]
	}
	for _, o := range checked {
		if math.Abs(o.elapsed-float64(s.Elapsed)) > mostReplayError*float64(s.Elapsed) {
			s.Withheld = fmt.Sprintf("No forecast: a replay of the run as it was takes %s instead of %s, "+
				"so something held it up that was not recorded.",
				units.Duration(time.Duration(o.elapsed)), units.Duration(s.Elapsed))
			return
		}
	}
	a.recorded = max(1, first[0].elapsed)
	if len(first) > 2 {
		a.bareRecorded = first[2].elapsed
	}
	a.forecastSavings(queuedOnPath)
	a.forecastCores(first[1])
}

func (a *analysis) forecastSavings(queuedOnPath []time.Duration) {
	s := a.out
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
	var most []time.Duration
	for i, row := range rows {
		// Any saving below a thousandth of the run is as good as its estimate, once replays are not for free.
		affordable := i < replayBudget/a.Len() && (a.Len() < manyTasks || 1000*a.mostSaving(row) >= s.Elapsed)
		if affordable || i < leastReplays && 100*a.mostSaving(row) >= s.Elapsed {
			scenarios = append(scenarios, scenario{cores: asRecorded, halved: row})
			most = append(most, a.mostSaving(row))
		}
	}
	for i, saving := range a.savings(scenarios, most) {
		r := &s.Rows[scenarios[i].halved]
		*r.Saving = saving.Likely
		if saving.Why != "" {
			r.Saving = nil
			r.Range = &saving
		}
	}
}

func (a *analysis) forecastCores(onMost outcome) {
	s := a.out
	switch cpu := a.CPU(); {
	case a.busy != "":
		s.Withheld = "No forecast for other numbers of cores. " + a.busy
		return
	// C code and the kernel use cores where the trace sees only a wait.
	case cpu.Used > 2*a.slack()+cpu.Worked*3/2 && cpu.Used-cpu.Worked > s.Elapsed/4:
		s.Withheld = fmt.Sprintf("No forecast for other numbers of cores: the process used %s of CPU time, "+
			"but its goroutines ran for only %s. The rest was in C code or system calls.",
			units.Duration(cpu.Used), units.Duration(cpu.Worked))
		return
	}
	add := func(cores int, o outcome) {
		corrected := time.Duration(math.Round(o.elapsed * float64(s.Elapsed) / a.recorded))
		s.Forecast = append(s.Forecast, schedule.Forecast{Cores: cores, Elapsed: corrected})
	}
	s.Forecast = []schedule.Forecast{{Cores: s.Cores, Elapsed: s.Elapsed}}
	s.SameWorkers = !a.Exclusive
	var scenarios []scenario
	for cores := 1; cores <= mostCores; cores *= 2 {
		switch {
		case cores == s.Cores:
		case cores >= min(onMost.widest, mostCores): // no task would wait for one
			add(cores, onMost)
		default:
			scenarios = append(scenarios, scenario{cores: cores, halved: None})
		}
	}
	for i, o := range a.replay(scenarios) {
		add(scenarios[i].cores, o)
	}
	slices.SortFunc(s.Forecast, func(x, y schedule.Forecast) int { return cmp.Compare(x.Cores, y.Cores) })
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
	a.isNeeded = newTaskSet(a.Len())
	for _, id := range append(a.needed, last) {
		if !a.isNeeded.has(id) && (id == last || a.Task(id).End() < a.out.Elapsed) {
			a.isNeeded.add(id)
			a.mustEnd++
		}
	}
	a.findChains()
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
