package engine

import "github.com/passtime/passtime/report"

// Once the tree is full, a span with a new path is "spilled". Its row stays
// exact, because its frame works out what the tree would have: whether the
// timer is already open above it, and how much work was done beneath it.

// spillBase returns the cell of the last node that fit on the top frame's path.
func (s *stack) spillBase() int32 {
	switch f := s.top(); {
	case f == nil:
		return s.cellOf(s.e.tree.root)
	case f.flags&spilled != 0:
		return f.base
	default:
		return f.cell
	}
}

func (s *stack) pushSpilled(t *Timer, base int32, flags frameFlags) *frame {
	isNumbered := flags&numbered != 0
	repeat := flags&attached == 0 && s.amongSpilled(t, isNumbered)
	if !repeat {
		repeat, _ = s.cells.all[base].node.within(t, isNumbered)
	}
	under := uint32(underSpill)
	if repeat {
		under = underSpillRepeat
	}
	if flags&spilled == 0 {
		s.e.Problem(report.LimitNodes, t)
	}
	at := s.cellOutside(under, Node{Kind: Spill, Timer: t, Numbered: isNumbered, Repeat: repeat, Nested: repeat})
	f := s.grow(at, s.cells.all[at].node.ID, flags|spilled)
	f.base, f.beneath = base, 0
	return f
}

// amongSpilled reports whether t is on the spilled part of the top frame's path.
func (s *stack) amongSpilled(t *Timer, isNumbered bool) bool {
	for i := len(s.frames) - 1; i >= 0 && s.frames[i].flags&spilled != 0; i-- {
		f := &s.frames[i]
		if n := s.cells.all[f.cell].node; n.Timer == t && n.Numbered == isNumbered {
			return true
		}
		if f.flags&attached != 0 {
			break
		}
	}
	return false
}

// commitSpilled passes the work at and beneath frame i up its path.
func (s *stack) commitSpilled(i int) {
	f := &s.frames[i]
	work := f.self + f.beneath
	f.beneath = 0
	s.cells.all[f.cell].Spilled += work
	if i > 0 && f.flags&attached == 0 && s.frames[i-1].flags&spilled != 0 {
		s.frames[i-1].beneath += work
	} else {
		s.cells.all[f.base].Spilled += work
	}
}

// spillBase returns the last node that fit on the path of a spilled span. Only
// its frame knows, so after the span has ended the root stands in.
func (sp Span) spillBase() *Node {
	s := sp.stack
	s.mu.Lock()
	defer s.mu.Unlock()
	id := sp.id &^ idKind
	for i := len(s.frames) - 1; i >= 0; i-- {
		if f := &s.frames[i]; f.id <= id && s.cells.all[f.cell].node == sp.node {
			return s.cells.all[f.base].node
		}
	}
	return s.e.tree.root
}
