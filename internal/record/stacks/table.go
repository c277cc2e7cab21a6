package stacks

import (
	"math/bits"
	stdatomic "sync/atomic"

	"github.com/passtime/passtime/internal/record/clock"
	"github.com/passtime/passtime/internal/record/goroutine"
	"go.uber.org/atomic"
)

// A table finds the stacks that have owners, by goroutine id, with no lock. It is at
// most a quarter full. A stack is put in or taken out only under its own lock.
type table struct {
	slots []stdatomic.Pointer[stack] // a power of two
	// reach is the furthest that a stack was ever put from its home slot. A search
	// cannot stop at an empty slot, since slots are emptied in any order.
	reach atomic.Int32
	// older is the table that this one replaces, until every stack has moved.
	older atomic.Pointer[table]
}

func newTable(stacks int) *table {
	return &table{slots: make([]stdatomic.Pointer[stack], 1<<bits.Len(uint(max(255, 6*stacks))))}
}

// homeIndex spreads ids out. They come in series, which would otherwise fill long runs of slots
// for a later series to search through.
func (t *table) homeIndex(id int64) int { return int(id*stride) & (len(t.slots) - 1) }

const stride = 0x61C88647 // odd, and far from any simple fraction of a power of two

// find returns the goroutine's stack, or nil. Only that goroutine can rely on nil.
func (t *table) find(id int64) *stack {
	older := t.older.Load() // first, since a stack may move and the move finish meanwhile
	s := t.probe(id)
	if s == nil && older != nil {
		return older.probe(id)
	}
	return s
}

func (t *table) probe(id int64) *stack {
	for i, left := t.homeIndex(id), t.reach.Load(); left >= 0; i, left = i+1, left-1 {
		if i == len(t.slots) {
			i = 0
		}
		if s := t.slots[i].Load(); s != nil && s.owner.Load() == id {
			return s
		}
	}
	return nil
}

// add puts in a stack, which is locked and has an owner.
func (t *table) add(s *stack) {
	i := t.homeIndex(s.owner.Load())
	var distance int32
	for !t.slots[i].CompareAndSwap(nil, s) {
		i = (i + 1) % len(t.slots)
		distance++
	}
	s.slot = &t.slots[i]
	for reach := t.reach.Load(); distance > reach && !t.reach.CompareAndSwap(reach, distance); {
		reach = t.reach.Load()
	}
}

// lock returns the calling goroutine's stack, locked. It returns nil if there is none
// and either create is false or the limit has been reached.
func (r *Recorder) lock(id int64, create bool) *stack {
	if s := r.table.Load().find(id); s != nil {
		if s.word.CompareAndSwap(id, locked) {
			return s
		}
		s.lock()
		if s.owner.Load() == id {
			return s
		}
		s.release() // it was idle, and has passed to another goroutine
	}
	if create {
		return r.pool.get(id)
	}
	return nil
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
	id := goroutine.QuickID()
	table := r.table.Load()
	s = table.slots[table.homeIndex(id)].Load()
	if s != nil && s.owner.Load() == id && s.word.CompareAndSwap(id, locked) {
		return s, now
	}
	return r.lock(id, create), now
}
