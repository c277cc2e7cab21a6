package stacks

import (
	"math"
	"strconv"
	stdatomic "sync/atomic"

	"github.com/passtime/passtime/internal/record/goroutine"
	"github.com/passtime/passtime/internal/snapshot"
)

// The keys of the profiler labels.
const (
	PassLabel  = "pass"
	InputLabel = "input"
	// NodeLabel is there only while samples are taken in a build that cannot read labels.
	// [Recorder.NodeOf] reads its value.
	NodeLabel = "passtime"
)

// A labelSet is the labels of a span, and its place for the goroutines that inherit them and for
// the samples that carry them. The runtime does the inheriting: a goroutine starts with its
// creator's set.
type labelSet = goroutine.Tagged[place]

type place struct {
	rec       *Recorder
	node      *Node
	inTree    *Node // node, unless that is past the limit
	run       *Run  // or nil
	input     string
	program   *goroutine.Labels // the program's own, which the set has as well
	instance  int32
	described bool // the input is the span's own detail
	sampled   bool
	life      *life // that of the span's first set
	own       life
}

// A life says what became of a span after its labels were made. Making a set takes an
// allocation, so the runs of a cell that start within a millisecond share one, which is a tenth
// of the time between two samples.
type life struct {
	// The stack's lock guards these two.
	began int64 // a tick
	open  int32 // how many frames have it

	ended stdatomic.Int64           // by goroutine.Now, if it was sampled; 0 while it is open
	input stdatomic.Pointer[string] // a detail that came after the start
	// If another goroutine ends the span, its owner is left with its labels.
	stale stdatomic.Pointer[staleLabels]
}

// enter gives the life to one more frame.
func (l *life) enter() {
	l.open++
	if l.ended.Load() != 0 {
		l.input.Store(nil)
		l.ended.Store(0)
	}
}

// staleLabels says which labels a goroutine should have had instead.
type staleLabels struct {
	owner           int64
	parent, outside *goroutine.Labels // at once, and when it has no span left
}

func placeOf(l *goroutine.Labels) *place {
	if set := goroutine.TagOf[place](l); set != nil {
		return &set.Tag
	}
	return nil
}

// programOf returns the part of a set that the program gave it.
func programOf(l *goroutine.Labels) *goroutine.Labels {
	if p := placeOf(l); p != nil {
		return p.program
	}
	return l
}

// ownLabels returns the labels that an owner with no span would have had it ended its spans itself.
func (s *stack) ownLabels() *goroutine.Labels {
	l := goroutine.CurrentLabels()
	if p := placeOf(l); p != nil {
		if stale := p.life.stale.Load(); stale != nil && stale.owner == s.owner.Load() {
			return stale.outside
		}
	}
	return l
}

// inherits reports whether inherit has nothing to do, which is the usual case.
func (s *stack) inherits(mode uint32) bool {
	if mode&modeLabels == 0 {
		return s.root.flags&inherited == 0
	}
	return goroutine.CurrentLabels() == s.inherited
}

// inherit precedes an outermost start. It makes the root frame stand for the span in
// which the goroutine was started, as an attached frame would.
func (s *stack) inherit(mode uint32) {
	var from *goroutine.Labels
	if mode&modeLabels != 0 {
		from = s.ownLabels()
	}
	if from == s.inherited {
		return
	}
	root := &s.root
	s.inherited, root.cell, root.run = from, s.rec.tree.rootCell, nil
	root.flags &^= inherited | inRun | hasInput
	p := placeOf(from)
	if p == nil || p.rec != s.rec {
		return
	}
	root.cell = s.cellOf(p.inTree)
	root.flags |= inherited
	if p.run != nil {
		root.run = p.run
		root.flags |= inRun
	}
	if p.input != "" {
		root.detail = append(root.detail[:0], p.input...)
		root.input = &root.detail
		root.flags |= hasInput
		s.shared.use()
	}
}

// label gives the owner the labels of f, which has just started.
func (s *stack) label(f *frame, mode uint32) {
	parent, sampled := f.parent, mode&modeSampled != 0
	if sampled && parent.parent != nil && parent.flags&labelled == 0 {
		s.labelOpenFrames(parent)
	}
	var program *goroutine.Labels
	if parent.flags&labelled == 0 {
		s.outside = s.ownLabels()
		program = programOf(s.outside)
	} else {
		program = s.programIn(parent)
	}
	f.flags |= labelled
	s.apply(f, program, nil, sampled)
	if mode&^modeSampled == modeOn|modeLabels && f.flags&^hasInput == labelled && f.timer().info.Instance == 0 &&
		parent.flags&(labelled|inputChanged) == labelled && parent.labels.Tag.program == program {
		kept := f.cell.labels
		kept.mode, kept.under, kept.until = mode, parent.labels, math.MaxInt64
		if sampled {
			kept.until = f.labels.Tag.life.began + s.rec.millisecond
		}
	}
	if sampled {
		s.sampledStart(f)
	}
}

// labelOpenFrames labels the frames up to last, which started before sampling did.
func (s *stack) labelOpenFrames(last *frame) {
	s.outside = s.ownLabels()
	for f := &s.root; f != last; {
		f = f.next
		f.flags |= labelled
		s.apply(f, programOf(s.outside), nil, true)
		f.labels.Tag.life.enter()
	}
}

// programIn returns the program's part of the owner's labels, which should be those of f.
func (s *stack) programIn(f *frame) *goroutine.Labels {
	if goroutine.HasLabels(&f.labels.Labels) {
		return f.labels.Tag.program
	}
	return s.changedProgram()
}

func (s *stack) changedProgram() *goroutine.Labels {
	current := goroutine.CurrentLabels()
	if placeOf(current) == nil && goroutine.ReadsLabels() {
		s.rec.evidence.noteLostLabels()
	}
	return programOf(current)
}

// cellLabels is the last sets that a cell's spans had.
type cellLabels struct {
	plain, described *labelSet
	started          bool // a span has started there while samples were taken
	// Until that tick, a start in this mode right beneath under needs plain and nothing else.
	mode  uint32
	under *labelSet
	until int64
}

// apply gives the owner the labels of f and the program's. span is nil unless f has had labels already.
func (s *stack) apply(f *frame, program *goroutine.Labels, span *life, sampled bool) {
	c := f.cell
	if c.labels == nil {
		c.labels = &cellLabels{until: math.MinInt64}
	}
	kept := &c.labels.plain
	if f.flags&described != 0 {
		kept = &c.labels.described
	}
	set := *kept
	if set == nil || !s.suits(&set.Tag, f, program, span, sampled) {
		set = s.newLabels(f, program, span, sampled)
		*kept = set
		if f.flags&described == 0 {
			c.labels.until = math.MinInt64
		}
	}
	f.labels = set
	goroutine.SetLabels(&set.Labels)
}

// suits reports whether a set that was made for f's cell says what a new one would.
func (s *stack) suits(p *place, f *frame, program *goroutine.Labels, span *life, sampled bool) bool {
	if p.program != program || p.run != f.run || p.sampled != sampled || p.instance != p.node.Timer.instance.Load() || p.inTree != p.node {
		return false
	}
	if span == nil {
		if p.life.stale.Load() != nil || sampled && p.life.open == 0 && s.last-p.life.began >= s.rec.millisecond {
			return false
		}
	} else if p.life != span {
		return false
	}
	return p.input == string(f.inputText())
}

func (s *stack) newLabels(f *frame, program *goroutine.Labels, span *life, sampled bool) *labelSet {
	n, t := f.cell.node, f.timer()
	var input, node string
	if own := f.inputText(); len(own) > 0 {
		if string(own) != s.lastInput { // pass after pass works on the same one
			s.lastInput = string(own)
		}
		input = s.lastInput
	}
	if sampled && !goroutine.ReadsLabels() {
		node = s.rec.id + strconv.Itoa(int(n.ID)) // a goroutine may keep its labels for ever
	}
	set := goroutine.NewLabels[place](program, goroutine.Label{Key: InputLabel, Value: input},
		goroutine.Label{Key: PassLabel, Value: snapshot.Label(t.info.Title, t.Instance(), 0)}, goroutine.Label{Key: NodeLabel, Value: node})
	p := &set.Tag
	p.rec, p.node, p.inTree, p.run = s.rec, n, s.leaveTree(f, nil), f.run
	p.input, p.described = input, f.flags&described != 0
	p.program, p.instance, p.sampled = program, int32(t.Instance()), sampled
	p.life = span
	if span == nil {
		p.life, p.own.began = &p.own, s.last
	}
	return set
}

// relabel follows a change to the input of the top frame.
func (s *stack) relabel() {
	if f := s.top; f.flags&labelled != 0 && s.calledByOwner() {
		s.reapply(f, s.programIn(f))
	}
}

// reapply gives the owner labels that are up to date, for a frame that has had some.
func (s *stack) reapply(f *frame, program *goroutine.Labels) {
	old := &f.labels.Tag
	f.flags &^= inputChanged
	s.apply(f, program, old.life, old.sampled)
	if old.sampled && old.life.open == 1 && f.flags&described != 0 {
		old.life.input.Store(&f.labels.Tag.input)
	}
}

// unlabel follows the end of f.
func (s *stack) unlabel(f *frame, late *ending) {
	parent, byOwner := f.parent, s.calledByOwner()
	if byOwner {
		s.restoreLabels(f)
	} else {
		stale := &staleLabels{owner: s.owner.Load(), parent: s.outside, outside: s.outside}
		if parent.flags&labelled != 0 {
			stale.parent = &parent.labels.Labels
		}
		f.labels.Tag.life.stale.CompareAndSwap(nil, stale)
		f.cell.labels.until = math.MinInt64
	}
	// This comes last, since a later sample with f's labels is taken for that of a goroutine left behind.
	if f.labels.Tag.sampled {
		s.sampledEnd(f, byOwner, late)
	}
}

// restoreLabels gives the owner the labels from before f. If the program has set labels of its own meanwhile, they stay.
func (s *stack) restoreLabels(f *frame) {
	parent := f.parent
	switch program := s.programIn(f); {
	case parent.flags&labelled == 0 && program == programOf(s.outside):
		goroutine.SetLabels(s.outside)
	case parent.flags&labelled == 0:
		goroutine.SetLabels(moved(s.outside, program))
	case parent.flags&inputChanged == 0 && parent.labels.Tag.program == program:
		goroutine.SetLabels(&parent.labels.Labels)
	default:
		s.reapply(parent, program)
	}
}

// moved returns the program's labels, with whatever l has from a span.
func moved(l, program *goroutine.Labels) *goroutine.Labels {
	old := placeOf(l)
	if old == nil {
		return program
	}
	set := goroutine.NewLabels[place](program, goroutine.Label{Key: InputLabel, Value: old.input}, goroutine.Label{Key: PassLabel, Value: l.Value(PassLabel)})
	p := &set.Tag
	p.rec, p.node, p.inTree, p.run = old.rec, old.node, old.inTree, old.run
	p.input, p.described, p.program, p.life = old.input, old.described, program, old.life
	return &set.Labels
}
