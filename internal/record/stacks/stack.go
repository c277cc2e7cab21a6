package stacks

import (
	"sync"
	stdatomic "sync/atomic"

	"github.com/passtime/passtime/internal/record/clock"
	"github.com/passtime/passtime/internal/record/goroutine"
	"github.com/passtime/passtime/internal/record/labels"
)

// A stack is the open spans of one goroutine, and the tallies of the goroutines that
// have used it.
type stack struct {
	// Other goroutines read these while looking for their own stack, so they are kept
	// off the lines that the owner writes.
	owner  stdatomic.Int64 // a goroutine id, or 0; changed under the lock
	rec    *Recorder
	lane   *lane
	shared sharedInputs
	_      [cacheLine - 16]byte

	// word is the lock on all that follows. While unlocked it equals owner, so one
	// compare-and-swap both takes the lock and proves whose stack it is.
	word   stdatomic.Int64
	last   int64  // the tick of the last transition; it never goes back
	serial uint64 // the last id given to a frame or a wait
	top    *frame // the innermost, or root
	scopes int32  // how many of the frames are
	todo   todo
	spare  bool // a processor holds it, though its owner may have started again
	// A paused stack charges nothing. Only its owner pauses it.
	paused int32

	queue   sync.Mutex                // parks those who wait for the lock
	slot    *stdatomic.Pointer[stack] // its place in the table, while it has an owner
	misused Problem                   // the first misuse since the lock was taken
	dropped bool                      // from the pool, for good
	exited  int64                     // an owner that is known to have exited

	excessHooks int // Before callbacks past the limit on depth
	waits       []wait
	siblings    []Run // the latest numbered runs, with room for more

	labels     labels.Goroutine[Place]
	labelled   labels.Span[Place] // the span whose labels are being set
	inherited  *goroutine.Labels  // those whose place the root frame stands for
	observedAt int64              // the tick at which the Observer last heard of it

	unit, scratch []byte // for EndWith
	// awaited counts the ended spans whose events wait for their details. None started before awaitedFrom.
	// Both are raised under the lock, and the count falls only once the event can be collected.
	awaited     stdatomic.Int32
	awaitedFrom stdatomic.Int64
	// Each span that started before this tick has been in a batch.
	collected stdatomic.Int64

	store
	keptCells int    // how many the last compaction left
	noted     uint64 // serial, when the owner was last noted in the store
	root      frame  // beneath the first; what it is charged is never read
}

func newStack(r *Recorder) *stack {
	s := &stack{rec: r, store: newStore()}
	s.top = &s.root
	s.root.timed = &s.root
	s.root.cell = r.tree.rootCell
	s.labels.Replaced = &r.labelsReplaced
	s.labelled.Names = Place.names
	return s
}

func (s *stack) hasTimers() bool { return s.top.depth > s.scopes }

// busy reports whether the stack must stay with its owner.
func (s *stack) busy() bool {
	return s.top.depth > 0 || len(s.waits)+s.excessHooks+int(s.paused) > 0
}

func (s *stack) nextID() uint64 {
	s.serial += idStep
	return s.serial
}

// advance charges the time since the last transition to the innermost timer, and makes now
// the last transition unless it is older.
func (s *stack) advance(now int64) {
	if f := s.top.timed; now >= s.last && f.flags&waiting == 0 && s.paused == 0 {
		f.self += now - s.last
		s.last = now
	} else {
		s.advanceRare(now)
	}
}

func (s *stack) advanceRare(now int64) {
	if s.rec.onCounter && now < s.last-clock.MaxSkew && clock.Ticks() < s.last-clock.MaxSkew {
		s.rec.config.Load().clock.Resume(s.last)
		now = clock.Ticks()
	}
	switch f := s.top.timed; {
	case now <= s.last:
		return
	case s.paused > 0:
		s.skip(now - s.last)
	case f.flags&waiting != 0:
		f.wait += now - s.last
	default:
		f.self += now - s.last
	}
	s.last = now
}

// frameByID returns the open frame with the id, or nil.
func (s *stack) frameByID(id uint64) *frame {
	f := s.top
	for f.id > id {
		f = f.parent
	}
	if f.id != id {
		return nil
	}
	return f
}
