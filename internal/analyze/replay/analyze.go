package replay

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/analyze/schedule"
)

// An analysis is a graph on its way to a schedule.
type analysis struct {
	*Graph
	out *schedule.Schedule
	// paused is each row's time in sleeps and I/O.
	paused []time.Duration
	// runtimeWork is that of the tasks with no label.
	runtimeWork time.Duration
	usage       usage

	// These are the same for every replay.
	counts           []int32
	roots            []TaskID
	isNeeded, runsOn taskSet
	mustEnd          int
	// recorded is how long a replay of the run as it was takes, or 0 if the savings are withheld.
	// bareRecorded is the same without what is guessed, or 0 if nothing is.
	recorded, bareRecorded float64
	// busy is the sentence that says that the machine was, or "".
	busy string
}

// Analyze returns the schedule of the run that ended with the task last. It uses the graph up.
func (g *Graph) Analyze(last TaskID) *schedule.Schedule {
	a := &analysis{Graph: g, out: &schedule.Schedule{Elapsed: g.Task(last).End(), Cores: max(1, g.Cores), Waits: []schedule.Wait{}}}
	canonical := a.joinRows()
	a.sumTasks()
	for row, owed := range g.Owed {
		r := &a.out.Rows[canonical[row]]
		r.Running = max(0, r.Running+owed)
	}
	a.sumWaits(canonical)
	a.usage = a.measureUsage()
	queuedOnPath := a.findPath(last)
	a.forecast(last, queuedOnPath)
	a.addFunctions(last)
	return a.finish()
}

// finish ranks the rows, which the slices then refer to.
func (a *analysis) finish() *schedule.Schedule {
	a.out.Slices = a.usage.slices(a.rankRows(), a.Heap)
	a.out.FindIdle()
	return a.out
}

// joinRows gives the schedule one row for each name, and has the labels name those, each with its own detail.
func (a *analysis) joinRows() (canonical []int32) {
	index := map[schedule.Name]int32{}
	for _, name := range a.Rows {
		at, ok := index[name]
		if !ok {
			at = int32(len(a.out.Rows))
			index[name] = at
			a.out.Rows = append(a.out.Rows, schedule.Row{Name: name})
		}
		canonical = append(canonical, at)
	}
	for i := range a.Labels {
		l := &a.Labels[i]
		l.Row = canonical[l.Row]
		if l.Detail == 0 && l.Parent != None {
			l.Detail = a.Labels[l.Parent].Detail
		}
	}
	return canonical
}

// sumTasks cuts off what came after the end, and adds up the rest by row.
func (a *analysis) sumTasks() {
	end := a.out.Elapsed
	a.paused = make([]time.Duration, len(a.out.Rows))
	for id := range TaskID(a.Len()) {
		t := a.Task(id)
		t.Length = min(t.End(), end) - min(t.Begin, end)
		t.Begin = min(t.Begin, end)
		if t.Kind == Work {
			a.out.Running += t.Length
		}
		if t.Kind == Work && t.Label == None {
			a.runtimeWork += t.Length
		}
		if t.Label == None {
			continue
		}
		row := a.Labels[t.Label].Row
		switch t.Kind {
		case Work:
			a.out.Rows[row].Running += t.Length
			if t.Cause != None {
				a.out.Rows[row].Queued += max(0, t.Begin-a.Task(t.Cause).End())
			}
		case Pause, Standby:
			a.paused[row] += t.Length
		}
	}
}

func (a *analysis) sumWaits(canonical []int32) {
	type key struct {
		row, behind int32
		reason      schedule.Reason
	}
	lines := map[key]map[string]time.Duration{}
	for _, w := range a.Waits {
		k := key{canonical[w.Row], None, w.Reason}
		if w.Behind != None {
			k.behind = canonical[w.Behind]
		}
		if lines[k] == nil {
			lines[k] = map[string]time.Duration{}
		}
		lines[k][w.At] += w.Blocked
		a.out.Rows[k.row].Blocked += w.Blocked
	}
	for k, at := range lines {
		w := schedule.Wait{Name: a.out.Rows[k.row].Name, Reason: k.reason}
		w.At, _ = largest(at)
		for _, blocked := range at {
			w.Blocked += blocked
		}
		if k.behind != None {
			w.Behind = a.out.Rows[k.behind].Name.Name
			w.BehindGroup = a.out.Rows[k.behind].Group
		}
		if w.Blocked > 0 {
			a.out.Waits = append(a.out.Waits, w)
		}
	}
	slices.SortFunc(a.out.Waits, func(x, y schedule.Wait) int {
		return cmp.Or(
			cmp.Compare(y.Blocked, x.Blocked),
			x.Key().Compare(y.Key()),
			cmp.Compare(x.Reason, y.Reason),
			cmp.Compare(x.BehindLabel(), y.BehindLabel()),
		)
	})
}

// largest returns the key with the most time, and of several the least.
func largest[K cmp.Ordered](times map[K]time.Duration) (key K, most time.Duration) {
	for _, k := range slices.Sorted(maps.Keys(times)) {
		if times[k] > most {
			key = k
			most = times[k]
		}
	}
	return key, most
}

// rankRows puts the largest saving first, leaves out the rows with no time, and returns each one's new index.
func (a *analysis) rankRows() (index []int) {
	rows := a.out.Rows
	saving := func(r *schedule.Row) time.Duration {
		rank, _ := r.Rank() // which all have, or none
		return rank
	}
	var order []int
	for i := range rows {
		if r := &rows[i]; r.Running+r.Queued+r.Blocked+r.OnPath > 0 {
			order = append(order, i)
		}
	}
	slices.SortFunc(order, func(i, j int) int {
		x, y := &rows[i], &rows[j]
		return cmp.Or(
			cmp.Compare(saving(y), saving(x)),
			cmp.Compare(y.OnPath, x.OnPath),
			cmp.Compare(y.Running, x.Running),
			x.Key().Compare(y.Key()),
		)
	})
	index = make([]int, len(rows))
	a.out.Rows = make([]schedule.Row, len(order))
	for to, from := range order {
		index[from] = to
		a.out.Rows[to] = rows[from]
	}
	return index
}
