package stacks

import (
	"runtime"
	"sync"
	"time"

	"github.com/passtime/passtime/internal/record/clock"
	"github.com/passtime/passtime/internal/record/goroutine"
)

// manyStacks is how many there may be before those that no goroutine needs are taken back,
// whatever the limit. A program that leaks spans then holds no more than these.
const manyStacks = 1 << 16

// makeRoom reports whether the limit allows another stack. When there are many, it drops those
// that are idle, or whose owners have exited with a span open. A sweep visits every stack, so
// each request pays for a small part of one.
func (p *pool) makeRoom() bool {
	limit := p.rec.Limits().Stacks
	n := len(p.lanes)
	// With fewer goroutines than stacks, many stacks must be free to take.
	plenty := n >= min(limit, manyStacks) && runtime.NumGoroutine() < n-n/8
	p.sweepIn--
	if p.sweepIn <= 0 || plenty {
		all := p.sweep()
		if len(all) >= limit || plenty {
			p.reclaim(all, plenty)
		}
		p.sweepIn = max(len(p.lanes)/64, min(len(p.lanes), limit-len(p.lanes)))
	}
	return len(p.lanes) < limit
}

func (p *pool) reclaim(all []*stack, plenty bool) {
	for _, s := range all {
		s.await()
		if !s.busy() {
			s.drop()
		}
		s.unlock()
	}
	busy := p.sweep()
	if len(busy) < len(all)-len(all)/16 || !plenty && !p.rec.census.affordable() {
		return
	}
	p.rec.census.markExited(busy)
	for _, s := range busy {
		s.await()
		if s.exited != 0 && s.exited == s.owner.Load() {
			s.abandon()
		}
		s.unlock()
	}
	p.sweep()
}

// FindExited looks for the goroutines that have exited with a span open. No collection charges
// those spans any further time, but another goroutine may still end them.
func (r *Recorder) FindExited() {
	all := r.pool.stacks()
	defer r.Pause().Resume()
	var busy []*stack
	for _, s := range all {
		s.await()
		if s.hasTimers() && !s.calledByOwner() && s.exited != s.owner.Load() {
			busy = append(busy, s)
		}
		s.unlock()
	}
	if len(busy) > 0 && r.census.affordable() {
		r.census.markExited(busy)
	}
}

// A census finds out which goroutines are alive. That stops the world, and needs 2 KiB for each.
type census struct {
	mu  sync.Mutex
	due time.Duration // before then, another would take over a hundredth of the time
}

func (c *census) affordable() bool {
	const few = 200 // can be listed in about a millisecond
	c.mu.Lock()
	defer c.mu.Unlock()
	n := runtime.NumGoroutine()
	return n <= few || n <= manyStacks && clock.Monotonic() >= c.due
}

func (c *census) markExited(stacks []*stack) {
	// Owners are read before goroutines are listed, so a new one is not taken for dead.
	owners := make([]int64, len(stacks))
	for i, s := range stacks {
		owners[i] = s.owner.Load()
	}
	start := clock.Monotonic()
	alive := goroutine.Alive()
	c.mu.Lock()
	c.due = start + 100*(clock.Monotonic()-start)
	c.mu.Unlock()
	for i, s := range stacks {
		if !alive[owners[i]] {
			s.await()
			s.exited = owners[i]
			s.unlock()
		}
	}
}

// abandon drops the stack of a goroutine that has exited. Its spans keep the time that
// they have been charged, and are not runs.
func (s *stack) abandon() {
	for f := s.top.timed; !f.isRoot(); f = f.around() {
		s.commit(f)
		s.problem(NeverEnded, f.timer())
	}
	s.top = &s.root
	s.scopes = 0
	s.excessHooks = 0
	s.drop()
}

// drop takes an idle stack out of the pool. Stale spans may keep it alive, but not its
// buffers.
func (s *stack) drop() {
	if s.owner.Load() != 0 {
		s.retire()
	}
	s.dropped = true
	s.lane.stack.Store(nil)
	s.root.next = nil
	s.store = newStore()
	s.todo = 0
}
