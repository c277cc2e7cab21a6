package stacks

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
	if s.push(&entry{timer: t, flags: scope}, nil, mode) {
		sp.stack = s
		sp.id = s.top.id
	}
	s.release()
	return sp
}

// endScope ends a Trace scope and the scopes inside it, but never a timer or a callback. Events must
// nest, so with one of those open inside it, it is only closed.
func (s *stack) endScope(f *frame, late *ending) {
	for inner := s.top; inner != f; inner = inner.parent {
		inner.flags |= irregular // so that its end looks at the frame beneath
		if inner.flags&(scope|hooked|closed) == scope {
			s.misuse(EndedByOuter, inner.name)
			inner.flags |= closed
		}
	}
	for s.top.flags&closed != 0 {
		s.pop(nil)
	}
	if s.top == f {
		s.endThrough(f, late)
		return
	}
	if inner := s.top.timed; inner.id > f.id {
		s.misuse(EndedByOuter, inner.timer())
	}
	f.flags |= closed
}

// formerScope returns the name of an ended scope, which a Span has no room for,
// if its frame has not been used again.
func (s *stack) formerScope(id uint64) *Timer {
	for f := s.root.next; f != nil; f = f.next {
		if f.id == id {
			return f.name
		}
	}
	return nil
}
