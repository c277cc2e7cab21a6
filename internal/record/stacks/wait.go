package stacks

import (
	"math"

	"github.com/passtime/passtime/internal/record/events"
)

// A wait is an open call of Wait. The frames with lower ids are waiting.
//
// A span may start inside it and end outside, or the reverse. Events must nest, so the
// timeline then has the wait in pieces.
type wait struct {
	id     uint64
	start  int64
	traced bool

	granularity int64
	piece       events.Event // the current one; its End is not yet known
}

// Wait runs block while the calling goroutine's open frames are waiting. The span only
// names the recorder: the caller is the one that blocks.
func (sp Span) Wait(block func()) {
	if sp.node != nil { // a scope outside any timer has none, and untraced is the zero Span
		if s := sp.stack.rec.startWait(); s != nil {
			defer s.endWait()
		}
	}
	block()
}

func (r *Recorder) startWait() *stack {
	s, now := r.lockAt(false)
	if s == nil {
		return nil
	}
	defer s.release()
	s.advance(now)
	if !s.hasTimers() {
		return nil
	}
	w := wait{id: s.nextID(), start: s.last, traced: r.Tracing()}
	if w.traced {
		w.granularity = r.granularity.Load()
		w.piece = events.Event{Kind: events.Wait, Node: s.totalCell(r.wait).node.ID, Goroutine: s.owner.Load()}
		s.startPiece(&w, w.id)
	}
	s.waits = append(s.waits, w)
	s.top.timed.flags |= waiting | irregular
	return s
}

func (s *stack) endWait() {
	now := s.rec.now()
	s.lock()
	s.advance(now)
	n := len(s.waits) - 1
	w := &s.waits[n]
	s.waits = s.waits[:n]

	// The frames that started inside it are still at work.
	end := s.last
	inside := uint64(math.MaxUint64)
	f := s.top.timed
	for ; f.id > w.id; f = f.around() {
		end = f.start
		inside = f.id
	}
	if !s.waiting(f) {
		f.flags &^= waiting
	}
	if w.traced {
		if n == 0 {
			s.touch(s.totalCell(s.rec.wait)).add(&Tally{Count: 1, Elapsed: s.last - w.start})
		}
		// It goes on inside the scopes that started in it and outlast it.
		for f != s.top && f.next.id < inside {
			f = f.next
			if f.flags&traced != 0 && f.id > w.id {
				s.endPiece(w, f.start)
				w.piece.ID = s.eventID(f.id + idStep)
				w.piece.Parent = s.eventID(f.id)
				w.piece.Start = f.start
			}
		}
		s.endPiece(w, end)
	}
	s.release()
}

// waiting reports whether an open frame is inside Wait.
func (s *stack) waiting(f *frame) bool { return len(s.waits) > 0 && f.id < s.waits[len(s.waits)-1].id }

// cutWaits follows the end of a frame, which may have been around some waits.
func (s *stack) cutWaits(id uint64) {
	for i := range s.waits {
		if w := &s.waits[i]; w.traced && id < w.id {
			s.endPiece(w, s.last)
			s.startPiece(w, s.nextID())
		}
	}
}

func (s *stack) startPiece(w *wait, id uint64) {
	w.piece.ID = s.eventID(id)
	w.piece.Parent = s.eventAround(s.top)
	w.piece.Start = s.last
}

func (s *stack) endPiece(w *wait, end int64) {
	w.piece.End = end
	first := w.piece.ID == s.eventID(w.id)
	if length := end - w.piece.Start; length >= w.granularity && (first || length > 0) && s.takeEvent(s.rec.wait) {
		s.events.Add(&w.piece, nil)
	}
}
