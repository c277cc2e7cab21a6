package record

import (
	"hash/maphash"
	"math"
	"reflect"
	"slices"

	"github.com/puzpuzpuz/xsync/v3"

	"github.com/passtime/passtime/internal/record/stacks"
)

// A Pass is the identity of a legacy pass instance. It must be comparable and equal to itself. The
// registry holds it until it is released, so its address cannot pass to another instance before then.
type Pass interface{ Name() string }

// instances holds a group's legacy timers, one for each pass instance.
//
// A server makes new instances for ever. So once one is released and its time drained,
// its place and tree nodes pass to the next with the same names, under a new number.
type instances struct {
	timers *xsync.MapOf[Pass, *stacks.Timer]

	// namesMu guards the rest.
	last     map[string]int                // the last number for each row name
	released []*stacks.Timer               // and not yet drained
	free     map[[2]string][]*stacks.Timer // by name and title
	// Free timers give their room back, up to a limit of their own.
	spare int
}

func newInstances() *instances {
	return &instances{
		timers: xsync.NewMapOfWithHasher[Pass, *stacks.Timer](hashPass), last: map[string]int{}, free: map[[2]string][]*stacks.Timer{},
	}
}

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

// Instance returns the timer of p, or nil if it has none yet. g is from [Registry.OwnGroup].
func (g *Group) Instance(p Pass) *stacks.Timer {
	t, _ := g.instances.timers.Load(p)
	return t
}

// AddInstance returns the timer of p. If that is new, it has the next number for the row's name.
func (g *Group) AddInstance(p Pass, name, title string) *stacks.Timer {
	r := g.registry
	defer r.recorder.Pause().Resume()
	r.namesMu.Lock()
	defer r.namesMu.Unlock()
	if t := g.Instance(p); t != nil {
		return t
	}
	cut := r.recorder.Keep(&name, &title)
	in := g.instances
	key := [2]string{name, title}
	free := in.free[key]
	if (len(free) == 0 || in.spare <= r.recorder.Limits().Names) && !r.takeName() {
		return g.overflow()
	}
	in.last[name] = in.last[name]%math.MaxInt32 + 1
	var t *stacks.Timer
	if n := len(free) - 1; n >= 0 {
		t = free[n]
		in.free[key] = free[:n]
		in.spare--
		t.SetInstance(in.last[name])
	} else {
		t = r.newTimer(stacks.Info{Group: g.name, Name: name, Title: title, Instance: in.last[name]})
	}
	if cut {
		r.recorder.Problem(stacks.LimitNameLength, t)
	}
	in.timers.Store(p, t)
	return t
}

// ReleaseInstance forgets p. Once its time is drained, its timer may pass to another.
func (g *Group) ReleaseInstance(p Pass) {
	if t, ok := g.instances.timers.LoadAndDelete(p); ok {
		g.registry.recorder.Lock(&g.registry.namesMu)
		defer g.registry.namesMu.Unlock()
		g.instances.released = append(g.instances.released, t)
	}
}

// releasedInstances takes the released timers of the wanted groups.
func (r *Registry) releasedInstances(want func(string) bool) map[*instances][]*stacks.Timer {
	r.namesMu.Lock()
	defer r.namesMu.Unlock()
	all := map[*instances][]*stacks.Timer{}
	for _, g := range r.groupOrder {
		if in := g.instances; in != nil && want(g.name) {
			all[in] = in.released
			in.released = nil
		}
	}
	return all
}

// recycle frees released timers that have just been drained, but for those still in use.
func (r *Registry) recycle(released map[*instances][]*stacks.Timer, open []stacks.Open) {
	inUse := map[*stacks.Timer]bool{}
	for _, o := range open {
		inUse[o.Node.Timer] = true
	}
	r.namesMu.Lock()
	defer r.namesMu.Unlock()
	for in, timers := range released {
		for _, t := range slices.Backward(timers) { // so that they are used again in order
			if inUse[t] {
				in.released = append(in.released, t)
				continue
			}
			key := [2]string{t.Info().Name, t.Info().Title}
			in.free[key] = append(in.free[key], t)
			in.spare++
			if in.spare <= r.recorder.Limits().Names {
				r.names.Dec()
			}
		}
	}
}
