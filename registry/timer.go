package registry

import (
	"github.com/passtime/passtime/internal/book"
	"github.com/passtime/passtime/internal/engine"
	"github.com/passtime/passtime/stack"
)

// A Group is a set of timers that is printed as one table.
type Group book.Group

// A Timer is a name that time is charged to. It is valid while its registry is
// off, and across Enable and Drain. A nil Timer records nothing.
type Timer engine.Timer

// Group returns the named group, creating it if need be. The first title stays.
func (r *Registry) Group(name, title string) *Group { return (*Group)(r.book().Group(name, title)) }

// Timer returns the named timer of group "pass", creating it if need be.
func (r *Registry) Timer(name string) *Timer { return (*Timer)(r.book().Pass().Timer(name)) }

// Timer returns the group's timer of that name, creating it if need be.
func (g *Group) Timer(name string) *Timer { return (*Timer)((*book.Group)(g).Timer(name)) }

// Start starts a run on the calling goroutine, pausing its current span.
func (t *Timer) Start() stack.Span { return stack.Span((*engine.Timer)(t).Start()) }

// StartAfter ends prev and starts a run, on one reading of the clock. It ends
// prev even if t is nil or off.
func (t *Timer) StartAfter(prev stack.Span) stack.Span {
	return stack.Span((*engine.Timer)(t).StartAfter(engine.Span(prev)))
}

// The compiler inlines a method of a package that the caller does not import only
// if a package that it does import has inlined it. Few callers import stack.
var _ = func(s stack.Span) { s.Detail("").End() }
