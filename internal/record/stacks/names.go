package stacks

import (
	"strings"

	"go.uber.org/atomic"

	"github.com/passtime/passtime/internal/render/clean"
)

// Keep replaces each name with a copy that fits the limit on length, and reports
// whether any was cut. The caller's may be a view of a buffer that it reuses.
func (r *Recorder) Keep(names ...*string) (cut bool) {
	for _, name := range names {
		short := clean.Cut(*name, r.Limits().NameLength)
		cut = cut || len(short) < len(*name)
		*name = strings.Clone(short)
	}
	return cut
}

// A NameCache saves most of the cost of finding a timer in a map. A slot keeps the
// first timer that it is given, so that in steady state it is only read. The zero
// value is empty.
type NameCache [512]atomic.Pointer[Timer]

func (c *NameCache) slot(name string) *atomic.Pointer[Timer] {
	n := len(name)
	if n == 0 {
		return &c[0]
	}
	sample := uint32(name[0]) | uint32(name[n/4])<<8 | uint32(name[n/2])<<16 | uint32(name[n-1])<<24
	return &c[(sample+uint32(n))*0x9E3779B1>>23]
}

// Find returns the timer of that name, or nil.
func (c *NameCache) Find(name string) *Timer {
	if t := c.slot(name).Load(); t != nil && t.info.Name == name {
		return t
	}
	return nil
}

// Add offers the timer that name led to, and returns it.
func (c *NameCache) Add(name string, t *Timer) *Timer {
	if slot := c.slot(name); t.info.Name == name && slot.Load() == nil {
		slot.Store(t)
	}
	return t
}
