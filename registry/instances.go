package registry

import (
	"hash/maphash"
	"math"
	"reflect"
	"slices"

	"github.com/puzpuzpuz/xsync/v3"

	"github.com/passtime/passtime/internal"
	"github.com/passtime/passtime/internal/record/stacks"
)

// instances holds a group's legacy timers, one for each pass instance.
//
// A server makes new instances for ever. So once one is released and its time drained,
// its place and tree nodes pass to the next with the same names, under a new number.
type instances struct {
	timers *xsync.MapOf[internal.Pass, *Timer]

	// namesMu guards the rest.
	last     map[string]int         // the last number for each row name
	released []*Timer               // and not yet drained
	free     map[[2]string][]*Timer // by name and title
	// Free timers give their room back, up to a limit of their own.
	spare int
}

func newInstances() *instances {
	return &instances{
		timers: xsync.NewMapOfWithHasher[internal.Pass, *Timer](hashPass), last: map[string]int{}, free: map[[2]string][]*Timer{},
	}
}

var passSeed = maphash.MakeSeed()

// hashPass replaces xsync's own hash, which for an interface that holds a pointer
// reads the pointee. What the map holds is on the heap, and so does not move.
func hashPass(p internal.Pass, _ uint64) uint64 {
	if v := reflect.ValueOf(p); v.Kind() == reflect.Pointer {
		h := uint64(v.Pointer()) * 0x9E3779B97F4A7C15
		return h ^ h>>32
	}
	return maphash.Comparable(passSeed, p)
}

func (g privateGroup) Instance(p internal.Pass) internal.Timer {
	if t, ok := g.instances.timers.Load(p); ok {
		return t
	}
	return nil
}

func (g privateGroup) AddInstance(p internal.Pass, name, title string) internal.Timer {
	r := g.registry
	defer r.recorder.Pause().Resume()
	r.namesMu.Lock()
	defer r.namesMu.Unlock()
	if t := g.Instance(p); t != nil {
		return t
	}
	cut := r.recorder.Keep(&name, &title)
	in, key := g.instances, [2]string{name, title}
	free := in.free[key]
	if (len(free) == 0 || in.spare <= r.recorder.Limits().Names) && !r.takeName() {
		return g.overflow()
	}
	in.last[name] = in.last[name]%math.MaxInt32 + 1
	var t *Timer
	if n := len(free) - 1; n >= 0 {
		t, in.free[key], in.spare = free[n], free[:n], in.spare-1
		t.spans.SetInstance(in.last[name])
	} else {
		t = r.newTimer(stacks.Info{Group: g.name, Name: name, Title: title, Instance: in.last[name]})
	}
	if cut {
		r.recorder.Problem(stacks.LimitNameLength, &t.spans)
	}
	in.timers.Store(p, t)
	return t
}

func (g privateGroup) ReleaseInstance(p internal.Pass) {
	if t, ok := g.instances.timers.LoadAndDelete(p); ok {
		g.registry.recorder.Lock(&g.registry.namesMu)
		defer g.registry.namesMu.Unlock()
		g.instances.released = append(g.instances.released, t)
	}
}

// releasedInstances takes the released timers of the wanted groups.
func (r *Registry) releasedInstances(want func(string) bool) map[*instances][]*Timer {
	r.namesMu.Lock()
	defer r.namesMu.Unlock()
	all := map[*instances][]*Timer{}
	for _, g := range r.groupOrder {
		if in := g.instances; in != nil && want(g.name) {
			all[in], in.released = in.released, nil
		}
	}
	return all
}

// recycle frees released timers that have just been drained, but for those still in use.
func (r *Registry) recycle(released map[*instances][]*Timer, open []stacks.Open) {
	inUse := map[*stacks.Timer]bool{}
	for _, o := range open {
		inUse[o.Node.Timer] = true
	}
	r.namesMu.Lock()
	defer r.namesMu.Unlock()
	for in, timers := range released {
		for _, t := range slices.Backward(timers) { // so that they are used again in order
			if inUse[&t.spans] {
				in.released = append(in.released, t)
				continue
			}
			key := [2]string{t.spans.Info().Name, t.spans.Info().Title}
			in.free[key] = append(in.free[key], t)
			in.spare++
			if in.spare <= r.recorder.Limits().Names {
				r.names.Dec()
			}
		}
	}
}
