package gotrace

import (
	"cmp"
	"slices"
	"time"
	"unique"

	"golang.org/x/exp/trace"

	"github.com/passtime/passtime/internal/record/marks"
	"github.com/passtime/passtime/internal/sampler/place"
)

// Recorded is what a trace with blocks of spans says of its process, besides the schedule.
type Recorded struct {
	Nodes map[uint32]*marks.Node
	// Calls takes the place of Nodes for a process with no registry. Parents come first.
	Calls []*Called
	// Samples has those up to the end of the program's work.
	Samples []Sample
	// The process had used this much CPU time when the trace began, and when it or the program's work ended.
	FirstCPU, LastCPU time.Duration
	// PeakHeap is the largest live heap that any collection found.
	PeakHeap int64
	// Leaks has the innermost spans of the goroutines that exited with any open.
	Leaks []Leak

	// Flushed says that no span started after the last Flush.
	Flushed bool

	flushedAt   trace.Time
	beforeFlush int // how many of the samples came
}

// result returns what was recorded, or nil if the trace has no blocks.
func (m *merger) result() *Recorded {
	if m.recorded.Nodes == nil {
		return nil
	}
	m.chargeUnreturned()
	r := m.recorded
	if r.Flushed {
		r.Samples = r.Samples[:r.beforeFlush]
	}
	return &r
}

// A Sample is one of the CPU profiler's.
type Sample struct {
	Stack []place.Frame // innermost first
	span  *logged
	// Ended says that its span had ended, and is only that in which its goroutine was started.
	Ended bool
}

// Owner returns the node of the sample's span, or 0, and the span's input.
func (s *Sample) Owner() (node uint32, input string) {
	const furthest = 64 // keeps a deep recursion from costing the square of its depth
	if s.span == nil {
		return 0, ""
	}
	named := s.span
	for i := 0; i < furthest && named.detail == "" && !named.attached && named.around != nil; i++ {
		named = named.around
	}
	return s.span.node.ID, named.detail
}

// A Leak is a span whose goroutine exited.
type Leak struct {
	Goroutine int64
	Node      uint32
	At        time.Time
}

// scratch is what observe needs between events.
type scratch struct {
	objects int64 // the bytes on the heap
	stacks  map[trace.Stack][]place.Frame
}

// observe notes what an event says of the process.
func (m *merger) observe(ev *trace.Event) {
	r := &m.recorded
	switch ev.Kind() {
	case trace.EventSync:
		m.scratch.stacks = nil
	case trace.EventStateTransition:
		m.followGoroutine(ev)
	case trace.EventStackSample:
		span := m.spanOn(ev.Goroutine())
		r.Samples = append(r.Samples, Sample{Stack: m.frames(ev.Stack()), span: span, Ended: span != nil && span.ended})
	case trace.EventMetric: // a collection sets the size of the heap to what it has marked, just before it ends
		if metric := ev.Metric(); metric.Name == "/memory/classes/heap/objects:bytes" {
			m.scratch.objects = int64(metric.Value.Uint64())
		}
	case trace.EventRangeEnd:
		if ev.Range().Name == "GC concurrent mark phase" {
			r.PeakHeap = max(r.PeakHeap, m.scratch.objects)
		}
	}
}

// noteOwnTime takes the marks of CPU time and of Flush.
func (m *merger) noteOwnTime(mark *marks.Mark) {
	switch r := &m.recorded; {
	case r.Flushed:
	case mark.Kind == marks.KindCPU:
		r.FirstCPU = cmp.Or(r.FirstCPU, mark.CPU)
		r.LastCPU = mark.CPU
	case mark.Kind == marks.KindFlush:
		r.Flushed = true
		r.flushedAt = m.now
		r.beforeFlush = len(r.Samples)
	}
}

// followGoroutine lets a new goroutine inherit its creator's span, as it does that one's labels.
func (m *merger) followGoroutine(ev *trace.Event) {
	change := ev.StateTransition()
	if change.Resource.Kind != trace.ResourceGoroutine {
		return
	}
	id := change.Resource.Goroutine()
	switch from, to := change.Goroutine(); {
	case from == trace.GoNotExist:
		if span := m.spanOn(ev.Goroutine()); span != nil {
			m.goroutines[id] = &openSpans{innermost: span}
		}
	case to == trace.GoNotExist:
		if g := m.goroutines[id]; g != nil && g.own > 0 {
			at := time.Unix(0, int64(ev.Time())-m.fromWall)
			m.recorded.Leaks = append(m.recorded.Leaks, Leak{int64(id), g.innermost.node.ID, at})
		}
		delete(m.goroutines, id)
	}
}

func (m *merger) frames(stack trace.Stack) []place.Frame {
	frames, known := m.scratch.stacks[stack]
	if known {
		return frames
	}
	for _, f := range framesOf(stack) {
		frames = append(frames, place.Frame{Function: intern(f.Func), File: intern(f.File), Line: int(f.Line), StartLine: int(f.Line)})
	}
	if m.scratch.stacks == nil {
		m.scratch.stacks = map[trace.Stack][]place.Frame{}
	}
	m.scratch.stacks[stack] = frames
	return frames
}

// framesOf returns those of a call stack, with passtime's own functions under their usual names.
func framesOf(stack trace.Stack) []trace.StackFrame {
	frames := slices.Collect(stack.Frames())
	for i := range frames {
		frames[i].Func = marks.FunctionName(frames[i].Func)
	}
	return frames
}

// intern keeps one copy of a text that each generation repeats.
func intern(text string) string { return unique.Make(text).Value() }
