package registry

import (
	"time"

	"github.com/passtime/passtime/internal"
	"github.com/passtime/passtime/internal/record/stacks"
	"github.com/passtime/passtime/internal/snapshot"
)

// A placedCost is a cost of a node. inTree is that node, unless it is past the limit.
type placedCost struct {
	node, inTree *stacks.Node
	snapshot.Cost
}

// takeSamples returns what the process had used by the last of them, or 0. readMu is held.
func (r *Registry) takeSamples(reading internal.Reading) (processCPU time.Duration) {
	if r.settings.Sampler == nil {
		return 0
	}
	defer r.recorder.Pause().Resume()
	samples := r.settings.Sampler.Sample(reading)
	costs, inputs, peak := r.place(samples.Costs), r.place(samples.Inputs), r.place(samples.Peak)
	keep := spareCosts * r.recorder.Limits().Inputs
	for _, p := range r.periods {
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
		p.addPeak(samples.PeakHeap, peak)
	}
	return samples.ProcessCPU
}

// addCosts adds samples to the rows without a number, and to the tree.
func (p *period) addCosts(costs []placedCost, keep int) {
	for _, c := range costs {
		v, s := p.vector(c.node.Timer), snapshot.Sums{snapshot.User: int64(c.CPU), snapshot.Allocated: c.Allocated}
		v.plain.sums.Add(s)
		p.node(c.inTree).Add(s)
		p.sampledCPU += c.CPU
		if c.Name != "" {
			v.functions.Add(c.Cost, keep)
		}
	}
}

// addPeak keeps the higher peak. One that is as high replaces it, since its parts may have come late.
func (p *period) addPeak(heap int64, parts []placedCost) {
	if heap < max(1, p.peakHeap) {
		return
	}
	p.peakHeap, p.peak = heap, parts
	for _, c := range parts {
		p.vector(c.node.Timer)
		p.node(c.inTree)
	}
}

func (r *Registry) place(costs []internal.PlacedCost) []placedCost {
	placed := make([]placedCost, len(costs))
	for i, c := range costs {
		n := c.Node
		if n == nil {
			n = r.outsideNode(c.Outside)
		}
		placed[i] = placedCost{n, n, c.Cost}
		if n.Kind == stacks.Overflow {
			placed[i].inTree = r.recorder.RootOf(&r.pass.other.spans)
		}
	}
	return placed
}

// outsideNode returns the node of a row that is no timer's, to which no limit applies.
func (r *Registry) outsideNode(name string) *stacks.Node {
	r.namesMu.Lock()
	defer r.namesMu.Unlock()
	g := r.builtinGroup(snapshot.OwnRuntimeGroup, "Outside any timer")
	t, _ := g.timers.LoadOrCompute(name, func() *Timer { return r.newTimer(stacks.Info{Group: g.name, Name: name, Title: name}) })
	return r.recorder.RootOf(&t.spans)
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
