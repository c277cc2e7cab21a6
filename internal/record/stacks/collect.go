package stacks

import (
	"iter"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/record/clock"
)

// A Batch is everything recorded since the last one, and what is open now.
type Batch struct {
	Start  time.Time // when recording began, or zero if it never has
	Origin int64     // the tick at Start
	Now    int64
	Rate   clock.Rate
	// The process had used this much CPU time by Start, and by Now. Both are 0 on a clock
	// of the program's own.
	StartCPU, NowCPU time.Duration

	Nodes      []*Node // all there are, by ID
	Tallies    map[*Node]*Tally
	Breakdowns []*Breakdown
	Runs       [][]EndedRun
	Parts      map[*Run]*Tally
	Events     []EventChunk
	Problems   map[Problem]Tally // how often, in Count, and for how long, in Self
	// Goroutine is one that recorded, or 0. Concurrent is set if another did too.
	Goroutine  int64
	Concurrent bool

	Open       []Open // by lane, outermost first
	Unfinished []Event
}

// An Open is an open frame.
type Open struct {
	Goroutine         int64
	Lane, Depth       int
	Node              *Node
	Run               int // its number, or 0
	Detail, Input     string
	Age, Self         int64
	Attached, Waiting bool
}

// Collect takes what has been recorded, holding up one stack at a time. It visits the
// stores in the direction that tallies move, so it misses none that were there before.
func (r *Recorder) Collect() *Batch {
	b, all := &Batch{Rate: 1, Tallies: map[*Node]*Tally{}}, newStore()
	if c := r.config.Load(); !c.wall.IsZero() {
		c.clock.Resume(c.origin)
	}
	for _, s := range r.stacks() {
		if s.owner.Load() != 0 {
			s.collect(b, &all)
		}
	}
	pause := r.Pause() // not r.Lock: resuming takes the caller's stack, which comes before a store
	for i := len(r.pool.processors) - 1; i >= 0; i-- {
		p := &r.pool.processors[i]
		p.mu.Lock()
		p.store.moveTo(&all)
		if p.store.cells.count > freeCells {
			p.store = newStore()
		}
		p.mu.Unlock()
	}
	pause.Resume()
	slices.SortStableFunc(b.Open, func(x, y Open) int { return x.Lane - y.Lane })

	for c := all.dirty; c != nil; c = c.nextDirty {
		b.Tallies[c.node] = &c.Tally
	}
	for d := all.dirtyBreakdowns; d != nil; d = d.nextDirty {
		b.Breakdowns = append(b.Breakdowns, &d.Breakdown)
	}
	b.Runs, b.Parts, b.Events, b.Problems = append(all.runs.full, all.runs.tail), all.parts, all.events.full, all.problems
	b.Goroutine, b.Concurrent, b.Nodes = all.goroutine, all.concurrent, r.tree.all()
	// The interval ends after every stack was read, so that it covers their time.
	if c := r.config.Load(); !c.wall.IsZero() {
		b.Start, b.Origin, b.Now, b.Rate = c.wall, c.origin, max(c.origin, c.clock.Now()), c.clock.Rate()
		if !c.fake {
			b.StartCPU, b.NowCPU = c.cpu, clock.ProcessCPU()
		}
	}
	return b
}

// stacks lists all stacks, some of which may have no owner.
func (r *Recorder) stacks() []*stack {
	r.Lock(&r.pool.mu)
	defer r.pool.mu.Unlock()
	return r.pool.sweep()
}

func (s *stack) collect(b *Batch, to *store) {
	now := s.rec.now()
	s.lock()
	defer s.release()
	if s.queue.TryLock() { // the owner had better sleep than spin
		defer s.queue.Unlock()
	}
	if s.busy() && s.exited != s.owner.Load() {
		s.advance(now)
	}
	for f := s.top; f.parent != nil; f = f.parent {
		s.commit(f)
	}
	s.listOpen(b)
	s.flush(to)
}

// frames yields the open frames, outermost first.
func (s *stack) frames() iter.Seq[*frame] {
	return func(yield func(*frame) bool) {
		for f := &s.root; f != s.top && yield(f.next); f = f.next {
		}
	}
}

func (s *stack) listOpen(b *Batch) {
	for f := range s.frames() {
		o := Open{
			Goroutine: s.owner.Load(), Lane: s.lane.number, Depth: int(f.depth) - 1, Node: f.cell.node, Detail: string(f.ownDetail()),
			Age: s.last - f.start, Self: f.committed, Attached: f.flags&attached != 0, Waiting: s.waiting(f),
		}
		if f.flags&described == 0 && (f.flags&attached != 0 || f.depth == 1) { // no span beneath it names its input
			o.Input = string(f.inputText())
		}
		if f.flags&numbered != 0 {
			o.Run = int(f.run.Number)
		}
		b.Open = append(b.Open, o)
		if f.flags&traced != 0 {
			ev := Event{Detail: o.Detail}
			s.frameEvent(f, &ev)
			b.Unfinished = append(b.Unfinished, ev)
		}
	}
	for i := range s.marks {
		if m := &s.marks[i]; m.traced {
			ev := Event{Detail: string(m.detail)}
			s.markEvent(m, &ev)
			b.Unfinished = append(b.Unfinished, ev)
		}
	}
	for _, w := range s.waits {
		w.piece.End = s.last
		if w.traced {
			b.Unfinished = append(b.Unfinished, w.piece)
		}
	}
}

// Release gives back the room of runs and events that have been drained.
func (r *Recorder) Release(runs, events int) {
	r.runs.Sub(int32(runs))
	r.events.Sub(int32(events))
}
