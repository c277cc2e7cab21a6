package stacks

// Once the tree is full, a span with a new path gets its timer's Overflow node, which has
// no parent. Its row stays exact, because its stack works out what the tree would have
// shown: whether the timer is open around it already, and whose Total its time is in.

// overflowCell returns the cell for a run of t beneath a frame, whose path does not fit.
func (s *stack) overflowCell(around *frame, t *Timer, numbered bool) *cell {
	if around.cell.node.Kind != Overflow {
		s.problem(LimitNodes, t)
	}
	repeat := false
	last := s.leaveTree(around, func(c *cell) {
		repeat = repeat || c.node.Timer == t && c.node.Numbered == numbered
	})
	if !repeat {
		repeat, _ = last.within(t, numbered)
	}
	under := uint32(underOverflow)
	if repeat {
		under = underOverflowRepeat
	}
	return s.cellOutside(under, Node{Kind: Overflow, Timer: t, Numbered: numbered, Repeat: repeat, Nested: repeat})
}

// leaveTree returns the last node on f's path that is in the tree. It calls visit, unless
// that is nil, with the cells of the frames after it, from f outwards.
func (s *stack) leaveTree(f *frame, visit func(*cell)) *Node {
	for ; f.cell.node.Kind == Overflow; f = f.around() {
		if visit != nil {
			visit(f.cell)
		}
		if f.flags&attached != 0 {
			return f.inTree
		}
	}
	return f.cell.node
}

// creditAncestors adds the self time of a frame past the limit to the Totals around it.
func (s *stack) creditAncestors(f *frame) {
	last := f.inTree
	if f.flags&attached == 0 {
		last = s.leaveTree(f.around(), func(c *cell) { s.touch(c).Beneath += f.self })
	}
	s.touch(s.cellOf(last)).Beneath += f.self
}

// lastInTree returns the last node that fit on the path of a span that did not. Only its
// stack knows, so after the span has ended the root stands in.
func (sp Span) lastInTree() *Node {
	s := sp.stack
	s.lock()
	defer s.release()
	for f := s.top.timed; !f.isRoot(); f = f.around() {
		if f.id <= sp.id&^idBorrowed && f.cell.node == sp.node {
			return s.leaveTree(f, nil)
		}
	}
	return s.rec.tree.root
}
