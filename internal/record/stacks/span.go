package stacks

import (
	"github.com/passtime/passtime/internal/record/goroutine"
	"github.com/passtime/passtime/internal/render/clean"
)

// A Span is a handle on a frame or a mark. It has four words, the most that the
// compiler keeps in registers.
type Span struct {
	stack *stack // nil in the zero Span
	// node and run are the place that Attach continues at. They outlive the frame.
	node *Node
	run  *Run
	id   uint64 // never reused on a stack, so a stale Span matches nothing
}

// Two bits of Span.id say what it is a handle on.
const (
	idFrame = 0
	idScope = 1
	// A frame that it cannot end or describe. This is the sign bit, so that one test
	// tells End that a borrowed or zero Span has nothing to end.
	idBorrowed = 1 << 63

	idKind = idScope | idBorrowed
	idStep = 2
)

// Recording reports whether sp is not the zero Span.
func (sp Span) Recording() bool { return sp.stack != nil }

// handle returns a handle on the top frame, or the zero Span if there is none.
func (s *stack) handle(kind uint64) Span {
	f := s.top
	if f.parent == nil {
		return Span{}
	}
	return Span{s, f.cell.node, f.run, f.id | kind}
}

func (t *Timer) startGeneral() Span {
	if t.rec.begin() == 0 {
		return Span{}
	}
	return t.startOn(t.rec.lockAt(true))
}

// startOn starts a run on the caller's locked stack, which is nil past the limit.
func (t *Timer) startOn(s *stack, now int64) Span {
	if s == nil {
		t.rec.refuse(t, 1)
		return Span{}
	}
	s.advance(now)
	mode, kind := t.rec.loadMode(), uint64(idFrame)
	if mode&modeOn == 0 { // Disable came meanwhile, and mode no longer says what a start needs
		s.release()
		return Span{}
	}
	if s.push(t, mode, 0, "") == nil {
		kind = idBorrowed
	}
	sp := s.handle(kind)
	s.release()
	return sp
}

// refuse reports a span of t for which there is no stack, and counts its runs.
func (r *Recorder) refuse(t *Timer, runs int64) {
	n := r.RootOf(r.other)
	p := r.pool.lockStore()
	defer p.mu.Unlock()
	p.store.addProblem(Problem{LimitStacks, t}, Tally{Count: 1})
	p.store.tallyOf(n).Count += runs
	p.store.concurrent = true
}

func (t *Timer) startAfterGeneral(prev Span) Span {
	s := prev.stack
	if s == nil || s.rec != t.rec || prev.id&idKind == idBorrowed {
		prev.End()
		return t.startGeneral()
	}
	mode, now := t.rec.begin(), t.rec.now()
	s.lock()
	return t.startAfterOn(prev, goroutine.ID(), now, mode)
}

// startAfterOn is StartAfter for a prev of the same recorder, whose stack is locked.
func (t *Timer) startAfterOn(prev Span, caller, now int64, mode uint32) Span {
	s := prev.stack
	if f := s.top; mode != 0 && f.id == prev.id && s.markID < f.id && s.owner.Load() == caller {
		s.advance(now)
		s.pop(nil)
		s.push(t, mode, 0, "")
		return s.releaseTop()
	}
	s.endAt(prev.node, prev.id, now, nil)
	if mode == 0 {
		return Span{}
	}
	return t.startOn(t.rec.lock(caller, true), now)
}

// End ends the span.
func (sp Span) End() {
	if int64(sp.id) > 0 {
		sp.stack.end(sp.node, sp.id)
	}
}

// endAt ends a frame or a scope on a locked stack, and releases that.
func (s *stack) endAt(node *Node, id uint64, now int64, late *ending) {
	switch {
	case s.frameByID(id) != nil:
		s.advance(now)
		s.endFrame(id, late)
	case s.dropped: // if the span was open, that has been reported
	case id&idKind == idScope:
		s.endScope(id&^idKind, now, late)
	default:
		s.misuse(EndedTwice, node.Timer)
	}
	s.release()
}

// endFrame ends an open frame, and all inside it, at the last transition.
func (s *stack) endFrame(id uint64, late *ending) {
	if s.markID > id || s.top.id != id {
		s.unwind(id)
	}
	s.pop(late)
	if s.closedMarks > 0 {
		s.sweepMarks(nil)
	}
}

// detailOn is Detail on a locked stack, which it releases.
func (s *stack) detailOn(id uint64, unit string) {
	if f := s.frameByID(id); f != nil {
		if unit != "" || f.flags&described != 0 {
			s.describe(f, unit)
			s.setInput(f)
			s.relabel()
			if f.flags&scheduled != 0 {
				s.markInput(f)
			}
		}
	} else if id&idKind == idScope {
		if i := s.markIndex(id &^ idKind); i >= 0 {
			m := &s.marks[i]
			m.detail = append(m.detail[:0], s.cutDetail(unit, m.name)...)
		}
	}
	s.release()
}

// Size sets how large the span's input is.
func (sp Span) Size(n int) {
	s := sp.stack
	s.lock()
	if f := s.frameByID(sp.id); f != nil {
		f.size, f.flags = n, f.flags&^sized
		if n > 0 {
			f.flags |= sized
		}
	}
	s.release()
}

// describe keeps the buffer's capacity within the limit, so what fits needs no cutting.
func (s *stack) describe(f *frame, unit string) {
	if len(unit) > cap(f.detail) {
		unit = s.cutDetail(unit, f.timer())
		if len(unit) > cap(f.detail) {
			s.shared.use()
			size := (len(unit) + cacheLine - 1) / cacheLine * cacheLine // so that no other stack shares a line
			f.detail = make([]byte, size)[:0:min(size, s.rec.Limits().DetailLength)]
		}
	}
	f.detail, f.flags = f.detail[:len(unit)], f.flags|described
	copy(f.detail, unit)
}

func (s *stack) cutDetail(unit string, t *Timer) string {
	if limit := s.rec.Limits().DetailLength; len(unit) > limit {
		s.problem(LimitDetailLength, t)
		return clean.Cut(unit, limit)
	}
	return unit
}

// Current returns the calling goroutine's innermost frame.
func (r *Recorder) Current() Span { return r.innermost(idFrame) }

func (r *Recorder) innermost(kind uint64) Span {
	s := r.lock(goroutine.ID(), false)
	if s == nil {
		return Span{}
	}
	sp := s.handle(kind)
	s.release()
	return sp
}
