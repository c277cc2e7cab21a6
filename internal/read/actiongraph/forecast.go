package actiongraph

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/analyze/verdict"
	"github.com/passtime/passtime/internal/render/units"
)

const (
	mostCores = 64
	// A replay of the run as it was may be this far off, and the rest is corrected in proportion.
	mostReplayError = 0.15
	// Each kind of question gets replays for this many tasks, but always a few. The largest go first.
	replayBudget = 2_000_000
	leastReplays = 5
)

// A forecaster turns replays into savings.
type forecaster struct {
	*replayer
	recorded float64
	// onPath is each row's time on the critical path.
	onPath []time.Duration
}

// forecast fills in the savings, the elapsed time on other numbers of cores, and the changes that the user could make.
func (p *plan) forecast(s *schedule.Schedule) {
	f := &forecaster{replayer: newReplayer(p), onPath: make([]time.Duration, len(p.rows))}
	f.recorded = f.run(f.asRecorded())
	if p.elapsed <= 0 {
		return
	}
	if math.Abs(f.recorded-float64(p.elapsed)) > mostReplayError*float64(p.elapsed) {
		s.Withheld = fmt.Sprintf("No forecast: a replay of the go command's actions takes %s instead of %s, "+
			"so something held it up that was not recorded.", units.Duration(time.Duration(f.recorded)), units.Duration(p.elapsed))
		return
	}
	for i := range s.Rows {
		f.onPath[i] = s.Rows[i].OnPath
	}
	f.saveRows(s)
	f.forecastCores(s)
	s.Changes = slices.Concat(f.priceImports(), f.halveTests(), f.startFirst(), f.moreWorkers(), f.moreParallel())
	schedule.SortChanges(s.Changes)
}

// savings returns how much sooner each scenario would end. One may be negative.
func (f *forecaster) savings(scenarios ...scenario) []time.Duration {
	savings := make([]time.Duration, len(scenarios))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, s := range scenarios {
		group.Go(func() error {
			savings[i] = time.Duration(math.Round(float64(f.elapsed) * (1 - f.run(s)/f.recorded)))
			return nil
		})
	}
	_ = group.Wait() // none fails
	return savings
}

// A cut is some tasks that might be halved or dropped.
type cut struct {
	tasks []int32
	// length is their time, and onPath the part of that on the critical path.
	length, onPath time.Duration
	saving         time.Duration
}

// addRow adds a row's tasks.
func (f *forecaster) addRow(c *cut, row int32, tasks []int32) {
	c.tasks = append(c.tasks, tasks...)
	c.onPath += f.onPath[row]
	for _, id := range tasks {
		c.length += f.tasks[id].end - f.tasks[id].begin
	}
}

// save gives each cut its saving. Those that are too small to be worth a replay get theirs from the critical path.
func (f *forecaster) save(cuts []*cut, dropped bool) {
	divisor := time.Duration(2)
	if dropped {
		divisor = 1
	}
	worth := func(c *cut) time.Duration { return c.onPath + c.length/4 }
	cuts = slices.SortedStableFunc(slices.Values(cuts), func(a, b *cut) int { return cmp.Compare(worth(b), worth(a)) })
	var scenarios []scenario
	for i, c := range cuts {
		c.saving = c.onPath / divisor
		if i == len(scenarios) && i < max(leastReplays, replayBudget/len(f.tasks)) && 2000*c.length >= f.elapsed {
			s := f.asRecorded()
			if dropped {
				s.dropped = c.tasks
			} else {
				s.halved = c.tasks
			}
			scenarios = append(scenarios, s)
		}
	}
	for i, saving := range f.savings(scenarios...) {
		cuts[i].saving = max(0, min(saving, cuts[i].length/divisor))
	}
}

// tasksByRow returns the tasks of each row.
func (p *plan) tasksByRow() [][]int32 {
	tasks := make([][]int32, len(p.rows))
	for id := range p.tasks {
		tasks[p.tasks[id].row] = append(tasks[p.tasks[id].row], int32(id))
	}
	return tasks
}

func (f *forecaster) saveRows(s *schedule.Schedule) {
	tasks := f.tasksByRow()
	cuts := make([]*cut, len(s.Rows))
	for i := range s.Rows {
		cuts[i] = new(cut)
		f.addRow(cuts[i], int32(i), tasks[i])
	}
	f.save(cuts, false)
	for i := range s.Rows {
		s.Rows[i].Saving = &cuts[i].saving
	}
}

// halveTests returns what it would save to halve each test that has subtests, with those, and all the tests of each package.
func (f *forecaster) halveTests() (changes []schedule.Change) {
	var cuts []*cut
	at := map[string]int{}
	rows := map[string]int{}
	tasks := f.tasksByRow()
	add := func(kind schedule.ChangeKind, name string, row int32) {
		if _, ok := at[name]; !ok {
			at[name] = len(cuts)
			cuts = append(cuts, new(cut))
			changes = append(changes, schedule.Change{Kind: kind, Name: name})
		}
		rows[name]++
		f.addRow(cuts[at[name]], row, tasks[row])
	}
	top := make([]int32, len(f.rows))
	for i, r := range f.rows {
		top[i] = int32(i)
		if r.Group != verdict.TestGroup {
			continue
		}
		add(schedule.HalvePackage, r.pkg, int32(i))
		if r.parent != none {
			top[i] = top[r.parent]
			name := f.rows[top[i]].Name.Name
			if rows[name] == 0 {
				add(schedule.HalveTest, name, top[i])
			}
			add(schedule.HalveTest, name, int32(i))
		}
	}
	f.save(cuts, false)
	for i, c := range cuts {
		changes[i].Work = c.length
		changes[i].Saving = c.saving
	}
	return f.telling(changes)
}

// telling leaves out the changes that would save next to nothing.
func (f *forecaster) telling(changes []schedule.Change) []schedule.Change {
	return slices.DeleteFunc(changes, func(c schedule.Change) bool { return verdict.Negligible(c.Saving, f.elapsed) })
}

// forecastCores lets -p follow the cores, as the go command does, unless it was given.
func (f *forecaster) forecastCores(s *schedule.Schedule) {
	if f.Cores > 0 && !f.knowsCores() {
		s.Withheld = "No forecast for other numbers of cores: the CPU time of some tests is not known."
		return
	}
	var scenarios []scenario
	for cores := 1; cores <= mostCores; cores *= 2 {
		if cores == f.cores {
			continue
		}
		other := scenario{cores: cores, workers: cores}
		if f.FixedWorkers {
			other.workers = f.pools[workerPool]
		}
		scenarios = append(scenarios, other)
	}
	s.SameWorkers = f.FixedWorkers
	s.Forecast = []schedule.Forecast{{Cores: f.cores, Elapsed: f.elapsed}}
	for i, saving := range f.savings(scenarios...) {
		s.Forecast = append(s.Forecast, schedule.Forecast{Cores: scenarios[i].cores, Elapsed: f.elapsed - saving})
	}
	slices.SortFunc(s.Forecast, func(a, b schedule.Forecast) int { return cmp.Compare(a.Cores, b.Cores) })
}

// knowsCores reports whether it can be told if more work at once would find cores to run on.
func (f *forecaster) knowsCores() bool { return f.Cores > 0 && 10*f.hiddenCPU <= f.elapsed }

func (f *forecaster) moreWorkers() []schedule.Change {
	return f.raise(schedule.RaiseWorkers, f.pools[workerPool], func(s *scenario, to int) { s.workers = to })
}

func (f *forecaster) moreParallel() []schedule.Change {
	if len(f.pools) == 1 {
		return nil
	}
	return f.raise(schedule.RaiseParallel, slices.Min(f.pools[1:]), func(s *scenario, to int) { s.parallel = to })
}

// raise returns the least value of a flag that has most of what raising it can save, on the same cores.
func (f *forecaster) raise(kind schedule.ChangeKind, from int, set func(*scenario, int)) []schedule.Change {
	const mostDoublings = 4
	if !f.knowsCores() || from >= math.MaxInt32>>mostDoublings {
		return nil
	}
	scenarios := slices.Repeat([]scenario{f.asRecorded()}, mostDoublings)
	for i := range scenarios {
		set(&scenarios[i], from<<(i+1))
	}
	savings := f.savings(scenarios...)
	most := max(0, slices.Max(savings))
	enough := slices.IndexFunc(savings, func(saving time.Duration) bool { return 10*saving >= 8*most })
	if enough < 0 {
		return nil
	}
	return f.telling([]schedule.Change{{Kind: kind, From: from, To: from << (enough + 1), Saving: savings[enough]}})
}

// startFirst tries each of the longest test runs at the head of the command line.
func (f *forecaster) startFirst() (changes []schedule.Change) {
	const mostTried = 4
	length := func(s *step) time.Duration { return s.TimeDone.Sub(s.TimeStart) }
	runs := slices.DeleteFunc(slices.Clone(f.actions), func(s *step) bool { return s.Mode != "test run" || 50*length(s) < f.elapsed })
	slices.SortStableFunc(runs, func(a, b *step) int { return cmp.Compare(length(b), length(a)) })
	var scenarios []scenario
	for _, run := range runs[:min(len(runs), mostTried)] {
		changes = append(changes, schedule.Change{Kind: schedule.StartFirst, Name: run.Package})
		scenarios = append(scenarios, f.hasten(run))
	}
	for i, saving := range f.savings(scenarios...) {
		changes[i].Saving = saving
	}
	return f.telling(changes)
}

// hasten returns the scenario in which a test run, and all that it needs, comes first.
func (f *forecaster) hasten(run *step) scenario {
	s := f.asRecorded()
	s.overtaken = none
	needed := []*step{run}
	if barrier := f.barrierOf(run.Action); barrier != nil {
		needed = []*step{barrier, run}
		if before := f.barrierOf(barrier.Action); before != nil {
			s.overtaken = before.last
		}
	}
	seen := map[int32]bool{s.overtaken: true, needed[0].last: true}
	for i := 0; i < len(needed); i++ {
		s.hastened = append(s.hastened, needed[i].first)
		for _, dep := range f.depsOf(needed[i].Action) {
			if !seen[dep.last] {
				seen[dep.last] = true
				needed = append(needed, dep)
			}
		}
	}
	return s
}
