package record

import (
	"math"

	"github.com/puzpuzpuz/xsync/v3"
	"go.uber.org/atomic"

	"github.com/passtime/passtime/internal/record/stacks"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

type statKey struct{ group, name string }

// A statsRead says which value of a statistic is read.
type statsRead int

const (
	sinceDrain statsRead = iota
	resetting
	ever
)

func (r *Registry) statsOf(v *reading) statsRead {
	switch {
	case v.drains:
		return resetting
	case v.period == &r.interval:
		return sinceDrain
	}
	return ever
}

// A statistic is read under readMu.
type statistic interface {
	read(statsRead) (st report.Stat, touched bool)
}

// Counter returns the named counter, creating it if need be. r may be missing.
func (r *Registry) Counter(group, name, description string) *Counter {
	if r.Missing() {
		return nil
	}
	return findStat(r, r.counters, statKey{group, name}, description, func(st report.Stat) *Counter {
		return &Counter{stat: st, sum: xsync.NewCounter()}
	})
}

// Maximum returns the named maximum, creating it if need be. r may be missing.
func (r *Registry) Maximum(group, name, description string) *Maximum {
	if r.Missing() {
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
		key = statKey{snapshot.Other, snapshot.Other}
		description = "Statistics past Limits.Names"
	}
	s, ok := all.Load(key)
	if !ok {
		s = create(report.Stat{Group: key.group, Name: key.name, Description: description})
		all.Store(key, s)
		r.stats = append(r.stats, s)
	}
	return s
}

func (r *Registry) readStats(how statsRead) []report.Stat {
	r.namesMu.Lock()
	all := r.stats
	r.namesMu.Unlock()
	var out []report.Stat
	for _, s := range all {
		if st, touched := s.read(how); touched {
			out = append(out, st)
		}
	}
	return out
}

// A Counter is what registry.Counter documents.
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

func (c *Counter) read(how statsRead) (report.Stat, bool) {
	st := c.stat
	touched := c.touched.Load()
	switch how {
	case ever:
		st.Value = c.sum.Value()
		touched = touched || c.ever
	case resetting:
		touched = touched && c.touched.Swap(false)
		if !touched {
			break // an Add that is under way will be in the next
		}
		sum := c.sum.Value()
		st.Value = sum - c.drained.Swap(sum)
		c.ever = true
	default:
		st.Value = c.Value()
	}
	return st, touched || st.Value != 0
}

const unobserved = math.MinInt64

// A Maximum is what registry.Maximum documents.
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

func (m *Maximum) read(how statsRead) (report.Stat, bool) {
	st := m.stat
	switch how {
	case ever:
		st.Value = max(m.ever, m.value.Load())
	case resetting:
		st.Value = m.value.Swap(unobserved)
		m.ever = max(m.ever, st.Value)
	default:
		st.Value = m.value.Load()
	}
	return st, st.Value != unobserved
}
