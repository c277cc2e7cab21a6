package actiongraph

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/analyze/verdict"
	"github.com/passtime/passtime/internal/read/testlog"
)

// The rows that are the go command's own work.
const (
	Cached   = "(cache lookups)"
	Loading  = "(loading packages)"
	Managing = "(between actions)"
)

const none = -1

// A task is an action, or a stretch of one test. Times are from the start of the command.
type task struct {
	row        int32
	begin, end time.Duration
	cpu        time.Duration
	// deps come earlier in the plan.
	deps []int32
	// takes is the pool in which it needs a place to begin, and frees the one to which it gives one back. Either may be none.
	takes, frees int32
	// priority decides which of those that wait for a pool comes first: the least.
	priority float64
	// demand is how many cores it keeps busy if it can. It is 0 for a task that mostly waits.
	demand float64
}

// workerPool is the go command's -p. Each test binary's -parallel is a further pool.
const workerPool = 0

// A row is a package in one kind of action, or a test.
type row struct {
	schedule.Name
	pkg     string
	builtin bool
	// parent is the row of a subtest's parent, which comes earlier, or none.
	parent int32
	runs   []run
	peak   int64
}

// A run of a test has the time of its subtests in its total.
type run struct{ self, total time.Duration }

// A plan is a go command as tasks.
type plan struct {
	*Record
	start   time.Time
	elapsed time.Duration
	tasks   []task
	rows    []row
	rowAt   map[schedule.Name]int32
	// pools has the size of each.
	pools []int
	// actions has those that ran, each after those that it depends on, and steps has them by ID.
	actions []*step
	steps   map[int]*step
	hasKeys bool
	// hiddenCPU is the time of the tests whose use of cores is unknown.
	hiddenCPU time.Duration
	findings  *verdict.GoRun
}

// A step is an action with its tasks, which are those from first to last.
type step struct {
	*Action
	first, last int32
}

func newPlan(r *Record, start time.Time) *plan {
	return &plan{
		Record: r, start: start, rowAt: map[schedule.Name]int32{}, steps: map[int]*step{}, pools: []int{r.Workers},
		findings: &verdict.GoRun{Flags: r.Flags},
	}
}

func planOf(r *Record, order []*Action) (*plan, error) {
	ran := slices.DeleteFunc(order, func(a *Action) bool { return !a.ran() })
	if len(ran) == 0 {
		return nil, ErrNotRun
	}
	first := slices.MinFunc(ran, func(a, b *Action) int { return a.TimeStart.Compare(b.TimeStart) }).TimeStart
	last := slices.MaxFunc(ran, func(a, b *Action) int { return a.TimeDone.Compare(b.TimeDone) }).TimeDone
	p := newPlan(r, first)
	if !r.Start.IsZero() && r.Start.Before(first) {
		p.start = r.Start
	}
	if last.Sub(p.start) >= math.MaxInt64/time.Duration(len(ran)+1) {
		return nil, errors.New("the actions add up to more than the limit of 292 years")
	}
	p.hasKeys = slices.ContainsFunc(ran, func(a *Action) bool { return a.ActionID != "" })
	loaded := p.addLoading(first)
	hasPriorities := slices.ContainsFunc(ran, func(a *Action) bool { return a.Priority != 0 })
	for _, a := range ran {
		t := task{
			begin: a.TimeStart.Sub(p.start), end: a.TimeDone.Sub(p.start), cpu: a.CmdUser + a.CmdSys,
			takes: workerPool, frees: workerPool, priority: float64(a.Priority),
		}
		if !hasPriorities {
			t.priority = float64(t.begin)
		}
		for _, dep := range p.depsOf(a) {
			t.deps = append(t.deps, dep.last)
		}
		if len(t.deps) == 0 {
			t.deps = loaded
		}
		s := &step{Action: a, first: int32(len(p.tasks))}
		if err := p.addAction(a, t); err != nil {
			return nil, err
		}
		s.last = int32(len(p.tasks) - 1)
		p.actions = append(p.actions, s)
		p.steps[a.ID] = s
	}
	p.pools[workerPool] = max(r.Workers, p.mostAtOnce())
	return p, nil
}

// depsOf returns those of an action's dependencies that ran.
func (p *plan) depsOf(a *Action) []*step {
	deps := make([]*step, 0, len(a.Deps))
	for _, id := range a.Deps {
		if dep := p.steps[id]; dep != nil {
			deps = append(deps, dep)
		}
	}
	return deps
}

// mostAtOnce returns how many workers the actions needed.
func (p *plan) mostAtOnce() int {
	var all lanes
	for _, s := range slices.SortedFunc(slices.Values(p.actions), func(a, b *step) int {
		return cmp.Or(a.TimeStart.Compare(b.TimeStart), a.TimeDone.Compare(b.TimeDone))
	}) {
		all.place(p.tasks[s.first].begin, p.tasks[s.last].end)
	}
	return all.count
}

func (p *plan) add(t task) {
	p.tasks = append(p.tasks, t)
	p.elapsed = max(p.elapsed, t.end)
}

func (p *plan) rowOf(r row) int32 {
	at, ok := p.rowAt[r.Name]
	if !ok {
		at = int32(len(p.rows))
		p.rowAt[r.Name] = at
		p.rows = append(p.rows, r)
	}
	return at
}

// addRun adds a task that is one whole run of a row.
func (p *plan) addRun(r row, t task) {
	r.parent = none
	t.row = p.rowOf(r)
	own := &p.rows[t.row]
	own.runs = append(own.runs, run{t.end - t.begin, t.end - t.begin})
	own.peak = max(own.peak, r.peak)
	p.add(t)
}

func ownRow(name string) row { return row{Name: schedule.Name{Name: name}, builtin: true} }

// addLoading adds the time before the first action, and returns its last task, if any. Modules
// are fetched several at once, and each has the time since the one before it came.
func (p *plan) addLoading(first time.Time) (last []int32) {
	var at time.Duration
	add := func(r row, end time.Time) {
		if t := (task{begin: at, end: end.Sub(p.start), deps: last, takes: none, frees: none}); t.end > at && !end.After(first) {
			at = t.end
			last = []int32{int32(len(p.tasks))}
			p.addRun(r, t)
		}
	}
	for _, m := range slices.SortedStableFunc(slices.Values(p.Modules), func(a, b Module) int { return a.Fetched.Compare(b.Fetched) }) {
		if !m.Fetched.IsZero() {
			add(row{Name: schedule.Name{Name: m.Path, Group: verdict.DownloadGroup}, pkg: m.Path}, m.Fetched)
		}
	}
	p.findings.Downloading = at
	add(ownRow(Loading), first)
	p.findings.Loading = at - p.findings.Downloading
	return last
}

var (
	// cachingModes run a command unless the cache has the result.
	cachingModes = []string{"build", "link", "vet"}
	// managingModes only keep order. A mode that is in neither list keeps its own name.
	managingModes = []string{
		"nop", "built-in package", "go build", "go install", "go test", "go vet",
		"test barrier", "test clean", "test print", "test print (nop)",
	}
)

func (p *plan) addAction(a *Action, t task) error {
	r := row{Name: schedule.Name{Name: cmp.Or(a.Package, a.Mode), Group: cmp.Or(a.Mode, "action")}, pkg: a.Package, peak: a.Peak}
	switch {
	case a.Mode == "test run":
		return p.addTestRun(a, t)
	case a.Mode == "build check cache", len(a.Cmd) == 0 && slices.Contains(cachingModes, a.Mode):
		r = ownRow(Cached)
	case len(a.Cmd) == 0 && slices.Contains(managingModes, a.Mode):
		r = ownRow(Managing)
	case strings.HasPrefix(a.Mode, "cgo compile "): // each C file has a mode of its own
		r.Group = "cgo compile"
	}
	t.demand = max(1, t.usage())
	p.addRun(r, t)
	return nil
}

// usage returns the mean number of cores that the task used.
func (t *task) usage() float64 { return float64(t.cpu) / float64(max(1, t.end-t.begin)) }

func (p *plan) addTestRun(a *Action, t task) error {
	link := p.linkOf(a)
	switch {
	case a.Tests != "":
		b, err := testlog.FromProbe(a.Package, a.Tests, a.TimeStart, a.TimeDone)
		if err != nil {
			return err
		}
		p.addBinary(b, t)
	case link == nil || p.skipped(link) || a.NotStarted:
		p.addRun(ownRow(Managing), t)
	case len(link.Cmd) == 0:
		p.findings.CachedTests++
		p.addRun(ownRow(Cached), t)
	default:
		p.findings.RunTests++
		p.findings.Unseen = append(p.findings.Unseen, a.Package)
		p.hiddenCPU += t.end - t.begin
		p.addRun(row{Name: schedule.Name{Name: a.Package, Group: verdict.TestGroup}, pkg: a.Package}, t)
	}
	return nil
}

// barrierOf returns the action that holds a test run back until its binary is ready and the package before it has started.
func (p *plan) barrierOf(a *Action) *step {
	for _, dep := range p.depsOf(a) {
		if dep.Mode == "test barrier" {
			return dep
		}
	}
	return nil
}

// linkOf returns the action that links a test run's binary, or nil if the package has no tests.
func (p *plan) linkOf(a *Action) *step {
	if barrier := p.barrierOf(a); barrier != nil {
		a = barrier.Action
	}
	for _, dep := range p.depsOf(a) {
		if dep.Mode == "link" {
			return dep
		}
	}
	return nil
}

// addBinary adds the tests of a run. Its first task waits for what whole does, and its last gives the worker back.
func (p *plan) addBinary(b *testlog.Binary, whole task) {
	p.findings.RunTests++
	if !b.HasCPU {
		p.hiddenCPU += whole.end - whole.begin
	}
	rows := make([]int32, len(b.Runs))
	for i, r := range b.Runs {
		own := row{Name: verdict.TestName(b.Package, r.Name), pkg: b.Package, parent: none}
		if r.Parent != none {
			own.parent = rows[r.Parent]
		}
		rows[i] = p.rowOf(own)
	}
	pool := int32(len(p.pools))
	p.pools = append(p.pools, cmp.Or(b.Parallel, math.MaxInt32))
	first := int32(len(p.tasks))
	runs := make([]run, len(b.Runs))
	// With its share of the cores or near it, a test is taken to want a whole one.
	busy := 0.5 * min(1, float64(p.Cores)/float64(max(1, p.Workers)*max(1, b.Parallel)))
	for i, s := range b.Stretches {
		t := task{
			row: rows[s.Run], begin: s.Start.Sub(p.start), end: s.End.Sub(p.start), cpu: s.CPU,
			takes: pool, frees: pool, priority: float64(s.Admitted.Sub(p.start)),
		}
		for _, after := range s.After {
			t.deps = append(t.deps, first+int32(after))
		}
		if t.cpu > 0 && t.usage() >= busy {
			t.demand = max(1, t.usage())
		}
		switch i {
		case 0:
			t.deps = whole.deps
			t.priority = whole.priority
			t.takes = whole.takes
			t.frees = none
		case len(b.Stretches) - 1:
			t.takes = none
			t.frees = whole.frees
		}
		runs[s.Run].self += t.end - t.begin
		p.add(t)
	}
	for i, r := range slices.Backward(b.Runs) {
		runs[i].total += runs[i].self
		if r.Parent != none {
			runs[r.Parent].total += runs[i].total
		}
		p.rows[rows[i]].runs = append(p.rows[rows[i]].runs, runs[i])
		if r.Unfinished && runs[i].self > p.findings.UnfinishedFor {
			p.findings.Unfinished = p.rows[rows[i]].Name.Name
			p.findings.UnfinishedFor = runs[i].self
		}
	}
}
