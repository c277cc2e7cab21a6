package stacks

// An origin is the span that an attached frame continues, with what only its own stack knows.
type origin struct {
	Span
	input  *[]byte // or nil
	inTree *Node   // if its node is past the limit
}

// Attach continues the span on the calling goroutine.
func (sp Span) Attach() Span {
	if sp.node == nil {
		return Span{}
	}
	r := sp.stack.rec
	mode := r.begin()
	if mode == 0 {
		return Span{}
	}
	// These two may lock the span's stack, and so come before the caller's is locked.
	from := origin{Span: sp, input: sp.input()}
	if sp.node.Kind == Overflow {
		from.inTree = sp.lastInTree()
	}

	s, now := r.lockAt(true)
	if s == nil {
		r.refuse(sp.node.Timer, 0)
		return Span{}
	}
	s.advance(now)
	var borrowed uint64
	if !s.push(&entry{timer: sp.node.Timer, flags: attached}, &from, mode) {
		borrowed = idBorrowed
	}
	own := s.handle(borrowed)
	s.release()
	return own
}

// placeAttached gives f the place of the span that it continues, and nothing of the frame beneath.
func (s *stack) placeAttached(f *frame, from *origin) {
	if from.run != nil {
		f.run = from.run
		f.flags |= inRun
	}
	if from.input != nil {
		f.input = from.input
		f.flags |= hasInput
		s.shared.use()
	}
	if from.node.Numbered {
		f.flags |= numbered
	}
	if f.cell.node != from.node {
		f.cell = s.cellOf(from.node)
	}
	f.inTree = from.inTree
	f.source = from.stack.eventID(from.id &^ idBorrowed)
}
