package actiongraph

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/passtime/passtime/internal/analyze/replay"
	"github.com/passtime/passtime/internal/analyze/schedule"
)

// schedule returns the critical path, the use of the cores and the forecasts.
func (p *plan) schedule() *schedule.Schedule {
	g := &replay.Graph{Cores: cmp.Or(p.Cores, p.pools[workerPool]), Details: []string{""}}
	for i, r := range p.rows {
		g.Rows = append(g.Rows, r.Name)
		g.Labels = append(g.Labels, replay.Label{Row: int32(i), Parent: replay.None})
	}
	var (
		last int32
		cpu  time.Duration
	)
	causes := p.causes()
	for id, t := range p.tasks {
		task := replay.Task{Begin: t.begin, Length: t.end - t.begin, Label: t.row, Cause: replay.TaskID(causes[id])}
		if t.cpu > 0 || t.demand == 0 {
			task.Lost = uint16(math.MaxUint16 * (1 - min(1, t.usage())))
		}
		g.Add(task)
		if t.cpu > task.Length {
			g.Spills = append(g.Spills, replay.Spill{Task: replay.TaskID(id), CPU: t.cpu - task.Length})
		}
		cpu += t.cpu
		if t.end >= p.tasks[last].end {
			last = int32(id)
		}
	}
	s := g.Describe(replay.TaskID(last), p.forecast)
	s.Process = "go"
	s.Start = p.start.UTC()
	s.Running = cmp.Or(cpu, s.Running)
	s.Filter(func(name string) bool { return name != Cached && name != Loading && name != Managing })
	return s
}

// causes returns what each task was last waiting for: a dependency, or the task whose place it took.
// So the time in a queue goes to those that held it up.
func (p *plan) causes() []int32 {
	freers := make([][]int32, len(p.pools))
	for id, t := range p.tasks {
		if t.frees != none {
			freers[t.frees] = append(freers[t.frees], int32(id))
		}
	}
	for _, ids := range freers {
		slices.SortStableFunc(ids, func(a, b int32) int { return cmp.Compare(p.tasks[a].end, p.tasks[b].end) })
	}
	// A task that is ready starts within this time, unless it has to wait for a place.
	const prompt = time.Millisecond
	causes := slices.Repeat([]int32{none}, len(p.tasks))
	for id, t := range p.tasks {
		var ready time.Duration
		for _, dep := range t.deps {
			if p.tasks[dep].end >= ready {
				ready = p.tasks[dep].end
				causes[id] = dep
			}
		}
		if t.takes == none || t.begin-ready < prompt {
			continue
		}
		// Only one that began earlier will do, which rules out a cycle.
		ids := freers[t.takes]
		at := sort.Search(len(ids), func(i int) bool { return p.tasks[ids[i]].end > t.begin }) - 1
		for at >= 0 && p.tasks[ids[at]].begin >= t.begin {
			at--
		}
		if at >= 0 && p.tasks[ids[at]].end > ready {
			causes[id] = ids[at]
		}
	}
	return causes
}
