package registry

import (
	"github.com/passtime/passtime/internal/record"
	"github.com/passtime/passtime/report"
	"github.com/passtime/passtime/stack"
)

// A Registry keeps a string-keyed map of timers for each [Group], a timer
// for each legacy pass instance, and statistics. Each goroutine that uses it holds
// its own nesting stack. Get one from [New] or [Default]: a nil or zero Registry
// records nothing, and cannot be enabled.
type Registry record.Registry

var global = (*Registry)(record.New())

// New returns a registry that is switched on and independent of every other.
func New(opts Options) *Registry {
	r := (*Registry)(record.New())
	r.Enable(opts)
	return r
}

// Default returns the global registry, which is off until it is enabled.
func Default() *Registry { return global }

func (r *Registry) engine() *record.Registry { return (*record.Registry)(r) }

// Enable records the spans started from now on. It resets nothing, and what the flags ask for stays in force.
func (r *Registry) Enable(opts Options) { r.engine().OrOff().Enable(opts.split()) }

// Disable stops recording new spans. Open ones go on until they end.
func (r *Registry) Disable() { r.engine().OrOff().Disable() }

// Enabled reports whether spans are recorded, so a caller can skip building a name.
func (r *Registry) Enabled() bool { return !r.engine().Missing() && r.engine().Recorder().Enabled() }

// Tracing reports whether spans go on a timeline.
func (r *Registry) Tracing() bool { return !r.engine().Missing() && r.engine().Recorder().Tracing() }

// Start starts a run of the named timer of group "pass".
func (r *Registry) Start(name string) stack.Span {
	return stack.Span((*record.Registry)(r).Start(name))
}

// Trace starts a scope that is only on the timeline. It has no row and takes no
// time from any timer. Traced or not, its Attach and Wait act for the enclosing
// timer.
func (r *Registry) Trace(name string) stack.Span {
	if r.engine().Missing() {
		return stack.Span{}
	}
	return stack.Span(r.engine().Recorder().Trace(name))
}

// Current returns the calling goroutine's innermost open timer span, or the zero
// Span.
func (r *Registry) Current() stack.Span {
	if r.engine().Missing() {
		return stack.Span{}
	}
	return stack.Span(r.engine().Recorder().Current())
}

// Snapshot returns what was recorded since the last drain. Open spans are listed,
// and their time so far is included.
func (r *Registry) Snapshot() *report.Snapshot { return r.engine().Read(record.Timeline) }

// Drain returns a snapshot and resets the registry, losing nothing in between:
// [report.Merge] of successive drains is what one snapshot would have shown.
// If groups are named, it returns and resets only their rows and tree nodes.
func (r *Registry) Drain(groups ...string) *report.Snapshot {
	return r.engine().Drain(record.Timeline, groups...)
}

// Lifetime returns all that was ever recorded, whatever has been drained, so no
// count or time in it ever goes down. Numbered runs are folded into their timer's
// row, and there is no timeline. A legacy instance may share the row of an earlier one
// that was released and drained.
func (r *Registry) Lifetime() *report.Snapshot { return r.engine().Lifetime() }
