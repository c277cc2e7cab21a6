package record

import (
	"time"

	"github.com/passtime/passtime/internal/record/stacks"
	"github.com/passtime/passtime/internal/snapshot"
)

// A Sampler returns the samples since its last call. Calls do not overlap.
type Sampler interface {
	Sample(Extent) *Samples
}

// Samples is what a profiler has found.
type Samples struct {
	// Sampled is false while the program has the profiler.
	Sampled bool
	// ProcessCPU is what the process had used by the last of them, or 0.
	ProcessCPU time.Duration
	// Costs has the CPU time and bytes of each place. Those with a Name are of that function.
	Costs []PlacedCost
	// Inputs has the CPU time of each input, which is in Costs as well.
	Inputs []PlacedCost
	// PeakHeap is the largest live heap since the last reading, and Peak has its parts, but for
	// OwnPeak, which is passtime's.
	PeakHeap, OwnPeak int64
	Peak              []PlacedCost
	Problems          []SampledProblem
}

// A Place is a node of the call tree or, if that is nil, one of the rows that snapshot.IsOutside knows.
type Place struct {
	Node    *stacks.Node
	Outside string
}

// A PlacedCost is a cost of a place.
type PlacedCost struct {
	Place
	snapshot.Cost
}

// A SampledProblem is one occurrence.
type SampledProblem struct {
	stacks.Problem
	Duration time.Duration
}

// A placedCost is a cost of a node. inTree is that node, unless it is past the limit.
type placedCost struct {
	node, inTree *stacks.Node
	snapshot.Cost
}

// takeSamples returns what the process had used by the last of them, or 0. readMu is held.
func (r *Registry) takeSamples(extent Extent) (processCPU time.Duration) {
	if r.settings.sampler == nil {
		return 0
	}
	defer r.recorder.Pause().Resume()
	samples := r.settings.sampler.Sample(extent)
	r.addSamples(samples)
	return samples.ProcessCPU
}

func (r *Registry) addSamples(samples *Samples) {
	costs := r.place(samples.Costs)
	inputs := r.place(samples.Inputs)
	peak := r.place(samples.Peak)
	keep := spareCosts * r.recorder.Limits().Inputs
	for _, p := range r.periods {
		if p.timesOnly {
			continue
		}
		p.sampled = p.sampled || samples.Sampled
		for _, problem := range samples.Problems {
			if problem.Duration > 0 || p.problems[problem.Problem].count == 0 { // a state is no event to count
				p.addProblem(problem.Problem, 1, problem.Duration)
			}
		}
		p.addCosts(costs, keep)
		for _, c := range inputs {
			p.vector(c.node.Timer).inputs.Add(c.Cost, keep)
		}
		p.addPeak(samples.PeakHeap, samples.OwnPeak, peak)
	}
}

// addCosts adds samples to the rows without a number, and to the tree.
func (p *period) addCosts(costs []placedCost, keep int) {
	for _, c := range costs {
		v := p.vector(c.node.Timer)
		s := snapshot.Sums{snapshot.User: int64(c.CPU), snapshot.Allocated: c.Allocated}
		v.plain.sums.Add(s)
		p.node(c.inTree).Add(s)
		p.sampledCPU += c.CPU
		if c.Name != "" {
			v.functions.Add(c.Cost, keep)
		}
	}
}

// addPeak keeps the higher peak. One that is as high replaces it, since its parts may have come late.
func (p *period) addPeak(heap, own int64, parts []placedCost) {
	if heap < max(1, p.peakHeap) {
		return
	}
	p.peakHeap = heap
	p.ownPeak = own
	p.peak = parts
	for _, c := range parts {
		p.vector(c.node.Timer)
		p.node(c.inTree)
	}
}

func (r *Registry) place(costs []PlacedCost) []placedCost {
	placed := make([]placedCost, len(costs))
	for i, c := range costs {
		n := c.Node
		if n == nil {
			n = r.outsideNode(c.Outside)
		}
		placed[i] = placedCost{n, n, c.Cost}
		if n.Kind == stacks.Overflow {
			placed[i].inTree = r.recorder.Child(nil, r.pass.other)
		}
	}
	return placed
}

// outsideNode returns the node of a row that is no timer's, to which no limit applies.
func (r *Registry) outsideNode(name string) *stacks.Node {
	r.namesMu.Lock()
	defer r.namesMu.Unlock()
	g := r.builtinGroup(snapshot.OwnRuntimeGroup, "Outside any timer")
	t, _ := g.timers.LoadOrCompute(name, func() *stacks.Timer {
		return r.newTimer(stacks.Info{Group: g.name, Name: name, Title: name, Builtin: true})
	})
	return r.recorder.Child(nil, t)
}

// shownGroup returns a group's name in a snapshot.
func (r *Registry) shownGroup(name string) string {
	if name == snapshot.OwnRuntimeGroup {
		if _, taken := r.groups.Load(snapshot.RuntimeGroup); !taken {
			return snapshot.RuntimeGroup
		}
	}
	return name
}
