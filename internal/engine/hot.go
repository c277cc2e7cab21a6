package engine

import (
	"github.com/passtime/passtime/internal/clock"
	"github.com/passtime/passtime/internal/goroutine"
)

// This file is the common case of each transition, written out flat because a
// call costs a tenth of the budget for a span. Each function does what the general
// one that it falls back on would do, and the model test runs both.

// plainChild returns the cell for t on top of the first n frames if it exists and
// nothing special is inherited, and otherwise -1.
func (s *stack) plainChild(t *Timer, n int) int32 {
	key := uint64(t.key)
	if n > 0 {
		parent := &s.frames[n-1]
		if parent.flags&inherited != 0 {
			return -1
		}
		key |= uint64(parent.node) << 32
	}
	// One probe nearly always finds it, and is small enough to inline.
	if at := s.cells.slots[s.cells.slot(key)] - 1; at >= 0 && s.cells.all[at].edge == key {
		return at
	}
	return -1
}

// popPlain is pop for a top frame with nothing special about it. It declines a run
// that may be its timer's slowest.
func (s *stack) popPlain(f *frame) bool {
	c, duration := &s.cells.all[f.cell], s.last-f.start
	if duration<<1 >= c.bar {
		return false
	}
	c.Count++
	c.Elapsed += duration
	c.Self += f.self
	c.Wait += f.wait
	s.frames = s.frames[:len(s.frames)-1]
	return true
}

func (t *Timer) start() Span {
	e := t.e
	mode := e.begin()
	if mode == 0 {
		return Span{}
	}
	c := e.config.Load()
	var now int64
	if c.clock.IsCounter() {
		now = clock.Raw()
	} else {
		now = c.clock.Now()
	}
	if !goroutine.Quick() {
		return t.startAt(now, mode)
	}
	id := goroutine.QuickID()
	s := e.pool.slot(id).Load()
	if s == nil || s.owner.Load() != id {
		return t.startAt(now, mode)
	}
	s.mu.Lock()
	if s.owner.Load() != id {
		s.mu.Unlock()
		return t.startAt(now, mode)
	}
	s.advance(now)
	if s.cpu.pinned {
		s.stepCPU(true)
	}
	if n := len(s.frames); mode&modePerRun == 0 && n < cap(s.frames) && n < c.limits.Depth {
		if at := s.plainChild(t, n); at >= 0 {
			node := s.cells.all[at].node
			f := s.reuse(at, node.ID, 0)
			sp := Span{stack: s, node: node, id: f.id}
			if mode != modeOn {
				s.equip(f, mode)
			}
			s.mu.Unlock()
			return sp
		}
	}
	sp := s.startSpan(t, mode)
	s.mu.Unlock()
	return sp
}

func (sp Span) end() {
	if sp.id&idKind == idBorrowed {
		return
	}
	s := sp.stack
	var now int64
	if c := s.e.config.Load().clock; c.IsCounter() {
		now = clock.Raw()
	} else {
		now = c.Now()
	}
	s.mu.Lock()
	n := len(s.frames) - 1
	if n < 0 || s.frames[n].id != sp.id || s.markID > sp.id {
		s.mu.Unlock()
		sp.endAt(now, nil)
		return
	}
	s.advance(now)
	if s.cpu.pinned {
		s.stepCPU(s.owner.Load() == goroutine.ID())
	}
	if f := &s.frames[n]; f.flags != 0 || !s.popPlain(f) {
		s.pop(nil)
	}
	if n > 0 || s.parked {
		s.mu.Unlock()
	} else {
		s.releaseSlow()
	}
}

// StartAfter ends prev and starts a run of t, which may be nil, at one instant.
func (t *Timer) StartAfter(prev Span) Span {
	s := prev.stack
	if t == nil || s == nil || s.e != t.e {
		prev.End()
		return t.Start()
	}
	mode := s.e.begin()
	clk := s.e.config.Load().clock
	if mode != modeOn || !goroutine.Quick() {
		return t.startAfterAt(prev, clk.Now(), mode)
	}
	var now int64
	if clk.IsCounter() {
		now = clock.Raw()
	} else {
		now = clk.Now()
	}
	id := goroutine.QuickID()
	s.mu.Lock()
	if n := len(s.frames) - 1; n >= 0 && s.markID < prev.id && s.owner.Load() == id && !s.cpu.pinned {
		f := &s.frames[n]
		if at := s.plainChild(t, n); at >= 0 && f.id == prev.id && f.flags == 0 {
			if s.advance(now); !s.popPlain(f) {
				s.pop(nil)
			}
			node := s.cells.all[at].node
			sp := Span{stack: s, node: node, id: s.reuse(at, node.ID, 0).id}
			s.mu.Unlock()
			return sp
		}
	}
	s.mu.Unlock()
	return t.startAfterAt(prev, now, mode)
}
