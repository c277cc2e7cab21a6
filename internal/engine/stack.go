package engine

import (
	"math"
	"sync"
	"sync/atomic"

	"github.com/passtime/passtime/report"
)

const initialSlots = 8

// A stack is the open spans of one goroutine, and the tallies of all the
// goroutines that have used it.
type stack struct {
	// Other goroutines read these while looking for their own stack, so they
	// are kept off the lines that the owner writes.
	owner atomic.Int64 // a goroutine id, or 0 once retired; changed under mu
	e     *Engine
	lane  int
	_     [cacheLine - 24]byte

	mu     sync.Mutex
	last   int64  // the tick of the last transition
	serial uint64 // the last id given to a frame, a mark or a wait
	waitID uint64 // frames with an id below this are inside Wait
	// markID is the top mark's id, so a frame with a greater one ends without
	// touching marks. While any mark is closed, it is greater than every id.
	markID uint64
	frames []frame
	cells  cells
	cpu    cpuMeter

	parked    bool // in the pool's ring
	listed    bool // in the queue of orphans
	overgrown bool // to be compacted
	misses    uint8
	alarm     *problemKey // to panic with, once released

	marks       []mark
	closedMarks int
	excessHooks int    // Before callbacks past the depth limit
	flushed     uint64 // serial, if nothing has happened since the last flush
	eventCredit int
	sink        sink
	_           [cacheLine / 2]byte
}

type frameFlags uint16

const (
	hooked   frameFlags = 1 << iota // started by a Before callback
	attached                        // continues a span, and is not a run
	traced
	numbered // its time is a numbered run's
	inRun    // it is, or is beneath, a numbered run
	spilled  // its path did not fit in the tree
	metered  // its CPU time is measured
	unpinned // its CPU time was asked for, but the goroutine could not be pinned
	pins     // it pinned the goroutine

	// A frame with none of these starts its children the plain way.
	inherited = inRun | spilled | unpinned
)

// A frame is an open timer span.
type frame struct {
	id         uint64
	start      int64
	self, wait int64 // not yet added to the cell
	cell       int32
	node       uint32 // the ID of the cell's node
	flags      frameFlags
	base       int32 // if spilled: the cell of the last node on its path that fit
	detail     []byte

	// These are meaningful only under their flags.
	cpu, system int64     // metered
	trace       traceInfo // traced
	run         *Run      // inRun
	beneath     int64     // spilled: the Self of the frames that it has enclosed
}

func newStack(e *Engine, lane int, history laneHistory) *stack {
	s := &stack{e: e, lane: lane, last: history.last, serial: history.serial, flushed: history.serial}
	s.cells.resize(initialSlots)
	return s
}

func (s *stack) busy() bool {
	return len(s.frames) > 0 || len(s.marks) > 0 || s.excessHooks > 0 || s.cpu.pinned
}

func (s *stack) nextID() uint64 {
	s.serial += idStep
	return s.serial
}

// top returns the innermost frame, or nil.
func (s *stack) top() *frame {
	if n := len(s.frames); n > 0 {
		return &s.frames[n-1]
	}
	return nil
}

func (s *stack) timerOf(f *frame) *Timer { return s.cells.all[f.cell].node.Timer }

// advance charges the time since the last transition to the top frame, and
// returns the tick of this transition.
func (s *stack) advance(now int64) int64 {
	if now <= s.last {
		return s.last
	}
	if n := len(s.frames); n > 0 {
		if f := &s.frames[n-1]; f.id > s.waitID {
			f.self += now - s.last
		} else {
			f.wait += now - s.last
		}
	}
	s.last = now
	return now
}

// grow adds a frame, reusing the buffer of the one that was there before.
func (s *stack) grow(at int32, node uint32, flags frameFlags) *frame {
	n := len(s.frames)
	if n == cap(s.frames) {
		s.frames = append(s.frames, frame{})[:n]
	}
	return s.reuse(at, node, flags)
}

// reuse is grow for a stack that is known to have the capacity.
func (s *stack) reuse(at int32, node uint32, flags frameFlags) *frame {
	n := len(s.frames)
	s.frames = s.frames[:n+1]
	f := &s.frames[n]
	s.serial += idStep
	f.id, f.start, f.self, f.wait = s.serial, s.last, 0, 0
	f.cell, f.node, f.flags = at, node, flags
	f.detail = f.detail[:0]
	return f
}

// push starts a run of t at the last transition. Past the depth limit it
// returns nil, and the top frame goes on being charged.
func (s *stack) push(t *Timer, mode uint32, flags frameFlags) *frame {
	limits := s.e.Limits()
	if len(s.frames) >= limits.Depth {
		s.e.Problem(report.LimitDepth, t)
		return nil
	}
	var (
		parentID uint32
		run      *Run
	)
	parent := s.top()
	if parent != nil {
		parentID = parent.node
		flags |= parent.flags & (inRun | spilled)
		if flags&inRun != 0 {
			run = parent.run
		}
	}
	if mode&modePerRun != 0 && t.info.Instance == 0 {
		if own := t.newRun(run, limits); own != nil {
			run, flags = own, flags|numbered|inRun
		}
	}

	at := int32(-1)
	if flags&spilled == 0 {
		key := edge(parentID, t.keyFor(flags&numbered != 0))
		if at = s.cells.find(key); at < 0 {
			at = s.addChild(key, t, flags&numbered != 0)
		}
	}
	var f *frame
	if at >= 0 {
		f = s.grow(at, s.cells.all[at].node.ID, flags)
	} else {
		f = s.pushSpilled(t, s.spillBase(), flags)
	}
	if flags&inRun != 0 {
		f.run = run
	}
	s.equip(f, mode)
	return f
}

// equip completes the start of the top frame.
func (s *stack) equip(f *frame, mode uint32) {
	if mode&modeTrace != 0 && f.flags&attached == 0 {
		s.traceFrame(f)
	}
	if mode&modeCPU != 0 {
		s.meter(f)
	}
	if s.overgrown {
		s.compact()
	}
}

// addChild adds the cell for t under the top frame, or returns -1 if the tree is full.
func (s *stack) addChild(key uint64, t *Timer, isNumbered bool) int32 {
	parent := s.e.tree.root
	if f := s.top(); f != nil {
		parent = s.cells.all[f.cell].node
	}
	if n := s.e.tree.child(parent, t, isNumbered, s.e.Limits().Nodes); n != nil {
		return s.addCell(key, n)
	}
	return -1
}

// pop ends the top frame at the last transition. If late is not nil, whatever
// would keep the frame's detail goes there instead.
func (s *stack) pop(late *ending) {
	n := len(s.frames) - 1
	f := &s.frames[n]
	c := &s.cells.all[f.cell]
	duration := s.last - f.start
	if f.flags&attached == 0 {
		c.Count++
		c.Elapsed += duration
		if late != nil {
			if s.beats(c, score(duration, true)) {
				late.slowest, late.duration = c.node, duration
			}
			s.claim(c, duration, nil)
		} else if score(duration, len(f.detail) > 0) > c.bar {
			s.claim(c, duration, f.detail)
		}
	}
	if f.flags&traced != 0 {
		s.endTracedFrame(f, late)
	}
	if f.flags&(inherited|pins) == 0 {
		c.add(f)
	} else {
		s.popRare(f, late)
	}
	s.frames = s.frames[:n]
}

func (s *stack) popRare(f *frame, late *ending) {
	if f.flags&(numbered|attached) == numbered {
		s.endRun(f, late)
	} else {
		s.addToRun(f)
	}
	if f.flags&unpinned != 0 {
		s.e.Problem(report.LimitPinned, s.timerOf(f))
	}
	s.commit(len(s.frames) - 1)
	if f.flags&pins != 0 {
		s.endPin()
	}
	f.run = nil
}

// add adds the time that f has gathered.
func (c *cell) add(f *frame) {
	c.Self += f.self
	c.Wait += f.wait
	if f.flags&metered != 0 {
		c.CPU += f.cpu
		c.System += f.system
	}
}

// commit moves the time that frame i has gathered to its cell.
func (s *stack) commit(i int) {
	f := &s.frames[i]
	s.cells.all[f.cell].add(f)
	if f.flags&spilled != 0 {
		s.commitSpilled(i)
	}
	if f.flags&unpinned != 0 {
		s.e.addProblem(report.LimitPinned, s.timerOf(f), 0, f.self)
	}
	f.self, f.wait, f.cpu, f.system = 0, 0, 0, 0
}

// unwind ends the frames and marks that started after id, which should have
// ended already.
func (s *stack) unwind(id uint64) {
	for {
		f := s.top()
		if n := len(s.marks); n > 0 && s.marks[n-1].id > id && (f == nil || s.marks[n-1].id > f.id) {
			if m := &s.marks[n-1]; !m.closed && m.kind != waitMark && m.name != nil {
				s.misuse(report.EndedByOuter, m.name)
			}
			s.popMark(nil)
			s.excessHooks = 0
		} else if f != nil && f.id > id {
			s.misuse(report.EndedByOuter, s.timerOf(f))
			s.pop(nil)
		} else {
			return
		}
	}
}

// frameByID returns the open frame with the id, or nil.
func (s *stack) frameByID(id uint64) *frame {
	for i := len(s.frames) - 1; i >= 0 && s.frames[i].id >= id; i-- {
		if s.frames[i].id == id {
			return &s.frames[i]
		}
	}
	return nil
}

// release unlocks the stack after a change that may have left it idle.
func (s *stack) release() {
	if s.alarm == nil && (s.parked || len(s.frames) > 0) {
		s.mu.Unlock()
		return
	}
	s.releaseSlow()
}

func (s *stack) releaseSlow() {
	alarm := s.alarm
	park := !s.parked && !s.busy() && s.owner.Load() != 0
	s.alarm, s.parked = nil, s.parked || park
	s.mu.Unlock()
	if park {
		s.e.pool.park(s)
	}
	if alarm != nil {
		s.e.raise(*alarm)
	}
}

// A laneHistory lets a lane pass to a new stack with no overlap in time or ids.
type laneHistory struct {
	last   int64
	serial uint64
}

var freshLane = laneHistory{last: math.MinInt64}
