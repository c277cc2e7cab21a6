package stacks

import (
	"runtime"
	"weak"

	"github.com/passtime/passtime/internal/goroutine"
)

// fewGoroutines is how many can be listed in about a millisecond.
const fewGoroutines = 200

// makeRoom reports whether the limit allows another stack. At the limit it drops the
// stacks that are idle, or whose owners have exited with a span open. A sweep visits
// every stack, so each request pays for a small part of one.
func (p *pool) makeRoom() bool {
	limit := p.rec.Limits().Stacks
	full := len(p.lanes) >= limit
	// With fewer goroutines than stacks, many stacks must be free to take.
	plenty := full && runtime.NumGoroutine() < len(p.lanes)-len(p.lanes)/8
	if p.sweepIn--; p.sweepIn <= 0 || plenty {
		all := p.sweep()
		if len(all) >= limit {
			p.reclaim(all, plenty)
		}
		p.sweepIn = max(len(p.lanes)/64, min(len(p.lanes), limit-len(p.lanes)))
	}
	return len(p.lanes) < limit
}

func (p *pool) reclaim(all []*stack, plenty bool) {
	// Owners are read before goroutines are listed, so a new one is not taken for dead.
	owners := make([]int64, len(all))
	for i, s := range all {
		s.await()
		if owners[i] = s.owner.Load(); !s.busy() {
			s.drop()
		}
		s.unlock()
	}
	// Listing them stops the world, so it must be sure to pay, or else cost little.
	p.sweep()
	if p.searchIn--; len(p.lanes) < len(all)-len(all)/16 || !plenty && (p.searchIn > 0 || runtime.NumGoroutine() > fewGoroutines) {
		return
	}
	alive := goroutine.Alive()
	p.searchDelay = min(2*p.searchDelay+1, 1<<16)
	for i, s := range all {
		if s.await(); !s.dropped && s.owner.Load() == owners[i] && !alive[owners[i]] {
			s.abandon()
			p.searchDelay = 0
		}
		s.unlock()
	}
	p.searchIn = p.searchDelay
	p.sweep()
}

// abandon drops the stack of a goroutine that has exited. Its spans keep the time that
// they have been charged, and are not runs.
func (s *stack) abandon() {
	for ; s.hasFrames(); s.top = s.top.parent {
		s.commit(s.top)
		s.problem(NeverEnded, s.top.timer())
	}
	s.marks, s.closedMarks, s.markID, s.excessHooks = nil, 0, 0, 0
	s.drop()
}

// drop takes an idle stack out of the pool. Stale spans may keep it alive, but not its
// buffers.
func (s *stack) drop() {
	if s.owner.Load() != 0 {
		s.retire()
	}
	s.dropped, s.lane.stack = true, weak.Pointer[stack]{}
	s.root.next, s.store, s.todo = nil, newStore(), 0
}
