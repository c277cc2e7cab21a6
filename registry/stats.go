package registry

import "github.com/passtime/passtime/internal/book"

// A Counter is a statistic that adds up. It counts whether timing is on or off,
// and is striped so that workers don't contend. A nil Counter counts nothing.
type Counter book.Counter

// A Maximum is a statistic that keeps the largest value that it has seen, whether
// timing is on or off. A nil Maximum keeps nothing.
type Maximum book.Maximum

// Counter returns the named counter, creating it if need be. The first
// description stays.
func (r *Registry) Counter(group, name, description string) *Counter {
	return (*Counter)(r.book().Counter(group, name, description))
}

// Maximum returns the named maximum, creating it if need be. The first
// description stays.
func (r *Registry) Maximum(group, name, description string) *Maximum {
	return (*Maximum)(r.book().Maximum(group, name, description))
}

// Add adds n. As in LLVM, adding zero does not put the counter in the report.
func (c *Counter) Add(n int64) { (*book.Counter)(c).Add(n) }

// Value returns the sum since the last drain.
func (c *Counter) Value() int64 { return (*book.Counter)(c).Value() }

// Observe raises the maximum to n, if it is lower.
func (m *Maximum) Observe(n int64) { (*book.Maximum)(m).Observe(n) }

// Value returns the largest value observed since the last drain, or 0.
func (m *Maximum) Value() int64 { return (*book.Maximum)(m).Value() }
