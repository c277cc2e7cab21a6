package gotrace

import (
	"cmp"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/analyze/replay"
	"github.com/passtime/passtime/internal/analyze/schedule"
)

// A holdup is a wait that costs elapsed time if the critical path goes through its end.
type holdup struct {
	waitKey
	// task is the one that it held up.
	task replay.TaskID
	// These are times of the run for a sleep or I/O. A wait for a goroutine costs nothing while
	// all cores are busy, so for that they are the builder's spare time.
	from, to time.Duration
}

// noteHoldup follows the end of a wait, once the goroutine has its next task.
func (b *builder) noteHoldup(g *goroutine, key waitKey) {
	const least = 20 * time.Microsecond // about what it takes to wake a thread
	h := holdup{key, g.task, g.block.spare, b.spare}
	if key.reason == schedule.Sleep || key.reason == schedule.IO {
		h.from = g.block.since
		h.to = b.now
	}
	if h.to-h.from >= least {
		b.holdups = append(b.holdups, h)
	}
}

// analyze returns the schedule, and uses the graph up.
func (b *builder) analyze() *schedule.Schedule {
	b.graph.Calls = b.finishCalls()
	awaits := b.awaits()
	s := b.graph.Analyze(b.last)
	s.Awaits = awaits
	passes := map[schedule.Name]bool{}
	for _, t := range b.timers {
		passes[b.graph.Rows[t.row]] = true
	}
	for i := range s.Rows {
		s.Rows[i].Goroutine = !passes[s.Rows[i].Name]
	}
	costs := b.costs()
	for i := range s.Waits {
		w := &s.Waits[i]
		w.Cost = min(w.Blocked, costs[waitName{w.Name, schedule.Name{Name: w.Behind, Group: w.BehindGroup}, w.Reason}])
	}
	return s
}

// A waitName tells the schedule's waits apart.
type waitName struct {
	row, behind schedule.Name
	reason      schedule.Reason
}

// costs returns the time that the holdups on the critical path cover.
func (b *builder) costs() map[waitName]time.Duration {
	onPath := make([]bool, b.graph.Len())
	for id := b.last; id != replay.None && !onPath[id]; id = b.graph.Task(id).Cause {
		onPath[id] = true
	}
	costs := map[waitName]time.Duration{}
	covered := map[waitName]time.Duration{} // from then on
	for _, h := range slices.Backward(b.holdups) {
		if h.task == replay.None || !onPath[h.task] {
			continue
		}
		name := waitName{row: b.graph.Rows[h.row], reason: h.reason}
		if h.behind != replay.None && !b.disowned[h.behind] {
			name.behind = b.graph.Rows[h.behind]
		}
		if from, ok := covered[name]; ok {
			h.to = min(h.to, from)
		}
		costs[name] += max(0, h.to-h.from)
		covered[name] = min(h.from, h.to)
	}
	return costs
}

// awaits returns the pauses that may be for another process.
func (b *builder) awaits() (awaits []schedule.Await) {
	const least = 2 * time.Millisecond // no process is over sooner
	for id, mix := range b.profile.MixOf {
		if mix == replay.None || b.profile.Mixes[mix].Evidence != replay.Awaiting {
			continue
		}
		if t := b.graph.Task(replay.TaskID(id)); t.Length >= least && t.Label != replay.None {
			name := b.graph.Rows[b.rowOf(t.Label)]
			detail := b.graph.Details[b.inputOf(&span{label: t.Label})]
			awaits = append(awaits, schedule.Await{Name: name, Detail: detail, Start: t.Begin, End: t.End()})
		}
	}
	slices.SortStableFunc(awaits, func(x, y schedule.Await) int { return cmp.Compare(x.End, y.End) })
	return awaits
}
