package stacks

import "github.com/passtime/passtime/internal/record/labels"

// frameFlags are facts about a frame.
type frameFlags uint32

const (
	scope        frameFlags = 1 << iota // it takes no time: a Trace scope, or a callback that is not timed
	closed                              // it is a scope that has ended, and lasts as long as the frames inside it
	hooked                              // a Before callback started it
	attached                            // it continues a span, and is not a run
	inherited                           // it is the root, and stands for the span that its goroutine began in
	described                           // it has a detail
	hasInput                            // it has a detail, or a span around it has
	inputChanged                        // since its labels were made
	sized                               // it has a size
	labelled                            // it has given the goroutine profiler labels
	observed                            // the recorder's Observer has heard of its start
	traced                              // it is on the timeline
	scheduled                           // it is in the schedule
	numbered                            // its time is a numbered run's
	inRun                               // it is, or is beneath, a numbered run
	waiting                             // it is inside Wait; up to date only while it is the innermost timer
	irregular                           // a pause, a Wait or a collection falls within it, or its end changes the stack's shape

	// A child of a frame with any of these needs more than its cell and its input.
	passesDown = scope | inherited | inRun | waiting
	// With any of these, a frame's time is not simply one run of its cell.
	splitTime = scope | attached | inRun | waiting | irregular
)

// A frame is an entry of a stack: an open span, scope or callback. The frames are a chain that is
// kept when they end, so a start allocates only at a depth that is new.
type frame struct {
	id     uint64 // 0 in the root
	start  int64
	self   int64 // not yet committed to the cell
	cell   *cell // never nil. After the end it is the guess for the next start here
	flags  frameFlags
	depth  int32 // 0 in the root
	parent *frame
	next   *frame // kept only within the limit on depth
	// timed is the frame that is charged while this one is on top: itself, unless it is a scope.
	// So a scope holds no time and no state of the timers', and tracing cannot change a row.
	timed *frame

	// These are meaningful only under their flags.
	detail      []byte             // described
	input       *[]byte            // hasInput: a frame's detail, or a copy that is never changed
	size        int                // sized
	labels      *labels.Set[Place] // labelled
	atEnd       func()             // observed; may be nil
	granularity int64              // traced
	total       *cell              // traced, unless it is attached
	source      uint64             // attached: the event that it continues
	inTree      *Node              // attached, to a span past the limit on nodes: the last node on that one's path
	name        *Timer             // scope; nil for a callback made while the recorder was off
	group       string             // scope and hooked

	// These are zero or nil without their flags, so a plain start need not set them.
	wait      int64 // irregular; not yet committed
	committed int64 // irregular: the self time that a collection has taken
	skipped   int64 // irregular: by pauses, in it and in the frames that it has enclosed
	run       *Run  // inRun

	_ [48]byte // to fill its cache lines
}

// timer returns the timer of a span, or the name of a scope.
func (f *frame) timer() *Timer {
	if f.flags&scope != 0 {
		return f.name
	}
	return f.cell.node.Timer
}

// around returns the timer's frame around f, which may be the root.
func (f *frame) around() *frame { return f.parent.timed }

func (f *frame) isRoot() bool { return f.parent == nil }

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

// An entry says what push is to open.
type entry struct {
	timer  *Timer
	flags  frameFlags // of scope, hooked and attached
	detail string
	group  string // of a callback that is a scope
}

// push opens a frame at the last transition. from is nil unless it is attached. Past the limit on depth
// it reports false, and the innermost timer goes on being charged.
func (s *stack) push(e *entry, from *origin, mode uint32) bool {
	f := s.top.next
	flags := e.flags
	if f == nil {
		f = s.deepen(e)
		if f == nil {
			return false
		}
		flags |= f.flags
	}
	s.serial += idStep
	f.id = s.serial
	f.start = s.last
	f.self = 0
	f.flags = flags
	switch {
	case flags&scope != 0:
		s.placeScope(f, e)
	case flags&attached != 0:
		s.placeAttached(f, from)
	default:
		s.placeRun(f, e.timer, mode)
	}
	s.top = f
	if e.detail != "" {
		s.describe(f, e.detail)
	}
	if mode != modeOn || f.around().flags&labelled != 0 {
		s.tellStart(f, mode)
	}
	return true
}

// tellStart tells the event log, the labels and the Observer that f has been pushed.
func (s *stack) tellStart(f *frame, mode uint32) {
	if mode&(modeTrace|modeSchedule) != 0 {
		s.logStart(f, mode)
	}
	if f.flags&scope != 0 {
		return
	}
	// Inside a span with labels, a span needs its own even if they have been switched off.
	if mode&modeLabels != 0 || f.around().flags&labelled != 0 {
		s.label(f, mode)
	}
	if mode&modeObserved != 0 {
		s.observeStart(f)
	}
}

// deepen returns a frame for a depth that is new, or nil past the limit. That holds for timers and for
// scopes apart. A frame that is deeper than one of those alone allows is used only once, so that a
// next frame is always proof of room.
func (s *stack) deepen(e *entry) *frame {
	limit := int32(s.rec.Limits().Depth)
	open := s.top.depth - s.scopes
	if e.flags&scope != 0 {
		open = s.scopes
	}
	if open >= limit {
		s.problem(LimitDepth, e.timer)
		return nil
	}
	f := &frame{parent: s.top, depth: s.top.depth + 1, cell: s.rec.tree.rootCell}
	f.timed = f
	if f.depth > limit {
		f.flags = irregular
	}
	s.top.next = f
	if e.flags&scope == 0 { // a scope may start with no reading of the clock
		s.todo |= stalled
	}
	return f
}

// placeScope has the frame beneath f go on being charged.
func (s *stack) placeScope(f *frame, e *entry) {
	f.timed = f.around()
	f.name = e.timer
	f.group = e.group
	f.id |= idScope
	s.scopes++
	s.nextID() // for a piece of a wait that it may outlast
}

// placeRun gives f the cell, the input and the numbered run that a run of t has beneath the innermost timer.
func (s *stack) placeRun(f *frame, t *Timer, mode uint32) {
	around := f.around()
	if around.isRoot() && (mode&modeLabels != 0 || around.flags&inherited != 0) {
		s.inherit(mode)
	}
	if passed := around.flags & (inRun | hasInput); passed != 0 {
		f.flags |= passed
		f.run = around.run
		f.input = around.input
	}
	key := t.key
	if mode&modePerRun != 0 && t.info.Instance == 0 {
		if run := s.newRun(t, f.run); run != nil {
			f.run = run
			f.flags |= numbered | inRun
			key |= 1
		}
	}
	// A loop starts the same timer again and again, so the last cell is tried first.
	if edge := around.cell.under | key; f.cell.edge != edge {
		c := s.cells.slot(edge).value
		if c == nil {
			c = s.childCell(around, t, key)
		}
		f.cell = c
	}
}

// childCell returns the cell for a run of t beneath a frame, where the stack has none yet.
func (s *stack) childCell(around *frame, t *Timer, key uint64) *cell {
	s.todo |= stalled
	under := around.cell
	numbered := key != t.key
	if under.node.Kind != Overflow {
		if n := s.rec.tree.child(under.node, t, numbered, s.rec.Limits().Nodes); n != nil {
			return s.addCell(newCell(under.under|key, n))
		}
	}
	return s.overflowCell(around, t, numbered)
}

// pop ends the top frame at the last transition. If late is not nil, whatever would keep the
// frame's detail goes there instead.
func (s *stack) pop(late *ending) {
	f := s.top
	if f.flags&scope == 0 {
		s.account(f, late)
	} else {
		s.scopes--
	}
	s.top = f.parent
	if f.flags != 0 || late != nil {
		s.tellEnd(f, late)
	}
	if f.flags&(scope|inRun|waiting|irregular) != 0 {
		s.clear(f)
	}
}

// tellEnd tells the timer's inputs, the labels, the Observer and the event log that f has been popped.
func (s *stack) tellEnd(f *frame, late *ending) {
	if f.flags&(scope|attached) == 0 && (f.flags&(sized|hasInput) != 0 || late != nil) {
		duration := s.last - f.start - f.skipped
		if late != nil || f.flags&sized != 0 || !f.cell.breakdown.ignores(f.input, duration) {
			s.noteRun(f, duration, late)
		}
	}
	if f.flags&labelled != 0 {
		s.unlabel(f, late)
	}
	if f.flags&observed != 0 {
		s.observeEnd(f)
	}
	if f.flags&(traced|scheduled) != 0 {
		s.logEnd(f, late)
	}
}

// account adds the time of a timer's frame that ends to its cell and its run.
func (s *stack) account(f *frame, late *ending) {
	c := f.cell
	duration := s.last - f.start - f.skipped
	s.touch(c)
	c.Self += f.self
	c.Wait += f.wait
	if f.flags&attached == 0 && !c.tally(duration) {
		s.count(c, duration, f.ownDetail(), late)
	}
	if c.node.Kind == Overflow {
		s.creditAncestors(f)
	}
	if f.flags&inRun != 0 {
		s.endInRun(f, duration, late)
	}
}

// clear passes on what applies to the frame around f too, now that f has ended, and leaves f as a plain start expects it.
func (s *stack) clear(f *frame) {
	if f.flags&scope == 0 {
		around := f.around()
		around.flags |= f.flags & (irregular | waiting)
		around.skipped += f.skipped
	}
	f.wait = 0
	f.skipped = 0
	f.committed = 0
	f.run = nil
	f.timed = f
	if len(s.waits) > 0 && (f.flags&waiting != 0 || f.flags&(scope|traced) == scope|traced) {
		s.cutWaits(f.id)
	}
	if int(f.depth) > s.rec.Limits().Depth {
		f.parent.next = nil
	}
}

// commit moves the time that a timer's open frame has gathered to its cell, its run and its input.
func (s *stack) commit(f *frame) {
	own := f.gathered()
	s.touch(f.cell).add(&own)
	if f.flags&inRun != 0 {
		s.addToRun(f)
	}
	if f.cell.node.Kind == Overflow {
		s.creditAncestors(f)
	}
	f.committed += f.self
	f.flags |= irregular
	f.self = 0
	f.wait = 0
}

func (f *frame) gathered() Tally {
	return Tally{Self: f.self, Wait: f.wait}
}
