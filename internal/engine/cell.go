package engine

import "math/bits"

// A Tally is what has been recorded at one node. Times are in ticks.
type Tally struct {
	Count, Self, Wait, Elapsed int64
	CPU, System                int64 // System is part of CPU
	// Spilled is, for a Path node, the Self of the spans beneath it that did not
	// fit in the tree. For a Spill node it is its Self and all beneath it.
	Spilled int64
}

func (t *Tally) add(o *Tally) {
	t.Count += o.Count
	t.Self += o.Self
	t.Wait += o.Wait
	t.Elapsed += o.Elapsed
	t.CPU += o.CPU
	t.System += o.System
	t.Spilled += o.Spilled
}

// A cell is one stack's tally for a node, reached by one edge.
type cell struct {
	edge uint64
	node *Node
	bar  int64 // the best score since the last flush
	Tally
	total int32 // 1 + the cell of the timeline total for node.Timer, or 0
	open  int32 // in a Total node's cell, the spans of that name now open
}

// freeCells is how many cells a stack may have without drawing on the budget
// that all stacks share.
const freeCells = 64

// cells is an insert-only hash table. It is here in place of a map because a
// lookup must cost a few cycles, and frames refer to cells by index.
type cells struct {
	all   []cell
	slots []int32 // 1 + an index into all, or 0; at most half full
	shift uint8
	kept  int // how many the last compaction left
}

func (cs *cells) slot(edge uint64) int { return int(edge * 0x9E3779B97F4A7C15 >> (cs.shift & 63)) }

// find returns the index of the edge's cell, or -1.
func (cs *cells) find(edge uint64) int32 {
	for i := cs.slot(edge); ; i = (i + 1) & (len(cs.slots) - 1) {
		if at := cs.slots[i] - 1; at < 0 || cs.all[at].edge == edge {
			return at
		}
	}
}

func (cs *cells) resize(slots int) {
	cs.slots, cs.shift = make([]int32, slots), uint8(64-bits.TrailingZeros(uint(slots)))
	for at := range cs.all {
		cs.place(at)
	}
}

func (cs *cells) place(at int) {
	i := cs.slot(cs.all[at].edge)
	for cs.slots[i] != 0 {
		i = (i + 1) & (len(cs.slots) - 1)
	}
	cs.slots[i] = int32(at + 1)
}

func (s *stack) addCell(edge uint64, n *Node) int32 {
	cs := &s.cells
	at := len(cs.all)
	cs.all = append(cs.all, cell{edge: edge, node: n})
	if 2*len(cs.all) > len(cs.slots) {
		cs.resize(2 * len(cs.slots))
	} else {
		cs.place(at)
	}
	if at >= freeCells && s.e.cells.Add(1) > 2*int64(s.e.Limits().Nodes) && at >= 2*cs.kept {
		s.overgrown = true
	}
	return int32(at)
}

// cellOf returns the cell for a node that was not reached from its parent.
func (s *stack) cellOf(n *Node) int32 {
	key := edge(underNodeID, n.ID)
	if at := s.cells.find(key); at >= 0 {
		return at
	}
	return s.addCell(key, n)
}

// cellOutside returns the cell for a node outside the tree.
func (s *stack) cellOutside(under uint32, n Node) int32 {
	key := edge(under, n.Timer.keyFor(n.Numbered))
	if at := s.cells.find(key); at >= 0 {
		return at
	}
	return s.addCell(key, s.e.tree.intern(under, n, 0))
}

// dropCells empties the table, which must have been flushed.
func (s *stack) dropCells() {
	s.e.cells.Add(-int64(max(0, len(s.cells.all)-freeCells)))
	s.cells = cells{}
}

// compact hands the tallies over and keeps only the cells that open spans use.
// Without it, every stack could grow a cell for every node. It renumbers cells,
// so it runs only when a start is complete.
func (s *stack) compact() {
	s.flush()
	old := s.cells.all
	s.dropCells()
	s.cells.resize(initialSlots)
	keep := func(at *int32) {
		c := &old[*at]
		if *at = s.cells.find(c.edge); *at < 0 {
			*at = s.addCell(c.edge, c.node)
			s.cells.all[*at].open = c.open
		}
	}
	for i := range s.frames {
		f := &s.frames[i]
		keep(&f.cell)
		if f.flags&spilled != 0 {
			keep(&f.base)
		}
		if f.flags&(traced|attached) == traced {
			keep(&f.trace.total)
		}
	}
	for i := range s.marks {
		if m := &s.marks[i]; m.traced {
			keep(&m.trace.total)
		}
	}
	s.cells.kept, s.overgrown = len(s.cells.all), false
}
