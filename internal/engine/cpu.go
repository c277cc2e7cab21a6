package engine

import (
	"time"

	"github.com/passtime/passtime/internal/clock"
	"github.com/passtime/passtime/report"
)

const (
	// shortInterval is brief enough that the thread almost surely ran throughout.
	shortInterval = 50 * time.Microsecond
	// auditEvery bounds how much time is taken on that trust between readings.
	auditEvery = time.Millisecond
	// wholeShare is a systemShare of 100%.
	wholeShare = 1 << 10
)

// A cpuMeter apportions a pinned thread's CPU time to frames. Reading the
// thread's clock costs as much as fifty spans, so a short interval is charged
// its wall time, and a long one what is left of the next reading.
type cpuMeter struct {
	pinned   bool
	stale    bool // another goroutine made the last transition
	orphaned bool // and ended the frame that pinned; the owner must unpin

	thread int // for telling whether an orphan has exited

	last         int64 // the tick of the last transition
	short, audit int64 // the constants above, in ticks
	trusted      int64 // the ticks in short intervals since the last reading
	// balance is the CPU time read less the CPU time charged, in ticks. It is
	// negative after a reading if short intervals were charged too much.
	balance     int64
	debt        int64 // that excess, to be withheld from the next intervals
	systemShare int64

	rate               clock.Rate
	reading            time.Duration
	splitAt, user, sys time.Duration // the reading at the last split, and that split
}

// stepCPU charges the top frame for the interval that ends at the last transition.
func (s *stack) stepCPU(byOwner bool) {
	m := &s.cpu
	wall := s.last - m.last
	m.last = s.last
	f := s.top()
	charged := f != nil && f.flags&metered != 0 && f.id > s.waitID
	if !byOwner || m.stale {
		if charged {
			s.e.addProblem(report.CPUUnmeasured, s.timerOf(f), 1, wall)
		}
		if m.stale = !byOwner; byOwner {
			m.reading, _ = clock.ThreadCPU()
			m.trusted, m.balance, m.debt = 0, 0, 0
			s.unpinIfOrphaned()
		}
		return
	}
	var used int64
	if m.trusted += wall; wall >= m.short || m.trusted >= m.audit {
		used = m.read(wall)
	} else {
		repaid := min(m.debt, wall)
		m.debt, used = m.debt-repaid, wall-repaid
		m.balance -= used
	}
	if charged {
		f.cpu += used
		f.system += used * m.systemShare / wholeShare
	}
}

// read returns the CPU time of an interval, from the thread's clock.
func (m *cpuMeter) read(wall int64) int64 {
	now, _ := clock.ThreadCPU()
	m.balance += m.rate.Ticks(now - m.reading)
	m.reading, m.trusted = now, 0
	if now-m.splitAt >= auditEvery {
		m.split()
	}
	used := max(0, min(m.balance, wall))
	// The reading itself takes time that lies after the interval, so a little
	// credit carries over. More than that would be charged to the wrong frame.
	m.balance = min(m.balance-used, m.short)
	m.debt = max(0, -m.balance)
	return used
}

// split follows the kernel's division of the thread's recent time.
func (m *cpuMeter) split() {
	user, sys := clock.ThreadSplit()
	if sum := user - m.user + sys - m.sys; sum > 0 {
		m.systemShare = min(max(0, int64((sys-m.sys)*wholeShare/sum)), wholeShare)
	}
	m.splitAt, m.user, m.sys = m.reading, user, sys
}
