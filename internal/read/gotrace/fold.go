package gotrace

import (
	"slices"
	"time"

	"golang.org/x/exp/trace"

	"github.com/passtime/passtime/internal/analyze/replay"
)

// Most spans of a large trace are far too short to change a forecast. So once the graph is large, the start or end of a span
// does not end a task that has only just begun. The task then has several pieces, and goes to the row that is owed most.
// That keeps each row's share right in any stretch of the run, and what is owed at the end makes its sum exact.

const (
	foldAfter   = 20_000 // tasks
	foldGrain   = 100 * time.Microsecond
	mostCarried = time.Microsecond
)

// pieces is what is known of those of a goroutine's task.
type pieces struct {
	// end is that of the last, and label is the one that the task will have.
	end   time.Duration
	label int32
	// length is that of the piece that label is from, or -1 before the first.
	length time.Duration
	// carried is their work from before the goroutine blocked.
	carried time.Duration
}

// changeSpan is called before the span that a goroutine's time goes to changes.
func (b *builder) changeSpan(g *goroutine) {
	if b.mayFold(g) {
		b.endPiece(g, b.now)
	} else {
		b.split(g)
	}
}

func (b *builder) mayFold(g *goroutine) bool {
	if b.graph.Len() <= foldAfter || g.state != trace.GoRunning || g.task == replay.None {
		return false
	}
	// The time in the queue goes with the task, and is its first piece's.
	t := b.graph.Task(g.task)
	wasQueued := t.Cause != replay.None && t.Begin-b.graph.Task(t.Cause).End() > foldGrain/10
	return b.now-t.Begin < foldGrain && !wasQueued && !slices.ContainsFunc(g.started, (*cohort).needsPlace)
}

// carryOver is called as a goroutine stops. If its task is too little to matter, that is put before
// what it does next, and is used again. It then reports true.
func (b *builder) carryOver(g *goroutine, to trace.GoState) bool {
	if g.task == replay.None {
		return false
	}
	length := b.now - b.graph.Task(g.task).Begin
	switch {
	case g.system && to == trace.GoRunnable && length < foldGrain: // the sweeper yields every few microseconds
	case !g.system && to == trace.GoWaiting && length <= mostCarried && b.isTail(g):
		b.endPiece(g, b.now)
	default:
		return false
	}
	g.pieces.carried = length
	g.unused = g.task
	g.task = replay.None
	return true
}

// isTail reports whether a goroutine's task may be folded, and only follows its waking another.
func (b *builder) isTail(g *goroutine) bool {
	if b.graph.Len() <= foldAfter || g.previous == replay.None || slices.ContainsFunc(g.started, (*cohort).needsPlace) {
		return false
	}
	t := b.graph.Task(g.task)
	before := b.graph.Task(g.previous)
	return t.Cause == g.previous && before.Kind == replay.Work && before.End() == t.Begin
}

// endPiece gives the latest work of a goroutine's task to its span.
func (b *builder) endPiece(g *goroutine, at time.Duration) {
	p := &g.pieces
	from := max(p.end, b.graph.Task(g.task).Begin)
	length := max(0, at-from)
	p.end = at
	if s := g.innermost(); s != nil {
		b.addTotal(s.within, from, from+length)
	}
	label := g.label()
	row := b.rowOf(label)
	owed := b.graph.Owed
	owed[row] += length
	if chosen := b.rowOf(p.label); p.length < 0 || owed[row] > owed[chosen] || row == chosen && length > p.length {
		p.label = label
		p.length = length
	}
}

// endPieces returns the label of a goroutine's task, which has ended.
func (b *builder) endPieces(g *goroutine, t *replay.Task) int32 {
	b.endPiece(g, t.End())
	label := g.pieces.label
	b.graph.Owed[b.rowOf(label)] -= t.Length
	g.pieces = pieces{length: -1}
	return label
}

// shareLabel follows the start of a span that will have no detail. It takes the label of an earlier one that is no different.
func (b *builder) shareLabel(id trace.GoID) {
	g := b.goroutines[id]
	s := g.innermost()
	labels := b.graph.Labels
	if t := s.timer; b.graph.Len() > foldAfter && g.state == trace.GoRunning && t.plain != 0 && labels[t.plain] == labels[s.label] {
		b.graph.Labels = labels[:s.label]
		s.label = t.plain
	} else {
		t.plain = s.label
	}
}
