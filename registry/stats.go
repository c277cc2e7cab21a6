package registry

import "github.com/passtime/passtime/internal/record"

// A Counter is a statistic that adds up. It counts whether timing is on or off,
// and is striped so that workers don't contend. A nil or zero Counter counts nothing.
type Counter record.Counter

// Counter returns the named counter, creating it if need be. The first
// description stays.
func (r *Registry) Counter(group, name, description string) *Counter {
	return (*Counter)(r.engine().Counter(group, name, description))
}

// Add adds n. As in LLVM, adding zero does not put the counter in the report.
func (c *Counter) Add(n int64) { (*record.Counter)(c).Add(n) }

// Value returns the sum since the last drain.
func (c *Counter) Value() int64 { return (*record.Counter)(c).Value() }

// A Maximum is a statistic that keeps the largest value that it has seen, whether
// timing is on or off. A nil or zero Maximum keeps nothing.
type Maximum record.Maximum

// Maximum returns the named maximum, creating it if need be. The first
// description stays.
func (r *Registry) Maximum(group, name, description string) *Maximum {
	return (*Maximum)(r.engine().Maximum(group, name, description))
}

// Observe raises the maximum to n, if it is lower.
func (m *Maximum) Observe(n int64) { (*record.Maximum)(m).Observe(n) }

// Value returns the largest value observed since the last drain, or 0.
func (m *Maximum) Value() int64 { return (*record.Maximum)(m).Value() }
