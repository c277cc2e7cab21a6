package stacks

import (
	"sort"
)

// laneBits is how many low bits of an event's ID are its lane.
const laneBits = 20

// An Event is a span on the timeline. Times are in ticks.
type Event struct {
	ID, Parent uint64
	Start, End int64
	Node       *Node // whose Timer names it
	Detail     string
	Kind       EventKind
}

// An EventKind says what an event stands for.
type EventKind uint8

// The kinds of event.
const (
	RunEvent EventKind = iota
	AttachEvent
	ScopeEvent
	WaitEvent
)

// Lane returns the lane of the stack that the span was on.
func (ev *Event) Lane() int { return int(ev.ID & (1<<laneBits - 1)) }

func (s *stack) eventID(id uint64) uint64 { return id/idStep<<laneBits | uint64(s.lane.number) }

// parentEvent returns the ID of the event around the open frame or mark id, which
// started within the given frame. Whatever enclosed it then is still open.
func (s *stack) parentEvent(id, within uint64) uint64 {
	i := len(s.marks)
	if i > 0 && s.marks[i-1].id >= id {
		i = sort.Search(i, func(i int) bool { return s.marks[i].id >= id })
	}
	for i--; i >= 0 && s.marks[i].id > within; i-- {
		if m := &s.marks[i]; m.traced {
			within = m.id
		}
	}
	if within == 0 {
		return 0
	}
	return s.eventID(within)
}

func (s *stack) totalCell(name *Timer) *cell {
	return s.cellOutside(underTotal, Node{Kind: Total, Timer: name})
}

func (s *stack) addTotalCell(c *cell) {
	s.todo |= stalled
	c.total = s.totalCell(s.rec.addScope(c.node.Timer.info.Title))
}

func (s *stack) keepFrameEvent(f *frame, late *ending) {
	if s.takeEvent(f.timer()) {
		var ev Event
		s.frameEvent(f, &ev)
		s.emit(&ev, f.ownDetail(), late)
	}
}

// addTotal ends a span of c's name. nested says that the tree has a run around
// it, which may be on another goroutine.
func (s *stack) addTotal(c *cell, duration int64, nested bool) {
	c.open--
	if c.open == 0 && !nested {
		t := s.touch(c)
		t.Count++
		t.Elapsed += duration
	}
}

// takeEvent uses up the room for one event, if there is any.
func (s *stack) takeEvent(name *Timer) bool {
	if take(&s.rec.events, s.rec.Limits().Events) {
		return true
	}
	s.problem(LimitEvents, name)
	return false
}

// emit keeps the event of a span that ends: in late, if that is not nil.
func (s *stack) emit(ev *Event, detail []byte, late *ending) {
	if late != nil {
		late.event = *ev
	} else {
		s.events.add(ev, detail)
	}
}

func (s *stack) frameEvent(f *frame, ev *Event) {
	switch {
	case f.flags&attached != 0:
		ev.Kind, ev.Parent = AttachEvent, f.source
	case s.markID < f.parent.id: // no mark lies between them
		ev.Parent = s.eventID(f.parent.id)
	default:
		ev.Parent = s.parentEvent(f.id, f.parent.id)
	}
	ev.ID, ev.Start, ev.End, ev.Node = s.eventID(f.id), f.start, s.last, f.cell.node
}

func (s *stack) markEvent(m *mark, ev *Event) {
	ev.Kind, ev.Parent = ScopeEvent, s.parentEvent(m.id, m.within)
	ev.ID, ev.Start, ev.End, ev.Node = s.eventID(m.id), m.start, s.last, m.total.node
}
