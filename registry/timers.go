package registry

import (
	"github.com/passtime/passtime/internal/record"
	"github.com/passtime/passtime/internal/record/stacks"
	"github.com/passtime/passtime/stack"
)

// A Group is a set of timers that is printed as one table. A nil or zero Group has only
// nil timers.
type Group record.Group

// A Timer is a name that time is charged to. It is valid while its registry is
// off, and across Enable and Drain. A nil or zero Timer records nothing.
type Timer stacks.Timer

// Group returns the named group, creating it if need be. The first title stays.
func (r *Registry) Group(name, title string) *Group { return (*Group)(r.engine().Group(name, title)) }

// Timer returns the named timer of group "pass", creating it if need be.
func (r *Registry) Timer(name string) *Timer { return (*Timer)(r.engine().Timer(name)) }

// Timer returns the group's timer of that name, creating it if need be.
func (g *Group) Timer(name string) *Timer { return (*Timer)((*record.Group)(g).Timer(name)) }

// Start starts a run on the calling goroutine, pausing its current span.
func (t *Timer) Start() stack.Span { return stack.Span((*stacks.Timer)(t).Start()) }

// StartAfter ends prev and starts a run, on one reading of the clock. It ends
// prev even if t is nil or off.
func (t *Timer) StartAfter(prev stack.Span) stack.Span {
	return stack.Span((*stacks.Timer)(t).StartAfter(stacks.Span(prev)))
}
