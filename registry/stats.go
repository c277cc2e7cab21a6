package registry

import (
	"math"

	"github.com/puzpuzpuz/xsync/v3"
	"go.uber.org/atomic"

	"github.com/passtime/passtime/internal/record/stacks"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

type statKey struct{ group, name string }

// A statistic is read under readMu.
type statistic interface {
	read(view) (st report.Stat, touched bool)
}

// Counter returns the named counter, creating it if need be. The first
// description stays.
func (r *Registry) Counter(group, name, description string) *Counter {
	if r.missing() {
		return nil
	}
	return findStat(r, r.counters, statKey{group, name}, description, func(st report.Stat) *Counter {
		return &Counter{stat: st, sum: xsync.NewCounter()}
	})
}

// Maximum returns the named maximum, creating it if need be. The first
// description stays.
func (r *Registry) Maximum(group, name, description string) *Maximum {
	if r.missing() {
		return nil
	}
	return findStat(r, r.maxima, statKey{group, name}, description, func(st report.Stat) *Maximum {
		st.Maximum = true
		m := &Maximum{stat: st, ever: unobserved}
		m.value.Store(unobserved)
		return m
	})
}

func findStat[S statistic](r *Registry, all *xsync.MapOf[statKey, S], key statKey, description string, create func(report.Stat) S) S {
	if s, ok := all.Load(key); ok {
		return s
	}
	defer r.recorder.Pause().Resume()
	r.namesMu.Lock()
	defer r.namesMu.Unlock()
	if r.recorder.Keep(&key.group, &key.name, &description) {
		r.recorder.Problem(stacks.LimitNameLength, nil)
	}
	if _, ok := all.Load(key); !ok && len(r.stats) >= r.recorder.Limits().Names {
		r.recorder.Problem(stacks.LimitNames, nil)
		key, description = statKey{snapshot.Other, snapshot.Other}, "Statistics past Limits.Names"
	}
	s, ok := all.Load(key)
	if !ok {
		s = create(report.Stat{Group: key.group, Name: key.name, Description: description})
		all.Store(key, s)
		r.stats = append(r.stats, s)
	}
	return s
}

func (r *Registry) readStats(v view) []report.Stat {
	r.namesMu.Lock()
	all := r.stats
	r.namesMu.Unlock()
	var out []report.Stat
	for _, s := range all {
		if st, touched := s.read(v); touched {
			out = append(out, st)
		}
	}
	return out
}

// A Counter is a statistic that adds up. It counts whether timing is on or off,
// and is striped so that workers don't contend. A nil or zero Counter counts nothing.
type Counter struct {
	// A drain only moves the zero, so no Add is lost. This field is first, to be
	// aligned on 32-bit systems.
	drained atomic.Int64
	sum     *xsync.Counter
	touched atomic.Bool // since the last drain
	ever    bool
	stat    report.Stat
}

// Add adds n. As in LLVM, adding zero does not put the counter in the report.
func (c *Counter) Add(n int64) {
	if c == nil || c.sum == nil || n == 0 {
		return
	}
	c.sum.Add(n)
	if !c.touched.Load() {
		c.touched.Store(true)
	}
}

// Value returns the sum since the last drain.
func (c *Counter) Value() int64 {
	if c == nil || c.sum == nil {
		return 0
	}
	drained := c.drained.Load()
	return c.sum.Value() - drained
}

func (c *Counter) read(v view) (report.Stat, bool) {
	st, touched := c.stat, c.touched.Load()
	switch v {
	case lifetimeView:
		st.Value, touched = c.sum.Value(), touched || c.ever
	case drainView, flushView:
		touched = touched && c.touched.Swap(false)
		if !touched {
			break // an Add that is under way will be in the next
		}
		sum := c.sum.Value()
		st.Value, c.ever = sum-c.drained.Swap(sum), c.ever || touched
	default:
		st.Value = c.Value()
	}
	return st, touched || st.Value != 0
}

const unobserved = math.MinInt64

// A Maximum is a statistic that keeps the largest value that it has seen, whether
// timing is on or off. A nil or zero Maximum keeps nothing.
type Maximum struct {
	value atomic.Int64 // first, to be aligned on 32-bit systems
	ever  int64        // the largest drained
	stat  report.Stat
}

// Observe raises the maximum to n, if it is lower.
func (m *Maximum) Observe(n int64) {
	for m != nil && m.stat.Maximum {
		if old := m.value.Load(); n <= old || m.value.CompareAndSwap(old, n) {
			return
		}
	}
}

// Value returns the largest value observed since the last drain, or 0.
func (m *Maximum) Value() int64 {
	if m != nil {
		if v := m.value.Load(); v != unobserved {
			return v
		}
	}
	return 0
}

func (m *Maximum) read(v view) (report.Stat, bool) {
	st := m.stat
	switch v {
	case lifetimeView:
		st.Value = max(m.ever, m.value.Load())
	case drainView, flushView:
		st.Value = m.value.Swap(unobserved)
		m.ever = max(m.ever, st.Value)
	default:
		st.Value = m.value.Load()
	}
	return st, st.Value != unobserved
}
