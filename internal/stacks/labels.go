package stacks

import (
	"strconv"
	"strings"
	stdatomic "sync/atomic"

	"github.com/passtime/passtime/internal/goroutine"
	"github.com/passtime/passtime/internal/rules"
)

// The keys of the profiler labels.
const (
	PassLabel  = "pass"
	InputLabel = "input"
	// NodeLabel is there only while samples are taken. [Recorder.NodeOf] reads its value.
	NodeLabel = "passtime"
)

// A labelSet is the labels of a span, and its place for the goroutines that inherit them.
// The runtime does the inheriting: a goroutine starts with its creator's set.
type labelSet = goroutine.Tagged[place]

type place struct {
	rec     *Recorder
	node    *Node // in the tree
	run     *Run  // or nil
	input   string
	program *goroutine.Labels // the program's own, which the set has as well
	// A set is used again only while these are as they were.
	instance int32
	sampled  bool

	// If another goroutine ends the span, its owner is left with this set. stale is then
	// the owner, and outside what it should have had instead.
	stale   stdatomic.Int64
	outside *goroutine.Labels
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

// ownLabels returns the owner's labels as they would be had it ended its spans itself.
func (s *stack) ownLabels() *goroutine.Labels {
	l := goroutine.CurrentLabels()
	if p := placeOf(l); p != nil && p.stale.Load() == s.owner.Load() {
		return p.outside
	}
	return l
}

// inherits reports whether inherit has nothing to do, which is the usual case.
func (s *stack) inherits(mode uint32) bool {
	return mode&modeLabels != 0 && goroutine.CurrentLabels() == s.inherited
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
	s.inherited, root.cell, root.run, root.flags = from, s.rec.tree.rootCell, nil, root.flags&^(inRun|hasInput)
	p := placeOf(from)
	if p == nil || p.rec != s.rec {
		return
	}
	root.cell = s.cellOf(p.node)
	if p.run != nil {
		root.run, root.flags = p.run, root.flags|inRun
	}
	if p.input != "" {
		root.detail = append(root.detail[:0], p.input...)
		root.input, root.flags = &root.detail, root.flags|hasInput
		s.shared.use()
	}
}

// wantsLabels is true inside a span with labels even if they have been switched off.
func (f *frame) wantsLabels(mode uint32) bool {
	return mode&modeLabels != 0 || f.parent.flags&labelled != 0
}

// label gives the owner the labels of f, which has just started.
func (s *stack) label(f *frame, mode uint32) {
	var program *goroutine.Labels
	switch parent := f.parent; {
	case parent.flags&labelled == 0:
		s.outside = s.ownLabels()
		program = programOf(s.outside)
	case goroutine.CurrentLabels() == &parent.labels.Labels:
		program = parent.labels.Tag.program
	default:
		program = programOf(goroutine.CurrentLabels())
	}
	f.flags |= labelled
	s.apply(f, program, mode)
	if p := f.parent; mode&^modeSampled == modeOn|modeLabels|modeHadLabels && f.flags&^hasInput == labelled && f.timer().info.Instance == 0 &&
		p.flags&(labelled|relabel) == labelled && p.labels.Tag.program == program {
		f.cell.labels.under, f.cell.labels.mode = p.labels, mode
	}
}

// cellLabels is the last sets that a cell's spans had. Making one takes an allocation.
type cellLabels struct {
	plain, described *labelSet
	// In this mode, unless it is 0, a start right beneath under needs plain and nothing else.
	mode  uint32
	under *labelSet
}

// apply gives the owner the labels of f and the program's.
func (s *stack) apply(f *frame, program *goroutine.Labels, mode uint32) {
	c := f.cell
	if c.labels == nil {
		c.labels = new(cellLabels)
	}
	kept := &c.labels.plain
	if f.flags&described != 0 {
		kept = &c.labels.described
	}
	set := *kept
	if set == nil || set.Tag.program != program || set.Tag.run != f.run || set.Tag.input != string(f.inputText()) || f.flags&spilled != 0 ||
		set.Tag.sampled != (mode&modeSampled != 0) || set.Tag.instance != c.node.Timer.instance.Load() || set.Tag.stale.Load() != 0 {
		if set = s.newLabels(f, program, mode&modeSampled != 0); f.flags&described == 0 {
			c.labels.mode, c.labels.under = 0, nil
		}
		*kept = set
	}
	f.labels = set
	goroutine.SetLabels(&set.Labels)
}

func (s *stack) newLabels(f *frame, program *goroutine.Labels, sampled bool) *labelSet {
	n, t := f.cell.node, f.timer()
	var input, node string
	if own := f.inputText(); len(own) > 0 {
		if string(own) != s.lastInput { // pass after pass works on the same one
			s.lastInput = string(own)
		}
		input = s.lastInput
	}
	if sampled {
		node = s.nodeLabel(f.cell)
	}
	set := goroutine.NewLabels[place](program, goroutine.Label{Key: InputLabel, Value: input},
		goroutine.Label{Key: PassLabel, Value: rules.Label(t.info.Title, t.Instance(), 0)}, goroutine.Label{Key: NodeLabel, Value: node})
	p := &set.Tag
	p.rec, p.node, p.run, p.input, p.program = s.rec, n, f.run, input, program
	p.instance, p.sampled = int32(t.Instance()), sampled
	if f.flags&spilled != 0 {
		p.node = f.base.node
	}
	return set
}

// relabel follows a change to the input of the top frame.
func (s *stack) relabel() {
	if f := s.top; f.flags&labelled != 0 && s.calledByOwner() {
		f.flags &^= relabel
		s.apply(f, programOf(goroutine.CurrentLabels()), s.rec.loadMode())
	}
}

// unlabel follows the end of f. If the program has set labels of its own meanwhile, they stay.
func (s *stack) unlabel(f *frame) {
	parent := f.parent
	if !s.calledByOwner() {
		if p := &f.labels.Tag; p.stale.Load() == 0 {
			p.outside = s.outside
			p.stale.Store(s.owner.Load())
		}
		return
	}
	current, program := goroutine.CurrentLabels(), f.labels.Tag.program
	if current != &f.labels.Labels {
		program = programOf(current)
	}
	switch {
	case parent.flags&labelled == 0 && program == programOf(s.outside):
		goroutine.SetLabels(s.outside)
	case parent.flags&labelled == 0:
		goroutine.SetLabels(moved(s.outside, program))
	case parent.flags&relabel == 0 && parent.labels.Tag.program == program && parent.labels.Tag.stale.Load() == 0:
		goroutine.SetLabels(&parent.labels.Labels)
	default:
		parent.flags &^= relabel
		s.apply(parent, program, s.rec.loadMode())
	}
}

// moved returns the program's labels, with whatever l has from a span.
func moved(l, program *goroutine.Labels) *goroutine.Labels {
	old := placeOf(l)
	if old == nil {
		return program
	}
	var labels []goroutine.Label
	for _, key := range [...]string{InputLabel, PassLabel, NodeLabel} {
		labels = append(labels, goroutine.Label{Key: key, Value: l.Value(key)})
	}
	set := goroutine.NewLabels[place](program, labels...)
	p := &set.Tag
	p.rec, p.node, p.run, p.input, p.program = old.rec, old.node, old.run, old.input, program
	return &set.Labels
}

// nodeLabel names the recorder too, as a goroutine may keep its labels for ever.
func (s *stack) nodeLabel(c *cell) string {
	for _, set := range [...]*labelSet{c.labels.plain, c.labels.described} {
		if set != nil && set.Tag.sampled {
			return set.Value(NodeLabel)
		}
	}
	return s.rec.name + strconv.Itoa(int(c.node.ID))
}

// NodeOf returns the node that a value of NodeLabel names, or nil if it is not r's.
func (r *Recorder) NodeOf(label string) *Node {
	number, own := strings.CutPrefix(label, r.name)
	id, err := strconv.Atoi(number)
	if nodes := r.tree.all(); own && err == nil && id > 0 && id < len(nodes) {
		return nodes[id]
	}
	return nil
}
