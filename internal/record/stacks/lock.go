package stacks

import (
	"runtime"
	"sync"

	"github.com/passtime/passtime/internal/record/goroutine"
)

// locked is the value of a stack's word while it is held. No goroutine has that id.
const locked = -1

// A todo is what is left for release, when a transition is complete.
type todo uint8

const (
	stalled   todo = 1 << iota // it waited or allocated after the clock was read
	misused                    // to be reported, with no lock held
	overgrown                  // the store is to be compacted
	stored                     // something was stored by other than the owner
)

func (s *stack) calledByOwner() bool { return s.owner.Load() == goroutine.ID() }

func (s *stack) tryLock() bool { return s.word.Swap(locked) != locked }

func (s *stack) unlock() { s.word.Store(s.owner.Load()) }

// await takes the lock for a caller that has no timer running. A transition holds it
// for nanoseconds, so one waiter yields and tries again. The others sleep, as all do
// while the stack is collected.
func (s *stack) await() {
	if s.tryLock() {
		return
	}
	s.queue.Lock()
	for !s.tryLock() {
		runtime.Gosched()
	}
	s.queue.Unlock()
}

// lock takes the lock for any caller. It must be followed by release.
func (s *stack) lock() {
	if !s.tryLock() {
		s.lockSlow()
	}
}

func (s *stack) lockSlow() {
	for !s.calledByOwner() {
		own := s.rec.Pause()
		s.await()
		s.unlock()
		own.Resume()
		if s.tryLock() {
			return
		}
	}
	now := s.rec.now()
	s.await()
	s.advance(now)
	s.todo |= stalled
}

// release unlocks the stack after a change that may have left it idle.
func (s *stack) release() {
	if s.todo == 0 && (s.spare || s.top.depth > 0) {
		s.unlock()
	} else {
		s.releaseSlow()
	}
}

func (s *stack) releaseSlow() {
	todo := s.todo
	misuse := s.misused
	if todo&overgrown != 0 {
		s.compact()
	}
	s.todo = 0
	switch owner := s.owner.Load(); {
	case owner == 0:
		if todo != 0 { // nothing collects from it now
			s.handOver()
		}
		s.unlock()
	case todo&(stalled|overgrown) != 0 && s.hasTimers() && owner == goroutine.ID():
		s.pause().Resume()
	case s.spare || s.busy():
		s.unlock()
	default:
		s.rec.pool.put(s)
	}
	if todo&misused != 0 {
		s.rec.raise(misuse)
	}
}

// A Pause is a stretch of one goroutine's time that is charged to no timer, and is
// left out of the length of every run that is open.
type Pause struct{ stack *stack }

// Pause starts one on the calling goroutine. It is for passtime's own waiting.
func (r *Recorder) Pause() Pause {
	id := goroutine.ID()
	if r.table.Load().find(id) == nil {
		return Pause{}
	}
	now := r.now()
	s := r.lock(id, false)
	if s == nil {
		return Pause{}
	}
	s.advance(now)
	return s.pause()
}

// pause starts a pause at the last transition, and unlocks the stack.
func (s *stack) pause() Pause {
	s.paused++
	s.top.timed.flags |= irregular
	s.todo = 0
	s.unlock()
	return Pause{s}
}

// Resume ends the pause.
func (p Pause) Resume() {
	for s := p.stack; s != nil; s.unlock() {
		if now := s.rec.now(); s.tryLock() {
			s.advance(now)
			s.paused--
			s.release()
			return
		}
		s.await()
	}
}

// Lock locks one of passtime's own mutexes, and charges any wait to no timer. The mutex
// must come before a stack in the order of locks.
func (r *Recorder) Lock(mu *sync.Mutex) {
	if !mu.TryLock() {
		defer r.Pause().Resume()
		mu.Lock()
	}
}

// skip leaves ticks out of every open frame. Each passes them on as it ends.
func (s *stack) skip(ticks int64) {
	f := s.top.timed
	if f.id == s.serial && f.start == s.last && !f.isRoot() { // it has only just started
		f.start += ticks
		f = f.around()
	}
	f.skipped += ticks
	f.flags |= irregular
}
