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

// A processor looks at its timers within this time of the end of a turn.
const promptly = 100 * time.Microsecond

// A turn is the latest time for which a goroutine kept a processor. A timer that fires at its end was due no earlier than its start.
type turn struct{ end, length time.Duration }

// A sleep is a task that a timer ended, and the most by which that can have been late.
type sleep struct {
	task replay.TaskID
	late time.Duration
}

// noteSleep follows the end of a goroutine's sleep, which is its previous task.
func (b *builder) noteSleep(g *goroutine) {
	w := &g.block
	allBusy := b.now - w.since - (b.spare - w.spare)
	late := min(allBusy, b.turn.length, mostLate)
	if b.now-b.turn.end > promptly {
		late = 0
	}
	b.sleeps[w.at] = append(b.sleeps[w.at], sleep{g.previous, late})
}

// wakeByTimer follows a wake of g by a goroutine that a timer may have started. Until that fired, g was only sleeping.
func (b *builder) wakeByTimer(g, waker *goroutine) {
	w := &g.block
	if b.claimTimer(g, waker.timer) {
		if fired := b.graph.Task(waker.timer).End(); w.since < fired {
			b.waits[waitKey{b.rowOf(w.label), replay.None, schedule.Sleep, w.at}] += fired - w.since
			w.since = fired
		}
	}
}

// claimTimer takes the delay before a goroutine, which may be None. The trace does not say who set the timer, so that is taken
// to be the first that waits for the goroutine. The delay then counts as a sleep of that one's, from the last thing that it did before.
func (b *builder) claimTimer(g *goroutine, timer replay.TaskID) (claimed bool) {
	if timer == replay.None || g.system || b.graph.Task(timer).Cause != replay.None {
		return false
	}
	delay := b.graph.Task(timer)
	fired := delay.End()
	n := b.endedBefore(g, fired)
	if n == 0 {
		return false
	}
	before := b.graph.Task(g.history[n-1])
	delay.Cause = g.history[n-1]
	delay.Begin = before.End()
	delay.Length = fired - delay.Begin
	delay.Label = before.Label
	b.graph.Depend(timer, delay.Cause)
	if before.Next == replay.None || b.graph.Task(before.Next).Cause != delay.Cause { // it did nothing but wait
		delay.Kind = replay.Pause
	}
	return true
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
