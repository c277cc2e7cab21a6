package stacks

import (
	"github.com/passtime/passtime/internal/record/clock"
	"github.com/passtime/passtime/internal/record/goroutine"
)

// This file is the one shortcut: for a run that has a cell already, and whose time is all its own. Each
// half does what push or pop would do, and falls back on that before it has changed anything. A call
// is a tenth of a span's cost, so they are written out flat.

// notPlain has the bits of the mode that rule the shortcut out.
const notPlain = modePerRun | modeSlowIDs | modeUnsealed

// start starts a run of t. Its frame is small, and whatever it calls checks the goroutine's stack itself.
//
//go:nosplit
func (t *Timer) start() Span {
	r := t.rec
	if r.loadMode()&(modeOn|notPlain) != modeOn {
		return t.startGeneral()
	}
	// The clock may be the program's, so it is read before any lock is taken. The mode says
	// that the recorder is sealed, so onCounter no longer changes.
	if !r.onCounter {
		return t.startAt(r.now())
	}
	return t.startAt(clock.Ticks())
}

//go:nosplit
func (t *Timer) startAt(now int64) Span {
	// The stack in the home slot may be anyone's, and may change hands at any time. Reading its
	// owner first keeps this goroutine from writing to another's. The swap then proves that it is
	// still the caller's, and locks it.
	id := goroutine.QuickID()
	table := t.rec.table.Load()
	s := table.slots[int(id*stride)&(len(table.slots)-1)].Load()
	if s == nil {
		return t.startOn(t.rec.lock(id, true), now)
	}
	if s.owner.Load() != id || !s.word.CompareAndSwap(id, locked) {
		return t.startOn(t.rec.lock(id, true), now)
	}

	// A next frame exists only within the limit on depth. Time runs backwards if a collection
	// came after the clock was read.
	parent := s.top
	f := parent.next
	elapsed := now - s.last
	if f == nil || elapsed < 0 || parent.flags&passesDown != 0 {
		return t.startOn(s, now)
	}

	// The frame keeps the cell that it had last. If that has the right edge it is the right cell,
	// since a compaction drops these frames with the cells.
	c := f.cell
	if edge := parent.cell.under | t.key; c.edge != edge {
		c = s.cells.slot(edge).value
		if c == nil {
			return t.startOn(s, now)
		}
		f.cell = c
	}

	parent.self += elapsed
	serial := s.serial + idStep
	s.last = now
	s.serial = serial
	s.top = f
	f.id = serial
	f.start = now
	f.self = 0
	f.flags = 0
	if parent.flags&(hasInput|labelled) != 0 || t.rec.loadMode() != modeOn {
		return s.started(f)
	}

	// Nothing above waited or allocated, and the stack is not idle, so release has no work.
	s.word.Store(id)
	return Span{stack: s, node: c.node, id: serial}
}

// started completes startAt as push would. It is apart so that a span that is only timed keeps all in registers.
func (s *stack) started(f *frame) Span {
	mode := s.rec.loadMode()
	parent := f.parent
	if mode&modeLabels != 0 && parent.isRoot() { // its place may be inherited
		s.top = parent
		return f.timer().startOn(s, s.last)
	}
	f.flags = parent.flags & hasInput
	f.input = parent.input
	if mode != modeOn || parent.flags&labelled != 0 {
		s.tellStart(f, mode)
	}
	sp := Span{stack: s, node: f.cell.node, id: f.id}
	s.release()
	return sp
}

// end takes only the words of a Span that it needs, and returns the time.
// Any goroutine may call it.
//
//go:nosplit
func (s *stack) end(node *Node, id uint64) (now int64) {
	if !s.rec.onCounter {
		now = s.rec.now()
	} else {
		now = clock.Ticks()
	}
	owner := s.word.Swap(locked)
	if owner == locked {
		s.lockSlow()
		s.endAt(node, id, now, nil)
		return now
	}

	// Ids are never used twice, so a match proves that the span is open and innermost. Only a dirty
	// cell has a record, so the cell needs no touch, and it has a breakdown.
	f := s.top
	c := f.cell
	elapsed := now - s.last
	duration := now - f.start
	if f.id != id || elapsed < 0 || f.flags&splitTime != 0 || duration >= c.record {
		s.endAt(node, id, now, nil)
		return now
	}
	b := c.breakdown
	i := b.bucketIndex(duration)
	if i >= uint(len(b.Lengths.Counts)) {
		s.endAt(node, id, now, nil)
		return now
	}

	b.Lengths.Counts[i]++
	c.Count++
	c.Elapsed += duration
	c.Self += f.self + elapsed
	s.last = now
	s.top = f.parent

	switch {
	case f.flags != 0:
		s.tellEnd(f, nil)
		s.release()
	case f.depth <= 1 && !s.spare: // it may be idle now, and then goes back to the pool
		s.releaseSlow()
	default:
		s.word.Store(owner)
	}
	return now
}
