package book

import (
	"sync"
	"time"

	"github.com/passtime/passtime/internal/clock"
	"github.com/passtime/passtime/internal/engine"
	"github.com/passtime/passtime/report"
)

// The ledger adds up the engine's harvests. It holds nanoseconds, converted
// once, so a number never changes as the clock's rate is refined. It holds each
// Total outright, so one group can be drained without disturbing another's.
type ledger struct {
	ledgerMu sync.Mutex
	interval account // since the last drain
	lifetime account

	// These belong to the interval alone.
	runs       map[*engine.Run]*row
	events     []engine.EventChunk
	totals     map[*engine.Timer]report.Total
	since      time.Duration            // the last full drain
	groupSince map[string]time.Duration // later drains of one group

	start time.Time
	now   time.Duration
	id    string
}

func (l *ledger) init() {
	l.interval, l.lifetime = newAccount(), newAccount()
	l.runs, l.totals, l.groupSince = map[*engine.Run]*row{}, map[*engine.Timer]report.Total{}, map[string]time.Duration{}
}

type account struct {
	rows       map[*engine.Timer]*row
	nodes      []treeSums // by ID
	problems   map[report.Problem]report.Problem
	goroutine  int64
	concurrent bool
}

func newAccount() account {
	return account{rows: map[*engine.Timer]*row{}, problems: map[report.Problem]report.Problem{}}
}

type sums struct {
	count                                    int64
	self, total, elapsed, wait, user, system time.Duration
}

func (s *sums) add(o sums) {
	*s = sums{s.count + o.count, s.self + o.self, s.total + o.total, s.elapsed + o.elapsed, s.wait + o.wait, s.user + o.user, s.system + o.system}
}

// withoutInclusive drops what an ancestor in the same row counts already.
func (s sums) withoutInclusive(drop bool) sums {
	if drop {
		s.total, s.elapsed = 0, 0
	}
	return s
}

func timesOf(rate clock.Rate, self, wait, cpu, system int64) sums {
	return sums{self: rate.Duration(self), wait: rate.Duration(wait), user: rate.Duration(cpu - system), system: rate.Duration(system)}
}

type treeSums struct {
	sums
	spilled time.Duration
}

type row struct {
	sums
	max     time.Duration
	slowest string
}

func (r *row) observe(d time.Duration, detail []byte) {
	if d > r.max || d == r.max && r.slowest == "" {
		r.max, r.slowest = d, string(detail)
	}
}

func rowOf[K comparable](rows map[K]*row, key K) *row {
	r := rows[key]
	if r == nil {
		r = new(row)
		rows[key] = r
	}
	return r
}

func (l *ledger) fold(h *engine.Harvest) {
	if !h.Start.Equal(l.start) { // Enable has replaced the clock, before any span
		l.start, l.now, l.since = h.Start, 0, 0
		clear(l.groupSince)
	}
	l.now = max(l.now, h.Rate.Duration(h.Now-h.Origin))
	l.events = append(l.events, h.Events...)
	for _, a := range []*account{&l.interval, &l.lifetime} {
		a.nodes = append(a.nodes, make([]treeSums, len(h.Nodes)-len(a.nodes))...)
		a.concurrent = a.concurrent || h.Concurrent || a.goroutine != 0 && h.Goroutine != 0 && a.goroutine != h.Goroutine
		a.goroutine = max(a.goroutine, h.Goroutine)
		for _, p := range h.Problems {
			key := report.Problem{Kind: p.Kind, Group: p.Group, Name: p.Name}
			p.Count, p.Duration = p.Count+a.problems[key].Count, p.Duration+a.problems[key].Duration
			a.problems[key] = p
		}
	}
	l.foldTallies(h)
	l.foldRuns(h)
	for key, s := range h.Slowest {
		d := h.Rate.Duration(s.Duration)
		rowOf(l.lifetime.rows, key.Timer).observe(d, s.Detail)
		if !key.Numbered {
			rowOf(l.interval.rows, key.Timer).observe(d, s.Detail)
		}
	}
}

// foldTallies visits children before parents, which have lower IDs.
func (l *ledger) foldTallies(h *engine.Harvest) {
	beneath := make([]time.Duration, len(h.Tallies))
	for id := len(h.Tallies) - 1; id >= 0; id-- {
		n, t := h.Nodes[id], &h.Tallies[id]
		if *t == (engine.Tally{}) && beneath[id] == 0 {
			continue
		}
		s := timesOf(h.Rate, t.Self, t.Wait, t.CPU, t.System)
		s.count, s.elapsed = t.Count, h.Rate.Duration(t.Elapsed)
		spilled := h.Rate.Duration(t.Spilled)
		switch n.Kind {
		case engine.Total:
			old := l.totals[n.Timer]
			l.totals[n.Timer] = report.Total{Name: n.Timer.Info().Name, Count: old.Count + s.count, Duration: old.Duration + s.elapsed}
			continue
		case engine.Spill:
			s.total = spilled
		case engine.Path:
			s.total = s.self + spilled + beneath[id]
			inTree := s
			if n.Nested {
				inTree.elapsed = 0
			}
			for _, node := range []*treeSums{&l.interval.nodes[id], &l.lifetime.nodes[id]} {
				node.add(inTree)
				node.spilled += spilled
			}
			if n.Parent == nil {
				continue
			}
			beneath[n.Parent.ID] += s.total
		}
		rowOf(l.lifetime.rows, n.Timer).add(s.withoutInclusive(n.Nested))
		if !n.Numbered {
			rowOf(l.interval.rows, n.Timer).add(s.withoutInclusive(n.Repeat))
		}
	}
}

func (l *ledger) foldRuns(h *engine.Harvest) {
	var owed []map[*engine.Run]time.Duration // work beneath the runs of each depth
	add := func(run *engine.Run, s sums) *row {
		r := rowOf(l.runs, run)
		r.add(s)
		if parent := run.Parent; parent != nil && s.total != 0 {
			for len(owed) <= int(parent.Depth) {
				owed = append(owed, map[*engine.Run]time.Duration{})
			}
			owed[parent.Depth][parent] += s.total
		}
		return r
	}
	for _, chunk := range h.Runs {
		for _, e := range chunk {
			var x engine.RunExtra
			if e.Extra != nil {
				x = *e.Extra
			}
			s := timesOf(h.Rate, e.Self, x.Wait, x.CPU, x.System)
			s.count, s.total, s.elapsed = 1, s.self, h.Rate.Duration(e.Duration)
			r := add(e.Run, s)
			r.max, r.slowest = s.elapsed, e.Detail
		}
	}
	for run, p := range h.Parts {
		s := timesOf(h.Rate, p.Self, p.Wait, p.CPU, p.System)
		if s.total = s.self + h.Rate.Duration(p.Beneath); s != (sums{}) {
			add(run, s)
		}
	}
	for depth := len(owed) - 1; depth >= 0; depth-- {
		for run, work := range owed[depth] {
			add(run, sums{total: work})
		}
	}
}

// resetGroups forgets the interval's rows and tree nodes in the groups.
func (l *ledger) resetGroups(e *engine.Engine, nodes []*engine.Node, want func(string) bool) {
	for t := range l.interval.rows {
		if want(t.Info().Group) {
			delete(l.interval.rows, t)
		}
	}
	for t := range l.lifetime.rows {
		if want(t.Info().Group) {
			t.ResetMax()
		}
	}
	for _, n := range nodes[1:] {
		if want(n.Timer.Info().Group) {
			l.interval.nodes[n.ID] = treeSums{}
		}
	}
	kept, ended := map[*engine.Run]*row{}, 0 // a new map, since a map never shrinks
	for run, r := range l.runs {
		if want(run.Timer.Info().Group) {
			ended += int(r.count)
		} else {
			kept[run] = r
		}
	}
	l.runs = kept
	e.Release(ended, 0)
}

// resetRest forgets the part of the interval that belongs to no group.
func (l *ledger) resetRest(e *engine.Engine) {
	for _, chunk := range l.events {
		e.Release(0, chunk.Len())
	}
	l.interval, l.events, l.since = newAccount(), nil, l.now
	l.totals = map[*engine.Timer]report.Total{}
	clear(l.groupSince)
}
