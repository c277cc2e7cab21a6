package book

import (
	"math"
	"sync"

	"github.com/puzpuzpuz/xsync/v3"
	"go.uber.org/atomic"

	"github.com/passtime/passtime/internal/engine"
	"github.com/passtime/passtime/report"
)

type statKey struct{ group, name string }

type statistics struct {
	counters *xsync.MapOf[statKey, *Counter]
	maxima   *xsync.MapOf[statKey, *Maximum]

	statsMu sync.Mutex
	stats   []statistic
}

func (st *statistics) init() {
	st.counters, st.maxima = xsync.NewMapOf[statKey, *Counter](), xsync.NewMapOf[statKey, *Maximum]()
}

// A statistic is read under ledgerMu.
type statistic interface {
	read(view) (st report.Stat, touched bool)
}

// Counter returns the named counter. The first description given stays.
func (r *Registry) Counter(group, name, description string) *Counter {
	return findStat(r, r.counters, statKey{group, name}, description, func(st report.Stat) *Counter {
		return &Counter{stat: st, sum: xsync.NewCounter()}
	})
}

// Maximum returns the named maximum. The first description given stays.
func (r *Registry) Maximum(group, name, description string) *Maximum {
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
	r.statsMu.Lock()
	defer r.statsMu.Unlock()
	owned := statKey{r.own(key.group), r.own(key.name)}
	if owned != key || len(r.fit(description)) < len(description) {
		r.engine.Problem(report.LimitNameLength, nil)
	}
	if _, ok := all.Load(owned); !ok && len(r.stats) >= r.engine.Limits().Names {
		r.engine.Problem(report.LimitNames, nil)
		owned, description = statKey{engine.Other, engine.Other}, "Statistics past Limits.Names"
	}
	s, ok := all.Load(owned)
	if !ok {
		s = create(report.Stat{Group: owned.group, Name: owned.name, Description: r.own(description)})
		all.Store(owned, s)
		r.stats = append(r.stats, s)
	}
	return s
}

func (r *Registry) reportStats(v view) []report.Stat {
	r.statsMu.Lock()
	all := r.stats
	r.statsMu.Unlock()
	var out []report.Stat
	for _, s := range all {
		if st, touched := s.read(v); touched {
			out = append(out, st)
		}
	}
	return out
}

// A Counter is a striped sum. A drain only moves its zero, so no Add is lost.
type Counter struct {
	drained atomic.Int64 // first, to be aligned on 32-bit systems
	sum     *xsync.Counter
	touched atomic.Bool // since the last drain
	ever    bool
	stat    report.Stat
}

// Add adds n.
func (c *Counter) Add(n int64) {
	if c == nil || n == 0 {
		return
	}
	c.sum.Add(n)
	if !c.touched.Load() {
		c.touched.Store(true)
	}
}

// Value returns the sum since the last drain.
func (c *Counter) Value() int64 {
	if c == nil {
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
	case drainView:
		touched = c.touched.Swap(false)
		sum := c.sum.Value()
		st.Value, c.ever = sum-c.drained.Swap(sum), c.ever || touched
	default:
		st.Value = c.Value()
	}
	return st, touched || st.Value != 0
}

const unobserved = math.MinInt64

// A Maximum is the largest value observed. It is written only when it grows.
type Maximum struct {
	value atomic.Int64 // first, to be aligned on 32-bit systems
	ever  int64        // the largest drained
	stat  report.Stat
}

// Observe raises the maximum to n.
func (m *Maximum) Observe(n int64) {
	for m != nil {
		if old := m.value.Load(); n <= old || m.value.CompareAndSwap(old, n) {
			return
		}
	}
}

// Value returns the maximum since the last drain, or 0 if there is none.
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
	case drainView:
		st.Value = m.value.Swap(unobserved)
		m.ever = max(m.ever, st.Value)
	default:
		st.Value = m.value.Load()
	}
	return st, st.Value != unobserved
}
