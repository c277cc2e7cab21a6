package stacks

import "github.com/passtime/passtime/internal/record/events"

// This file is how the event log observes push and pop. The schedule takes every timer's span from
// it, and the timeline every span, scope and wait that is long enough.

func (s *stack) logStart(f *frame, mode uint32) {
	if mode&modeSchedule != 0 && f.flags&scope == 0 {
		f.flags |= scheduled
	}
	if mode&modeTrace == 0 {
		return
	}
	f.flags |= traced
	f.granularity = s.rec.granularity.Load()
	switch {
	case f.flags&attached != 0:
		return
	case f.flags&scope != 0:
		f.total = s.totalCell(f.name)
	default:
		if f.cell.total == nil {
			s.todo |= stalled
			f.cell.total = s.totalCell(s.rec.addScope(f.timer().info.Title))
		}
		f.total = f.cell.total
	}
	f.total.open++
}

func (s *stack) logEnd(f *frame, late *ending) {
	if f.flags&(traced|attached) == traced {
		s.addTotal(f)
	}
	shown := f.flags&traced != 0 && s.last-f.start >= f.granularity && s.takeEvent(f.timer())
	if !shown && f.flags&scheduled == 0 {
		return
	}
	var e events.Event
	detail := s.eventOf(f, s.top.depth-s.scopes, &e)
	e.Hidden = !shown
	// The schedule alone is no reason to build a costly detail.
	if late != nil && (shown || late.wanted()) {
		late.event = e
		late.eventName = f.timer()
		if s.awaited.Load() == 0 || f.start < s.awaitedFrom.Load() {
			s.awaitedFrom.Store(f.start)
		}
		s.awaited.Add(1)
		return
	}
	s.events.Add(&e, detail)
}

// eventOf fills in the event of a frame up to the last transition, and returns its detail.
func (s *stack) eventOf(f *frame, depth int32, e *events.Event) (detail []byte) {
	e.ID = s.eventID(f.id)
	e.Start = f.start
	e.End = s.last
	e.Goroutine = s.owner.Load()
	e.Depth = depth
	e.Node = f.cell.node.ID
	e.Parent = s.eventAround(f.parent)
	switch {
	case f.flags&scope != 0:
		e.Kind = events.Scope
		e.Node = f.total.node.ID
	case f.flags&attached != 0:
		e.Kind = events.Attach
		e.Parent = f.source
	}
	if f.flags&scheduled != 0 && f.inheritsInput() {
		e.Inherited = true
		return f.inputText()
	}
	return f.ownDetail()
}

// inheritsInput reports whether a timer's frame has an input that no frame beneath it names.
func (f *frame) inheritsInput() bool {
	return f.flags&(described|hasInput) == hasInput && (f.flags&attached != 0 || f.around().isRoot())
}

func (s *stack) eventID(id uint64) uint64 { return id/idStep<<events.LaneBits | uint64(s.lane.number) }

// eventAround returns the ID of the event that one which starts right inside f is in, or 0.
func (s *stack) eventAround(f *frame) uint64 {
	for f.flags&(scope|traced) == scope {
		f = f.parent
	}
	if f.isRoot() {
		return 0
	}
	return s.eventID(f.id)
}

func (s *stack) totalCell(name *Timer) *cell {
	return s.cellOutside(underTotal, Node{Kind: Total, Timer: name})
}

// addTotal counts a span that ends, unless another of its name is around it, perhaps on another goroutine.
func (s *stack) addTotal(f *frame) {
	f.total.open--
	if f.total.open == 0 && (f.flags&scope != 0 || !f.cell.node.Nested) {
		t := s.touch(f.total)
		t.Count++
		t.Elapsed += s.last - f.start - f.skipped
	}
}

// takeEvent uses up the room for one event on the timeline, if there is any.
func (s *stack) takeEvent(name *Timer) bool {
	if take(&s.rec.events, s.rec.Limits().Events) {
		return true
	}
	s.problem(LimitEvents, name)
	return false
}
