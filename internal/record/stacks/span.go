package stacks

import (
	"sync/atomic"

	"github.com/passtime/passtime/internal/record/goroutine"
	"github.com/passtime/passtime/internal/render/clean"
)

// A Span is a handle on a frame. It has four words, the most that the compiler keeps in registers.
type Span struct {
	stack *stack // nil in the zero Span
	// node and run are the place that Attach continues at. They outlive the frame.
	node *Node
	run  *Run
	id   uint64 // never reused on a stack, so a stale Span matches nothing
}

const (
	// idScope is set in the id of a scope.
	idScope = 1
	idStep  = 2
	// idBorrowed is set in a handle that cannot end or describe its frame. This is the sign bit, so
	// that one test tells End that a borrowed or zero Span has nothing to end.
	idBorrowed = 1 << 63
)

// Recording reports whether sp is not the zero Span.
func (sp Span) Recording() bool { return sp.stack != nil }

// canEnd reports whether sp is neither borrowed nor the zero Span.
func (sp Span) canEnd() bool { return int64(sp.id) > 0 }

// handle returns a handle on the innermost timer's frame, or the zero Span if there is none.
// borrowed is 0 or idBorrowed.
func (s *stack) handle(borrowed uint64) Span {
	f := s.top.timed
	if f.isRoot() {
		return Span{}
	}
	return Span{s, f.cell.node, f.run, f.id | borrowed}
}

// Start starts a run of t, which may be nil or zero. It is just small enough for registry.Timer.Start
// to be inlined with it, so that a span that is off makes no call.
func (t *Timer) Start() (none Span) {
	if t != nil && t.mode != nil && atomic.LoadUint32(t.mode) != 0 {
		return t.start()
	}
	return
}

// StartAfter ends prev and starts a run of t, which may be nil or zero, at one instant.
func (t *Timer) StartAfter(prev Span) Span {
	s := prev.stack
	if t == nil || !prev.canEnd() || s.rec != t.rec {
		prev.End()
		return t.Start()
	}
	now := s.end(prev.node, prev.id)
	switch mode := t.rec.loadMode(); {
	case mode == 0:
		return Span{}
	case mode&notPlain == 0:
		return t.startAt(now)
	}
	return t.startOn(t.rec.lock(goroutine.ID(), true), now)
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
	var sp Span
	switch mode := t.rec.loadMode(); {
	case mode&modeOn == 0: // Disable came meanwhile, and mode no longer says what a start needs
	case s.push(&entry{timer: t}, nil, mode):
		f := s.top
		sp = Span{s, f.cell.node, f.run, f.id}
	default:
		sp = s.handle(idBorrowed)
	}
	s.release()
	return sp
}

// refuse reports a span of t for which there is no stack, and counts its runs.
func (r *Recorder) refuse(t *Timer, runs int64) {
	n := r.Child(nil, r.other)
	p := r.pool.lockStore()
	defer p.mu.Unlock()
	p.store.addProblem(Problem{LimitStacks, t}, Tally{Count: 1})
	p.store.tallyOf(n).Count += runs
	p.store.concurrent = true
}

// End ends the span.
func (sp Span) End() {
	if int64(sp.id) > 0 { // canEnd, written out so that callers inline this
		sp.stack.end(sp.node, sp.id)
	}
}

// endAt ends a frame on a locked stack, and releases that.
func (s *stack) endAt(node *Node, id uint64, now int64, late *ending) {
	switch f := s.frameByID(id); {
	case f != nil && f.flags&closed == 0:
		s.advance(now)
		if f.flags&scope == 0 {
			s.endThrough(f, late)
		} else {
			s.endScope(f, late)
		}
	case s.dropped: // if the span was open, that has been reported
	case id&idScope != 0:
		s.misuse(EndedTwice, s.formerScope(id))
	default:
		s.misuse(EndedTwice, node.Timer)
	}
	s.release()
}

// endThrough ends an open frame at the last transition, and all inside it, which should have ended already.
func (s *stack) endThrough(f *frame, late *ending) {
	for s.top != f {
		if inner := s.top; inner.flags&closed == 0 && inner.timer() != nil {
			s.misuse(EndedByOuter, inner.timer())
		}
		if s.top.flags&scope != 0 {
			s.excessHooks = 0
		}
		s.pop(nil)
	}
	s.pop(late)
	for s.top.flags&closed != 0 {
		s.pop(nil)
	}
}

// Detail sets what the span works on.
func (sp Span) Detail(unit string) {
	s := sp.stack
	s.lock()
	if f := s.frameByID(sp.id); f != nil && f.flags&closed == 0 && (unit != "" || f.flags&described != 0) {
		s.describe(f, unit)
		if f.flags&scope == 0 {
			s.passInputOn(f)
		}
	}
	s.release()
}

// Size sets how large the span's input is.
func (sp Span) Size(n int) {
	s := sp.stack
	s.lock()
	if f := s.frameByID(sp.id); f != nil {
		f.size = n
		f.flags &^= sized
		if n > 0 {
			f.flags |= sized
		}
	}
	s.release()
}

// describe makes unit the detail and the input of f. It keeps the buffer's capacity within the limit,
// so what fits needs no cutting.
func (s *stack) describe(f *frame, unit string) {
	if len(unit) > cap(f.detail) {
		unit = s.cutDetail(unit, f.timer())
		if len(unit) > cap(f.detail) {
			s.shared.use()
			size := (len(unit) + cacheLine - 1) / cacheLine * cacheLine // so that no other stack shares a line
			f.detail = make([]byte, size)[:0:min(size, s.rec.Limits().DetailLength)]
		}
	}
	f.detail = f.detail[:len(unit)]
	f.input = &f.detail
	f.flags |= described | hasInput
	copy(f.detail, unit)
}

func (s *stack) cutDetail(unit string, t *Timer) string {
	if limit := s.rec.Limits().DetailLength; len(unit) > limit {
		s.problem(LimitDetailLength, t)
		return clean.Cut(unit, limit)
	}
	return unit
}

// Current returns the calling goroutine's innermost timer span.
func (r *Recorder) Current() Span { return r.innermost(0) }

func (r *Recorder) innermost(borrowed uint64) Span {
	s := r.lock(goroutine.ID(), false)
	if s == nil {
		return Span{}
	}
	sp := s.handle(borrowed)
	s.release()
	return sp
}
