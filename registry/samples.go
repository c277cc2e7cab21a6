package registry

import (
	"time"

	"github.com/passtime/passtime/internal"
	"github.com/passtime/passtime/internal/rules"
	"github.com/passtime/passtime/internal/stacks"
)

func (r private) SetSampler(s internal.Sampler) {
	r.recorder.Lock(&r.readMu)
	defer r.readMu.Unlock()
	if r.sampler != nil {
		r.takeSamples(internal.Last)
	}
	r.sampler = s
	r.optionsMu.Lock()
	defer r.optionsMu.Unlock()
	// Stopping a profile does not switch timing back on.
	if r.settings.Sampled = s != nil; s != nil || r.Enabled() {
		r.recorder.Enable(r.settings)
	}
}

func (r private) TakeSamples() {
	r.readMu.Lock()
	defer r.readMu.Unlock()
	if r.sampler != nil {
		r.takeSamples(internal.Current)
	}
}

// takeSamples returns what the process had used by the last of them, or 0. readMu is held.
func (r *Registry) takeSamples(reading internal.Reading) (processCPU time.Duration) {
	pause := r.recorder.Pause()
	samples := r.sampler(reading)
	pause.Resume()
	r.foldSamples(samples)
	return samples.ProcessCPU
}

// foldSamples adds samples to the rows without a number, and to the tree.
func (r *Registry) foldSamples(batch internal.Samples) {
	if batch.Busy {
		key := stacks.Problem{Kind: "profiler-busy"}
		r.interval.problems[key], r.lifetime.problems[key] = problemSums{count: 1}, problemSums{count: 1}
	}
	if len(batch.List) == 0 {
		return
	}
	r.interval.sampled, r.lifetime.sampled = true, true
	runtime := private{r}.Group(rules.RuntimeGroup, "Outside any timer").(privateGroup)
	collector, untimed := runtime.builtinNode(rules.Collector), runtime.builtinNode(rules.NoTimer)
	keep := spareCosts * r.recorder.Limits().Inputs
	for _, sample := range batch.List {
		if sample.CPU == 0 && sample.Allocated == 0 {
			continue
		}
		n := r.recorder.NodeOf(sample.Node)
		switch {
		case n != nil:
		case sample.Collector:
			n = collector
		default:
			n, sample.Input = untimed, ""
		}
		v, s := r.touch(n.Timer), sums{user: sample.CPU, allocated: sample.Allocated}
		r.interval.sampledCPU += sample.CPU
		r.lifetime.sampledCPU += sample.CPU
		v.plain.add(s)
		v.lifetime.add(s)
		for _, d := range v.breakdowns() {
			d.functions.add(sample.Function, cost{cpu: sample.CPU, allocated: sample.Allocated}, keep)
			if sample.Input != "" {
				d.inputs.add(sample.Input, cost{cpu: sample.CPU}, keep)
			}
		}
		if n.Kind == stacks.Overflow {
			n = r.recorder.RootOf(&r.pass.other.timer.spans)
		}
		r.interval.node(n).add(s)
		r.lifetime.node(n).add(s)
	}
}

// builtinNode returns the root node of one of the library's own timers, to which no limit applies.
func (g privateGroup) builtinNode(name string) *stacks.Node {
	r := g.registry
	r.namesMu.Lock()
	defer r.namesMu.Unlock()
	v, _ := g.vectors.LoadOrCompute(name, func() *timerVector { return r.newVector(stacks.Info{Group: g.name, Name: name, Title: name}) })
	return r.recorder.RootOf(&v.timer.spans)
}
