package gotrace

import (
	"slices"
	"strings"
	"time"

	"golang.org/x/exp/trace"

	"github.com/passtime/passtime/internal/analyze/replay"
	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/record/marks"
)

// A span is one of passtime's or, in a trace that has none, a region or task of package runtime/trace.
type span struct {
	label, depth    int32
	attached, ended bool
	outermost       bool // of its goroutine's that are not attached
	mayBeginJob     bool
	nested          bool // in another of its timer
	isRegion        bool
	timer           *timer
	within          *nesting
	start           time.Duration
	before          replay.TaskID // its goroutine's last task before it
}

// spans is the part of a builder that follows them.
type spans struct {
	marked  bool // a span has been seen, so regions and tasks no longer count
	tasks   map[trace.TaskID]openTask
	timers  map[schedule.Name]*timer
	details map[string]int32
	// distinct has each nesting once, and afterFlush the work in those since the run may have ended.
	distinct   map[nestingKey]*nesting
	afterFlush map[*nesting]time.Duration
	timeline
}

func newSpans() spans {
	return spans{
		tasks:      map[trace.TaskID]openTask{},
		timers:     map[schedule.Name]*timer{},
		details:    map[string]int32{},
		distinct:   map[nestingKey]*nesting{},
		afterFlush: map[*nesting]time.Duration{},
	}
}

// markSlack is how far the time of a mark may be off, against those of the trace's events.
const markSlack = 2 * time.Microsecond

// mark takes what a goroutine marked. Marks and events must come in order of time, give or take markSlack.
// So the goroutine need not be running: it may seem to be about to, or to have just blocked or exited.
func (b *builder) mark(at trace.Time, on trace.GoID, m marks.Mark) {
	b.tick(at)
	g := b.goroutine(on)
	owner := b.goroutines[trace.GoID(m.Goroutine)]
	switch m.Kind {
	case marks.KindStart, marks.KindAttach:
		b.useMarks()
		b.flushed = false
		b.endSpans(g, m.Depth) // whose end was not marked
		b.beginSpan(g, schedule.NameOf(m.Group, m.Name), m.Depth, m.Kind == marks.KindAttach)
	case marks.KindEnd:
		if owner != nil {
			b.endSpans(owner, m.Depth)
		}
	case marks.KindDetail:
		for i := 0; owner != nil && i < len(owner.open); i++ {
			if s := owner.open[len(owner.open)-1-i]; int(s.depth) == m.Depth {
				b.describe(s, m.Text)
				break
			}
		}
	case marks.KindLateDetail:
		if owner != nil && owner.lastEnded != nil && int(owner.lastEnded.depth) == m.Depth {
			b.describe(owner.lastEnded, m.Text)
			b.noteInput(owner.lastEnded, owner.lastEndedAt-owner.lastEnded.start)
		}
	case marks.KindProcess:
		b.id = m.Text
		b.cpus = m.CPUs
	case marks.KindCPU:
		b.noteCPU(m.CPU)
		b.startedByUs = b.startedByUs || g.system // only passtime's own writer marks it from the tracer's goroutine
	case marks.KindFlush:
		b.flush(g)
	}
	if g.state != trace.GoRunning && b.now-g.block.since <= markSlack { // it made the mark before it blocked
		g.block.label = g.label()
	}
}

// spanOn returns the span that a goroutine's time now goes to, its own or inherited, or nil.
func (b *builder) spanOn(id trace.GoID) *span {
	if g := b.goroutines[id]; g != nil {
		return g.innermost()
	}
	return nil
}

// useMarks ends the regions that are open at the first span.
func (b *builder) useMarks() {
	if b.marked {
		return
	}
	b.marked = true
	for _, g := range b.goroutines {
		b.endSpans(g, 0)
	}
}

func (b *builder) beginSpan(g *goroutine, name schedule.Name, depth int, attached bool) *span {
	t := b.timers[name]
	if t == nil {
		// A mark's strings are parts of its generation's.
		own := schedule.Name{Name: validText(name.Name), Group: validText(name.Group)}
		t = &timer{row: b.addRow(own)}
		b.timers[schedule.Name{Name: strings.Clone(name.Name), Group: strings.Clone(name.Group)}] = t
	}
	b.changeSpan(g)
	s := &span{depth: int32(depth), attached: attached, timer: t, start: b.now, before: g.previous}
	s.outermost = !attached && (len(g.open) == 0 || len(g.open) == 1 && g.open[0].attached)
	s.mayBeginJob = s.outermost && g.mayBeginJob()
	g.signal = signal{}
	label := replay.Label{Row: t.row, Parent: replay.None}
	parent := g.innermost()
	if parent != nil && !attached {
		label.Parent = parent.label
	}
	b.nest(s, parent)
	s.label = b.addLabel(label) // the last, for shareLabel
	if len(g.open) == 0 {
		g.lane = b.takeLane()
	}
	g.open = append(g.open, s)
	return s
}

// validText copies a text that may have been cut in the middle of a character.
func validText(s string) string { return strings.Clone(strings.ToValidUTF8(s, "")) }

func (b *builder) describe(s *span, detail string) {
	id, ok := b.details[detail]
	if !ok {
		id = int32(len(b.graph.Details))
		b.graph.Details = append(b.graph.Details, validText(detail))
		b.details[strings.Clone(detail)] = id
	}
	b.graph.Labels[s.label].Detail = id
}

// inputOf returns the span's detail, or else that of one around it.
func (b *builder) inputOf(s *span) int32 {
	const furthest = 64 // keeps a deep recursion from costing the square of its depth
	l := b.graph.Labels[s.label]
	for i := 0; l.Detail == 0 && l.Parent != replay.None && i < furthest; i++ {
		l = b.graph.Labels[l.Parent]
	}
	return l.Detail
}

// endSpans ends a goroutine's spans from a depth inwards.
func (b *builder) endSpans(g *goroutine, depth int) {
	for n := len(g.open); n > 0 && int(g.open[n-1].depth) >= depth; n-- {
		b.endSpan(g, n-1)
	}
}

// endSpan ends one of a goroutine's open spans, which need not be the innermost.
func (b *builder) endSpan(g *goroutine, index int) {
	s := g.open[index]
	b.changeSpan(g)
	s.ended = true
	g.open = slices.Delete(g.open, index, index+1)
	g.lastEnded = s
	g.lastEndedAt = b.now
	b.noteRun(g, s)
	if s.outermost {
		b.noteJob(g, s)
		g.noteStep()
		g.stage.note(s.before, g.previous)
		b.lastDone = g.previous
	}
	if len(g.open) == 0 {
		b.freeLanes = append(b.freeLanes, g.lane)
	}
}
