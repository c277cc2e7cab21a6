package gotrace

import (
	"slices"
	"time"

	"golang.org/x/exp/trace"

	"github.com/passtime/passtime/internal/analyze/replay"
	"github.com/passtime/passtime/internal/analyze/schedule"
)

// A wait that the runtime ended may really have been for something else: a read for another goroutine's write, a run of
// sleeps for what they polled, and a timer for the tick before. None of that is in the trace, so each is a guess.

// A write is one to a file or connection, or its closing.
type write struct {
	by        *goroutine
	at, spare time.Duration
}

func (b *builder) noteWrite(g *goroutine) {
	const remembered = 8
	if len(b.writes) == remembered {
		b.writes = slices.Delete(b.writes, 0, 1)
	}
	b.writes = append(b.writes, write{g, b.now, b.spare})
}

// guessWriter follows the end of a wait for the network or a pipe, which is g's previous task.
// The runtime looks for input as soon as a processor is free.
func (b *builder) guessWriter(g *goroutine) {
	const soon = time.Millisecond
	for _, w := range slices.Backward(b.writes) {
		if w.at < g.block.since || b.spare-w.spare > soon || b.now-w.at > mostLate {
			return
		}
		if w.by.parent() == g || g.parent() == w.by || g.parent() != nil && g.parent() == w.by.parent() {
			b.split(w.by)
			b.guessCause(g.task, w.by.previous, []replay.TaskID{g.previous},
				"The read"+g.block.at.where()+" ended just after another goroutine wrote, and may have been waiting for that.")
			return
		}
	}
}

// guessCause takes some waits, the last of which was followed by a task, to have been for a cause.
func (b *builder) guessCause(id, cause replay.TaskID, waits []replay.TaskID, why string) {
	if cause == replay.None {
		return
	}
	for _, wait := range waits {
		b.graph.Task(wait).Kind = replay.Standby
	}
	last := b.graph.Task(waits[len(waits)-1])
	b.graph.Task(id).Cause = b.graph.Guess(id, cause, max(0, last.End()-b.graph.Task(cause).End()), last.Label, why)
}

// With fewer waits than this, a loop is not taken for one.
const leastPolls = 3

// A loop is a goroutine's latest waits, if a timer ended them and they were at one place.
type loop struct {
	waits []replay.TaskID
	at    *site
	stack uint64
	// polls is how many of the last waits had next to no work between them. The task after the last is next,
	// and cause is what finished during it, or None.
	polls       int
	next, cause replay.TaskID
}

// noteTimer follows the end of a wait for a timer, which is g's previous task.
func (b *builder) noteTimer(g *goroutine) {
	l := &g.loop
	w := &g.block
	wait := b.graph.Task(g.previous)
	if n := len(l.waits); n > 0 {
		if before := b.graph.Task(l.waits[n-1]); before.Label != wait.Label || 2*(wait.Begin-b.graph.Task(l.next).Begin) > wait.Length {
			b.guessPolled(g)
		}
	}
	l.waits = append(l.waits, g.previous)
	l.at = w.at
	l.stack = w.stack
	l.polls++
	l.next = g.task
	l.cause = replay.None
	for _, done := range []replay.TaskID{b.lastDone, g.childDone} {
		if done != replay.None && b.graph.Task(done).End() > w.since {
			l.cause = done
		}
	}
	if w.reason == schedule.Channel {
		b.noteTick(g)
	}
}

// noteChildDone takes the last task of a goroutine that a parent started. One that has just woken from a poll may yet see it.
func (b *builder) noteChildDone(parent *goroutine, last replay.TaskID) {
	parent.childDone = last
	if l := &parent.loop; l.polls > 0 && l.next == parent.task && b.now-b.graph.Task(l.next).Begin < promptly {
		l.cause = last
	}
}

// guessPolled is called when a goroutine has stopped polling, if it was.
func (b *builder) guessPolled(g *goroutine) {
	l := &g.loop
	if l.polls >= leastPolls {
		b.guessCause(l.next, l.cause, l.waits[len(l.waits)-l.polls:],
			"The sleeps"+l.at.where()+" stopped just after other work finished, and may have been polling for that.")
	}
	l.polls = 0
}

// endLoop is called when a goroutine waits elsewhere, or ends.
func (b *builder) endLoop(g *goroutine) {
	b.guessPolled(g)
	g.loop.waits = g.loop.waits[:0]
}

// stopLoop follows a wake by another goroutine. A loop that waits for a ticker or for the word to stop
// would have ticked less in a shorter run.
func (b *builder) stopLoop(g *goroutine) {
	for i := 0; g.block.word == "select" && i < len(g.loop.waits); i++ {
		b.graph.Task(g.loop.waits[i]).Kind = replay.Tick
	}
	g.loop.polls = 0
	g.loop.waits = g.loop.waits[:0]
}

// A pace is one goroutine's waits at one place for a timer's channel. A ticker's come on time, whatever is done between them.
type pace struct {
	at    *site
	waits []replay.TaskID
	// before is the goroutine's task before the ticker would have been started, or None.
	before replay.TaskID
}

func (b *builder) noteTick(g *goroutine) {
	p := g.paces[g.block.stack]
	if p == nil {
		if g.paces == nil {
			g.paces = map[uint64]*pace{}
		}
		p = &pace{at: g.block.at, before: replay.None}
		g.paces[g.block.stack] = p
	}
	p.waits = append(p.waits, g.previous)
	if len(p.waits) != 2 {
		return
	}
	b.paces = append(b.paces, p)
	first := b.graph.Task(p.waits[0])
	period := b.now - first.End()
	if n := b.endedBefore(g, min(first.Begin, first.End()-period+time.Millisecond)); n > 0 {
		p.before = g.history[n-1]
	}
}

// guessTickers is for the end of the trace, and the waits that nothing else has explained.
func (b *builder) guessTickers() {
	for _, p := range b.paces {
		why := "The timer that is awaited" + p.at.where() + " may be a ticker, which would come no sooner after less work."
		before := p.before
		for _, id := range p.waits {
			wait := b.graph.Task(id)
			if wait.Kind != replay.Pause || wait.Next == replay.None {
				before = id
				continue
			}
			length := wait.End()
			if before != replay.None {
				length -= b.graph.Task(before).End()
			}
			wait.Kind = replay.Standby
			before = b.graph.Guess(wait.Next, before, length, replay.None, why)
		}
	}
}

// isBlocked reports whether only another goroutine, or a timer, can let it go on.
func (g *goroutine) isBlocked() bool {
	return g.state == trace.GoWaiting && g.block.reason != schedule.Sleep && g.block.reason != schedule.IO
}
