package stacks

import (
	"slices"
	"time"

	"github.com/passtime/passtime/internal/record/clock"
	"github.com/passtime/passtime/internal/record/events"
)

// A Batch is everything recorded since the last one, and what is open now.
type Batch struct {
	Start  time.Time // when recording began, or zero if it never has
	Origin int64     // the tick at Start
	Now    int64
	Rate   clock.Rate
	// OwnClock says that the clock is the program's.
	OwnClock bool
	// The process had used this much CPU time by Start, and by Now. Both are 0 on a clock
	// of the program's own.
	StartCPU, NowCPU time.Duration

	Nodes      []*Node // all there are, by ID
	Tallies    map[*Node]*Tally
	Breakdowns []*Breakdown
	Runs       [][]EndedRun
	Parts      map[*Run]*Tally
	Events     []events.Chunk
	Problems   map[Problem]Tally // how often, in Count, and for how long, in Self
	// Goroutine is one that recorded, or 0. Concurrent is set if another did too.
	Goroutine  int64
	Concurrent bool

	Open []Open // by lane, outermost first
	// Unfinished has the events of the open spans, so each that started before Before is in this batch or an earlier one.
	Unfinished []events.Event
	Before     int64
	// Tick is when the collecting began, and Wall is that in Unix nanoseconds. Before is earlier only if a stack held it back.
	// All three are 0 on a clock of the program's own.
	Tick, Wall int64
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
func (r *Recorder) Collect() *Batch { return r.collect(true) }

// CollectReady leaves for a later batch any stack whose owner was preempted in a transition. Among hundreds of busy
// goroutines there is nearly always one, and its next turn can be seconds away.
func (r *Recorder) CollectReady() *Batch { return r.collect(false) }

func (r *Recorder) collect(waits bool) *Batch {
	b := &Batch{Rate: 1, Tallies: map[*Node]*Tally{}}
	all := newStore()
	if c := r.config.Load(); !c.wall.IsZero() {
		c.clock.Resume(c.origin)
		if !c.fake {
			b.Tick, b.Wall = c.clock.NowAndWall()
			b.Before = b.Tick
		}
	}
	for _, s := range r.pool.stacks() {
		switch {
		case s.owner.Load() == 0:
			s.holdBack(b)
		case waits || s.isReady():
			s.collect(b, &all)
		default:
			b.Before = min(b.Before, s.collected.Load())
		}
	}
	pause := r.Pause() // not r.Lock: resuming takes the caller's stack, which comes before a store
	for i := len(r.pool.processors) - 1; i >= 0; i-- {
		p := &r.pool.processors[i]
		if waits {
			p.mu.Lock()
		} else if !p.mu.TryLock() {
			b.Before = 0
			continue
		}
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
	b.Runs = append(all.runs.full, all.runs.tail)
	b.Parts = all.parts
	b.Events = all.events.Take()
	b.Problems = all.problems
	b.Goroutine = all.goroutine
	b.Concurrent = all.concurrent
	b.Nodes = r.tree.all()

	// The interval ends after every stack was read, so that it covers their time.
	if c := r.config.Load(); !c.wall.IsZero() {
		b.Start = c.wall
		b.Origin = c.origin
		b.Now = max(c.origin, c.clock.Now())
		b.Rate = c.clock.Rate()
		b.OwnClock = c.fake
		if !c.fake {
			b.StartCPU = c.cpu
			b.NowCPU = clock.ProcessCPU()
		}
	}
	return b
}

// isReady reports whether the lock is free, or comes free in the time that a transition takes.
func (s *stack) isReady() bool {
	const looks = 2000
	for range looks {
		if s.word.Load() != locked {
			return true
		}
	}
	return false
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
	for f := s.top.timed; !f.isRoot(); f = f.around() {
		s.commit(f)
	}
	s.listOpen(b)
	s.holdBack(b)
	s.flush(to)
}

// holdBack keeps the promise of Before for a span that has ended, but has no event yet.
func (s *stack) holdBack(b *Batch) {
	before := b.Tick
	if s.awaited.Load() > 0 {
		before = min(before, s.awaitedFrom.Load())
	}
	s.collected.Store(before)
	b.Before = min(b.Before, before)
}

func (s *stack) listOpen(b *Batch) {
	var depth int32
	for f := &s.root; f != s.top; {
		f = f.next
		if f.flags&(traced|scheduled) != 0 {
			e := events.Event{Hidden: f.flags&traced == 0}
			e.Detail = string(s.eventOf(f, depth, &e))
			b.Unfinished = append(b.Unfinished, e)
		}
		if f.flags&scope == 0 {
			b.Open = append(b.Open, s.openOf(f, depth))
			depth++
		}
	}
	for _, w := range s.waits {
		w.piece.End = s.last
		if w.traced {
			b.Unfinished = append(b.Unfinished, w.piece)
		}
	}
}

func (s *stack) openOf(f *frame, depth int32) Open {
	o := Open{
		Goroutine: s.owner.Load(), Lane: s.lane.number, Depth: int(depth), Node: f.cell.node, Detail: string(f.ownDetail()),
		Age: s.last - f.start, Self: f.committed, Attached: f.flags&attached != 0, Waiting: s.waiting(f),
	}
	if f.inheritsInput() {
		o.Input = string(f.inputText())
	}
	if f.flags&numbered != 0 {
		o.Run = int(f.run.Number)
	}
	return o
}

// Release gives back the room of runs and events that have been drained.
func (r *Recorder) Release(runs, shown int) {
	r.runs.Sub(int32(runs))
	r.events.Sub(int32(shown))
}
