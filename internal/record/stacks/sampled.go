package stacks

import (
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	stdatomic "sync/atomic"
	"time"

	"github.com/passtime/passtime/internal/record/clock"
	"github.com/passtime/passtime/internal/record/goroutine"
)

// This file is what a sampler learns from the recorder: whose a sample is, and what a sample
// cannot say.

// An Owner is the span that a sample's labels stand for.
type Owner struct {
	// Node is nil if they stand for none.
	Node  *Node
	Input string
	// Ended says that the span had ended by then, so the sample is of a goroutine that it left behind.
	Ended bool
	// Pending is not the zero value if the span has no input, and may yet be given one.
	Pending PendingInput
}

// A PendingInput is the input that a span may be given later. It is comparable.
type PendingInput struct{ life *life }

// Input returns it or "", and whether the span has ended.
func (p PendingInput) Input() (input string, ended bool) {
	if late := p.life.input.Load(); late != nil {
		input = *late
	}
	return input, p.life.ended.Load() != 0
}

// OwnerOf returns the owner of a sample that was taken at a reading of goroutine.Now.
func (r *Recorder) OwnerOf(labels *goroutine.Labels, at int64) Owner {
	for {
		p := placeOf(labels)
		if p == nil || p.rec != r {
			return Owner{}
		}
		if ended := p.life.ended.Load(); ended != 0 && at > ended {
			stale := p.life.stale.Load()
			if stale == nil || stale.parent == labels {
				return Owner{Node: p.node, Ended: true}
			}
			labels = stale.parent
			continue
		}
		owner := Owner{Node: p.node, Input: p.input}
		if late := p.life.input.Load(); late != nil && !p.described {
			owner.Input = *late
		} else if p.input == "" {
			owner.Pending = PendingInput{p.life}
		}
		return owner
	}
}

// NodeOf returns the node that a value of NodeLabel names, or nil if it is not r's.
func (r *Recorder) NodeOf(label string) *Node {
	number, own := strings.CutPrefix(label, r.id)
	id, err := strconv.Atoi(number)
	if nodes := r.tree.all(); own && err == nil && id > 0 && id < len(nodes) {
		return nodes[id]
	}
	return nil
}

// An Extent is where in the code one run started and ended. Allocations carry no labels, only a
// call stack, and this tells which call stacks lie inside the run.
type Extent struct {
	Node *Node
	// Start and End are call stacks, innermost first. End is nil if it is not known, or not yet.
	Start, End []uintptr
	// Typical says that the timer has more runs than extents, so this stands for others too.
	Typical bool
}

const (
	// firstExtents of a timer's runs have their extents taken, and then the first at each new
	// place, up to mostExtents.
	firstExtents, mostExtents = 5, 32
	// An extent needs a whole call stack.
	deepestExtent = 256
)

// Evidence is what the recorder has seen since the sampler last asked.
type Evidence struct {
	// Extents has each extent when its run starts, and again when it ends.
	Extents []Extent
	// Children is the CPU time of child processes, by the timer that waited for them. That of nil is
	// of a timer that is not known.
	Children map[*Timer]time.Duration
	// LabelsLost says that the program replaced a span's labels with its own, and Unlabelled that
	// some span was open which never had any. A sample without labels may then be a span's.
	LabelsLost, Unlabelled bool
}

type evidence struct {
	labelsLost stdatomic.Bool
	childrenAt stdatomic.Int64 // the tick at which children was last read

	mu         sync.Mutex
	extents    []Extent
	children   time.Duration
	byTimer    map[*Timer]time.Duration
	unlabelled []*stack
}

func (e *evidence) noteLostLabels() {
	if !e.labelsLost.Load() {
		e.labelsLost.Store(true)
	}
}

// BeginSampling follows an Enable that has set Settings.Sampled. The caller's open spans get
// their labels. Only their own goroutines can label the others.
func (r *Recorder) BeginSampling() {
	var unlabelled []*stack
	for _, s := range r.stacks() {
		s.lock()
		if s.lacksLabels() && s.calledByOwner() {
			s.labelOpenFrames(s.top)
		} else if s.lacksLabels() {
			unlabelled = append(unlabelled, s)
		}
		s.release()
	}
	e := &r.evidence
	e.labelsLost.Store(false)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.unlabelled, e.children, e.byTimer = unlabelled, clock.ChildrenCPU(), nil
}

func (s *stack) lacksLabels() bool { return s.hasFrames() && s.top.flags&labelled == 0 }

// TakeEvidence returns what is new. Calls must not overlap.
func (r *Recorder) TakeEvidence() Evidence {
	e := &r.evidence
	e.readChildren(func() *Timer { return nil })
	e.mu.Lock()
	out := Evidence{e.extents, e.byTimer, e.labelsLost.Swap(false), len(e.unlabelled) > 0}
	unlabelled := e.unlabelled
	e.extents, e.byTimer = nil, nil
	e.mu.Unlock()

	unlabelled = slices.DeleteFunc(unlabelled, func(s *stack) bool {
		s.await()
		defer s.unlock()
		return !s.lacksLabels()
	})
	e.mu.Lock()
	defer e.mu.Unlock()
	e.unlabelled = unlabelled
	return out
}

// Activity returns a number that changes as spans start and end, while samples are taken.
func (r *Recorder) Activity() int64 { return r.evidence.childrenAt.Load() }

// sampledStart follows the labelling of a frame that has just started.
func (s *stack) sampledStart(f *frame) {
	f.labels.Tag.life.enter()
	s.checkChildren(f.parent)

	t, first := f.timer(), !f.cell.labels.started
	f.cell.labels.started = true
	if taken := t.extents.Load(); taken < firstExtents || first && taken < mostExtents {
		f.extent = &Extent{Node: f.cell.node, Start: callers(), Typical: t.extents.Inc() >= firstExtents}
		s.addExtent(f.extent)
	}
}

// sampledEnd follows the end of a frame whose labels a sampler reads.
func (s *stack) sampledEnd(f *frame, byOwner bool, late *ending) {
	life := f.labels.Tag.life
	life.open--
	if life.open == 0 {
		life.ended.Store(goroutine.Now())
		if late != nil && s.last-life.began >= s.rec.millisecond { // so no other run will share it
			late.life = life
		}
	}
	s.checkChildren(f)

	if f.extent != nil && byOwner {
		f.extent.End = callers()
		s.addExtent(f.extent)
	}
	f.extent = nil
}

// callers returns the call stack, or nil if it is too deep.
func callers() []uintptr {
	pcs := make([]uintptr, deepestExtent)
	if n := runtime.Callers(2, pcs); n < len(pcs) {
		return slices.Clone(pcs[:n])
	}
	return nil
}

func (s *stack) addExtent(x *Extent) {
	s.todo |= stalled
	e := &s.rec.evidence
	e.mu.Lock()
	defer e.mu.Unlock()
	e.extents = append(e.extents, *x)
}

// checkChildren follows a stretch in which f was innermost. The system adds a child's CPU time
// to the process's sum when the child is waited for, and that sum is read at most once a
// millisecond. So if it has grown, no span started or ended in the meantime, but for that
// millisecond. The time is then f's timer's if no other timer is running.
func (s *stack) checkChildren(f *frame) {
	e, long := &s.rec.evidence, s.last-s.labelledAt >= s.rec.millisecond
	s.labelledAt = s.last
	if at := e.childrenAt.Load(); s.last-at < s.rec.millisecond || !e.childrenAt.CompareAndSwap(at, s.last) {
		return
	}
	e.readChildren(func() *Timer {
		if !long || f.parent == nil || !s.runsAlone(f.cell.node) {
			return nil
		}
		return f.timer()
	})
}

// runsAlone reports whether every other stack is idle, in n's timer, or waiting in a timer around n.
func (s *stack) runsAlone(n *Node) bool {
	slots := s.rec.table.Load().slots
	for i := range slots {
		other := slots[i].Load()
		if other == nil || other == s {
			continue
		}
		if !other.tryLock() { // two stacks must not wait for each other
			return false
		}
		top := other.top
		_, around := n.within(top.timer(), false)
		rival := other.hasFrames() && top.timer() != n.Timer && (!around || top.flags&waiting == 0)
		other.unlock()
		if rival {
			return false
		}
	}
	return true
}

// readChildren gives what children have used since the last reading to the timer that whose returns.
func (e *evidence) readChildren(whose func() *Timer) {
	used := clock.ChildrenCPU()
	e.mu.Lock()
	defer e.mu.Unlock()
	if used <= e.children {
		return
	}
	if e.byTimer == nil {
		e.byTimer = map[*Timer]time.Duration{}
	}
	e.byTimer[whose()] += used - e.children
	e.children = used
}
