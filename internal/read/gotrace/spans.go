package gotrace

import (
	"errors"
	"strings"
	"time"

	"golang.org/x/exp/trace"

	"github.com/passtime/passtime/internal/analyze/replay"
	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/record/marks"
	"github.com/passtime/passtime/internal/snapshot"
)

// A span is one of passtime's or, in a trace that has none, a region.
type span struct {
	label, depth    int32
	attached, ended bool
	outermost       bool // of its goroutine's that are not attached
	timer           *timer
	parent          *span
	start           time.Duration
	before          replay.TaskID // its goroutine's last task before it
	work            time.Duration // running, in it and in the spans inside it
}

// spans is the part of a builder that follows them.
type spans struct {
	marked  bool // a span has been seen, so regions no longer count
	timers  map[schedule.Name]*timer
	details map[string]int32
	timeline
}

func newSpans() spans { return spans{timers: map[schedule.Name]*timer{}, details: map[string]int32{}} }

func (b *builder) mark(g *goroutine, ev *trace.Event) error {
	log := ev.Log()
	m, err := marks.Parse(log.Category, log.Message)
	if errors.Is(err, marks.ErrNotMark) {
		return nil
	}
	if err != nil {
		return err
	}
	if g.class.entry == "" {
		g.see(b.siteOf(ev.Stack()))
	}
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
		b.id, b.cpus = m.Text, m.CPUs
	case marks.KindCPU:
		b.noteCPU(m.CPU)
		b.startedByUs = b.startedByUs || g.system // only passtime's own writer marks it from the tracer's goroutine
	case marks.KindFlush:
		b.flush(g)
	case marks.KindLimit:
		b.limited = true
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

func (b *builder) beginRegion(g *goroutine, name string) {
	if !b.marked {
		b.beginSpan(g, schedule.NameOf(snapshot.PassGroup, name), len(g.open), false)
	}
}

// endRegion may come for one that began before the trace. Those inside it have ended by then.
func (b *builder) endRegion(g *goroutine) {
	if !b.marked && len(g.open) > 0 {
		b.endSpans(g, len(g.open)-1)
	}
}

func (b *builder) beginSpan(g *goroutine, name schedule.Name, depth int, attached bool) {
	t := b.timers[name]
	if t == nil {
		// A mark's strings are parts of its generation's.
		own := schedule.Name{Name: validText(name.Name), Group: validText(name.Group)}
		t = &timer{row: b.addRow(own)}
		b.timers[schedule.Name{Name: strings.Clone(name.Name), Group: strings.Clone(name.Group)}] = t
	}
	b.split(g)
	s := &span{depth: int32(depth), attached: attached, timer: t, parent: g.innermost(), start: b.now, before: g.previous}
	s.outermost = !attached && (len(g.open) == 0 || len(g.open) == 1 && g.open[0].attached)
	label := replay.Label{Row: t.row, Parent: replay.None}
	if s.parent != nil && !attached {
		label.Parent = s.parent.label
	}
	s.label = b.addLabel(label)
	if len(g.open) == 0 {
		g.lane = b.takeLane()
	}
	g.open = append(g.open, s)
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
		s := g.open[n-1]
		b.split(g)
		s.ended, g.open = true, g.open[:n-1]
		g.lastEnded, g.lastEndedAt = s, b.now
		b.noteRun(g, s)
		if s.outermost {
			b.noteJob(g, s.before, b.inputOf(s))
		}
		if n == 1 {
			b.freeLanes = append(b.freeLanes, g.lane)
		}
	}
}
