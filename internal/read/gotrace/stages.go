package gotrace

import (
	"github.com/passtime/passtime/internal/analyze/replay"
	"github.com/passtime/passtime/internal/analyze/schedule"
)

// A stage of a pipeline that is slower than the one before finds its items waiting in the channel, and the trace shows no
// more than the first. Were it faster it would catch up. But it cannot begin its last item before that has been made.

// A stage is a goroutine's place in what may be a pipeline.
type stage struct {
	// supplier is the last to have woken it from a receive between its spans, or nil.
	supplier *goroutine
	// It has had a span if ran is set. The last outermost one followed the task before, and ended with the task last.
	ran          bool
	before, last replay.TaskID
}

// note follows the end of an outermost span.
func (s *stage) note(before, last replay.TaskID) {
	s.ran = true
	s.before = before
	s.last = last
}

func (g *goroutine) noteSupplier(waker *goroutine) {
	receives := g.block.reason == schedule.Channel && g.block.word != "chan send"
	if receives && len(g.open) == 0 && waker != g.parent() && waker.parent() != g {
		g.stage.supplier = waker
	}
}

// joinSupplier follows a goroutine's exit.
func (b *builder) joinSupplier(g *goroutine) {
	s := &g.stage
	if s.supplier == nil || !s.ran || !s.supplier.stage.ran || s.before == replay.None || s.supplier.stage.last == replay.None {
		return
	}
	made := s.supplier.stage.last
	if before := b.graph.Task(s.before); before.Next != replay.None && b.graph.Task(made).End() <= before.End() {
		b.graph.Depend(before.Next, made)
	}
}
