package stacks

// Attach continues the span on the calling goroutine.
func (sp Span) Attach() Span {
	if sp.node == nil {
		return Span{}
	}
	r, t := sp.stack.rec, sp.node.Timer
	mode := r.begin()
	if mode == 0 {
		return Span{}
	}
	// These two may lock the span's stack, and so come before the caller's is locked.
	var inTree *Node
	if sp.node.Kind == Overflow {
		inTree = sp.lastInTree()
	}
	input := sp.input()

	s, now := r.lockAt(true)
	if s == nil {
		r.refuse(t, 0)
		return Span{}
	}
	s.advance(now)
	kind := uint64(idBorrowed)
	if s.hasRoom(t) {
		kind = idFrame
		s.top.next.inTree = inTree
		s.pushAttached(sp, input, mode)
	}
	own := s.handle(kind)
	s.release()
	return own
}

// pushAttached is push for a frame that takes its place from sp, and not from the frame beneath.
func (s *stack) pushAttached(sp Span, input *[]byte, mode uint32) {
	f, flags := s.top.next, attached
	if sp.run != nil {
		f.run = sp.run
		flags |= inRun
	}
	if input != nil {
		f.input = input
		flags |= hasInput
		s.shared.use()
	}
	if sp.node.Numbered {
		flags |= numbered
	}
	if f.cell.node != sp.node {
		f.cell = s.cellOf(sp.node)
	}
	f.source = sp.stack.eventID(sp.id)
	s.open(f, flags)
	s.equip(f, mode)
}
