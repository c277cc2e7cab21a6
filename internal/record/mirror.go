package record

import (
	"time"

	"github.com/passtime/passtime/internal/record/stacks"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

// A Mirror has the timers and the call tree of another process's registry, so that what only the
// command can work out is added to that one's snapshot by the rules of a registry.
type Mirror struct {
	registry *Registry
	of       *report.Snapshot
	timers   map[stacks.Info]*stacks.Timer
	batch    stacks.Batch
}

// NewMirror returns one for the registry that took s.
func NewMirror(s *report.Snapshot) *Mirror {
	r := New()
	r.Enable(Wish{On: true}, Options{Limits: stacks.Limits{Inputs: s.InputLimit}})
	for _, g := range s.Groups {
		r.builtinGroup(g.Name, g.Title)
	}
	return &Mirror{r, s, map[stacks.Info]*stacks.Timer{}, stacks.Batch{Rate: 1, Tallies: map[*stacks.Node]*stacks.Tally{}}}
}

// Node returns that of a timer beneath parent, or at the top of the tree if that is nil.
func (m *Mirror) Node(parent *stacks.Node, timer stacks.Info) *stacks.Node {
	timer.Builtin = timer.Name == snapshot.Other // a registry gives that name to no other timer
	if m.timers[timer] == nil {
		m.timers[timer] = m.registry.newTimer(timer)
	}
	return m.registry.recorder.Child(parent, m.timers[timer])
}

// Add adds runs at n that the other process did not add up itself.
func (m *Mirror) Add(n *stacks.Node, count int64, self, elapsed time.Duration) {
	if m.batch.Tallies[n] == nil {
		m.batch.Tallies[n] = new(stacks.Tally)
	}
	tally := m.batch.Tallies[n]
	tally.Count += count
	tally.Self += int64(self)
	tally.Elapsed += int64(elapsed)
}

// Refund takes back time that a span at n was charged after its goroutine had exited.
func (m *Mirror) Refund(n *stacks.Node, d time.Duration) { m.Add(n, 0, -d, 0) }

// Snapshot returns the other registry's, with the refunds and the samples.
func (m *Mirror) Snapshot(samples *Samples) *report.Snapshot {
	r := m.registry
	r.addSamples(samples)
	r.fold(&m.batch)
	added := r.snapshot(&reading{extent: Runs, period: &r.lifetime}, &m.batch)
	added.Cores = 0
	s := report.Merge(m.of, added)
	// A refund may be a few nanoseconds more than was charged, as the two are rounded apart.
	for i := range s.Rows {
		row := &s.Rows[i]
		row.Self = max(0, row.Self)
		row.Total = max(0, row.Total)
	}
	for i := range s.Tree {
		node := &s.Tree[i]
		node.Self = max(0, node.Self)
		node.Total = max(0, node.Total)
	}
	return s
}
