package stacks

import (
	"math"
	stdatomic "sync/atomic"

	"github.com/passtime/passtime/internal/clock"
	"github.com/passtime/passtime/internal/clock/logscale"
	"github.com/passtime/passtime/internal/goroutine"
)

// This file holds the shortcuts for the usual transitions. A call is a tenth of their
// cost, and even an inlined one leaves an instruction behind, so they are written out
// flat. Each does what the general function that it falls back on would do. The model
// test runs every program both with them and, under modeGeneral, without.

// Start starts a run of t.
func (t *Timer) Start() Span {
	r := t.rec
	if stdatomic.LoadUint32(&r.mode)&(modeOn|modePerRun|modeGeneral|modeRare) != modeOn {
		return t.startGeneral()
	}
	var now int64
	if !r.onCounter {
		now = r.now()
	} else {
		now = clock.Ticks()
	}
	id := goroutine.QuickID()
	r = t.rec
	slots := r.table.Load().slots
	s := slots[uint64(uint32(id)*golden32)*uint64(len(slots))>>32].Load()
	if s == nil {
		return t.startOn(r.lock(id, true), now)
	}
	if s.owner.Load() != id || !s.word.CompareAndSwap(id, locked) {
		return t.startOn(r.lock(id, true), now)
	}
	parent := s.top
	f, flags, elapsed := parent.next, parent.flags, now-s.last
	if f == nil || elapsed < 0 || flags&complicated != 0 {
		return t.startOn(s, now)
	}
	c := f.cell
	if key := parent.cell.under | t.key; c.edge != key {
		if c = s.cells.slot(key).value; c == nil {
			return t.startOn(s, now)
		}
		f.cell = c
	}
	parent.self += elapsed
	serial := s.serial + idStep
	s.last, s.serial, s.top = now, serial, f
	f.id, f.start, f.self, f.flags = serial, now, 0, 0
	if flags&hasInput != 0 {
		f.flags, f.input = hasInput, parent.input
	}
	if mode := stdatomic.LoadUint32(&r.mode); mode != modeOn {
		return s.started(f, mode)
	}
	s.word.Store(id)
	return Span{stack: s, node: c.node, id: serial}
}

// started completes Start in a mode that does more than time. It is apart so that the
// plain mode keeps all in registers.
func (s *stack) started(f *frame, mode uint32) Span {
	c, p := f.cell, f.parent
	switch {
	case mode == modeOn|modeTrace && c.total != nil:
		f.flags |= traced
		f.granularity = s.rec.granularity.Load()
		c.total.open++
	default:
		if kept := c.labels; kept != nil && kept.mode == mode && kept.under == p.labels && p.flags&(labelled|relabel) == labelled && kept.plain.Tag.stale.Load() == 0 {
			if goroutine.HasLabels(&kept.under.Labels) {
				f.labels, f.flags = kept.plain, f.flags|labelled
				goroutine.ReplaceLabels(&f.labels.Labels)
				break
			}
		}
		return s.startedGeneral(f, mode)
	}
	sp := Span{stack: s, node: f.cell.node, id: f.id}
	s.word.Store(s.owner.Load())
	return sp
}

func (s *stack) startedGeneral(f *frame, mode uint32) Span {
	if mode&modeOn == 0 || mode&modeHadLabels != 0 && f.depth == 1 && !s.inherits(mode) {
		s.top = f.parent // to start again, in its inherited place or not at all
		return f.timer().startOn(s, s.last)
	}
	s.equip(f, mode)
	sp := Span{stack: s, node: f.cell.node, id: f.id}
	s.release()
	return sp
}

// tally counts a run that sets no record, and reports whether this is one.
func (c *cell) tally(duration, self int64) bool {
	if duration >= c.record {
		return false
	}
	r := c.row
	bucket := uint(math.Float64bits(float64(duration)*r.nanosPerTick)>>logscale.Shift) - uint(r.Lengths.First+logscale.Bias)
	if bucket >= uint(len(r.Lengths.Counts)) {
		return false
	}
	r.Lengths.Counts[bucket]++
	c.Count++
	c.Elapsed += duration
	c.Self += self
	return true
}

// end takes only the words of a Span that it needs.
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
	} else if f, elapsed := s.top, now-s.last; f.id == id && elapsed >= 0 && s.markID < id {
		if c, flags, duration := f.cell, f.flags, now-f.start; flags&^simple == 0 && duration < c.record {
			r := c.row
			if i := uint(math.Float64bits(float64(duration)*r.nanosPerTick)>>logscale.Shift) - uint(r.Lengths.First+logscale.Bias); i < uint(len(r.Lengths.Counts)) {
				r.Lengths.Counts[i]++
				c.Count++
				c.Elapsed += duration
				c.Self += f.self + elapsed
				s.last, s.top = now, f.parent
				if flags&needsFinish != 0 {
					if flags = f.flags & needsFinish; duration < r.least {
						flags &^= hasInput
					}
					if flags != 0 {
						s.ended(f, flags, duration)
						return
					}
				}
				if f.depth <= 1 && !s.spare {
					s.releaseSlow()
					return
				}
				s.word.Store(owner)
				return
			}
		} else if flags&(waiting|interrupted|general) == 0 {
			f.self, s.last = f.self+elapsed, now
			s.pop(nil)
			s.release()
			return
		}
	}
	s.endAt(node, id, now, nil)
}

// ended completes end for a frame that needs more, as its flags say.
func (s *stack) ended(f *frame, flags frameFlags, duration int64) {
	switch p := f.parent; {
	case f.depth == 1 && !s.spare:
	case flags == labelled:
		if own, back := f.labels, p.labels; p.flags&(labelled|relabel) == labelled && back.Tag.program == own.Tag.program && back.Tag.stale.Load() == 0 {
			if goroutine.HasLabels(&own.Labels) && goroutine.QuickID() == s.owner.Load() {
				goroutine.ReplaceLabels(&back.Labels)
				s.word.Store(s.owner.Load())
				return
			}
		}
	case flags == traced && duration < f.granularity:
		s.addTotal(f.cell.total, duration, f.cell.node.Nested)
		s.word.Store(s.owner.Load())
		return
	case flags == hasInput && f.cell.row.ignores(f.input, duration):
		s.word.Store(s.owner.Load())
		return
	}
	if s.finish(f, duration, nil); s.todo == 0 && (s.spare || s.hasFrames()) {
		s.word.Store(s.owner.Load())
	} else {
		s.releaseSlow()
	}
}

// StartAfter ends prev and starts a run of t at one instant.
func (t *Timer) StartAfter(prev Span) Span {
	s, r := prev.stack, t.rec
	if s == nil || s.rec != r || prev.id&idBorrowed != 0 || stdatomic.LoadUint32(&r.mode) != modeOn {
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
	} else if f, elapsed := s.top, now-s.last; elapsed >= 0 && f.id == prev.id && f.flags&^(described|hasInput|sized) == 0 &&
		s.markID < f.id && f.parent.flags&complicated == 0 {
		if c := s.cells.slot(f.parent.cell.under | t.key).value; c != nil && f.cell.tally(now-f.start, f.self+elapsed) {
			var flags frameFlags
			if s.last = now; f.flags != 0 {
				if f.flags&sized != 0 || now-f.start >= f.cell.row.least {
					s.noteRun(f, now-f.start, nil)
				}
				f.input, flags = f.parent.input, f.parent.flags&hasInput
			}
			serial := s.serial + idStep
			s.serial = serial
			f.id, f.start, f.self, f.flags, f.cell = serial, now, 0, flags, c
			s.word.Store(id)
			return Span{stack: s, node: c.node, id: serial}
		}
	}
	return t.startAfterOn(prev, id, now, modeOn)
}

// Detail sets what the span works on.
func (sp Span) Detail(unit string) {
	s := sp.stack
	owner := s.word.Swap(locked)
	if owner == locked {
		s.lockSlow()
	} else if f := s.top; f.id == sp.id && f.flags&(shared|labelled) == 0 && unit != "" && len(unit) <= cap(f.detail) {
		f.detail, f.input, f.flags = f.detail[:len(unit)], &f.detail, f.flags|described|hasInput
		copy(f.detail, unit)
		s.word.Store(owner)
		return
	}
	s.detailOn(sp.id, unit)
}

// lockAt is lock for the calling goroutine, after reading the clock.
func (r *Recorder) lockAt(create bool) (s *stack, now int64) {
	if r.onCounter {
		now = clock.Ticks()
	} else {
		now = r.now()
	}
	if !goroutine.Quick() {
		return r.lock(goroutine.ID(), create), now
	}
	id, slots := goroutine.QuickID(), r.table.Load().slots
	if s = slots[uint64(uint32(id)*golden32)*uint64(len(slots))>>32].Load(); s != nil {
		if s.owner.Load() == id && s.word.CompareAndSwap(id, locked) {
			return s, now
		}
	}
	return r.lock(id, create), now
}

// Enter starts a run of t for a Before callback.
func (t *Timer) Enter(unit string) {
	mode := stdatomic.LoadUint32(&t.rec.mode)
	if mode&(modeOn|modePerRun|modeGeneral|modeRare) != modeOn {
		t.enterGeneral(unit)
		return
	}
	s, now := t.rec.lockAt(true)
	if s != nil {
		parent := s.top
		if f := parent.next; f != nil && now >= s.last && parent.flags&complicated == 0 && s.excessHooks == 0 &&
			(mode&modeHadLabels == 0 || parent.parent != nil) && unit != "" && len(unit) <= cap(f.detail) && s.find(f, t.key) {
			parent.self += now - s.last
			s.last = now
			s.open(f, hooked|described|hasInput)
			f.detail, f.input = f.detail[:len(unit)], &f.detail
			if copy(f.detail, unit); mode != modeOn {
				if s.equip(f, mode); f.wantsLabels(mode) {
					s.label(f, mode)
				}
			}
			if s.todo == 0 {
				s.unlock()
			} else {
				s.releaseSlow()
			}
			return
		}
	}
	t.enterOn(s, now, mode, unit)
}

// Leave ends the calling goroutine's innermost Before of the group and name, with all
// inside it. It reports whether there was one.
func (r *Recorder) Leave(group, name string) bool {
	if stdatomic.LoadUint32(&r.mode)&(modeOn|modeUnsealed) != modeOn && r.table.Load().find(goroutine.ID()) == nil {
		return r.untimed.leave()
	}
	s, now := r.lockAt(false)
	if s == nil {
		return r.untimed.leave()
	}
	if f := s.top; f.flags&(hooked|^simple) == hooked && now >= s.last && s.markID < f.id && s.excessHooks == 0 && s.todo == 0 {
		if info := &f.cell.node.Timer.info; info.Group == group && info.Name == name && f.cell.tally(now-f.start, f.self+now-s.last) {
			s.last, s.top = now, f.parent
			s.ended(f, f.flags&needsFinish, now-f.start)
			return true
		}
	}
	found := s.leave(group, name, now)
	s.release()
	return found || r.untimed.leave()
}
