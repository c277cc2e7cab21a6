package replay

import (
	"cmp"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/sampler/evidence"
)

// Calls says which functions the tasks of a graph were in.
type Calls struct {
	// Functions has only the names and sources.
	Functions []schedule.Function
	// Frames is the tree of all call stacks, with callers first. A call stack is the index of its innermost frame.
	Frames []Frame
	// Stacks holds those of the mixes.
	Stacks []int32
	Mixes  []Mix
	// MixOf has that of each task, or None.
	MixOf []int32
	// Foremost says that the run has no passes, so that its functions are worth more replays.
	Foremost bool
}

// A Frame is a call of a function. Caller is an index into Frames, or None.
type Frame struct{ Function, Caller int32 }

// A Mix is some call stacks, among which a task's time is shared evenly.
type Mix struct {
	// From and To bound its part of Stacks.
	From, To int32
	Evidence Evidence
}

// Evidence is how the call stacks of a mix are known.
type Evidence uint8

// The kinds of evidence.
const (
	// Sampled stacks are the CPU profiler's, and Pooled ones are copies of those, from goroutines of the same kind.
	Sampled Evidence = iota
	Pooled
	// Blocked is the stack at which a sleep or I/O began, and Awaiting is that of a wait for another process.
	Blocked
	Awaiting
)

const (
	// With fewer samples, a function's time may well be off by half.
	leastSamples = 5
	// Samples that must stand for this many times their periods were taken in only a part of the run.
	mostStretch = 3

	mostFunctions = 200
	// Functions are replayed for as many tasks as this, but always the first few. Foremost ones get several times that.
	functionBudget       = 500_000
	leastFunctionReplays = 2
	foremostFactor       = 15
)

// A functionSum is a function on its way to the schedule.
type functionSum struct {
	schedule.Function
	index int32
	// sampled is the part of its time that rests on samples, and onPath that on the critical path or queued for there.
	sampled, onPath time.Duration
	samples         int
	callers         map[string]time.Duration
}

// A weight is the time that goes to a mix, or to a call stack.
type weight struct {
	time, sampled, awaiting, onPath time.Duration
	samples                         int
}

// addFunctions lists those that matter. They have savings if the rows have.
func (a *analysis) addFunctions(last TaskID) {
	if a.Calls == nil {
		return
	}
	sums := a.Calls.sum(a.weighMixes(last))
	sums = slices.DeleteFunc(sums, func(f functionSum) bool { return f.Time == 0 || 100*f.Time < a.out.Elapsed })
	// The program's own come first, as the verdict is about them.
	worth := func(f *functionSum) time.Duration {
		if f.IsOwn() {
			return 4*f.onPath + f.Time/10
		}
		return f.onPath
	}
	slices.SortStableFunc(sums, func(x, y functionSum) int { return cmp.Compare(worth(&y), worth(&x)) })
	sums = sums[:min(len(sums), mostFunctions)]
	for i := range sums {
		sums[i].Rough = a.isRough(&sums[i])
	}
	if a.recorded > 0 {
		a.saveFunctions(sums)
	}
	for i := range sums {
		sums[i].Caller, _ = largest(sums[i].callers)
		a.out.Functions = append(a.out.Functions, sums[i].Function)
	}
	schedule.SortFunctions(a.out.Functions)
}

func (a *analysis) weighMixes(last TaskID) []weight {
	c := a.Calls
	weights := make([]weight, len(c.Mixes))
	// The path's time in the queue is shared among all that worked meanwhile.
	queued := make([]time.Duration, len(a.usage.all))
	at := a.out.Elapsed
	for id := last; id != None && at > 0; id = a.Task(id).Cause {
		t := a.Task(id)
		a.usage.spread(t.End(), at, func(slice int, part time.Duration) { queued[slice] += part })
		if mix := c.mixOf(id, t); mix != None {
			weights[mix].onPath += max(0, min(at, t.End())-t.Begin)
		}
		at = min(at, t.Begin)
	}
	for id := range TaskID(a.Len()) {
		t := a.Task(id)
		mix := c.mixOf(id, t)
		if mix == None {
			continue
		}
		w := &weights[mix]
		w.time += time.Duration(t.need())
		if t.Kind == Work {
			a.usage.spread(t.Begin, t.End(), func(slice int, part time.Duration) {
				w.onPath += time.Duration(float64(part) * float64(queued[slice]) / float64(max(part, a.usage.all[slice])))
			})
		}
	}
	return weights
}

// mixOf returns None for a task that no function's change would shorten.
func (c *Calls) mixOf(id TaskID, t *Task) int32 {
	if int(id) >= len(c.MixOf) || !t.shrinks() {
		return None
	}
	return c.MixOf[id]
}

// sum shares out the weights of the mixes among their functions.
func (c *Calls) sum(mixes []weight) []functionSum {
	stacks := make([]weight, len(c.Frames))
	counted := make([]bool, len(c.Stacks)) // neighbouring tasks may share a sample
	for i, mix := range c.Mixes {
		n := time.Duration(mix.To - mix.From)
		for at := mix.From; at < mix.To && mixes[i].time > 0; at++ {
			w := &stacks[c.Stacks[at]]
			w.time += mixes[i].time / n
			w.onPath += mixes[i].onPath / n
			switch mix.Evidence {
			case Sampled, Pooled:
				w.sampled += mixes[i].time / n
			case Awaiting:
				w.awaiting += mixes[i].time / n
			}
			if mix.Evidence == Sampled && !counted[at] {
				counted[at] = true
				w.samples++
			}
		}
	}
	sums := make([]functionSum, len(c.Functions))
	for i, f := range c.Functions {
		sums[i] = functionSum{Function: f, index: int32(i)}
	}
	seenIn := slices.Repeat([]int{None}, len(sums))
	var path []int32
	for stack, w := range stacks {
		if w.time == 0 {
			continue
		}
		path = path[:0]
		for frame := int32(stack); frame != None; frame = c.Frames[frame].Caller {
			path = append(path, c.Frames[frame].Function)
		}
		var caller *functionSum // the latest that is the program's own
		for _, function := range slices.Backward(path) {
			f := &sums[function]
			if seenIn[function] != stack { // recursion counts once
				seenIn[function] = stack
				f.add(w, caller)
			}
			if f.IsOwn() {
				caller = f
			}
		}
		if caller != nil {
			caller.Self += w.time
		}
	}
	return sums
}

func (f *functionSum) add(w weight, caller *functionSum) {
	f.Time += w.time
	f.Awaiting += w.awaiting
	f.sampled += w.sampled
	f.onPath += w.onPath
	f.samples += w.samples
	if !f.IsOwn() {
		return
	}
	if f.callers == nil {
		f.callers = map[string]time.Duration{}
	}
	var name string
	if caller != nil {
		name = caller.Name
	}
	f.callers[name] += w.time
}

// isRough reports whether much of a function's time rests on samples, and too few bear it out.
func (a *analysis) isRough(f *functionSum) bool {
	// On a busy machine, work takes longer than the CPU time that samples count.
	used := float64(f.sampled)
	if cpu := a.CPU(); 0 < cpu.Used && cpu.Used < cpu.Worked {
		used *= float64(cpu.Used) / float64(cpu.Worked)
	}
	return 4*f.sampled > f.Time && (f.samples < leastSamples || used > mostStretch*float64(f.samples)*float64(evidence.SamplePeriod))
}

// saveFunctions replays as many as it can afford. The saving of another is known only if the path shows that it is small.
func (a *analysis) saveFunctions(sums []functionSum) {
	// Functions that have the same time are a chain of calls, and share a replay.
	type chain struct{ time, onPath time.Duration }
	var scenarios []scenario
	var most []time.Duration
	replayed := map[chain]int{}
	affordable := max(leastFunctionReplays, functionBudget/a.Len())
	if a.Calls.Foremost {
		affordable *= foremostFactor
	}
	for i := range sums {
		f := &sums[i]
		_, isShared := replayed[chain{f.Time, f.onPath}]
		if !f.Rough && !isShared && len(scenarios) < affordable {
			replayed[chain{f.Time, f.onPath}] = len(scenarios)
			scenarios = append(scenarios, scenario{cores: asRecorded, halved: None, shares: a.Calls.shares(f.index)})
			most = append(most, f.Time/2)
		}
	}
	savings := a.savings(scenarios, most)
	for i := range sums {
		f := &sums[i]
		at, isReplayed := replayed[chain{f.Time, f.onPath}]
		switch {
		case f.Rough:
		case isReplayed && savings[at].Why != "":
			f.Range = &savings[at]
		case isReplayed:
			f.Saving = &savings[at].Likely
		case 25*f.onPath <= a.out.Elapsed:
			f.Saving = new(min(f.onPath, f.Time) / 2)
		}
	}
}

// shares returns the part of each mix that is in a function.
func (c *Calls) shares(function int32) []float32 {
	within := make([]bool, len(c.Frames))
	for i, frame := range c.Frames {
		within[i] = frame.Function == function || frame.Caller != None && within[frame.Caller]
	}
	shares := make([]float32, len(c.Mixes))
	for i, mix := range c.Mixes {
		var n int
		for _, stack := range c.Stacks[mix.From:mix.To] {
			if within[stack] {
				n++
			}
		}
		shares[i] = float32(n) / float32(mix.To-mix.From)
	}
	return shares
}
