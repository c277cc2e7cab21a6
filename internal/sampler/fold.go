package sampler

import (
	"math"
	"time"

	"github.com/passtime/passtime/internal"
	"github.com/passtime/passtime/internal/record/stacks"
	"github.com/passtime/passtime/internal/snapshot"
)

// A pendingInput is the CPU time of a span whose input may yet be named, as EndWith does.
type pendingInput struct {
	node *stacks.Node
	cpu  time.Duration
	// lastChance says that the span has ended. EndWith names the input only after that.
	lastChance bool
}

// An ownedSample is a CPU sample with what its labels say.
type ownedSample struct {
	stacks.Owner
	stack callStack
	cpu   time.Duration
}

// addCPU adds a window's samples. With what they do not cover, they add up to its CPU time.
func (s *Sampler) addCPU(t *tally, w window) {
	nominal := w.nominal()
	// Each sample stands for a whole period, so a few may claim more than there was.
	scale := 1.0
	if w.used > 0 && nominal > w.used {
		scale = float64(w.used) / float64(nominal)
	}
	owned := make([]ownedSample, len(w.samples))
	var seen, given time.Duration
	for i, sample := range w.samples {
		seen += sample.cpu
		cpu := time.Duration(math.Round(scale*float64(seen))) - given // so that rounding does not add up
		given += cpu
		owned[i] = ownedSample{sample.owner(s.recorder), s.symbols.stack(sample.stack), cpu}
	}
	s.addOwned(t, owned)
	if w.used > given {
		t.cost(unplaced, unsampled).CPU += w.used - given
	}
}

func (s *Sampler) addOwned(t *tally, samples []ownedSample) {
	for _, sample := range samples {
		if !sample.Ended && (sample.Node != nil || !s.doubt) {
			s.placer.learn(sample.Node, sample.stack)
		} else if sample.Ended {
			s.placer.learn(unknownNode, sample.stack)
		}
	}
	for _, sample := range samples {
		at := s.placeOf(&sample)
		if sample.Ended && at == unplaced {
			t.problem(snapshot.Outlived, sample.Node.Timer, sample.cpu)
		}
		own := sample.stack.function()
		t.cost(at, own).CPU += sample.cpu
		if t.withFunctions && at.Node != nil {
			for f := range s.placer.within(at.Node, sample.stack).callers(own) {
				t.cost(at, f).Cumulative += sample.cpu
			}
		}
		if at.Node == nil || at.Node != sample.Node {
			continue
		}
		if sample.Input != "" {
			t.inputs.of(at, sample.Input, "").CPU += sample.cpu
		} else if sample.Pending != (stacks.PendingInput{}) {
			if s.pending[sample.Pending] == nil {
				s.pending[sample.Pending] = &pendingInput{node: at.Node}
			}
			s.pending[sample.Pending].cpu += sample.cpu
		}
	}
	for key, p := range s.pending {
		input, ended := key.Input()
		if input != "" {
			t.inputs.of(internal.Place{Node: p.node}, input, "").CPU += p.cpu
		}
		if input != "" || p.lastChance {
			delete(s.pending, key)
		}
		p.lastChance = ended
	}
}

func (s *Sampler) placeOf(sample *ownedSample) internal.Place {
	switch {
	case sample.stack.isCollector():
		return collector
	case sample.stack.isSampler():
		return noTimer
	case sample.Ended:
		return unplaced
	case sample.Node != nil:
		return internal.Place{Node: sample.Node}
	case !s.doubt || sample.stack.isRuntime():
		return noTimer
	}
	if n := s.placer.enclosing(sample.stack); n != nil {
		return internal.Place{Node: n}
	}
	return unplaced
}

// addHeap adds a reading of the heap profile. Without CPU samples, nothing places it.
func (s *Sampler) addHeap(t *tally, r heapReading, sampled bool) {
	if !sampled {
		return
	}
	if r.rateChanged {
		t.problem(snapshot.HeapRateChanged, nil, 0)
	}
	t.cost(unplaced, unsampled).Allocated += r.unsampled
	for _, a := range r.allocated {
		s.share(a, func(at internal.Place, f *function, bytes int64) { t.cost(at, f).Allocated += bytes })
	}
	t.PeakHeap = r.peakHeap
	rest := r.peakHeap
	for _, a := range r.peak {
		s.share(a, func(at internal.Place, f *function, bytes int64) {
			t.peak.of(at, f.name, f.source).Peak += bytes
			rest -= bytes
		})
	}
	t.peak.of(unplaced, unsampled.name, "").Peak += max(0, rest)
}

// share gives the bytes of one call stack to its timer, and among that one's nodes as their CPU time is.
func (s *Sampler) share(a allocation, give func(internal.Place, *function, int64)) {
	stack := s.symbols.stack(a.stack)
	stack.cut = len(a.stack) == heapDepth
	f := stack.function()
	if f == overhead || stack.isSampler() || stack.isRuntime() { // no change to a pass would save these
		give(noTimer, f, a.bytes)
		return
	}
	nodes := s.placer.place(stack)
	if len(nodes) == 0 {
		give(unplaced, f, a.bytes)
		return
	}
	var all float64
	for _, weight := range nodes {
		all += weight
	}
	for n, weight := range nodes {
		at := internal.Place{Node: n}
		if n == nil {
			at = noTimer
		}
		give(at, f, int64(float64(a.bytes)*weight/all))
	}
}
