package stacks

type frameFlags uint32

const (
	hooked    frameFlags = 1 << iota // started by a Before callback
	attached                         // continues a span, and is not a run
	described                        // it has a detail
	hasInput                         // it has a detail, or a span around it has
	sized
	shared   // its input may be in the stack's sharedInputs
	labelled // the goroutine's profiler labels are its own
	relabel  // and its input has changed since they were made
	traced
	numbered    // its time is a numbered run's
	inRun       // it is, or is beneath, a numbered run
	spilled     // its path did not fit in the tree
	waiting     // it is inside Wait; up to date only while it is on top
	interrupted // a pause, a Wait or a collection falls within it
	general     // for no reason above, it takes no shortcut

	// A frame with none of these starts its children the plain way.
	complicated = inRun | spilled | waiting | general
	// A frame with only these can end by a shortcut.
	simple      = hooked | described | shared | relabel | needsFinish
	needsFinish = hasInput | sized | labelled | traced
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
	source      uint64    // traced and attached: the event that it continues

	// These are zero or nil without their flags, so a plain start need not set them.
	wait      int64    // interrupted; not yet committed
	committed int64    // interrupted: the self time that a collection has taken
	skipped   int64    // interrupted: by pauses, in it and in the frames that it has enclosed
	run       *Run     // inRun
	base      *cell    // spilled: that of the last node on its path that fit
	beneath   int64    // spilled: the Self of the frames that it has enclosed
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
	if key |= f.parent.cell.under; f.cell.edge != key {
		c := s.cells.slot(key).value
		if c == nil {
			return false
		}
		f.cell = c
	}
	return true
}

// push starts a run of t at the last transition. Past the limit on depth it returns
// nil, and the top frame goes on being charged.
func (s *stack) push(t *Timer, mode uint32, flags frameFlags) *frame {
	if !s.hasRoom(t) {
		return nil
	}
	parent, f, key := s.top, s.top.next, t.key
	if mode&modeHadLabels != 0 && parent.parent == nil {
		s.inherit(mode)
	}
	if flags |= parent.flags & (inRun | spilled | hasInput); flags&(inRun|hasInput) != 0 {
		f.run, f.input = parent.run, parent.input
	}
	if mode&modePerRun != 0 && t.info.Instance == 0 {
		if run := s.newRun(t, f.run); run != nil {
			f.run, flags, key = run, flags|numbered|inRun, key|1
		}
	}
	if flags&spilled == 0 && (s.find(f, key) || s.addChild(f, t, key)) {
		s.open(f, flags)
	} else {
		s.pushSpilled(t, s.spillBase(), flags)
	}
	if mode&^modePerRun != modeOn {
		s.equip(f, mode)
	}
	return f
}

// addChild is find for a cell that is new. It reports whether its node fits in the tree.
func (s *stack) addChild(f *frame, t *Timer, key uint64) bool {
	s.todo |= stalled
	under := f.parent.cell
	n := s.rec.tree.child(under.node, t, key != t.key, s.rec.Limits().Nodes)
	if n != nil {
		f.cell = s.addCell(newCell(under.under|key, n))
	}
	return n != nil
}

// equip completes the start of the top frame.
func (s *stack) equip(f *frame, mode uint32) {
	if mode&modeTrace != 0 {
		f.flags |= traced
		f.granularity = s.rec.granularity.Load()
		if f.flags&attached == 0 {
			if f.cell.total == nil {
				s.addTotalCell(f.cell)
			}
			f.cell.total.open++
		}
	}
	// A callback's labels wait for its detail, which saves making a set without that.
	if mode&modeHadLabels != 0 && f.flags&hooked == 0 && f.wantsLabels(mode) {
		s.label(f, mode)
	}
	if mode&modeGeneral != 0 {
		f.flags |= general
	}
}

// finish is the part of a frame's end that every path shares, after its wall time.
func (s *stack) finish(f *frame, duration int64, late *ending) {
	c := f.cell
	if f.flags&traced != 0 {
		if f.flags&attached == 0 {
			s.addTotal(c.total, duration, c.node.Nested)
		}
		if s.last-f.start >= f.granularity {
			s.keepFrameEvent(f, late)
		}
	}
	if f.flags&attached == 0 && (late != nil || f.flags&sized != 0 || f.flags&hasInput != 0 && !c.row.ignores(f.input, duration)) {
		s.noteRun(f, duration, late)
	}
	if f.flags&labelled != 0 {
		s.unlabel(f)
	}
}

// pop ends the top frame at the last transition. If late is not nil, whatever would
// keep the frame's detail goes there instead.
func (s *stack) pop(late *ending) {
	f := s.top
	c, duration := f.cell, s.last-f.start-f.skipped
	if s.touch(c); f.flags&attached == 0 && (f.flags&general != 0 || !c.tally(duration, 0)) {
		s.count(c, duration, f.ownDetail(), late)
	}
	if f.flags&inRun != 0 {
		s.endInRun(f, duration, late)
	}
	if f.flags&spilled != 0 {
		s.commitSpilled(f)
	}
	c.Self += f.self
	c.Wait += f.wait
	if s.top = f.parent; f.flags&needsFinish != 0 || late != nil {
		s.finish(f, duration, late)
	}
	if f.flags&(inRun|spilled) != 0 {
		f.run, f.base = nil, nil
	}
	if f.flags&(interrupted|waiting) != 0 {
		s.passOn(f)
	}
}

// passOn gives the new top frame what applies to it too, now that f has ended.
func (s *stack) passOn(f *frame) {
	s.top.flags |= f.flags & (interrupted | waiting)
	s.top.skipped += f.skipped
	if f.wait, f.skipped, f.committed = 0, 0, 0; f.flags&waiting != 0 {
		s.cutWaits(f.id)
	}
}

// commit moves the time that an open frame has gathered to its cell, its run and its input.
func (s *stack) commit(f *frame) {
	own := f.gathered()
	if s.touch(f.cell).add(&own); f.flags&inRun != 0 {
		s.addToRun(f)
	}
	if f.flags&spilled != 0 {
		s.commitSpilled(f)
	}
	f.committed, f.flags = f.committed+f.self, f.flags|interrupted
	f.self, f.wait = 0, 0
}

func (f *frame) gathered() Tally {
	return Tally{Self: f.self, Wait: f.wait}
}
