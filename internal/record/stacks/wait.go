package stacks

// A wait is an open call of Wait. The frames with lower ids are waiting.
//
// A span may start inside it and end outside, or the reverse. Events must nest, so the
// timeline then has the wait in pieces.
type wait struct {
	id     uint64
	start  int64
	traced bool

	granularity int64
	piece       Event // the current one; its End is not yet known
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
	if !s.hasFrames() {
		return nil
	}
	w := wait{id: s.nextID(), start: s.last, traced: r.Tracing()}
	if w.traced {
		w.granularity = r.granularity.Load()
		w.piece = Event{Kind: WaitEvent, Node: s.totalCell(r.wait).node}
		s.startPiece(&w, w.id)
	}
	s.waits = append(s.waits, w)
	s.top.flags |= waiting | interrupted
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
	end, inside, f := s.last, s.serial, s.top
	for ; f.id > w.id; f = f.parent {
		end, inside = f.start, f.id
	}
	if !s.waiting(f) {
		f.flags &^= waiting
	}
	if w.traced {
		if n == 0 {
			s.touch(s.totalCell(s.rec.wait)).add(&Tally{Count: 1, Elapsed: s.last - w.start})
		}
		for i := range s.marks {
			if m := &s.marks[i]; m.traced && w.id < m.id && m.id < inside {
				s.endPiece(w, m.start)
				w.piece.ID, w.piece.Parent, w.piece.Start = s.eventID(m.id+idStep), s.eventID(m.id), m.start
			}
		}
		s.endPiece(w, end)
	}
	s.release()
}

// waiting reports whether an open frame is inside Wait.
func (s *stack) waiting(f *frame) bool { return len(s.waits) > 0 && f.id < s.waits[len(s.waits)-1].id }

// cutWaits follows the end of a frame or mark, which may have been around some waits.
func (s *stack) cutWaits(id uint64) {
	for i := range s.waits {
		if w := &s.waits[i]; w.traced && id < w.id {
			s.endPiece(w, s.last)
			s.startPiece(w, s.nextID())
		}
	}
}

func (s *stack) startPiece(w *wait, id uint64) {
	w.piece.ID, w.piece.Parent, w.piece.Start = s.eventID(id), s.parentEvent(id, s.top.id), s.last
}

func (s *stack) endPiece(w *wait, end int64) {
	w.piece.End = end
	first := w.piece.ID == s.eventID(w.id)
	if length := end - w.piece.Start; length >= w.granularity && (first || length > 0) && s.takeEvent(s.rec.wait) {
		s.events.add(&w.piece, nil)
	}
}
