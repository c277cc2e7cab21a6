package book

import (
	"hash/maphash"
	"reflect"

	"github.com/passtime/passtime/internal/engine"
	"github.com/passtime/passtime/report"
)

// A Pass is the identity of a legacy pass instance. It must be comparable and
// equal to itself. The registry holds it until it is released, so its address
// cannot pass to another instance before then.
type Pass interface{ Name() string }

var passSeed = maphash.MakeSeed()

// hashPass replaces xsync's own hash, which for an interface that holds a pointer
// reads the pointee. What the map holds is on the heap, and so does not move.
func hashPass(p Pass, _ uint64) uint64 {
	if v := reflect.ValueOf(p); v.Kind() == reflect.Pointer {
		h := uint64(v.Pointer()) * 0x9E3779B97F4A7C15
		return h ^ h>>32
	}
	return maphash.Comparable(passSeed, p)
}

// Instance returns the instance's timer, or nil if it has none yet.
func (r *Registry) Instance(p Pass) *engine.Timer {
	t, _ := r.instances.Load(p)
	return t
}

// AddInstance returns the instance's timer, giving it the next number for its
// row name if it is new.
func (g *Group) AddInstance(p Pass, name, title string) *engine.Timer {
	r := g.r
	r.catalogMu.Lock()
	defer r.catalogMu.Unlock()
	if t := r.Instance(p); t != nil {
		return t
	}
	if r.catalogFull() {
		return g.overflow()
	}
	r.names.Add(1)
	info := engine.Info{Group: g.name, Name: r.own(name), Title: r.own(title)}
	r.lastInstance[info.Name]++
	info.Instance = r.lastInstance[info.Name]
	t := r.engine.NewTimer(info)
	if info.Name != name || info.Title != title {
		r.engine.Problem(report.LimitNameLength, t)
	}
	r.instances.Store(p, t)
	return t
}

// ReleaseInstance forgets the instance. Its timer and its time remain.
func (r *Registry) ReleaseInstance(p Pass) { r.instances.Delete(p) }
