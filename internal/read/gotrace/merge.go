package gotrace

import (
	"errors"
	"math"

	"golang.org/x/exp/trace"

	"github.com/passtime/passtime/internal/record/marks"
)

// A merger gives a builder a trace's events and marks, with the spans of its blocks among them.
type merger struct {
	builder *builder
	// batch is the one that is being passed on.
	*batch
	applied int // of its changes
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

// add passes on the next batch. It returns an error for a mark that is damaged, or of a newer version.
func (m *merger) add(b *batch) error {
	m.batch = b
	m.applied = 0
	for i := range b.events {
		ev := &b.events[i]
		m.applyChanges(ev.Time())
		if err := m.event(ev); err != nil {
			return err
		}
	}
	m.applyChanges(math.MaxInt64)
	return nil
}

func (m *merger) event(ev *trace.Event) error {
	m.now = ev.Time()
	m.builder.event(ev)
	if m.inBlocks {
		m.observe(ev)
	}
	if ev.Kind() != trace.EventLog {
		return nil
	}
	log := ev.Log()
	switch mark, err := marks.Parse(log.Category, log.Message); {
	case errors.Is(err, marks.ErrNotMark), mark.IsPiece():
	case err != nil:
		return err
	case mark.Kind == marks.KindCall, mark.Kind == marks.KindReturn:
		m.takeCall(ev, &mark)
	default:
		m.noteOwnTime(&mark)
		m.builder.mark(ev.Time(), ev.Goroutine(), mark)
	}
	return nil
}

// applyChanges passes on the batch's up to a time. One that is older than the last event happens now.
func (m *merger) applyChanges(until trace.Time) {
	for ; m.applied < len(m.changes) && m.changes[m.applied].at <= until; m.applied++ {
		c := &m.changes[m.applied]
		m.now = max(m.now, c.at)
		m.apply(c)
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
			if span.whole {
				m.builder.shareLabel(c.goroutine)
			}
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
