package gotrace

import (
	"errors"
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
	blocks  blocks
	// inBlocks says that the trace has its spans in blocks, and hasBlock that one has come.
	inBlocks, hasBlock bool

	waiting [][]trace.Event
	next    int // in the first of those
	now     trace.Time

	innermost map[trace.GoID]*logged // a goroutine's own, or else the one that it inherited
	own       map[trace.GoID]int     // how many it has open
	recorded  Recorded
	scratch   scratch
}

func newMerger(b *builder) *merger {
	return &merger{builder: b, blocks: newBlocks(), innermost: map[trace.GoID]*logged{}, own: map[trace.GoID]int{}}
}

// add takes the next events, and returns any batches that it is done with.
func (m *merger) add(batch []trace.Event) (done [][]trace.Event, err error) {
	for i := range batch {
		if err := m.lookAhead(&batch[i]); err != nil {
			return nil, err
		}
	}
	m.waiting = append(m.waiting, batch)
	if m.inBlocks && len(m.waiting) < mostWaiting {
		return m.release(m.blocks.known), nil
	}
	return m.release(math.MaxInt64), nil
}

// finish takes the end of the trace. After the last block, nothing says which spans the events were in.
func (m *merger) finish() {
	if !m.hasBlock {
		m.release(math.MaxInt64)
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

func (m *merger) lookAhead(ev *trace.Event) error {
	switch ev.Kind() {
	case trace.EventSync:
		if clocks := ev.Sync().ClockSnapshot; clocks != nil {
			m.blocks.setClock(clocks)
		}
	case trace.EventLog:
		log := ev.Log()
		mark, err := marks.Parse(log.Category, log.Message)
		if errors.Is(err, marks.ErrNotMark) {
			return nil
		}
		m.inBlocks = m.inBlocks || mark.InBlocks
		m.builder.limited = m.builder.limited || mark.Kind == marks.KindLimit
		m.hasBlock = m.hasBlock || mark.Kind == marks.KindLastPiece
		if err == nil && mark.IsPiece() {
			err = m.blocks.addPiece(&mark, ev.Time())
		}
		return err
	}
	return nil
}

// release passes on the events up to a time.
func (m *merger) release(until trace.Time) (done [][]trace.Event) {
	for len(m.waiting) > 0 {
		batch := m.waiting[0]
		for ; m.next < len(batch); m.next++ {
			ev := &batch[m.next]
			if ev.Time() > until {
				m.applyChanges(until)
				return done
			}
			m.applyChanges(ev.Time())
			m.event(ev)
		}
		done = append(done, batch)
		m.waiting = m.waiting[1:]
		m.next = 0
	}
	return done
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
	if mark, err := marks.Parse(log.Category, log.Message); err == nil && !mark.IsPiece() {
		m.builder.mark(ev.Time(), ev.Goroutine(), mark)
	}
}

// applyChanges passes on those up to a time. One that is older than the last event happens now.
func (m *merger) applyChanges(until trace.Time) {
	pending := m.blocks.pending
	for m.now != 0 && len(pending) > 0 && pending[0].at <= until {
		m.now = max(m.now, pending[0].at)
		m.apply(&pending[0])
		pending = pending[1:]
	}
	m.blocks.pending = pending
}

func (m *merger) apply(c *change) {
	span := c.span
	mark := marks.Mark{Kind: c.kind, Goroutine: int64(c.goroutine), Depth: int(span.depth), Text: span.detail}
	switch {
	case span.ended:
		return
	case c.kind == marks.KindStart:
		m.end(c.goroutine, span.depth)
		span.around = m.innermost[c.goroutine]
		m.innermost[c.goroutine] = span
		m.own[c.goroutine]++
		m.recorded.Flushed = false
		m.builder.mark(m.now, c.goroutine, span.start())
		if span.detail == "" {
			return
		}
		mark.Kind = marks.KindDetail
	case c.kind == marks.KindEnd:
		m.end(c.goroutine, span.depth)
	}
	if m.builder.goroutines[c.goroutine] != nil { // or another has ended a span that it left open
		m.builder.mark(m.now, c.goroutine, mark)
	}
}

func (s *logged) start() marks.Mark {
	mark := marks.Mark{Kind: marks.KindStart, Depth: int(s.depth), Group: s.node.Group, Name: s.node.Name}
	if s.attached {
		mark.Kind = marks.KindAttach
	}
	return mark
}

// end ends a goroutine's spans from a depth inwards.
func (m *merger) end(id trace.GoID, depth int32) {
	span := m.innermost[id]
	open := m.own[id]
	if open == 0 || span.depth < depth {
		return
	}
	for ; open > 0 && span.depth >= depth; open-- {
		span.ended = true
		span = span.around
	}
	m.innermost[id] = span
	m.own[id] = open
}
