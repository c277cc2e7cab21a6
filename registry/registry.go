package registry

import (
	"github.com/passtime/passtime/internal/book"
	"github.com/passtime/passtime/internal/engine"
	"github.com/passtime/passtime/report"
	"github.com/passtime/passtime/stack"
)

// A Registry is a set of timers and statistics, with a nesting stack for each
// goroutine that uses it. Get one from [New] or [Default].
type Registry book.Registry

var global = (*Registry)(book.New())

// New returns a registry that is switched on and independent of every other.
func New(opts Options) *Registry {
	r := (*Registry)(book.New())
	r.Enable(opts)
	return r
}

// Default returns the global registry, which is off until it is enabled.
func Default() *Registry { return global }

func (r *Registry) book() *book.Registry { return (*book.Registry)(r) }

func (r *Registry) engine() *engine.Engine { return (*book.Registry)(r).Engine() }

// Enable records the spans started from now on. It resets nothing.
func (r *Registry) Enable(opts Options) { r.book().Enable(opts.assign) }

// Disable stops recording new spans. Open ones go on until they end.
func (r *Registry) Disable() { r.engine().Disable() }

// Enabled reports whether spans are recorded, so a caller can skip building a name.
func (r *Registry) Enabled() bool { return r.engine().Enabled() }

// Tracing reports whether spans go on a timeline.
func (r *Registry) Tracing() bool { return r.engine().Tracing() }

// Start starts a run of the named timer of group "pass".
func (r *Registry) Start(name string) stack.Span { return stack.Span(r.book().Start(name)) }

// Trace starts a scope that is only on the timeline. It has no row and takes no
// time from any timer. Traced or not, its Attach and Wait act for the enclosing
// timer.
func (r *Registry) Trace(name string) stack.Span { return stack.Span(r.engine().Trace(name)) }

// Current returns the calling goroutine's innermost open timer span, or the zero
// Span.
func (r *Registry) Current() stack.Span { return stack.Span(r.engine().Current()) }

// Snapshot returns what was recorded since the last drain. Open spans are listed,
// and their time so far is included.
func (r *Registry) Snapshot() *report.Snapshot { return r.book().Snapshot() }

// Drain returns a snapshot and resets the registry, losing nothing in between:
// [report.Merge] of successive drains is what one snapshot would have shown.
// If groups are named, it returns and resets only their rows and tree nodes.
func (r *Registry) Drain(groups ...string) *report.Snapshot { return r.book().Drain(groups) }

// Lifetime returns all that was ever recorded, whatever has been drained, so no
// count or time in it ever goes down. Numbered runs are folded into their timer's
// row, and there is no timeline.
func (r *Registry) Lifetime() *report.Snapshot { return r.book().Lifetime() }
