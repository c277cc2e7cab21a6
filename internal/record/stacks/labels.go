package stacks

import (
	"slices"
	"strconv"
	"strings"

	"github.com/passtime/passtime/internal/record/goroutine"
	"github.com/passtime/passtime/internal/record/labels"
	"github.com/passtime/passtime/internal/snapshot"
)

// This file is how package labels observes push and pop.

// A Place is where a span is, as its labels carry that.
type Place struct {
	Node     *Node
	inTree   *Node // Node, unless that is past the limit
	run      *Run  // or nil
	instance int32
}

// Has reports whether a place is one of r's.
func (r *Recorder) Has(p Place) bool { return p.Node.Timer.rec == r }

// NodeOf returns the node that a value of labels.PlaceKey names, or nil if it is not r's.
func (r *Recorder) NodeOf(label string) *Node {
	number, own := strings.CutPrefix(label, r.id)
	id, err := strconv.ParseUint(number, 10, 32)
	if !own || err != nil {
		return nil
	}
	return r.Node(uint32(id))
}

func (p Place) names() (pass, place string) {
	t := p.Node.Timer
	if t.rec.loadMode()&modeDated != 0 && !goroutine.ReadsLabels() {
		place = t.rec.id + strconv.Itoa(int(p.Node.ID)) // a goroutine may keep its labels for ever
	}
	return snapshot.Label(t.info.Title, int(p.instance), 0), place
}

// inherit precedes an outermost start. It makes the root frame stand for the span in
// which the goroutine was started, as an attached frame would.
func (s *stack) inherit(mode uint32) {
	var from *goroutine.Labels
	if mode&modeLabels != 0 {
		from = labels.Current[Place](s.owner.Load())
	}
	if from == s.inherited {
		return
	}
	s.inherited = from
	root := &s.root
	root.cell = s.rec.tree.rootCell
	root.run = nil
	root.flags &^= inherited | inRun | hasInput
	tag := labels.TagOf[Place](from)
	if tag == nil || !s.rec.Has(tag.Place) {
		return
	}
	root.cell = s.cellOf(tag.Place.inTree)
	root.flags |= inherited
	if tag.Place.run != nil {
		root.run = tag.Place.run
		root.flags |= inRun
	}
	if tag.Input != "" {
		root.detail = append(root.detail[:0], tag.Input...)
		root.input = &root.detail
		root.flags |= hasInput
		s.shared.use()
	}
}

// toLabel fills in what package labels needs to know of f.
func (s *stack) toLabel(f *frame) *labels.Span[Place] {
	n := f.cell.node
	span := &s.labelled
	span.Place = Place{n, n, f.run, n.Timer.instance.Load()}
	if n.Kind == Overflow {
		span.Place.inTree = s.leaveTree(f, nil)
	}
	span.Input = f.inputText()
	span.Described = f.flags&described != 0
	span.Kept = &f.cell.labels
	return span
}

// ownLabels returns the set of f, or nil.
func (f *frame) ownLabels() *labels.Set[Place] {
	if f.flags&labelled == 0 {
		return nil
	}
	return f.labels
}

func (s *stack) instant() labels.Instant {
	return labels.Instant{Tick: s.last, Millisecond: s.rec.millisecond}
}

// label gives the owner the labels of f. If those are dated, the frames around it get any that they lack.
func (s *stack) label(f *frame, mode uint32) {
	around := f.around()
	var at *labels.Instant
	if mode&modeDated != 0 {
		at = new(s.instant())
		if !around.isRoot() && around.flags&labelled == 0 {
			s.label(around, mode)
		}
	}
	f.labels = s.labels.Start(s.owner.Load(), s.toLabel(f), around.ownLabels(), at)
	f.flags |= labelled
}

// relabel gives the owner labels of f that are up to date, in place of those of last.
func (s *stack) relabel(f, last *frame) {
	f.flags &^= inputChanged
	f.labels = s.labels.Renew(s.toLabel(f), f.labels, last.labels)
}

// unlabel follows the end of f.
func (s *stack) unlabel(f *frame, late *ending) {
	switch around := f.around(); {
	case !s.calledByOwner():
		s.labels.Abandon(s.owner.Load(), f.labels, around.ownLabels())
	case around.flags&(labelled|inputChanged) == labelled|inputChanged, !s.labels.Restore(f.labels, around.ownLabels()):
		s.relabel(around, f)
	}
	if life := f.labels.Tag.Life; life.Leave(s.instant()) && late != nil {
		late.life = life
	}
}

// LabelsReplaced reports whether the program has replaced a span's labels with its own since the last call.
func (r *Recorder) LabelsReplaced() bool { return r.labelsReplaced.Swap(false) }

// LabelOpenSpans gives the caller's open spans their labels, once those have been switched on. Only their
// own goroutines can label the others. The result reports whether any of those lacked labels at its last call.
func (r *Recorder) LabelOpenSpans() (lacked func() bool) {
	var unlabelled []*stack
	for _, s := range r.pool.stacks() {
		s.lock()
		if s.lacksLabels() && s.calledByOwner() {
			s.label(s.top.timed, r.loadMode())
		} else if s.lacksLabels() {
			unlabelled = append(unlabelled, s)
		}
		s.release()
	}
	return func() bool {
		before := len(unlabelled)
		unlabelled = slices.DeleteFunc(unlabelled, func(s *stack) bool {
			s.await()
			defer s.unlock()
			return !s.lacksLabels()
		})
		return before > 0
	}
}

func (s *stack) lacksLabels() bool { return s.hasTimers() && s.top.timed.flags&labelled == 0 }
