package book

import (
	"sync/atomic"

	"github.com/passtime/passtime/internal/engine"
)

// A nameCache saves most of the cost of a map lookup. A slot keeps the first timer
// that it is given, so that in steady state it is only read.
type nameCache [512]atomic.Pointer[engine.Timer]

// Find returns the group's timer of that name, or nil.
func (g *Group) Find(name string) *engine.Timer {
	var slot *atomic.Pointer[engine.Timer]
	if n := len(name); n > 0 && g.cache != nil {
		sample := uint32(name[0]) | uint32(name[n/4])<<8 | uint32(name[n/2])<<16 | uint32(name[n-1])<<24
		slot = &g.cache[(sample+uint32(n))*0x9E3779B1>>23]
		if t := slot.Load(); t != nil && t.Info().Name == name {
			return t
		}
	}
	t, _ := g.timers.Load(name)
	if t != nil && slot != nil && slot.Load() == nil {
		slot.Store(t)
	}
	return t
}
