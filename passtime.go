package passtime

import (
	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/stack"
)

// Start starts a run of the named timer on the calling goroutine.
func Start(name string) stack.Span { return registry.Default().Start(name) }

// Trace starts a scope that is only on the timeline. It has no row and takes no
// time from any timer.
func Trace(name string) stack.Span { return registry.Default().Trace(name) }

// Current returns the calling goroutine's innermost open timer span, or the zero
// Span.
func Current() stack.Span { return registry.Default().Current() }

// Enabled reports whether spans are recorded, so a caller can skip building a name.
func Enabled() bool { return registry.Default().Enabled() }

// Tracing reports whether spans go on a timeline.
func Tracing() bool { return registry.Default().Tracing() }

// NewTimer returns the named timer, which starts faster than [Start] does. It may
// be called before timing is on, as from a package-level variable.
func NewTimer(name string) *registry.Timer { return registry.Default().Timer(name) }

// NewCounter returns the named counter, which -stats prints.
func NewCounter(group, name, description string) *registry.Counter {
	return registry.Default().Counter(group, name, description)
}

// NewMaximum returns the named maximum, which -stats prints.
func NewMaximum(group, name, description string) *registry.Maximum {
	return registry.Default().Maximum(group, name, description)
}

// The compiler inlines a method of a package that the caller does not import only
// if a package that it does import has inlined it. Few callers import registry, and
// without this a span that is off would run 49 instructions in place of 20.
var _ = func(t *registry.Timer) { t.Start().Detail("").Size(0).End() }
