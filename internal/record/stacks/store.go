package stacks

import (
	"github.com/passtime/passtime/internal/record/events"
	"github.com/passtime/passtime/internal/record/labels"
)

// A Tally holds the quantities that add up. This file is the only one in the package
// that lists them all.
type Tally struct {
	Count, Self, Elapsed, Wait int64
	// Beneath is work that belongs in the Total, and that the tree does not show: for a
	// node, that of the spans beneath it that are past the limit on nodes; for a run,
	// of those with no number.
	Beneath int64
}

func (t *Tally) add(o *Tally) {
	t.Count += o.Count
	t.Self += o.Self
	t.Elapsed += o.Elapsed
	t.Wait += o.Wait
	t.Beneath += o.Beneath
}

// A cell is one store's tally for a node, reached by one edge. It fills its cache
// lines, and so shares none with another stack's.
type cell struct {
	edge  uint64
	under uint64 // the edge to a child, less the child's key
	node  *Node
	// A run shorter than record needs only to be tallied. It is 0 unless the cell is
	// dirty, so the first run after a move takes the general path, which sees to that.
	record int64
	Tally
	dirty     bool  // it is on the store's list
	open      int32 // in a Total node's cell, the spans of that name now open
	nextDirty *cell
	total     *cell      // the timeline's total for node.Timer, once that is known
	breakdown *breakdown // of node.Timer, once a run has ended
	labels    labels.Kept[Place]
	_         [8]byte
}

func newCell(key uint64, n *Node) *cell { return &cell{edge: key, under: edge(n.ID, 0), node: n} }

// A store is what has been recorded in one place. Moving it costs in proportion to
// what was recorded, and leaves its tables ready for more.
type store struct {
	cells           index[cell]
	breakdowns      index[breakdown]
	dirty           *cell
	dirtyBreakdowns *breakdown
	events          events.Log
	runs            runLog
	parts           map[*Run]*Tally
	problems        map[Problem]Tally // how often, in Count, and for how long, in Self

	goroutine  int64 // one that recorded, or 0
	concurrent bool  // and another did too
}

func newStore() store { return store{cells: newIndex[cell](), breakdowns: newIndex[breakdown]()} }

// touch returns the tally of c, to be changed.
func (st *store) touch(c *cell) *Tally {
	if !c.dirty {
		c.dirty = true
		c.nextDirty = st.dirty
		st.dirty = c
	}
	return &c.Tally
}

// tallyOf is touch for a store that is not a stack's.
func (st *store) tallyOf(n *Node) *Tally {
	key := edge(underNodeID, n.ID)
	c := st.cells.slot(key).value
	if c == nil {
		c = st.cells.add(key, newCell(key, n))
	}
	return st.touch(c)
}

func (st *store) noteGoroutine(id int64) {
	if id != 0 {
		st.concurrent = st.concurrent || st.goroutine != 0 && st.goroutine != id
		st.goroutine = id
	}
}

// moveTo is the deepest call of a short goroutine, whose first stack is 2 KiB. Growing
// that costs more than all its spans, so what needs a large frame is in functions apart.
func (st *store) moveTo(to *store) {
	for c := st.dirty; c != nil; c = c.nextDirty {
		to.tallyOf(c.node).add(&c.Tally)
		c.Tally = Tally{}
		c.record = 0
		c.dirty = false
	}
	for r := st.dirtyBreakdowns; r != nil; r = r.nextDirty {
		r.moveTo(to.touchBreakdown(to.breakdownOf(r.Timer)))
	}
	if !st.events.Empty() || len(st.runs.tail) > 0 || st.parts != nil || st.problems != nil {
		st.moveLogsTo(to)
	}
	to.noteGoroutine(st.goroutine)
	to.concurrent = to.concurrent || st.concurrent
	st.dirty = nil
	st.dirtyBreakdowns = nil
	st.goroutine = 0
	st.concurrent = false
}

func (st *store) moveLogsTo(to *store) {
	st.events.MoveTo(&to.events)
	st.runs.moveTo(&to.runs)
	for run, t := range st.parts {
		to.addPart(run, t)
	}
	for p, t := range st.problems {
		to.addProblem(p, t)
	}
	st.parts = nil
	st.problems = nil
}

// flush moves all but what the open frames hold.
func (s *stack) flush(to *store) {
	s.noteOwner()
	s.moveTo(to)
}

// noteOwner records that the stack's goroutine was active, if it was.
func (s *stack) noteOwner() {
	if s.noted != s.serial {
		s.noteGoroutine(s.owner.Load())
	}
	s.noted = s.serial
	if s.hasTimers() {
		s.noted = 0
	}
}

// freeCells is how many cells a stack may have without drawing on the budget that all
// stacks share.
const freeCells = 64

func (s *stack) addCell(c *cell) *cell {
	s.todo |= stalled
	s.cells.add(c.edge, c)
	if s.cells.count > freeCells {
		s.lane.cells.Inc()
		if int(s.rec.cells.Inc()) > 2*s.rec.Limits().Nodes && s.cells.count > 2*s.keptCells {
			s.todo |= overgrown
		}
	}
	return c
}

// cellOf returns the cell for a node that was not reached from its parent.
func (s *stack) cellOf(n *Node) *cell {
	key := edge(underNodeID, n.ID)
	if c := s.cells.slot(key).value; c != nil {
		return c
	}
	return s.addCell(newCell(key, n))
}

// cellOutside returns the cell for a node outside the tree.
func (s *stack) cellOutside(under uint32, n Node) *cell {
	key := edge(under, n.Timer.keyFor(n.Numbered))
	if c := s.cells.slot(key).value; c != nil {
		return c
	}
	return s.addCell(newCell(key, s.rec.tree.intern(under, n, 0)))
}

// compact hands the tallies over and keeps only the cells that open spans use. Without
// it, every stack could grow a cell for every node.
func (s *stack) compact() {
	s.handOver()
	s.rec.cells.Sub(s.lane.cells.Swap(0))
	s.store = newStore()
	s.top.next = nil
	keep := func(c *cell) {
		for ; c != nil && c != s.rec.tree.rootCell && s.cells.slot(c.edge).value == nil; c = c.total {
			c.breakdown = nil
			c.nextDirty = nil
			s.addCell(c)
		}
	}
	for f := s.top; f != nil; f = f.parent {
		if f.flags&scope != 0 {
			f.cell = s.rec.tree.rootCell // it was only a guess
		}
		keep(f.cell)
		if f.flags&(traced|attached) == traced {
			keep(f.total)
		}
	}
	s.keptCells = s.cells.count
}
