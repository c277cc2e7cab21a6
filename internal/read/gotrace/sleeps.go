package gotrace

import (
	"math"
	"time"

	"github.com/passtime/passtime/internal/analyze/replay"
	"github.com/passtime/passtime/internal/analyze/schedule"
)

// A timer fires only when its processor looks for work, so a sleep lasts longer while all are busy.
// That part is a wait for a core, which a replay must not take for sleep. The trace does not say how
// long the sleep was meant to be, but the shortest at the same line does.

// mostLate is about how long the runtime lets a goroutine keep a processor.
const mostLate = 20 * time.Millisecond

// A sleep is a task that a timer ended, and the most by which that can have been late.
type sleep struct {
	task replay.TaskID
	late time.Duration
}

// noteSleep follows the end of a goroutine's sleep, which is its previous task.
func (b *builder) noteSleep(g *goroutine) {
	w := &g.block
	allBusy := b.now - w.since - (b.spare - w.spare)
	b.sleeps[w.at] = append(b.sleeps[w.at], sleep{g.previous, min(allBusy, mostLate)})
}

// claimTimer follows a wake of g. The trace does not say who set the timer that started a goroutine, so that is taken to be the
// first that the goroutine wakes. The timer's delay then counts as a sleep of that one's, from the last thing that it did before.
func (b *builder) claimTimer(g, waker *goroutine) {
	if waker.timer == replay.None || g.system {
		return
	}
	delay := b.graph.Task(waker.timer)
	fired := delay.End()
	n := b.endedBefore(g, fired)
	if n == 0 {
		return
	}
	before := b.graph.Task(g.history[n-1])
	delay.Cause = g.history[n-1]
	delay.Begin = before.End()
	delay.Length = fired - delay.Begin
	delay.Label = before.Label
	b.graph.Depend(waker.timer, delay.Cause)
	waker.timer = replay.None
	if w := &g.block; w.since < fired {
		delay.Kind = replay.Pause
		delay.Label = w.label
		b.waits[waitKey{b.rowOf(w.label), replay.None, schedule.Sleep, w.at}] += fired - w.since
		w.since = fired
	}
}

func (b *builder) discountLateTimers() {
	for _, sleeps := range b.sleeps {
		shortest := time.Duration(math.MaxInt64)
		for _, s := range sleeps {
			shortest = min(shortest, b.graph.Task(s.task).Length)
		}
		for _, s := range sleeps {
			t := b.graph.Task(s.task)
			if late := min(s.late, t.Length-shortest); late > 0 {
				t.Lost = uint16(float64(late) / float64(t.Length) * math.MaxUint16)
			}
		}
	}
}
