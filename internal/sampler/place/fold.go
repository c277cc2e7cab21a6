// Package place gives samples of CPU time and bytes to timers, and only on evidence: the rest goes to
// the row (unplaced). It works the same inside the sampled process and in the command.
//
// The heap profile has only call stacks. A [placer] finds their timers from where in the code runs
// started and ended, and from the code that each timer's CPU samples ran through. It also places
// the CPU samples whose labels the program has replaced.
//
// What passtime's own goroutines use, and all that passtime allocates, is in no figure.
package place

import (
	"cmp"
	"math"
	"time"

	"github.com/passtime/passtime/internal/record"
	"github.com/passtime/passtime/internal/record/stacks"
	"github.com/passtime/passtime/internal/sampler/evidence"
	"github.com/passtime/passtime/internal/sampler/heap"
	"github.com/passtime/passtime/internal/snapshot"
)

// An Owner is the span that a CPU sample fell in.
type Owner struct {
	// Node is nil if it fell in none.
	Node  *stacks.Node
	Input string
	// Ended says that the span had ended by then, so the sample is of a goroutine that it left behind.
	Ended bool
	// Pending is not nil if the span has no input, and may yet be given one.
	Pending PendingInput
}

// A PendingInput is the input that a span may be given later, as EndWith does. It must be comparable.
type PendingInput interface {
	// Input returns it or "", and whether the span has ended.
	Input() (input string, ended bool)
}

// A Sample is some CPU time, with whose it is.
type Sample struct {
	Owner
	Stack CallStack
	CPU   time.Duration
}

// A Folder adds samples up by timer and function.
type Folder struct {
	Symbols
	// Doubt says that a sample without an owner may be a span's all the same.
	Doubt bool
	// NoSpans says that the process has started none.
	NoSpans bool

	placer  placer
	pending map[PendingInput]*pendingCPU
	tally   *tally
}

// pendingCPU is the CPU time of a span whose input may yet be named.
type pendingCPU struct {
	node *stacks.Node
	cpu  time.Duration
	// lastChance says that the span has ended. EndWith names the input only after that.
	lastChance bool
}

// NewFolder returns a folder for a process whose call stacks frameAt describes.
func NewFolder(frameAt func(uintptr) Frame, withFunctions bool) *Folder {
	return &Folder{
		Symbols: newSymbols(frameAt), placer: newPlacer(), pending: map[PendingInput]*pendingCPU{}, tally: newTally(withFunctions),
	}
}

// Take returns what has been added since the last call, and the CPU time in it that was passtime's own.
func (f *Folder) Take() (_ *record.Samples, own time.Duration) {
	t := f.tally
	f.tally = newTally(t.withFunctions)
	return t.samples(), t.own
}

// Age halves the weight of what has been learned from samples, so that it follows what a server does now.
func (f *Folder) Age() { f.placer.age() }

// AddProblem notes a state of the sampling.
func (f *Folder) AddProblem(kind string) { f.tally.problem(kind, nil, 0) }

// AddEvidence comes before the samples that it covers. nodeOf returns nil for an ID that is no timer's.
func (f *Folder) AddEvidence(e *evidence.Evidence, nodeOf func(id uint32) *stacks.Node) {
	for id, used := range e.Children {
		f.tally.problem(snapshot.Children, timerOf(nodeOf(id)), used)
	}
	for _, x := range e.Extents {
		if n := nodeOf(x.Node); n != nil {
			f.placer.addExtent(n, f.Stack(x.Start), f.Stack(x.End), x.Typical)
		}
	}
}

// AddEarly adds the CPU time from before the first span, which no sample covers and which is no timer's.
func (f *Folder) AddEarly(cpu time.Duration) { f.tally.cost(noTimer, unsampled).CPU += cpu }

// AddCPU adds the samples of a time in which the process used so much, or an unknown amount if that
// is 0. With what they do not cover, they add up to it.
func (f *Folder) AddCPU(samples []Sample, used time.Duration) {
	var nominal time.Duration
	for i := range samples {
		nominal += samples[i].CPU
	}
	// Each sample stands for a whole period, so a few may claim more than there was.
	scale := 1.0
	if used > 0 && nominal > used {
		scale = float64(used) / float64(nominal)
	}
	var seen, given time.Duration
	for i := range samples {
		sample := &samples[i]
		seen += sample.CPU
		sample.CPU = time.Duration(math.Round(scale*float64(seen))) - given // so that rounding does not add up
		given += sample.CPU
		switch {
		case sample.Ended:
			f.placer.learn(unknownNode, sample.Stack)
		case sample.Node != nil || !f.Doubt:
			f.placer.learn(sample.Node, sample.Stack)
		}
	}
	for i := range samples {
		f.addSample(&samples[i])
	}
	f.settlePending()
	if used > given {
		f.tally.cost(unplaced, unsampled).CPU += used - given
	}
}

func (f *Folder) addSample(sample *Sample) {
	t := f.tally
	if sample.Stack.isOwnGoroutine() {
		t.own += sample.CPU
		return
	}
	at := f.placeOf(sample)
	if sample.Ended && at == unplaced {
		t.problem(snapshot.Outlived, sample.Node.Timer, sample.CPU)
	}
	own := sample.Stack.function()
	t.cost(at, own).CPU += sample.CPU
	if t.withFunctions && (at.Node != nil || at == noTimer) {
		for caller := range f.placer.within(at.Node, sample.Stack).callers(own) {
			cost := t.cost(at, caller)
			cost.Cumulative += sample.CPU
			cost.Depth = max(cost.Depth, f.depthOf(caller, sample.Stack))
		}
	}
	switch {
	case at.Node == nil || at.Node != sample.Node:
	case sample.Input != "":
		t.inputs.of(at, sample.Input, "").CPU += sample.CPU
	case sample.Pending != nil:
		if f.pending[sample.Pending] == nil {
			f.pending[sample.Pending] = &pendingCPU{node: at.Node}
		}
		f.pending[sample.Pending].cpu += sample.CPU
	}
}

func (f *Folder) settlePending() {
	for key, p := range f.pending {
		input, ended := key.Input()
		if input != "" {
			f.tally.inputs.of(record.Place{Node: p.node}, input, "").CPU += p.cpu
		}
		if input != "" || p.lastChance {
			delete(f.pending, key)
		}
		p.lastChance = ended
	}
}

func (f *Folder) placeOf(sample *Sample) record.Place {
	switch {
	case sample.Stack.isCollector():
		return collector
	case sample.Ended:
		return unplaced
	case sample.Node != nil:
		return record.Place{Node: sample.Node}
	case !f.Doubt || sample.Stack.isRuntime():
		return noTimer
	}
	if n := f.placer.enclosing(sample.Stack); n != nil {
		return record.Place{Node: n}
	}
	return unplaced
}

// AddHeap adds a reading of the heap profile, after the CPU samples that help to place it.
func (f *Folder) AddHeap(r *heap.Reading) {
	t := f.tally
	if r.RateChanged {
		f.AddProblem(snapshot.HeapRateChanged)
	}
	if r.Behind {
		f.AddProblem(snapshot.HeapBehind)
	}
	if r.MayBeHigher {
		f.AddProblem(snapshot.PeakMissed)
	}
	t.cost(unplaced, unsampled).Allocated += r.Unsampled
	for _, a := range r.Allocated {
		f.share(a, func(at record.Place, in *function, bytes int64) { t.cost(at, in).Allocated += bytes })
	}

	t.PeakHeap = r.PeakHeap
	rest := r.PeakHeap
	for _, a := range r.Peak {
		rest -= a.Bytes
		t.OwnPeak += f.share(a, func(at record.Place, in *function, bytes int64) { t.peak.of(at, in.name, in.source).Peak += bytes })
	}
	t.peak.of(unplaced, unsampled.name, "").Peak += max(0, rest)
}

// share gives the bytes of one call stack to its timer, and among that one's nodes as their CPU time is.
// If they are passtime's own, it returns them instead.
func (f *Folder) share(a heap.Allocation, give func(record.Place, *function, int64)) (own int64) {
	stack := f.Stack(a.Stack)
	stack.cut = len(a.Stack) == heap.Depth
	in := stack.function()
	switch {
	case stack.isOwn():
		return a.Bytes
	case stack.isRuntime(): // no change to a pass would save these
		give(noTimer, in, a.Bytes)
		return 0
	}
	if f.NoSpans { // so only the function can say which part of the program asked for them
		give(noTimer, cmp.Or(f.innermostOwn(stack), in), a.Bytes)
		return 0
	}
	nodes := f.placer.place(stack)
	if len(nodes) == 0 {
		give(unplaced, in, a.Bytes)
		return 0
	}
	var all float64
	for _, weight := range nodes {
		all += weight
	}
	for n, weight := range nodes {
		at := record.Place{Node: n}
		if n == nil {
			at = noTimer
		}
		give(at, in, int64(float64(a.Bytes)*weight/all))
	}
	return 0
}

// IsOwn reports whether passtime made an allocation.
func (f *Folder) IsOwn(a heap.Allocation) bool { return f.Stack(a.Stack).isOwn() }
