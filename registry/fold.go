package registry

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/passtime/passtime/internal"
	"github.com/passtime/passtime/internal/stacks"
	"github.com/passtime/passtime/report"
)

// A history adds up what the stacks have handed over. It holds each Total outright,
// so one group can be drained without disturbing another's.
type history struct {
	interval period // since the last drain
	lifetime period

	// These belong to the interval alone.
	events     []stacks.EventChunk
	totals     map[*stacks.Timer]report.Total
	since      time.Duration            // the last full drain
	groupSince map[string]time.Duration // later drains of one group

	// The process's CPU time: at start, at the last full drain, and now.
	startCPU, sinceCPU, nowCPU time.Duration
	sampler                    internal.Sampler

	start time.Time
	now   time.Duration
	id    string
}

func newHistory() history {
	return history{interval: newPeriod(), lifetime: newPeriod(), totals: map[*stacks.Timer]report.Total{}, groupSince: map[string]time.Duration{}}
}

// A period holds only what was touched in it, so a drain's cost does not grow
// with the registry's age.
type period struct {
	vectors    map[*stacks.Timer]*timerVector
	nodes      map[*stacks.Node]*treeSums
	problems   map[stacks.Problem]problemSums
	goroutine  int64 // one that recorded
	concurrent bool  // and another did too
	sampled    bool
	sampledCPU time.Duration
}

func newPeriod() period {
	return period{vectors: map[*stacks.Timer]*timerVector{}, nodes: map[*stacks.Node]*treeSums{}, problems: map[stacks.Problem]problemSums{}}
}

type treeSums struct {
	sums
	spilled time.Duration // the work beneath it that did not fit in the tree
}

type problemSums struct {
	count    int64
	duration time.Duration
}

func (p *period) node(n *stacks.Node) *treeSums {
	if p.nodes[n] == nil {
		p.nodes[n] = new(treeSums)
	}
	return p.nodes[n]
}

// touch returns the vector of t, which now has something in both periods.
func (r *Registry) touch(t *stacks.Timer) *timerVector {
	v := r.interval.vectors[t]
	if v == nil {
		r.namesMu.Lock()
		v = r.vectors[t]
		r.namesMu.Unlock()
		r.interval.vectors[t], r.lifetime.vectors[t] = v, v
	}
	return v
}

func (r *Registry) fold(b *stacks.Batch) {
	if !b.Start.Equal(r.start) { // Enable has replaced the clock, before any span
		r.start, r.now, r.since = b.Start, 0, 0
		r.startCPU, r.sinceCPU, r.nowCPU = b.StartCPU, b.StartCPU, b.StartCPU
		clear(r.groupSince)
	}
	r.now = max(r.now, b.Rate.Duration(b.Now-b.Origin))
	r.nowCPU, r.events = max(r.nowCPU, b.NowCPU), append(r.events, b.Events...)
	for _, p := range []*period{&r.interval, &r.lifetime} {
		p.concurrent = p.concurrent || b.Concurrent || p.goroutine != 0 && b.Goroutine != 0 && p.goroutine != b.Goroutine
		p.goroutine = max(p.goroutine, b.Goroutine)
		for key, t := range b.Problems {
			p.problems[key] = problemSums{p.problems[key].count + t.Count, p.problems[key].duration + b.Rate.Duration(t.Self)}
		}
	}
	r.foldTallies(b)
	r.foldRuns(b)
	for _, row := range b.Breakdowns {
		v, keep := r.touch(row.Timer), r.recorder.Limits().Inputs
		if r.lifetime.sampled || r.sampler != nil {
			keep *= spareCosts
		}
		for _, d := range v.breakdowns() {
			d.addRow(row, b.Rate, keep)
		}
		for numbered, s := range row.Slowest {
			d, detail := b.Rate.Duration(s.Duration), string(s.Detail)
			if v.lifetime.observe(d, detail); numbered == 0 {
				v.plain.observe(d, detail)
			}
		}
	}
}

// foldTallies visits children before parents, which have lower IDs.
func (r *Registry) foldTallies(b *stacks.Batch) {
	nodes, none := slices.Collect(maps.Keys(b.Tallies)), new(stacks.Tally)
	for i := 0; i < len(nodes); i++ {
		if parent := nodes[i].Parent; parent != nil && b.Tallies[parent] == nil {
			nodes, b.Tallies[parent] = append(nodes, parent), none
		}
	}
	slices.SortFunc(nodes, func(a, b *stacks.Node) int { return cmp.Compare(b.ID, a.ID) })
	beneath := map[*stacks.Node]time.Duration{}
	for _, n := range nodes {
		t := b.Tallies[n]
		if *t == *none && beneath[n] == 0 {
			continue
		}
		s, spilled := sumsOf(t, b.Rate), b.Rate.Duration(t.Beneath)
		switch n.Kind {
		case stacks.Total:
			old := r.totals[n.Timer]
			r.totals[n.Timer] = report.Total{Name: n.Timer.Info().Name, Count: old.Count + s.count, Duration: old.Duration + s.elapsed}
			continue
		case stacks.Path:
			s.total += beneath[n]
			inTree := s
			if n.Nested {
				inTree.elapsed = 0
			}
			for _, node := range []*treeSums{r.interval.node(n), r.lifetime.node(n)} {
				node.add(inTree)
				node.spilled += spilled
			}
			if n.Parent == nil {
				continue
			}
			beneath[n.Parent] += s.total
		}
		v := r.touch(n.Timer)
		if v.lifetime.add(s.withoutInclusive(n.Nested)); !n.Numbered {
			v.plain.add(s.withoutInclusive(n.Repeat))
		}
	}
}

// foldRuns adds each part of a run to its vector, and to the Total of every run
// around it.
func (r *Registry) foldRuns(b *stacks.Batch) {
	var owed []map[*stacks.Run]time.Duration // work beneath the runs of each depth
	add := func(run *stacks.Run, part row) {
		v := r.touch(run.Timer)
		v.addRun(int(run.Number), part)
		if parent := run.Parent; parent != nil && part.total != 0 {
			for len(owed) <= int(parent.Depth) {
				owed = append(owed, map[*stacks.Run]time.Duration{})
			}
			owed[parent.Depth][parent] += part.total
		}
	}
	// With room made first, a million runs are not copied again and again.
	ended := map[*stacks.Timer]int{}
	for _, chunk := range b.Runs {
		for i := range chunk {
			ended[chunk[i].Run.Timer]++
		}
	}
	for t, n := range ended {
		v := r.touch(t)
		v.runs = slices.Grow(v.runs, n)
	}
	for at, chunk := range b.Runs {
		b.Runs[at] = nil
		for i := range chunk {
			t := chunk[i].Tally()
			s := sumsOf(&t, b.Rate)
			add(chunk[i].Run, row{s, s.elapsed, chunk[i].Detail})
		}
	}
	for run, t := range b.Parts {
		add(run, row{sums: sumsOf(t, b.Rate)})
	}
	for depth := len(owed) - 1; depth >= 0; depth-- {
		for run, work := range owed[depth] {
			add(run, row{sums: sums{total: work}})
		}
	}
}

// resetGroups forgets the interval's rows and tree nodes in the groups.
func (r *Registry) resetGroups(want func(string) bool) {
	for t, v := range r.interval.vectors {
		if want(t.Info().Group) {
			r.recorder.Release(v.reset(), 0)
			delete(r.interval.vectors, t)
		}
	}
	maps.DeleteFunc(r.interval.nodes, func(n *stacks.Node, _ *treeSums) bool { return want(n.Group()) })
}

// resetRest forgets the part of the interval that belongs to no group.
func (r *Registry) resetRest() {
	for _, chunk := range r.events {
		r.recorder.Release(0, chunk.Len())
	}
	r.interval, r.events, r.since, r.sinceCPU = newPeriod(), nil, r.now, r.nowCPU
	r.totals = map[*stacks.Timer]report.Total{}
	clear(r.groupSince)
}
