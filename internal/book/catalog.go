package book

import (
	"strings"
	"sync"
	"sync/atomic"

	"github.com/puzpuzpuz/xsync/v3"

	"github.com/passtime/passtime/internal/engine"
	"github.com/passtime/passtime/internal/text"
	"github.com/passtime/passtime/report"
)

// The catalog holds groups and timers. Finding one takes no lock; adding does.
type catalog struct {
	groups    *xsync.MapOf[string, *Group]
	instances *xsync.MapOf[Pass, *engine.Timer]
	names     atomic.Int64 // groups and timers added; changed under catalogMu

	catalogMu    sync.Mutex
	groupOrder   []*Group
	lastInstance map[string]int // by row name
}

func (c *catalog) init() {
	c.groups = xsync.NewMapOf[string, *Group]()
	c.instances = xsync.NewMapOfWithHasher[Pass, *engine.Timer](hashPass)
	c.lastInstance = map[string]int{}
}

// A Group is a named set of timers.
type Group struct {
	r           *Registry
	name, title string
	timers      *xsync.MapOf[string, *engine.Timer]
	other       *engine.Timer
	cache       *nameCache // only for passes and analyses, since groups may be many
}

func (r *Registry) catalogFull() bool { return r.names.Load() >= int64(r.engine.Limits().Names) }

// fit cuts a name to the limit on length.
func (r *Registry) fit(name string) string { return text.Cut(name, r.engine.Limits().NameLength) }

// own returns a copy of a name, cut to the limit on length.
func (r *Registry) own(name string) string { return strings.Clone(r.fit(name)) }

// Group returns the named group. The first title given stays.
func (r *Registry) Group(name, title string) *Group {
	if g, ok := r.groups.Load(name); ok {
		return g
	}
	r.catalogMu.Lock()
	defer r.catalogMu.Unlock()
	if len(r.fit(name)) < len(name) || len(r.fit(title)) < len(title) {
		r.engine.Problem(report.LimitNameLength, nil)
	}
	if g, ok := r.groups.Load(r.fit(name)); ok {
		return g
	}
	if r.catalogFull() {
		r.engine.Problem(report.LimitNames, nil)
		return r.builtin(engine.Other, engine.Other)
	}
	r.names.Add(1)
	return r.builtin(r.own(name), r.own(title))
}

// BuiltinGroup is Group for the library's own groups, which no limit applies to.
func (r *Registry) BuiltinGroup(name, title string) *Group {
	r.catalogMu.Lock()
	defer r.catalogMu.Unlock()
	return r.builtin(name, title)
}

func (r *Registry) builtin(name, title string) *Group {
	if g, ok := r.groups.Load(name); ok {
		return g
	}
	return r.addGroup(name, title, r.engine.NewTimer(engine.Info{Group: name, Name: engine.Other, Title: engine.Other, CatchAll: true}))
}

func (r *Registry) addGroup(name, title string, other *engine.Timer) *Group {
	g := &Group{r: r, name: name, title: title, timers: xsync.NewMapOf[string, *engine.Timer](), other: other}
	if name == engine.PassGroup || name == AnalysisGroup {
		g.cache = new(nameCache)
	}
	g.timers.Store(engine.Other, other)
	r.groups.Store(name, g)
	r.groupOrder = append(r.groupOrder, g)
	return g
}

// Name returns the group's name.
func (g *Group) Name() string { return g.name }

// Timer returns the group's timer of that name.
func (g *Group) Timer(name string) *engine.Timer {
	if t := g.Find(name); t != nil {
		return t
	}
	return g.add(name)
}

func (g *Group) add(name string) *engine.Timer {
	r := g.r
	if short := r.fit(name); len(short) < len(name) {
		t := g.Timer(short)
		r.engine.Problem(report.LimitNameLength, t)
		return t
	}
	if !r.catalogFull() {
		r.catalogMu.Lock()
		defer r.catalogMu.Unlock()
	}
	if t, ok := g.timers.Load(name); ok {
		return t
	}
	if r.catalogFull() {
		return g.overflow()
	}
	r.names.Add(1)
	name = strings.Clone(name)
	t, _ := g.timers.LoadOrStore(name, r.engine.NewTimer(engine.Info{Group: g.name, Name: name, Title: name, Manager: IsManager(name)}))
	return t
}

func (g *Group) overflow() *engine.Timer {
	g.r.engine.Problem(report.LimitNames, g.other)
	return g.other
}

// reportGroups lists the groups that want accepts, in order of creation.
func (r *Registry) reportGroups(want func(string) bool) []report.Group {
	r.catalogMu.Lock()
	defer r.catalogMu.Unlock()
	var out []report.Group
	for _, g := range r.groupOrder {
		if want(g.name) {
			out = append(out, report.Group{Name: g.name, Title: g.title})
		}
	}
	return out
}

// Start starts a run of the named timer of group "pass". While the registry is
// off, it keeps no name.
func (r *Registry) Start(name string) engine.Span {
	if r.engine.Enabled() {
		t := r.pass.Find(name) // Group.Timer, written out because it is too large to inline
		if t == nil {
			t = r.pass.add(name)
		}
		return t.Start()
	}
	if r.engine.Active() {
		r.engine.Unpin()
	}
	return engine.Span{}
}
