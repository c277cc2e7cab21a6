package registry

import (
	"io"
	"sync"

	"github.com/puzpuzpuz/xsync/v3"
	"go.uber.org/atomic"

	"github.com/passtime/passtime/internal"
	"github.com/passtime/passtime/internal/record/stacks"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/stack"
)

// A Registry keeps a string-keyed map of timers for each [Group], a timer
// for each legacy pass instance, and statistics. Each goroutine that uses it holds
// its own nesting stack. Get one from [New] or [Default]: a nil or zero Registry
// records nothing, and cannot be enabled.
type Registry struct {
	recorder  *stacks.Recorder
	pass      *Group
	passNames stacks.NameCache // in front of its map

	// Finding a name takes no lock. Adding one takes namesMu.
	groups   *xsync.MapOf[string, *Group]
	counters *xsync.MapOf[statKey, *Counter]
	maxima   *xsync.MapOf[statKey, *Maximum]
	names    atomic.Int32 // groups and timers that count against Limits.Names

	namesMu    sync.Mutex
	groupOrder []*Group
	stats      []statistic

	// readMu guards the history. It comes before optionsMu and namesMu.
	readMu sync.Mutex
	history

	optionsMu sync.Mutex
	settings  internal.Settings // its Sampler is changed only under readMu too
	output    io.Writer

	printMu sync.Mutex // a program's writer need not be safe for concurrent use
}

var global = newRegistry()

func newRegistry() *Registry {
	r := &Registry{
		recorder: stacks.New(), groups: xsync.NewMapOf[string, *Group](),
		counters: xsync.NewMapOf[statKey, *Counter](), maxima: xsync.NewMapOf[statKey, *Maximum](),
	}
	r.init(r.recorder.ID())
	r.pass = r.builtinGroup(snapshot.PassGroup, snapshot.GroupTitle(snapshot.PassGroup))
	r.recorder.SetOther(&r.pass.other.spans)
	return r
}

// New returns a registry that is switched on and independent of every other.
func New(opts Options) *Registry {
	r := newRegistry()
	r.Enable(opts)
	return r
}

// Default returns the global registry, which is off until it is enabled.
func Default() *Registry { return global }

func (r *Registry) missing() bool { return r == nil || r.recorder == nil }

// Enable records the spans started from now on. It resets nothing.
func (r *Registry) Enable(opts Options) {
	if r.missing() {
		return
	}
	r.optionsMu.Lock()
	defer r.optionsMu.Unlock()
	r.output = opts.Output
	opts.applyTo(&r.settings.Settings)
	r.recorder.Enable(r.settings.Settings)
}

// Disable stops recording new spans. Open ones go on until they end.
func (r *Registry) Disable() {
	if !r.missing() {
		r.optionsMu.Lock()
		defer r.optionsMu.Unlock()
		r.recorder.Disable()
	}
}

// Enabled reports whether spans are recorded, so a caller can skip building a name.
func (r *Registry) Enabled() bool { return !r.missing() && r.recorder.Enabled() }

// Tracing reports whether spans go on a timeline.
func (r *Registry) Tracing() bool { return !r.missing() && r.recorder.Tracing() }

// Start starts a run of the named timer of group "pass".
func (r *Registry) Start(name string) stack.Span {
	if r.missing() {
		return stack.Span{}
	}
	if !r.recorder.Enabled() { // and so keeps no name
		return stack.Span{}
	}
	t := r.passNames.Find(name)
	if t == nil {
		t = r.passNames.Add(name, &r.pass.Timer(name).spans)
	}
	return stack.Span(t.Start())
}

// Trace starts a scope that is only on the timeline. It has no row and takes no
// time from any timer. Traced or not, its Attach and Wait act for the enclosing
// timer.
func (r *Registry) Trace(name string) stack.Span {
	if r.missing() {
		return stack.Span{}
	}
	return stack.Span(r.recorder.Trace(name))
}

// Current returns the calling goroutine's innermost open timer span, or the zero
// Span.
func (r *Registry) Current() stack.Span {
	if r.missing() {
		return stack.Span{}
	}
	return stack.Span(r.recorder.Current())
}
