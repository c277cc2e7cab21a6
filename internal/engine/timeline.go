package engine

import "github.com/passtime/passtime/report"

// laneBits is how many low bits of an event's ID are its lane.
const laneBits = 20

// An Event is a span on the timeline. Times are in ticks.
type Event struct {
	ID, Parent uint64
	Start, End int64
	Name       *Timer
	Detail     string
	kind       eventKind
}

type eventKind uint8

const (
	runEvent eventKind = iota
	attachEvent
	scopeEvent
	waitEvent
)

// Kind returns what the event stands for.
func (ev *Event) Kind() report.EventKind {
	return [...]report.EventKind{report.EventRun, report.EventAttach, report.EventScope, report.EventWait}[ev.kind]
}

// Lane returns the lane of the stack that the span was on.
func (ev *Event) Lane() int { return int(ev.ID & (1<<laneBits - 1)) }

// traceInfo is what a frame or mark needs to become an event.
type traceInfo struct {
	parent      uint64
	granularity int64
	total       int32 // the cell of its name's total; unused by attached frames
	outermost   bool  // no span of its name encloses it
}

func (s *stack) eventID(id uint64) uint64 { return id/idStep<<laneBits | uint64(s.lane) }

// enclosingEvent returns the ID of the innermost scope or frame, among the
// first depth frames.
func (s *stack) enclosingEvent(depth int) uint64 {
	var id uint64
	if depth > 0 {
		id = s.frames[depth-1].id
	}
	for i := len(s.marks) - 1; i >= 0 && s.marks[i].id > id; i-- {
		if m := &s.marks[i]; m.traced && m.kind != waitMark {
			id = m.id
		}
	}
	if id == 0 {
		return 0
	}
	return s.eventID(id)
}

func (s *stack) totalCell(name *Timer) int32 {
	return s.cellOutside(underTotal, Node{Kind: Total, Timer: name})
}

func (s *stack) beginEvent(ti *traceInfo, parent uint64, total int32) {
	c := &s.cells.all[total]
	ti.parent, ti.granularity, ti.total, ti.outermost = parent, s.e.granularity.Load(), total, c.open == 0
	c.open++
}

// traceFrame puts the top frame, a run, on the timeline.
func (s *stack) traceFrame(f *frame) {
	total := s.cells.all[f.cell].total - 1
	if total < 0 {
		total = s.totalCell(s.e.scope(s.timerOf(f).info.Title))
		s.cells.all[f.cell].total = total + 1
	}
	f.flags |= traced
	s.beginEvent(&f.trace, s.enclosingEvent(len(s.frames)-1), total)
	if s.cells.all[f.cell].node.Nested {
		f.trace.outermost = false // the enclosing run may be on another goroutine
	}
}

func (s *stack) endTracedFrame(f *frame, late *ending) {
	if f.flags&attached == 0 {
		s.addTotal(&f.trace, f.start)
	}
	if s.last-f.start >= f.trace.granularity && s.keeps(&f.trace, f.start, s.timerOf(f)) {
		s.emit(s.frameEvent(f), f.detail, late)
	}
}

func (s *stack) addTotal(ti *traceInfo, start int64) {
	c := &s.cells.all[ti.total]
	c.open--
	if ti.outermost {
		c.Count++
		c.Elapsed += s.last - start
	}
}

// keeps reports whether a span that ends now is long enough and there is room
// for it, and then uses up that room.
func (s *stack) keeps(ti *traceInfo, start int64, name *Timer) bool {
	if s.last-start < ti.granularity || s.eventCredit == 0 && !s.borrowEvents(name) {
		return false
	}
	s.eventCredit--
	return true
}

// borrowEvents draws on the limit in batches, so that workers seldom write the
// shared count. The batches shrink to one as the limit nears.
func (s *stack) borrowEvents(name *Timer) bool {
	for {
		used := s.e.events.Load()
		left := int64(s.e.Limits().Events) - used
		if left <= 0 {
			s.e.Problem(report.LimitEvents, name)
			return false
		}
		if batch := min(max(1, left>>12), 256); s.e.events.CompareAndSwap(used, used+batch) {
			s.eventCredit = int(batch)
			return true
		}
	}
}

func (s *stack) emit(ev Event, detail []byte, late *ending) {
	if late != nil {
		late.event = ev
		return
	}
	if len(detail) > 0 {
		ev.Detail = s.sink.text.keep(detail)
	}
	s.sink.events.add(ev)
}

func (s *stack) frameEvent(f *frame) Event {
	kind := runEvent
	if f.flags&attached != 0 {
		kind = attachEvent
	}
	return Event{ID: s.eventID(f.id), Parent: f.trace.parent, Start: f.start, End: s.last, Name: s.timerOf(f), kind: kind}
}

func (s *stack) markEvent(m *mark) Event {
	kind := scopeEvent
	if m.kind == waitMark {
		kind = waitEvent
	}
	return Event{ID: s.eventID(m.id), Parent: m.trace.parent, Start: m.start, End: s.last, Name: m.name, kind: kind}
}
