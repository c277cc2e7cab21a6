package record

import (
	"sync"

	"github.com/puzpuzpuz/xsync/v3"
	"go.uber.org/atomic"

	"github.com/passtime/passtime/internal/record/stacks"
	"github.com/passtime/passtime/internal/snapshot"
)

// A Registry is what registry.Registry documents. Only the methods that say so take a nil or zero one.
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

	// readMu guards the history. It comes before settingsMu and namesMu.
	readMu sync.Mutex
	history

	settingsMu sync.Mutex
	settings   settings

	printMu sync.Mutex // a program's writer need not be safe for concurrent use
}

// New returns a registry that is off.
func New() *Registry {
	r := &Registry{
		recorder: stacks.New(), groups: xsync.NewMapOf[string, *Group](),
		counters: xsync.NewMapOf[statKey, *Counter](), maxima: xsync.NewMapOf[statKey, *Maximum](),
	}
	r.init(r.recorder.ID())
	r.pass = r.builtinGroup(snapshot.PassGroup, snapshot.GroupTitle(snapshot.PassGroup))
	r.recorder.SetOther(r.pass.other)
	return r
}

// Missing reports whether r is nil or zero.
func (r *Registry) Missing() bool { return r == nil || r.recorder == nil }

// OrOff returns r, or if that is missing a registry that no one else has.
func (r *Registry) OrOff() *Registry {
	if r.Missing() {
		return New()
	}
	return r
}

// Recorder returns the registry's.
func (r *Registry) Recorder() *stacks.Recorder { return r.recorder }

// Start starts a run of the named timer of group "pass". r may be missing.
func (r *Registry) Start(name string) stacks.Span {
	if r.Missing() || !r.recorder.Enabled() { // and so keeps no name
		return stacks.Span{}
	}
	t := r.passNames.Find(name)
	if t == nil {
		t = r.passNames.Add(name, r.pass.Timer(name))
	}
	return t.Start()
}
