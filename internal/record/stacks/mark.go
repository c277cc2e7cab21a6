package stacks

import (
	"math"
)

// A mark nests with frames but takes no time from them. Marks have a list of
// their own so that tracing cannot change a row; ids give the joint order.
type mark struct {
	id     uint64
	hook   bool // it is a callback, and not a Trace scope
	traced bool
	// closed is set if it ended with a frame still open inside it. It then lasts
	// as long as that frame, since events must nest.
	closed bool
	name   *Timer // nil for a callback made while the recorder was off
	group  string // of a callback
	detail []byte

	// These are meaningful only if it is traced.
	start, granularity int64
	total              *cell
	within             uint64   // the frame that it started in
	_                  [32]byte // to fill its cache lines
}

// Trace starts a scope on the timeline. If there is none to put it on, the span
// is borrowed from the enclosing timer, for Attach and Wait.
func (r *Recorder) Trace(name string) Span {
	mode := r.begin()
	if mode == 0 {
		return Span{}
	}
	if mode&modeTrace == 0 {
		return r.innermost(idBorrowed)
	}
	t := r.Scope(name)
	s, now := r.lockAt(true)
	if s == nil {
		r.refuse(t, 0)
		return Span{}
	}
	s.advance(now)
	sp := s.handle(idBorrowed)
	m := s.pushMark(t)
	if m != nil {
		s.traceMark(m)
		sp.stack, sp.id = s, m.id|idScope
	}
	s.release()
	return sp
}

// pushMark adds a mark, or returns nil past the limit on depth.
func (s *stack) pushMark(name *Timer) *mark {
	n := len(s.marks)
	if n == cap(s.marks) {
		if n >= s.rec.Limits().Depth {
			s.problem(LimitDepth, name)
			return nil
		}
		s.marks = append(make([]mark, 0, min(2*n+1, s.rec.Limits().Depth)), s.marks...)
	}
	s.marks = s.marks[:n+1]
	m := &s.marks[n]
	m.id, m.name, m.hook, m.traced, m.closed, m.detail = s.nextID(), name, false, false, false, m.detail[:0]
	s.markID = max(s.markID, m.id)
	s.nextID() // for a piece of a wait that it may outlast
	return m
}

// traceMark puts the top mark on the timeline from the last transition.
func (s *stack) traceMark(m *mark) {
	m.traced, m.start, m.granularity = true, s.last, s.rec.granularity.Load()
	m.total, m.within = s.totalCell(m.name), s.top.id
	m.total.open++
}

// popMark ends the top mark at the last transition.
func (s *stack) popMark(late *ending) {
	n := len(s.marks) - 1
	m := &s.marks[n]
	if m.traced {
		s.addTotal(m.total, s.last-m.start, false)
		if s.last-m.start >= m.granularity && s.takeEvent(m.name) {
			var ev Event
			s.markEvent(m, &ev)
			s.emit(&ev, m.detail, late)
		}
	}
	if m.closed {
		s.closedMarks--
	}
	s.marks = s.marks[:n]
	if s.closedMarks == 0 {
		s.markID = 0
		if n > 0 {
			s.markID = s.marks[n-1].id
		}
	}
	if m.traced {
		s.cutWaits(m.id)
	}
}

func (s *stack) markIndex(id uint64) int {
	for i := len(s.marks) - 1; i >= 0 && s.marks[i].id >= id; i-- {
		if s.marks[i].id == id && !s.marks[i].closed {
			return i
		}
	}
	return -1
}

func (s *stack) closeMark(i int) {
	s.marks[i].closed = true
	s.closedMarks++
	s.markID = math.MaxUint64
}

// sweepMarks ends the closed marks that no longer have anything open inside
// them, down to keep if that is not nil. It reports whether keep is then on top.
func (s *stack) sweepMarks(keep *mark) bool {
	for n := len(s.marks); n > 0; n-- {
		m := &s.marks[n-1]
		if s.top.id > m.id {
			break
		}
		if m == keep || !m.closed {
			return m == keep
		}
		s.popMark(nil)
	}
	return false
}

// endScope ends a Trace scope and the scopes inside it, but never a frame.
func (s *stack) endScope(id uint64, now int64, late *ending) {
	i := s.markIndex(id)
	if i < 0 {
		s.misuse(EndedTwice, s.formerScope(id))
		return
	}
	s.advance(now)
	for j := i + 1; j < len(s.marks); j++ {
		if m := &s.marks[j]; !m.hook && !m.closed {
			s.misuse(EndedByOuter, m.name)
			s.closeMark(j)
		}
	}
	if s.sweepMarks(&s.marks[i]) {
		s.popMark(late)
		s.sweepMarks(nil)
		return
	}
	if f := s.top; f.id > id {
		s.misuse(EndedByOuter, f.timer())
	}
	s.closeMark(i)
}

// formerScope returns the name of an ended scope, which a Span has no room for,
// if its mark has not been overwritten.
func (s *stack) formerScope(id uint64) *Timer {
	all := s.marks[:cap(s.marks)]
	for i := range all {
		if all[i].id == id {
			return all[i].name
		}
	}
	return nil
}
