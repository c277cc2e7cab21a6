package stacks

import (
	"github.com/passtime/passtime/internal/record/clock"
	"github.com/passtime/passtime/internal/record/goroutine"
)

// This file holds the shortcuts for the usual transitions. Each does what push or pop would do,
// and falls back on them before it has changed anything. A call is a tenth of a span's cost, so
// they are written out flat. docs/performance.md has what each one gains.

// Start starts a run of t. Its frame is small, and whatever it calls checks the goroutine's stack itself.
//
//go:nosplit
func (t *Timer) Start() Span {
	r := t.rec
	if r.loadMode()&(modeOn|modePerRun|modeSlowIDs|modeUnsealed) != modeOn {
		return t.startGeneral()
	}
	// The clock may be the program's, so it is read before any lock is taken. The mode says
	// that the recorder is sealed, so onCounter no longer changes.
	var now int64
	if !r.onCounter {
		now = r.now()
	} else {
		now = clock.Ticks()
	}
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
	f, flags, elapsed := parent.next, parent.flags, now-s.last
	if f == nil || elapsed < 0 || flags&passesDown != 0 {
		return t.startOn(s, now)
	}
	// The frame keeps the cell that it had last. If that has the right edge it is the right cell,
	// since a compaction drops these frames with the cells.
	c := f.cell
	if key := parent.cell.under | t.key; c.edge != key {
		c = s.cells.slot(key).value
		if c == nil {
			return t.startOn(s, now)
		}
		f.cell = c
	}
	parent.self += elapsed
	serial := s.serial + idStep
	s.last, s.serial, s.top = now, serial, f
	f.id, f.start, f.self, f.flags = serial, now, 0, flags&hasInput
	if flags&hasInput != 0 {
		f.input = parent.input
	}
	if flags&inLabels != 0 || t.rec.loadMode() != modeOn {
		return s.started(f)
	}
	// Nothing above waited or allocated, and the stack is not idle, so release has no work.
	s.word.Store(id)
	return Span{stack: s, node: c.node, id: serial}
}

// started completes Start in a mode that does more than time, or that has changed meanwhile. It is
// apart so that the plain mode keeps all in registers.
func (s *stack) started(f *frame) Span {
	mode, c, parent := s.rec.loadMode(), f.cell, f.parent
	switch kept := c.labels; {
	case mode == modeOn|modeTrace && c.total != nil && parent.flags&inLabels == 0:
		s.traceFrame(f)
	case kept != nil && kept.mode == mode && kept.under == parent.labels && s.last < kept.until &&
		parent.flags&(labelled|inputChanged) == labelled && goroutine.HasLabels(&kept.under.Labels):
		// The goroutine has the set beneath which the cell's own was last checked.
		f.labels = kept.plain
		f.flags |= labelled
		goroutine.ReplaceLabels(&f.labels.Labels)
		if mode&modeSampled != 0 {
			return s.startedSampled(f)
		}
	case mode&modeOn == 0 || f.depth == 1 && !s.inherits(mode):
		s.top = parent // to start again, in its inherited place or not at all
		return f.timer().startOn(s, s.last)
	default:
		s.equip(f, mode)
		return s.releaseTop()
	}
	sp := Span{stack: s, node: c.node, id: f.id}
	s.unlock()
	return sp
}

func (s *stack) startedSampled(f *frame) Span {
	s.sampledStart(f)
	return s.releaseTop()
}

// releaseTop releases the stack, and returns a handle on its top frame.
func (s *stack) releaseTop() Span {
	sp := s.handle(idFrame)
	s.release()
	return sp
}

// end takes only the words of a Span that it needs. Any goroutine may call it.
//
//go:nosplit
func (s *stack) end(node *Node, id uint64) {
	var now int64
	if !s.rec.onCounter {
		now = s.rec.now()
	} else {
		now = clock.Ticks()
	}
	owner := s.word.Swap(locked)
	if owner == locked {
		s.lockSlow()
		s.endAt(node, id, now, nil)
		return
	}
	// Ids are never used twice, so a match proves that the span is open and innermost. A mark
	// inside it would have a greater id.
	f, elapsed := s.top, now-s.last
	c, duration := f.cell, now-f.start
	// Only a dirty cell has a record, so the cell needs no touch, and it has a breakdown.
	if f.id != id || elapsed < 0 || s.markID >= id || f.flags&splitTime != 0 || duration >= c.record {
		s.endAt(node, id, now, nil)
		return
	}
	b := c.breakdown
	i := b.bucketIndex(duration)
	if i >= uint(len(b.Lengths.Counts)) {
		s.endAt(node, id, now, nil)
		return
	}
	b.Lengths.Counts[i]++
	c.Count++
	c.Elapsed += duration
	c.Self += f.self + elapsed
	s.last, s.top = now, f.parent
	if f.flags&needsFinish != 0 {
		s.ended(f, duration)
		return
	}
	if f.depth <= 1 && !s.spare { // it may be idle now, and then goes back to the pool
		s.releaseSlow()
		return
	}
	s.word.Store(owner)
}

// ended is finish and release for a run that a shortcut has counted. Each case leaves the stack
// busy or spare, and neither waits nor allocates.
func (s *stack) ended(f *frame, duration int64) {
	switch flags, parent := f.flags&needsFinish, f.parent; {
	case f.depth == 1 && !s.spare || s.todo != 0:
	case flags == hasInput && f.cell.breakdown.ignores(f.input, duration):
		s.unlock()
		return
	case flags == traced && duration < f.granularity:
		s.addTotal(f.cell.total, duration, f.cell.node.Nested)
		s.unlock()
		return
	case flags == labelled && parent.flags&(labelled|inputChanged) == labelled:
		// Another goroutine may have the span's labels too, by inheritance.
		own, back := f.labels, parent.labels
		if !own.Tag.sampled && own.Tag.program == back.Tag.program && goroutine.HasLabels(&own.Labels) && goroutine.QuickID() == s.owner.Load() {
			goroutine.ReplaceLabels(&back.Labels)
			s.unlock()
			return
		}
	}
	s.finish(f, duration, nil)
	s.release()
}

// StartAfter ends prev and starts a run of t at one instant, in the same frame.
func (t *Timer) StartAfter(prev Span) Span {
	s, r := prev.stack, t.rec
	if s == nil || s.rec != r || prev.id&idBorrowed != 0 || r.loadMode() != modeOn {
		return t.startAfterGeneral(prev)
	}
	var now int64
	if r.onCounter {
		now = clock.Ticks()
	} else {
		now = r.now()
	}
	id := goroutine.QuickID()
	if !s.word.CompareAndSwap(id, locked) {
		s.lock()
		return t.startAfterOn(prev, id, now, modeOn)
	}
	// These are the conditions of end, and then those of Start.
	f, elapsed := s.top, now-s.last
	if f.id != prev.id || elapsed < 0 || s.markID >= f.id || f.flags&(splitTime|traced|scheduled|labelled) != 0 || f.parent.flags&(passesDown|inLabels) != 0 {
		return t.startAfterOn(prev, id, now, modeOn)
	}
	c := s.cells.slot(f.parent.cell.under | t.key).value
	if c == nil || !f.cell.tally(now-f.start) {
		return t.startAfterOn(prev, id, now, modeOn)
	}
	f.cell.Self += f.self + elapsed
	s.last = now
	if f.flags&needsFinish != 0 {
		s.finish(f, now-f.start, nil)
	}
	f.cell = c
	s.open(f, f.parent.flags&hasInput)
	if f.flags != 0 {
		f.input = f.parent.input
	}
	sp := Span{stack: s, node: c.node, id: f.id}
	s.word.Store(id)
	return sp
}

// Detail sets what the span works on.
func (sp Span) Detail(unit string) {
	s := sp.stack
	owner := s.word.Swap(locked)
	if owner == locked {
		s.lockSlow()
		s.detailOn(sp.id, unit)
		return
	}
	// No frame above the top one, and nothing without these flags, holds its old input. The buffer
	// is within the limit on length, so what fits needs no cutting.
	f := s.top
	if f.id != sp.id || f.flags&(inputShared|labelled|scheduled) != 0 || unit == "" || len(unit) > cap(f.detail) {
		s.detailOn(sp.id, unit)
		return
	}
	f.detail = f.detail[:len(unit)]
	f.input = &f.detail
	f.flags |= described | hasInput
	copy(f.detail, unit)
	s.word.Store(owner)
}

// lockAt is lock for the calling goroutine, after reading the clock. It finds the stack as Start does.
func (r *Recorder) lockAt(create bool) (s *stack, now int64) {
	if r.onCounter {
		now = clock.Ticks()
	} else {
		now = r.now()
	}
	if !goroutine.Quick() {
		return r.lock(goroutine.ID(), create), now
	}
	id := goroutine.QuickID()
	table := r.table.Load()
	s = table.slots[table.homeIndex(id)].Load()
	if s == nil {
		return r.lock(id, create), now
	}
	if s.owner.Load() == id && s.word.CompareAndSwap(id, locked) {
		return s, now
	}
	return r.lock(id, create), now
}

// enterPlain is advance and push for a Before callback with a detail, under the conditions of Start
// and Detail. It reports whether they hold.
func (s *stack) enterPlain(t *Timer, now int64, unit string) bool {
	parent := s.top
	f := parent.next
	if f == nil || now < s.last || parent.flags&(passesDown|inLabels) != 0 || unit == "" || len(unit) > cap(f.detail) || !s.find(f, t.key) {
		return false
	}
	parent.self += now - s.last
	s.last = now
	s.open(f, hooked|described|hasInput)
	f.detail = f.detail[:len(unit)]
	f.input = &f.detail
	copy(f.detail, unit)
	return true
}

// leavePlain ends the top frame and releases the stack, if it is the callback's and the conditions
// of end hold. It reports whether that is so.
func (s *stack) leavePlain(group, name string, now int64) bool {
	f := s.top
	if f.flags&(hooked|splitTime) != hooked || now < s.last || s.markID >= f.id || s.excessHooks > 0 {
		return false
	}
	info := &f.cell.node.Timer.info
	if info.Group != group || info.Name != name || !f.cell.tally(now-f.start) {
		return false
	}
	f.cell.Self += f.self + now - s.last
	s.last, s.top = now, f.parent
	s.ended(f, now-f.start)
	return true
}
