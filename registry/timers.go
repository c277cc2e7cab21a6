package registry

import (
	"sync/atomic" // whose function, unlike a method, leaves Start small enough to inline

	"github.com/puzpuzpuz/xsync/v3"

	"github.com/passtime/passtime/internal/record/stacks"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/stack"
)

// A Group is a set of timers that is printed as one table. A nil or zero Group has only
// nil timers.
type Group struct {
	registry    *Registry
	name, title string
	timers      *xsync.MapOf[string, *Timer]
	other       *Timer     // for the names past the limit
	instances   *instances // only in the library's own groups
}

// A Timer is a name that time is charged to. It is valid while its registry is
// off, and across Enable and Drain. A nil or zero Timer records nothing.
type Timer struct {
	mode  *uint32 // its recorder's, which is 0 while a start has nothing to do
	spans stacks.Timer
}

// Group returns the named group, creating it if need be. The first title stays.
func (r *Registry) Group(name, title string) *Group {
	if r.missing() {
		return nil
	}
	if g, ok := r.groups.Load(name); ok {
		return g
	}
	defer r.recorder.Pause().Resume()
	r.namesMu.Lock()
	defer r.namesMu.Unlock()
	if r.recorder.Keep(&name, &title) {
		r.recorder.Problem(stacks.LimitNameLength, nil)
	}
	if _, ok := r.groups.Load(name); !ok && !r.takeName() {
		r.recorder.Problem(stacks.LimitNames, nil)
		name, title = snapshot.Other, snapshot.Other
	}
	return r.builtinGroup(name, title)
}

// builtinGroup is Group without the limits. namesMu is held.
func (r *Registry) builtinGroup(name, title string) *Group {
	g, ok := r.groups.Load(name)
	if !ok {
		g = &Group{registry: r, name: name, title: title, timers: xsync.NewMapOf[string, *Timer]()}
		g.other = r.newTimer(stacks.Info{Group: name, Name: snapshot.Other, Title: snapshot.Other, CatchAll: true})
		g.timers.Store(snapshot.Other, g.other)
		r.groups.Store(name, g)
		r.groupOrder = append(r.groupOrder, g)
	}
	return g
}

func (r *Registry) namesFull() bool { return int(r.names.Load()) >= r.recorder.Limits().Names }

// takeName uses up the room for one name, if there is any. namesMu is held.
func (r *Registry) takeName() bool { return !r.namesFull() && r.names.Inc() > 0 }

// Timer returns the named timer of group "pass", creating it if need be.
func (r *Registry) Timer(name string) *Timer {
	if r == nil {
		return nil
	}
	return r.pass.Timer(name)
}

// Timer returns the group's timer of that name, creating it if need be.
func (g *Group) Timer(name string) *Timer {
	if g == nil || g.timers == nil {
		return nil
	}
	t, ok := g.timers.Load(name)
	if !ok {
		t = g.add(name)
	}
	return t
}

func (g *Group) add(name string) *Timer {
	r := g.registry
	defer r.recorder.Pause().Resume()
	cut := r.recorder.Keep(&name)
	if !r.namesFull() { // past the limit, every start comes here
		r.namesMu.Lock()
		defer r.namesMu.Unlock()
		if _, ok := g.timers.Load(name); !ok && r.takeName() {
			g.timers.Store(name, r.newTimer(stacks.Info{Group: g.name, Name: name, Title: name}))
		}
	}
	t, ok := g.timers.Load(name)
	if !ok {
		t = g.overflow()
	}
	if cut {
		r.recorder.Problem(stacks.LimitNameLength, &t.spans)
	}
	return t
}

// newTimer is called with namesMu held.
func (r *Registry) newTimer(info stacks.Info) *Timer {
	t := &Timer{mode: r.recorder.Mode()}
	r.recorder.InitTimer(&t.spans, info)
	return t
}

func (g *Group) overflow() *Timer {
	g.registry.recorder.Problem(stacks.LimitNames, &g.other.spans)
	return g.other
}

// Start starts a run on the calling goroutine, pausing its current span.
func (t *Timer) Start() stack.Span {
	if t != nil && t.mode != nil && atomic.LoadUint32(t.mode) != 0 {
		return stack.Span(t.spans.Start())
	}
	return stack.Span{}
}

// StartAfter ends prev and starts a run, on one reading of the clock. It ends
// prev even if t is nil or off.
func (t *Timer) StartAfter(prev stack.Span) stack.Span {
	if t == nil || t.mode == nil {
		prev.End()
		return stack.Span{}
	}
	return stack.Span(t.spans.StartAfter(stacks.Span(prev)))
}
