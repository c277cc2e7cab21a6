package gotrace

import (
	"math"

	"golang.org/x/exp/trace"

	"github.com/passtime/passtime/internal/record/marks"
)

// mostWaiting bounds the batches of events that wait for a block. The program's own trace may go on
// after passtime has stopped writing them.
const mostWaiting = 1024

// A merger gives a builder a trace's events and marks, with the spans of its blocks among them.
type merger struct {
	builder *builder
	progress

	waiting [][]trace.Event
	next    int // in the first of those
	changes [][]change
	now     trace.Time

	goroutines map[trace.GoID]*openSpans
	calls      markedCalls
	recorded   Recorded
	scratch    scratch
}

// openSpans are those of one goroutine.
type openSpans struct {
	innermost *logged // its own, or else the one that it inherited
	own       int
}

func newMerger(b *builder) *merger {
	return &merger{builder: b, goroutines: map[trace.GoID]*openSpans{}}
}

// add takes the next batch, and gives done any events that it has passed on.
func (m *merger) add(b *batch, done func([]trace.Event)) {
	m.progress = b.progress
	m.builder.limited = b.limited
	m.waiting = append(m.waiting, b.events)
	if len(b.changes) > 0 {
		m.changes = append(m.changes, b.changes)
	}
	if m.inBlocks && len(m.waiting) < mostWaiting {
		m.release(m.known, done)
	} else {
		m.release(math.MaxInt64, done)
	}
}

// finish takes the end of the trace. After the last block, nothing says which spans the events were in.
func (m *merger) finish() {
	if m.known == 0 {
		m.release(math.MaxInt64, func([]trace.Event) {})
		return
	}
	for _, batch := range m.waiting {
		for i := m.next; i < len(batch); i++ {
			m.noteOwnTime(&batch[i])
			m.noteHeap(&batch[i])
		}
		m.next = 0
	}
}

// release passes on the events up to a time.
func (m *merger) release(until trace.Time, done func([]trace.Event)) {
	for len(m.waiting) > 0 {
		batch := m.waiting[0]
		for ; m.next < len(batch); m.next++ {
			ev := &batch[m.next]
			if ev.Time() > until {
				m.applyChanges(until)
				return
			}
			m.applyChanges(ev.Time())
			m.event(ev)
		}
		done(batch)
		m.waiting[0] = nil
		m.waiting = m.waiting[1:]
		m.next = 0
	}
}

func (m *merger) event(ev *trace.Event) {
	m.now = ev.Time()
	m.builder.event(ev)
	if m.inBlocks {
		m.observe(ev)
	}
	if ev.Kind() != trace.EventLog {
		return
	}
	log := ev.Log()
	switch mark, err := marks.Parse(log.Category, log.Message); {
	case err != nil, mark.IsPiece():
	case mark.Kind == marks.KindCall, mark.Kind == marks.KindReturn:
		m.takeCall(ev, &mark)
	default:
		m.builder.mark(ev.Time(), ev.Goroutine(), mark)
	}
}

// applyChanges passes on those up to a time. One that is older than the last event happens now.
func (m *merger) applyChanges(until trace.Time) {
	for m.now != 0 && len(m.changes) > 0 && m.changes[0][0].at <= until {
		c := &m.changes[0][0]
		m.now = max(m.now, c.at)
		m.apply(c)
		m.changes[0] = m.changes[0][1:]
		if len(m.changes[0]) == 0 {
			m.changes[0] = nil
			m.changes = m.changes[1:]
		}
	}
}

func (m *merger) apply(c *change) {
	span := c.span
	if c.kind == marks.KindDetail {
		span.detail = *c.detail
	}
	g := m.goroutines[c.goroutine]
	mark := marks.Mark{Kind: c.kind, Goroutine: int64(c.goroutine), Depth: int(span.depth), Text: span.detail}
	switch {
	case span.ended:
		return
	case c.kind == marks.KindStart:
		if g == nil {
			g = new(openSpans)
			m.goroutines[c.goroutine] = g
		}
		g.end(span.depth)
		span.around = g.innermost
		g.innermost = span
		g.own++
		m.recorded.Flushed = false
		m.builder.mark(m.now, c.goroutine, span.start())
		if span.detail == "" {
			return
		}
		mark.Kind = marks.KindDetail
	case g == nil: // another goroutine has ended a span that this one left open
		return
	case c.kind == marks.KindEnd:
		g.end(span.depth)
	}
	m.builder.mark(m.now, c.goroutine, mark)
}

func (s *logged) start() marks.Mark {
	mark := marks.Mark{Kind: marks.KindStart, Depth: int(s.depth), Group: s.node.Group, Name: s.node.Name}
	if s.attached {
		mark.Kind = marks.KindAttach
	}
	return mark
}

// end ends the spans from a depth inwards.
func (g *openSpans) end(depth int32) {
	for ; g.own > 0 && g.innermost.depth >= depth; g.own-- {
		g.innermost.ended = true
		g.innermost = g.innermost.around
	}
}

// spanOn returns a goroutine's innermost span, its own or inherited, or nil.
func (m *merger) spanOn(id trace.GoID) *logged {
	if g := m.goroutines[id]; g != nil {
		return g.innermost
	}
	return nil
}
