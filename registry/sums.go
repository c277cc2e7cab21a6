package registry

import (
	"time"

	"github.com/passtime/passtime/internal/clock"
	"github.com/passtime/passtime/internal/stacks"
	"github.com/passtime/passtime/report"
)

// sums holds the quantities that add up, as report.Row defines them. This file is
// the only one in the package that lists them.
//
// They are in nanoseconds, converted once, so that a number never changes as the
// clock's rate is refined.
type sums struct {
	count                                    int64
	self, total, elapsed, wait, user, system time.Duration
	allocated                                int64
}

func sumsOf(t *stacks.Tally, rate clock.Rate) sums {
	self := rate.Duration(t.Self)
	return sums{count: t.Count, self: self, total: self + rate.Duration(t.Beneath), elapsed: rate.Duration(t.Elapsed), wait: rate.Duration(t.Wait)}
}

func (s *sums) add(o sums) {
	*s = sums{
		s.count + o.count, s.self + o.self, s.total + o.total, s.elapsed + o.elapsed, s.wait + o.wait,
		s.user + o.user, s.system + o.system, s.allocated + o.allocated,
	}
}

func (s *sums) row() report.Row {
	return report.Row{Count: s.count, Self: s.self, Total: s.total, Elapsed: s.elapsed, Wait: s.wait, User: s.user, System: s.system, Allocated: s.allocated}
}

func (s *sums) node() report.Node {
	return report.Node{Count: s.count, Self: s.self, Total: s.total, Elapsed: s.elapsed, Wait: s.wait, User: s.user, System: s.system, Allocated: s.allocated}
}

// withoutInclusive drops what an ancestor in the same row counts already.
func (s sums) withoutInclusive(drop bool) sums {
	if drop {
		s.total, s.elapsed = 0, 0
	}
	return s
}
