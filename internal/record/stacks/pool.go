package stacks

import (
	"runtime"
	"slices"
	"sync"
	stdatomic "sync/atomic"
	"weak"

	"go.uber.org/atomic"

	"github.com/passtime/passtime/internal/record/goroutine"
)

// A pool passes stacks from one goroutine to the next.
//
// A stack that goes idle becomes its processor's spare. It stays with its owner until
// another goroutine needs it, so a worker's next outermost span touches nothing shared.
// If there is a spare already, the stack hands its tallies to the processor's store and
// waits in idle, where the garbage collector may take it. So a burst of goroutines
// allocates nothing the second time, and leaves nothing behind for long.
type pool struct {
	rec        *Recorder
	processors []processor
	idle       sync.Pool
	_          [cacheLine]byte

	// newest is the last of all lanes that were ever made.
	newest atomic.Pointer[lane]

	// mu is taken only to give out lanes and to take them back. Whoever is preempted with it, or made to help the
	// collector, holds up each new goroutine until its next turn. So little is allocated under it, and no reader waits for it.
	mu        sync.Mutex
	lanes     []*lane // those that had a stack at the last sweep, or since
	freeLanes []*lane
	sweepIn   int // requests until the next sweep
}

// A processor holds what the goroutines on one P share.
type processor struct {
	spare atomic.Pointer[stack]
	mu    sync.Mutex
	store store
	_     [cacheLine]byte
}

// A lane outlives its stack, so that the next can go on with no overlap in time or ids.
type lane struct {
	number int
	older  *lane
	stack  atomic.Pointer[weak.Pointer[stack]] // nil while it has none; the table holds those that have owners
	last   stdatomic.Int64
	serial stdatomic.Uint64
	cells  atomic.Int32 // what the stack has drawn on Recorder.cells
}

// current returns the lane's stack, or nil.
func (l *lane) current() *stack {
	if handle := l.stack.Load(); handle != nil {
		return handle.Value()
	}
	return nil
}

func (p *pool) init(r *Recorder) {
	p.rec = r
	p.processors = make([]processor, runtime.GOMAXPROCS(0))
	for i := range p.processors {
		p.processors[i].store = newStore()
	}
}

// local returns the index of the caller's processor, which may change at any time.
func (p *pool) local() int {
	i := goroutine.Processor()
	if i >= len(p.processors) {
		i %= len(p.processors)
	}
	return i
}

// get returns a stack for a goroutine that has none, locked, or nil past the limit.
func (p *pool) get(id int64) *stack {
	s := p.processors[p.local()].takeSpare()
	if s == nil {
		s = p.getSlow()
		if s == nil {
			return nil
		}
		s.todo |= stalled
	}
	s.owner.Store(id)
	p.rec.table.Load().add(s)
	return s
}

func (p *pool) getSlow() *stack {
	for s, ok := p.idle.Get().(*stack); ok; s, ok = p.idle.Get().(*stack) {
		s.await()
		if !s.dropped {
			return s
		}
		s.unlock()
	}
	for i := range p.processors {
		if other := &p.processors[i]; other.spare.Load() != nil {
			s := other.takeSpare()
			if s != nil {
				return s
			}
		}
	}
	return p.create()
}

// takeSpare returns the spare, locked and out of the table, unless it is in use again.
func (p *processor) takeSpare() *stack {
	s := p.spare.Swap(nil)
	if s == nil {
		return nil
	}
	if !s.tryLock() {
		s.await()
		s.todo |= stalled
	}
	s.spare = false
	if s.dropped || s.busy() {
		s.todo = 0
		s.unlock()
		return nil
	}
	s.noteOwner()
	s.slot.Store(nil)
	return s
}

// put takes a stack that has gone idle, and unlocks it.
func (p *pool) put(s *stack) {
	s.spare = p.processors[p.local()].spare.CompareAndSwap(nil, s)
	if s.spare {
		s.unlock()
		return
	}
	s.retire()
	s.unlock()
	p.idle.Put(s)
}

// retire takes an idle stack from its owner, and leaves nothing in it to collect.
func (s *stack) retire() {
	s.handOver()
	s.lane.last.Store(s.last)
	s.lane.serial.Store(s.serial)
	s.slot.Store(nil)
	s.slot = nil
	s.owner.Store(0)
}

// lockStore returns a processor whose store the caller has locked. It waits only if
// every one is held.
func (p *pool) lockStore() *processor {
	local := p.local()
	for i := range p.processors {
		if next := &p.processors[(local+i)%len(p.processors)]; next.mu.TryLock() {
			return next
		}
	}
	p.processors[local].mu.Lock()
	return &p.processors[local]
}

// handOver empties the stack's store into a processor's. All but the first of those
// stay small, or a large tree would take memory for every processor.
func (s *stack) handOver() {
	const mostCells = 4096
	to := s.rec.pool.lockStore()
	s.flush(&to.store)
	if to.store.cells.count > mostCells {
		to.emptyInto(&s.rec.pool.processors[0])
	}
	to.mu.Unlock()
}

func (p *processor) emptyInto(first *processor) {
	if p != first {
		first.mu.Lock()
		defer first.mu.Unlock()
		p.store.moveTo(&first.store)
		p.store = newStore()
	}
}

// create returns a new stack, locked, or nil past the limit.
func (p *pool) create() *stack {
	s := newStack(p.rec)
	s.word.Store(locked)
	handle := new(weak.Make(s))
	l := new(lane)

	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.makeRoom() {
		return nil
	}
	if n := len(p.freeLanes); n > 0 {
		l = p.freeLanes[n-1]
		p.freeLanes = p.freeLanes[:n-1]
	} else {
		l.number = len(p.lanes) + 1
		l.last.Store(p.rec.config.Load().origin)
		l.older = p.newest.Load()
		p.newest.Store(l)
	}
	if old := p.rec.table.Load(); 4*len(p.lanes) >= len(old.slots) {
		p.growTable(old)
	}
	s.lane = l
	s.last = l.last.Load()
	s.serial = l.serial.Load()
	s.noted = s.serial
	l.stack.Store(handle)
	p.lanes = append(p.lanes, l)
	return s
}

func (p *pool) growTable(old *table) {
	t := newTable(len(p.lanes))
	t.older.Store(old)
	p.rec.table.Store(t)
	for _, s := range p.sweep() {
		s.await()
		if id := s.owner.Load(); id != 0 && t.probe(id) != s {
			t.add(s) // and it stays in the old table, which its owner may be searching
		}
		s.unlock()
	}
	t.older.Store(nil)
}

// sweep frees the lanes whose stacks are gone, and returns the other stacks.
func (p *pool) sweep() []*stack {
	all := make([]*stack, 0, len(p.lanes))
	p.lanes = slices.DeleteFunc(p.lanes, func(l *lane) bool {
		if s := l.current(); s != nil {
			all = append(all, s)
			return false
		}
		l.stack.Store(nil)
		p.rec.cells.Sub(l.cells.Swap(0))
		p.freeLanes = append(p.freeLanes, l)
		return true
	})
	return all
}

// stacks lists all stacks, some of which may have no owner.
func (p *pool) stacks() (all []*stack) {
	anyGone := false
	for l := p.newest.Load(); l != nil; l = l.older {
		if s := l.current(); s != nil {
			all = append(all, s)
		} else if l.stack.Load() != nil {
			anyGone = true
		}
	}
	if anyGone && p.mu.TryLock() {
		defer p.mu.Unlock()
		p.sweep()
	}
	slices.Reverse(all)
	return all
}
