package gotrace

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"golang.org/x/exp/trace"

	"github.com/passtime/passtime/internal/analyze/replay"
	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/render/units"
)

// pause adds a task for a wait that no goroutine of the program's has ended.
func (b *builder) pause(g *goroutine, kind replay.Kind) {
	if g.system {
		return
	}
	g.previous = b.follow(g, replay.Task{Begin: g.block.since, Length: b.now - g.block.since, Label: g.block.label, Kind: kind})
	if kind == replay.Pause {
		g.history = append(g.history, g.previous)
		b.notePause(g)
	}
}

// wake ends a wait. The waker is nil if the runtime ended it, as for a timer.
func (b *builder) wake(g, waker *goroutine, wakerAt *site) {
	w := &g.block
	if w.word == "" && waker != nil && !g.coroutine { // it began before the trace
		w.word, w.reason = waitEndedBy(wakerAt)
	}
	key := waitKey{b.rowOf(w.label), replay.None, w.reason, w.at}
	if wakerAt != nil && wakerAt.signals { // a handler has not been held up: what the signal cut short has
		b.interrupt(g)
		return
	}
	if waker == nil || w.isRuntimes() {
		kind := replay.Delay
		if w.reason == schedule.Channel { // of a timer
			key.reason = schedule.Sleep
		}
		// One that began before the trace has no reason, but only a timer or I/O has the runtime end it.
		if key.reason == schedule.Sleep || key.reason == schedule.IO || w.word == "" && len(g.open) > 0 {
			kind = replay.Pause
		}
		b.pause(g, kind)
		b.ready(g, replay.None)
		switch {
		case g.system:
		case key.reason == schedule.Sleep:
			b.noteSleep(g)
			b.noteTimer(g)
		case w.word == "network":
			b.guessWriter(g)
		}
	} else {
		b.wakeByTimer(g, waker)
		b.wakeBy(g, waker, wakerAt)
		key.behind = b.mostlyRan(waker, w.since)
	}
	if !g.system && !g.coroutine && w.word != "preempted" && !w.isOwn() && (g.previous != replay.None || len(g.open) > 0) {
		b.waits[key] += b.now - w.since
		b.noteHoldup(g, key)
	}
}

func (w *block) isOwn() bool { return w.at != nil && w.at.own }

// isRuntimes reports whether the runtime made the goroutine wait, wherever it happened to be.
func (w *block) isRuntimes() bool { return w.reason == schedule.GC || w.word == "preempted" }

// interrupt ends a goroutine's wait for a signal. It then follows what the signal cut short.
func (b *builder) interrupt(handler *goroutine) {
	handler.signalled = true
	handler.system = false
	cause := b.cutShort(handler)
	if cause == replay.None {
		b.pause(handler, replay.Delay)
	}
	b.ready(handler, cause)
}

// awaited returns the goroutine that a run which is stopped now was waiting for, leaving out one. It is nil if that is not known.
func (b *builder) awaited(except *goroutine) *goroutine {
	var busy, helping, hung *goroutine
	runs := false
	for _, g := range b.goroutines {
		if g == except || g.system || g.state == trace.GoNotExist || g.state == trace.GoUndetermined {
			continue
		}
		runs = runs || g.state == trace.GoRunning || g.state == trace.GoRunnable
		isPeriodic := len(g.loop.waits) >= leastPolls && g.id != mainGoroutine
		switch {
		case len(g.open) > 0 && !g.isBlocked():
			if busy == nil || g.innermost().start < busy.innermost().start {
				busy = g
			}
		case len(g.open) > 0:
			hung = blockedLater(hung, g)
		case g.isBlocked() || isPeriodic:
		case g.innermost() != nil || g.block.word != "network" || g.id == mainGoroutine: // any other may be a listener
			helping = blockedLater(helping, g)
		}
	}
	if busy != nil || runs {
		return busy
	}
	main := b.goroutines[mainGoroutine]
	if main == except || main != nil && !main.isBlocked() {
		main = nil
	}
	return cmp.Or(helping, hung, main)
}

// blockedLater returns that of two goroutines, as the other may well be waiting for it. The first may be nil.
func blockedLater(x, y *goroutine) *goroutine {
	if x != nil && cmp.Or(cmp.Compare(x.block.since, y.block.since), cmp.Compare(x.id, y.id)) > 0 {
		return x
	}
	return y
}

// cutShort returns the task that a run which is stopped now was waiting for, or None. That is in the span that has been open
// longest of those that are making progress. If nothing is, the run hangs, and the wait that it hangs in is a task.
func (b *builder) cutShort(except *goroutine) replay.TaskID {
	if !b.marked && b.id == "" { // the trace may be of any stretch of a server's life
		return replay.None
	}
	busy := b.awaited(except)
	switch {
	case busy == nil:
		return replay.None
	case busy.state == trace.GoRunning:
		b.split(busy)
	case busy.state == trace.GoRunnable: // it has been in the queue until now
		b.begin(busy)
		b.closeTask(busy, b.now)
	default:
		w := &busy.block
		if busy.isBlocked() && 10*(b.now-w.since) > b.now {
			b.noteHang(busy)
		}
		b.closeTask(busy, w.since)
		b.pause(busy, replay.Pause)
		key := waitKey{b.rowOf(w.label), replay.None, w.reason, w.at}
		b.waits[key] += b.now - w.since
		b.holdups = append(b.holdups, holdup{waitKey: key, task: busy.previous, from: w.since, to: b.now})
		w.since = b.now
		w.spare = b.spare
	}
	return busy.previous
}

func (b *builder) noteHang(g *goroutine) {
	w := schedule.Wait{Name: b.graph.Rows[b.rowOf(g.block.label)], Reason: g.block.reason}
	w.Name.Name = cmp.Or(w.Name.Name, "a goroutine") // whose role has no name yet
	if g.block.at != nil {
		w.At = g.block.at.line
	}
	lasted := units.Duration(b.now - g.block.since)
	b.notes = append(b.notes, fmt.Sprintf("The run ended in a wait that had lasted %s: %s.", lasted, w.Describe(40)))
}

func (b *builder) wakeBy(g, waker *goroutine, wakerAt *site) {
	blocked := g.previous
	b.split(waker)
	edge := b.ready(g, waker.previous)
	if g.system {
		return
	}
	if g.coroutine { // it works for whoever resumes it
		g.inherited = waker.innermost()
	}
	b.stopLoop(g)
	b.imply(g, waker, wakerAt, blocked, edge)
}

// endedBefore returns how much of a goroutine's history ended before some time.
func (b *builder) endedBefore(g *goroutine, at time.Duration) int {
	n, _ := slices.BinarySearchFunc(g.history, at, func(id replay.TaskID, at time.Duration) int {
		return cmp.Compare(b.graph.Task(id).End(), at)
	})
	return n
}

// mostlyRan returns the row in which a goroutine did most of its work, sleep and I/O since some time.
// Of many tasks it looks only at a few that are evenly spaced in time, as many may have waited for it.
func (b *builder) mostlyRan(g *goroutine, since time.Duration) int32 {
	const looks = 16
	after := func(at time.Duration) int { return min(b.endedBefore(g, at), len(g.history)-1) }
	if len(g.history) == 0 {
		return replay.None
	}
	if t := b.graph.Task(g.previous); t.Label != replay.None && 2*t.Length >= b.now-since {
		return b.rowOf(t.Label)
	}
	type vote struct {
		row  int32
		time time.Duration
	}
	var room [looks]vote
	votes := room[:0]
	add := func(t *replay.Task, d time.Duration) {
		at := slices.IndexFunc(votes, func(v vote) bool { return v.row == b.rowOf(t.Label) })
		if at < 0 {
			at = len(votes)
			votes = append(votes, vote{row: b.rowOf(t.Label)})
		}
		votes[at].time += d
	}
	recent := g.history[max(0, len(g.history)-looks):]
	if len(recent) < len(g.history) && b.graph.Task(recent[0]).Begin > since {
		from := max(since, b.graph.Task(g.history[0]).Begin)
		gap := (b.now - from) / looks
		for i := range time.Duration(looks) {
			t := b.graph.Task(g.history[after(from+gap/2+i*gap)])
			add(t, min(t.Length, gap))
			if t.Begin <= from+gap/2+i*gap {
				add(t, gap)
			}
		}
	} else {
		for _, id := range slices.Backward(recent) {
			t := b.graph.Task(id)
			if t.End() < since {
				break
			}
			add(t, t.End()-max(since, t.Begin))
		}
	}
	if len(votes) == 0 {
		return replay.None
	}
	return slices.MaxFunc(votes, func(a, b vote) int { return cmp.Compare(a.time, b.time) }).row
}
