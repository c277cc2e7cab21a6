package gotrace

import (
	"slices"

	"github.com/passtime/passtime/internal/analyze/replay"
	"github.com/passtime/passtime/internal/analyze/schedule"
)

// A trace says who happened to come first to a lock, or to work that is done once for all. In a run where a pass is faster it may
// be another. So the arrivals are made interchangeable: the nth turn begins once any n goroutines have come, and each goroutine
// goes on from its turn only once it has come itself.
//
// The trace does not show when a goroutine came that did not have to wait. But goroutines that were started together run the same
// code, so it came after as many steps as the one that waited. A step is an outermost span.

// mostSteps bounds those of a goroutine that are remembered. One that has more is in a loop, where the count says nothing.
const mostSteps = 8

// A contest is the waits of a cohort's members for one another, at one line and after one number of steps.
type contest struct {
	contestKey
	turns []contestTurn
}

type contestKey struct {
	cohort *cohort
	line   string
	steps  int
	// shared says that the first to come does the work for all, so that there is only one turn.
	shared bool
}

// A contestTurn is one such wait.
type contestTurn struct {
	waiter, holder *goroutine
	// came is the waiter's last task before the wait, and woken its first after it. resumed is the holder's first after the wake.
	came, woken, resumed replay.TaskID
}

// noteStep follows the end of an outermost span.
func (g *goroutine) noteStep() {
	if len(g.steps) <= mostSteps {
		g.steps = append(g.steps, g.previous)
	}
}

// noteContest looks at a wake, where blocked is g's task before the wait.
func (b *builder) noteContest(g, waker *goroutine, wakerAt *site, blocked replay.TaskID) {
	w := &g.block
	shared := wakerAt != nil && wakerAt.shared
	if w.at == nil || w.at.reason != schedule.Lock && !shared || g.cohort == nil || blocked == replay.None {
		return
	}
	holder := waker
	if shared && waker.cohort != g.cohort && waker.parent() != nil { // which started it for that work
		holder = waker.parent()
	}
	if holder.cohort != g.cohort || len(g.steps) == 0 || len(g.steps) > min(mostSteps, len(holder.steps)) {
		return
	}
	key := contestKey{g.cohort, w.at.line, len(g.steps), shared}
	c := b.contestOf[key]
	if c == nil {
		c = &contest{contestKey: key}
		b.contestOf[key] = c
		b.contests = append(b.contests, c)
		g.cohort.pool.met = true
	}
	if len(c.turns) < mostWorkers {
		c.turns = append(c.turns, contestTurn{g, holder, blocked, g.task, waker.task})
	}
}

// settleContests is for the end of the trace.
func (b *builder) settleContests() {
	for _, c := range b.contests {
		came := map[*goroutine]replay.TaskID{}
		var arrivals []replay.Handoff
		arrive := func(g *goroutine, id replay.TaskID, takesTurn bool) {
			if _, known := came[g]; known || id == replay.None || b.graph.Task(id).Next == replay.None {
				return
			}
			came[g] = id
			arrival := replay.Handoff{From: id, Edge: replay.None}
			if takesTurn {
				arrival.Edge = b.graph.Detach(id)
			}
			arrivals = append(arrivals, arrival)
		}
		for _, t := range c.turns {
			if id := t.holder.steps[c.steps-1]; id != replay.None && b.graph.Task(id).End() <= b.graph.Task(t.came).End() {
				arrive(t.holder, id, true)
			}
			if id, known := came[t.holder]; known {
				b.graph.Depend(t.resumed, id)
			}
			arrive(t.waiter, t.came, !c.shared)
		}
		for _, t := range c.turns {
			// Where no one waited behind a goroutine, the end of its turn is not known.
			isAhead := func(other contestTurn) bool { return other.holder == t.waiter && other.waiter != t.waiter }
			if id, known := came[t.waiter]; known && (t.waiter == t.holder || !slices.ContainsFunc(c.turns, isAhead)) {
				b.graph.Depend(t.woken, id)
			}
		}
		b.graph.Pool(arrivals, "")
	}
}
