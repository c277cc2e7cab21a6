package stacks

import "github.com/passtime/passtime/internal/record/marks"

// frameFlags are facts about a frame.
type frameFlags uint32

const (
	hooked       frameFlags = 1 << iota // a Before callback started it
	attached                            // it continues a span, and is not a run
	inherited                           // it is the root, and stands for the span that its goroutine began in
	described                           // it has a detail
	hasInput                            // it has a detail, or a span around it has
	inputShared                         // its input may be in the stack's sharedInputs
	inputChanged                        // since its labels were made
	sized                               // it has a size
	labelled                            // it has given the goroutine profiler labels
	traced                              // it is on the timeline
	scheduled                           // it is marked in the runtime's execution trace
	numbered                            // its time is a numbered run's
	inRun                               // it is, or is beneath, a numbered run
	waiting                             // it is inside Wait; up to date only while it is on top
	interrupted                         // a pause, a Wait or a collection falls within it

	// A child of a frame with any of these gets more from it than its place, input and labels.
	passesDown = inRun | waiting
	// With either of these, a child has labels to set or to check.
	inLabels = inherited | labelled
	// With any of these, a frame's time is not simply one run of its cell.
	splitTime = attached | inRun | waiting | interrupted
	// With any of these, [stack.finish] has something to do.
	needsFinish = hasInput | sized | labelled | traced | scheduled
)

// A frame is an open timer span. The frames of a stack are a chain that is kept when
// they end, so a start allocates only at a depth that is new.
type frame struct {
	id     uint64 // 0 in the root
	start  int64
	self   int64 // not yet committed to the cell
	cell   *cell // never nil. After the end it is the guess for the next start here
	flags  frameFlags
	depth  int32 // 0 in the root
	parent *frame
	next   *frame // made only within the limit on depth

	// These are meaningful only under their flags.
	detail      []byte    // described
	input       *[]byte   // hasInput: a frame's detail, or a copy that is never changed
	size        int       // sized
	labels      *labelSet // labelled
	granularity int64     // traced
	source      uint64    // attached: the event that it continues
	inTree      *Node     // attached, to a span past the limit on nodes: the last node on that one's path
	extent      *Extent   // labelled; nil unless its call stack was taken

	// These are zero or nil without their flags, so a plain start need not set them.
	wait      int64    // interrupted; not yet committed
	committed int64    // interrupted: the self time that a collection has taken
	skipped   int64    // interrupted: by pauses, in it and in the frames that it has enclosed
	run       *Run     // inRun
	_         [24]byte // to fill its cache lines
}

func (f *frame) timer() *Timer { return f.cell.node.Timer }

// ownDetail returns the detail that the span itself was given.
func (f *frame) ownDetail() []byte {
	if f.flags&described == 0 {
		return nil
	}
	return f.detail
}

// inputText returns the detail of the span, or else of the span around it.
func (f *frame) inputText() []byte {
	if f.flags&hasInput == 0 {
		return nil
	}
	return *f.input
}

// hasRoom reports whether the limit on depth allows a run of t, and if so makes sure
// that there is a frame for it.
func (s *stack) hasRoom(t *Timer) bool { return s.top.next != nil || s.deepen(t) }

func (s *stack) deepen(t *Timer) bool {
	p := s.top
	if int(p.depth) >= s.rec.Limits().Depth {
		s.problem(LimitDepth, t)
		return false
	}
	p.next = &frame{parent: p, depth: p.depth + 1, cell: s.rec.tree.rootCell}
	s.todo |= stalled
	return true
}

// open makes f, which is the top frame or the next, a span from the last transition.
func (s *stack) open(f *frame, flags frameFlags) {
	s.serial += idStep
	f.id, f.start, f.self, f.flags = s.serial, s.last, 0, flags
	s.top = f
}

// find points f at the cell for a timer's key beneath its parent, if there is one. A
// loop starts the same timer again and again, so the last is tried first.
func (s *stack) find(f *frame, key uint64) bool {
	key |= f.parent.cell.under
	if f.cell.edge != key {
		c := s.cells.slot(key).value
		if c == nil {
			return false
		}
		f.cell = c
	}
	return true
}

// push is the general start, of a run of t at the last transition. Past the limit on depth it
// returns nil, and the top frame goes on being charged.
func (s *stack) push(t *Timer, mode uint32, flags frameFlags, detail string) *frame {
	if !s.hasRoom(t) {
		return nil
	}
	parent, f, key := s.top, s.top.next, t.key
	if parent.parent == nil && (mode&modeLabels != 0 || parent.flags&inherited != 0) {
		s.inherit(mode)
	}
	flags |= parent.flags & (inRun | hasInput)
	if flags&(inRun|hasInput) != 0 {
		f.run, f.input = parent.run, parent.input
	}
	if mode&modePerRun != 0 && t.info.Instance == 0 {
		if run := s.newRun(t, f.run); run != nil {
			f.run = run
			flags |= numbered | inRun
			key |= 1
		}
	}
	if !s.find(f, key) {
		f.cell = s.childCell(f, t, key)
	}
	s.open(f, flags)
	if detail != "" {
		s.describe(f, detail)
		f.input = &f.detail
		f.flags |= hasInput
	}
	if mode&modeEquipped != 0 || parent.flags&labelled != 0 {
		s.equip(f, mode)
	}
	return f
}

// childCell returns the cell that find did not find.
func (s *stack) childCell(f *frame, t *Timer, key uint64) *cell {
	s.todo |= stalled
	under, numbered := f.parent.cell, key != t.key
	if under.node.Kind != Overflow {
		if n := s.rec.tree.child(under.node, t, numbered, s.rec.Limits().Nodes); n != nil {
			return s.addCell(newCell(under.under|key, n))
		}
	}
	return s.overflowCell(f, t, numbered)
}

// equip tells the timeline, the execution trace and the profiler that f has started.
func (s *stack) equip(f *frame, mode uint32) {
	if mode&modeTrace != 0 {
		if f.cell.total == nil && f.flags&attached == 0 {
			s.addTotalCell(f.cell)
		}
		s.traceFrame(f)
	}
	if mode&modeSchedule != 0 {
		s.markStart(f)
	}
	// Inside a span with labels, a span needs its own even if they have been switched off.
	if mode&modeLabels != 0 || f.parent.flags&labelled != 0 {
		s.label(f, mode)
	}
}

// traceFrame puts f on the timeline. Unless it is attached, its cell has a total.
func (s *stack) traceFrame(f *frame) {
	f.flags |= traced
	f.granularity = s.rec.granularity.Load()
	if f.flags&attached == 0 {
		f.cell.total.open++
	}
}

// markStart marks f in the runtime's execution trace.
func (s *stack) markStart(f *frame) {
	f.flags |= scheduled
	info := &f.timer().info
	marks.Start(int(f.depth)-1, info.Group, info.Name, f.flags&attached != 0)
	// The reader knows of the spans beneath on this goroutine, and takes a missing input from them.
	if f.flags&(described|attached) != 0 || f.depth == 1 {
		s.markInput(f)
	}
}

func (s *stack) markInput(f *frame) {
	if input := f.inputText(); len(input) > 0 {
		marks.Detail(s.owner.Load(), int(f.depth)-1, input)
	}
}

// pop is the general end, of the top frame at the last transition. If late is not nil,
// whatever would keep the frame's detail goes there instead.
func (s *stack) pop(late *ending) {
	f := s.top
	c, duration := f.cell, s.last-f.start-f.skipped
	s.touch(c)
	if f.flags&attached == 0 && !c.tally(duration) {
		s.count(c, duration, f.ownDetail(), late)
	}
	c.Self += f.self
	c.Wait += f.wait
	if c.node.Kind == Overflow {
		s.creditAncestors(f)
	}
	if f.flags&inRun != 0 {
		s.endInRun(f, duration, late)
	}
	s.top = f.parent
	if f.flags&needsFinish != 0 || late != nil {
		s.finish(f, duration, late)
	}
	if f.flags&inRun != 0 {
		f.run = nil
	}
	if f.flags&(interrupted|waiting) != 0 {
		s.passOn(f)
	}
}

// finish undoes equip, and notes the run's input and size.
func (s *stack) finish(f *frame, duration int64, late *ending) {
	c, isRun := f.cell, f.flags&attached == 0
	if f.flags&traced != 0 {
		if isRun {
			s.addTotal(c.total, duration, c.node.Nested)
		}
		if s.last-f.start >= f.granularity {
			s.keepFrameEvent(f, late)
		}
	}
	if isRun && (late != nil || f.flags&sized != 0 || f.flags&hasInput != 0 && !c.breakdown.ignores(f.input, duration)) {
		s.noteRun(f, duration, late)
	}
	if f.flags&labelled != 0 {
		s.unlabel(f, late)
	}
	if f.flags&scheduled != 0 {
		s.markEnd(f, late)
	}
}

func (s *stack) markEnd(f *frame, late *ending) {
	marks.End(s.owner.Load(), int(f.depth)-1)
	if late != nil {
		late.owner, late.depth = s.owner.Load(), int(f.depth)-1
	}
}

// passOn gives the new top frame what applies to it too, now that f has ended.
func (s *stack) passOn(f *frame) {
	s.top.flags |= f.flags & (interrupted | waiting)
	s.top.skipped += f.skipped
	f.wait, f.skipped, f.committed = 0, 0, 0
	if f.flags&waiting != 0 {
		s.cutWaits(f.id)
	}
}

// commit moves the time that an open frame has gathered to its cell, its run and its input.
func (s *stack) commit(f *frame) {
	own := f.gathered()
	s.touch(f.cell).add(&own)
	if f.flags&inRun != 0 {
		s.addToRun(f)
	}
	if f.cell.node.Kind == Overflow {
		s.creditAncestors(f)
	}
	f.committed, f.flags = f.committed+f.self, f.flags|interrupted
	f.self, f.wait = 0, 0
}

func (f *frame) gathered() Tally {
	return Tally{Self: f.self, Wait: f.wait}
}
