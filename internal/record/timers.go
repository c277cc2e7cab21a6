package record

import (
	// whose function, unlike a method, leaves Start small enough to inline

	"github.com/puzpuzpuz/xsync/v3"

	"github.com/passtime/passtime/internal/record/stacks"
	"github.com/passtime/passtime/internal/snapshot"
)

// A Group is a set of timers that is printed as one table. A nil or zero Group has only
// nil timers.
type Group struct {
	registry    *Registry
	name, title string
	timers      *xsync.MapOf[string, *stacks.Timer]
	other       *stacks.Timer // for the names past the limit
	instances   *instances    // only in the library's own groups
}

// Group returns the named group, creating it if need be. r may be missing.
func (r *Registry) Group(name, title string) *Group {
	if r.Missing() {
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
		name = snapshot.Other
		title = snapshot.Other
	}
	return r.builtinGroup(name, title)
}

// OwnGroup returns one of the library's own groups, to which no limit applies.
func (r *Registry) OwnGroup(name, title string) *Group {
	r.namesMu.Lock()
	defer r.namesMu.Unlock()
	g := r.builtinGroup(name, title)
	if g.instances == nil {
		g.instances = newInstances()
	}
	return g
}

// builtinGroup is Group without the limits. namesMu is held.
func (r *Registry) builtinGroup(name, title string) *Group {
	g, ok := r.groups.Load(name)
	if !ok {
		g = &Group{registry: r, name: name, title: title, timers: xsync.NewMapOf[string, *stacks.Timer]()}
		g.other = r.newTimer(stacks.Info{Group: name, Name: snapshot.Other, Title: snapshot.Other, CatchAll: true, Builtin: true})
		g.timers.Store(snapshot.Other, g.other)
		r.groups.Store(name, g)
		r.groupOrder = append(r.groupOrder, g)
	}
	return g
}

func (r *Registry) namesFull() bool { return int(r.names.Load()) >= r.recorder.Limits().Names }

// takeName uses up the room for one name, if there is any. namesMu is held.
func (r *Registry) takeName() bool { return !r.namesFull() && r.names.Inc() > 0 }

// Timer returns the named timer of group "pass", creating it if need be. r may be missing.
func (r *Registry) Timer(name string) *stacks.Timer {
	if r == nil {
		return nil
	}
	return r.pass.Timer(name)
}

// Timer returns the group's timer of that name, creating it if need be.
func (g *Group) Timer(name string) *stacks.Timer {
	if g == nil || g.timers == nil {
		return nil
	}
	t, ok := g.timers.Load(name)
	if !ok {
		t = g.add(name)
	}
	return t
}

func (g *Group) add(name string) *stacks.Timer {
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
		r.recorder.Problem(stacks.LimitNameLength, t)
	}
	return t
}

// newTimer is called with namesMu held.
func (r *Registry) newTimer(info stacks.Info) *stacks.Timer {
	t := new(stacks.Timer)
	r.recorder.InitTimer(t, info)
	return t
}

func (g *Group) overflow() *stacks.Timer {
	g.registry.recorder.Problem(stacks.LimitNames, g.other)
	return g.other
}
