package gotrace

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/exp/trace"

	"github.com/passtime/passtime/internal/analyze/replay"
	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/sampler/place"
)

// A task of work takes its call stacks from the CPU samples inside it. If it has none, it takes its goroutine's nearest,
// or else those of all the goroutines in the same role. A sleep or I/O takes the stack at which it began.

// A profile is the part of a builder that follows the functions.
type profile struct {
	replay.Calls
	functions map[string]int32
	sources   []source // by function
	module    place.MainModule
	frames    map[replay.Frame]int32
	known     map[trace.Stack]int32 // of this generation
	// blockedAt has the mix of each call stack at which a goroutine has paused.
	blockedAt map[int32]int32
	// pools has the samples of each role, and unsampled the tasks that wait for those.
	pools     map[*role][]int32
	unsampled map[*role][]replay.TaskID
}

// A source is what the call stacks have shown of a function.
type source struct {
	place.Origin
	file string
	line uint64
	// frame is where it was last seen on a stack that was whole, or None.
	frame int32
}

// A trail is what a goroutine's call stacks have shown.
type trail struct {
	// latest is that of its last change of state.
	latest  trace.Stack
	samples []timedStack
}

type timedStack struct {
	at    time.Duration
	stack int32
}

func newProfile() profile {
	return profile{
		functions: map[string]int32{},
		frames:    map[replay.Frame]int32{},
		known:     map[trace.Stack]int32{},
		blockedAt: map[int32]int32{},
		pools:     map[*role][]int32{},
		unsampled: map[*role][]replay.TaskID{},
	}
}

// stackOf returns a call stack's innermost frame outside the runtime, or None.
func (p *profile) stackOf(id trace.Stack) int32 {
	const deepestSample = 64 // the profiler drops the frames beyond these
	stack, ok := p.known[id]
	if ok {
		return stack
	}
	frames := framesOf(id)
	cut := len(frames) >= deepestSample-1 && !isRuntime(frames[len(frames)-1].Func)
	stack = replay.None
	for _, f := range slices.Backward(frames) {
		if isRuntime(f.Func) {
			continue
		}
		function := p.functionOf(&f)
		s := &p.sources[function]
		if cut && stack == replay.None && s.frame != replay.None { // it is taken to have been called as it was before
			stack = s.frame
			continue
		}
		stack = p.frameOf(replay.Frame{Function: function, Caller: stack})
		if !cut && !p.calledWithin(p.Frames[stack].Caller, function) {
			s.frame = stack
		}
	}
	p.known[id] = stack
	return stack
}

func isRuntime(function string) bool {
	return !strings.Contains(function, ".") || hasPrefix(function, []string{"runtime.", "internal/runtime/"})
}

// calledWithin reports whether a function is on a call stack.
func (p *profile) calledWithin(stack, function int32) bool {
	for ; stack != replay.None; stack = p.Frames[stack].Caller {
		if p.Frames[stack].Function == function {
			return true
		}
	}
	return false
}

func (p *profile) functionOf(f *trace.StackFrame) int32 {
	index, ok := p.functions[f.Func]
	if !ok {
		name := validText(f.Func)
		index = int32(len(p.Functions))
		p.functions[strings.Clone(f.Func)] = index
		p.Functions = append(p.Functions, schedule.Function{Name: name})
		origin := place.OriginOf(name, strings.Clone(f.File))
		p.module.Notice(name, origin)
		p.sources = append(p.sources, source{origin, validText(path.Base(f.File)), f.Line, replay.None})
	}
	p.sources[index].line = min(p.sources[index].line, f.Line)
	return index
}

func (p *profile) frameOf(frame replay.Frame) int32 {
	index, ok := p.frames[frame]
	if !ok {
		index = int32(len(p.Frames))
		p.frames[frame] = index
		p.Frames = append(p.Frames, frame)
	}
	return index
}

func (p *profile) addMix(from, to int, evidence replay.Evidence) int32 {
	p.Mixes = append(p.Mixes, replay.Mix{From: int32(from), To: int32(to), Evidence: evidence})
	return int32(len(p.Mixes) - 1)
}

func (p *profile) setMix(task replay.TaskID, mix int32) {
	for len(p.MixOf) <= int(task) {
		p.MixOf = append(p.MixOf, replay.None)
	}
	p.MixOf[task] = mix
}

// noteSample takes one of the CPU profiler's.
func (b *builder) noteSample(ev *trace.Event) {
	g := b.goroutines[ev.Goroutine()]
	if g == nil || g.system {
		return
	}
	if stack := b.profile.stackOf(ev.Stack()); stack != replay.None {
		g.trail.samples = append(g.trail.samples, timedStack{b.now, stack})
	}
}

// notePause follows a sleep or I/O, which is the goroutine's previous task.
func (b *builder) notePause(g *goroutine) {
	p := &b.profile
	stack := p.stackOf(g.trail.latest)
	if stack == replay.None {
		return
	}
	mix, ok := p.blockedAt[stack]
	if !ok {
		evidence := replay.Blocked
		if wait, isKnown := p.functions["os.(*Process).Wait"]; g.block.word == "network" || isKnown && p.calledWithin(stack, wait) {
			evidence = replay.Awaiting
		}
		p.Stacks = append(p.Stacks, stack)
		mix = p.addMix(len(p.Stacks)-1, len(p.Stacks), evidence)
		p.blockedAt[stack] = mix
	}
	p.setMix(g.previous, mix)
}

// placeSamples gives a goroutine's samples to its tasks, once it has had all of both.
func (b *builder) placeSamples(g *goroutine) {
	p := &b.profile
	samples := g.trail.samples
	g.trail = trail{}
	if g.system {
		return
	}
	first := len(p.Stacks)
	for _, s := range samples {
		p.Stacks = append(p.Stacks, s.stack)
		p.pools[g.role] = append(p.pools[g.role], s.stack)
	}
	if len(samples) == 0 {
		p.unsampled[g.role] = append(p.unsampled[g.role], g.history...)
		return
	}
	var (
		next   int // the first sample that is not before the task
		latest replay.Mix
	)
	for _, id := range g.history {
		t := b.graph.Task(id)
		if t.Kind != replay.Work {
			continue
		}
		for next < len(samples) && samples[next].at < t.Begin {
			next++
		}
		from := next
		to := next
		for to < len(samples) && samples[to].at <= t.End() {
			to++
		}
		if from == to {
			if from == len(samples) || from > 0 && t.Begin-samples[from-1].at < samples[from].at-t.End() {
				from--
			}
			to = from + 1
		}
		if int(latest.From) != first+from || int(latest.To) != first+to {
			latest = p.Mixes[p.addMix(first+from, first+to, replay.Sampled)]
		}
		p.setMix(id, int32(len(p.Mixes)-1))
	}
}

// finishCalls returns the functions of all tasks, or nil if much work has no samples to tell them.
func (b *builder) finishCalls() *replay.Calls {
	p := &b.profile
	for _, g := range b.goroutines {
		b.placeSamples(g)
	}
	var unknown time.Duration
	for role, tasks := range p.unsampled {
		mix := int32(replay.None)
		if pool := p.pools[role]; len(pool) > 0 {
			p.Stacks = append(p.Stacks, pool...)
			mix = p.addMix(len(p.Stacks)-len(pool), len(p.Stacks), replay.Pooled)
		}
		for _, id := range tasks {
			if t := b.graph.Task(id); t.Kind == replay.Work {
				p.setMix(id, mix)
				unknown += t.Length
			}
		}
	}
	if len(p.pools) == 0 && 10*unknown > b.graph.Task(b.last).End() {
		return nil
	}
	for i, s := range p.sources {
		if p.module.Has(s.Origin) {
			p.Functions[i].Source = s.file + ":" + strconv.FormatUint(s.line, 10)
		}
	}
	p.Foremost = len(b.timers) == 0
	return &p.Calls
}
