// Package replay works out a schedule. A reader turns its input into a [Graph] of work and dependencies, and
// [Graph.Analyze] finds the critical path and runs the graph again for forecasts.
package replay

import (
	"cmp"
	"math"
	"slices"
	"time"
	"unique"

	"github.com/passtime/passtime/internal/analyze/schedule"
)

// A Graph is a run as tasks, and what each had to wait for. Every dependency points forward in
// recorded time, so there is no cycle. The zero value is empty.
type Graph struct {
	// Cores is how many tasks could work at once, for most of the run if [Graph.Resize] changes that.
	Cores int
	// Exclusive says that a task keeps its core until it is done, and that a free one goes to the task
	// that started first in the recording. Otherwise all that are ready share the cores evenly.
	Exclusive bool
	// Rows may hold a name more than once. Details starts with "".
	Rows    []schedule.Name
	Details []string
	Labels  []Label
	Waits   []RowWait
	// Calls is nil unless it is known which functions the tasks were in.
	Calls *Calls
	// Owed may have, for each of Rows, the work that it did in the tasks of others, less what they did in its own.
	Owed []time.Duration
	// Heap lists the live heap as it changed.
	Heap []HeapSize
	// Allocations has the tasks that are known to have allocated.
	Allocations []Allocation
	// Spills has the tasks that used more than one core.
	Spills []Spill
	// CPUMarks is in order of time, and may be empty.
	CPUMarks []CPUMark

	tasks chunks[Task]
	edges chunks[edge]
	gates [][]TaskID
	// needed has the tasks that must be done for the run to end, besides the last.
	needed []TaskID
	// guesses has the tasks of that kind, and what is not known of each.
	guesses map[TaskID]string
	// unpooled has, for each edge that leads to a gate which is only guessed, the task that it led to. poolGuess says why.
	unpooled  map[int32]TaskID
	poolGuess string
	// resizes has the number of cores after each task of that kind.
	resizes    map[TaskID]int
	lastResize TaskID
}

// MostTasks bounds a graph, which takes up to 100 bytes for each while it is analyzed, and so 3 GB.
const MostTasks = 30_000_000

// A TaskID numbers the tasks of a graph from 0.
type TaskID int32

// None is no task, row or label.
const None = -1

// A Kind says how a task takes its time.
type Kind uint8

// The kinds of task.
const (
	// Work needs a core.
	Work Kind = iota
	// Pause is a sleep or I/O. It needs no core, and shrinks with its row.
	Pause
	// Delay needs no core, and is not its row's doing, as a wait for the collector is not.
	Delay
	// Tick is a wait for a periodic timer. It takes no time in a replay, or a run could not get shorter.
	Tick
	// Standby is a Pause, unless it was only a wait for what is guessed. Then it takes no time, as a Tick does not.
	Standby
	// guess stands for a dependency that the recording does not show. It is a Delay, unless there is no such dependency.
	guess
	// resize changes the number of cores, and takes no time.
	resize
)

// A Task is a stretch of time that needs nothing more once it has begun. Times are from the start of the run.
type Task struct {
	Begin, Length time.Duration
	// Latency is the part of the time from its cause's end to Begin that a free core would not have saved.
	Latency uint32
	// Label is None for the runtime's own work, which is on no path.
	Label int32
	// Cause is the task that it was last waiting for, or None.
	Cause TaskID
	// Next is the one that follows it on its goroutine, or None. It is the dependency that nearly all have.
	Next  TaskID
	edges int32 // the first of the others
	// Lost is the part of Length, in 65,535ths, for which it had no real core.
	Lost uint16
	Kind Kind
	// stolen is the part of the rest, in 255ths, that a busy machine is guessed to have taken.
	stolen uint8
}

// End returns when the task ended.
func (t *Task) End() time.Duration { return t.Begin + t.Length }

// shrinks reports whether the task may take less time when its row does.
func (t *Task) shrinks() bool { return t.Label != None && (t.Kind <= Pause || t.Kind == Standby) }

// need returns how long the task takes if nothing holds it up.
func (t *Task) need() float64 {
	switch {
	case t.Kind == Tick:
		return 0
	case t.Lost == 0:
		return float64(t.Length)
	}
	return float64(t.Length) * (1 - float64(t.Lost)/math.MaxUint16)
}

// A Label says whose a task is. Without a Detail it has that of Parent, which is an earlier label or None.
type Label struct{ Row, Detail, Parent int32 }

// A RowWait is some blocked time. Row and Behind are indices into Rows, and Behind may be None.
type RowWait struct {
	Row, Behind int32
	Reason      schedule.Reason
	At          string
	Blocked     time.Duration
}

// A HeapSize is the live heap that a collection found.
type HeapSize struct {
	At    time.Duration
	Bytes int64
}

// An edge leads to a task or, as its complement, to a gate.
type edge struct {
	to   TaskID
	next int32
}

// An EdgeID names a dependency, so that it can be led through a gate.
type EdgeID int32

// Len returns the number of tasks.
func (g *Graph) Len() int { return g.tasks.len }

// Task returns a task, to be changed.
func (g *Graph) Task(id TaskID) *Task { return g.tasks.at(int(id)) }

// Add adds a task that no other depends on yet.
func (g *Graph) Add(t Task) TaskID {
	id := TaskID(g.tasks.add(Task{}))
	g.Set(id, t)
	return id
}

// Set replaces a task that no other depends on yet.
func (g *Graph) Set(id TaskID, t Task) {
	t.Next = None
	t.edges = None
	*g.Task(id) = t
}

// Depend makes one task wait for the end of another.
func (g *Graph) Depend(to, on TaskID) EdgeID {
	from := g.Task(on)
	from.edges = int32(g.edges.add(edge{to, from.edges}))
	return EdgeID(from.edges)
}

// Need says that the run cannot end before a task has.
func (g *Graph) Need(id TaskID) { g.needed = append(g.needed, id) }

// All returns a task that ends when all of some have.
func (g *Graph) All(ids []TaskID) TaskID {
	if len(ids) == 1 {
		return ids[0]
	}
	all := g.Add(Task{Label: None, Cause: None, Kind: Delay})
	for _, id := range ids {
		g.Depend(all, id)
		g.Task(all).Begin = max(g.Task(all).Begin, g.Task(id).End())
	}
	return all
}

// Guess says that a task may have to wait until some time after the end of another, or after the start if that is None.
// It returns a task for that time. A saving that hangs on guesses is a range, and why is the sentence that explains it.
func (g *Graph) Guess(to, on TaskID, after time.Duration, label int32, why string) TaskID {
	id := g.Add(Task{Length: after, Label: label, Cause: on, Kind: guess})
	if on != None {
		g.Task(id).Begin = g.Task(on).End()
		g.Depend(id, on)
	}
	g.Task(id).Next = to
	if g.guesses == nil {
		g.guesses = map[TaskID]string{}
	}
	g.guesses[id] = unique.Make(why).Value()
	return id
}

// Resize says that there were so many cores from the end of a task on, or from the start if that is None.
// Calls must be in order of time.
func (g *Graph) Resize(after TaskID, cores int) {
	id := g.Add(Task{Label: None, Cause: None, Kind: resize})
	if after != None {
		g.Depend(id, after)
	}
	if g.resizes == nil {
		g.resizes = map[TaskID]int{}
	} else {
		g.Depend(id, g.lastResize)
	}
	g.resizes[id] = max(1, cores)
	g.lastResize = id
}

// A Handoff is a dependency on a task, or None if nothing was waiting for that.
type Handoff struct {
	From TaskID
	Edge EdgeID
}

// Pool makes some dependencies interchangeable, as the slots of a semaphore and the workers of a pool are.
// The task that was the nth to become ready then waits for any n. If that is only a guess, why is the sentence that says so.
func (g *Graph) Pool(handoffs []Handoff, why string) {
	if len(handoffs) < 2 {
		return
	}
	slices.SortStableFunc(handoffs, func(x, y Handoff) int { return cmp.Compare(g.Task(x.From).End(), g.Task(y.From).End()) })
	if why != "" && g.unpooled == nil {
		g.unpooled = map[int32]TaskID{}
		g.poolGuess = why
	}
	gate := ^TaskID(len(g.gates))
	waiters := make([]TaskID, len(handoffs))
	for i, h := range handoffs {
		if h.Edge == None {
			h.Edge = g.Depend(None, h.From)
		}
		e := g.edges.at(int(h.Edge))
		waiters[i] = e.to
		if why != "" {
			g.unpooled[int32(h.Edge)] = e.to
		}
		e.to = gate
	}
	g.gates = append(g.gates, waiters)
}

// Detach turns the link from a task to its Next into an edge.
func (g *Graph) Detach(id TaskID) EdgeID {
	t := g.Task(id)
	next := t.Next
	t.Next = None
	return g.Depend(next, id)
}

// chunks is a list that grows without being copied.
type chunks[T any] struct {
	all [][]T
	len int
}

const chunkBits = 14

func (c *chunks[T]) at(i int) *T { return &c.all[i>>chunkBits][i&(1<<chunkBits-1)] }

func (c *chunks[T]) add(v T) int {
	if c.len>>chunkBits == len(c.all) {
		c.all = append(c.all, make([]T, 1<<chunkBits))
	}
	*c.at(c.len) = v
	c.len++
	return c.len - 1
}
