package gotrace

import (
	"slices"

	"golang.org/x/exp/trace"

	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/snapshot"
)

// In a trace without marks, regions and tasks are the spans. They need not end in order, and each ends only itself.

// An openTask is a span of the goroutine that began it, though any may end it.
type openTask struct {
	owner *goroutine
	span  *span
}

func (b *builder) region(g *goroutine, name string, begins bool) {
	if b.marked {
		return
	}
	if begins {
		b.beginSpan(g, schedule.NameOf(snapshot.PassGroup, name), 0, false).isRegion = true
		return
	}
	t := b.timers[schedule.NameOf(snapshot.PassGroup, name)]
	matches := func(s *span) bool { return s.isRegion && s.timer == t }
	// Otherwise it began before the trace, or on another goroutine. That is most likely the one that started this.
	if !b.endLast(g, matches) && g.parent() != nil {
		b.endLast(g.parent(), matches)
	}
}

func (b *builder) beginTask(g *goroutine, task trace.Task) {
	if !b.marked {
		b.tasks[task.ID] = openTask{g, b.beginSpan(g, schedule.NameOf(snapshot.PassGroup, task.Type), 0, false)}
	}
}

func (b *builder) endTask(id trace.TaskID) {
	if task, ok := b.tasks[id]; ok {
		delete(b.tasks, id)
		b.endLast(task.owner, func(s *span) bool { return s == task.span })
	}
}

// endLast ends the innermost of a goroutine's spans that matches, and reports whether there is one.
func (b *builder) endLast(g *goroutine, matches func(*span) bool) bool {
	for i, s := range slices.Backward(g.open) {
		if matches(s) {
			b.endSpan(g, i)
			return true
		}
	}
	return false
}
