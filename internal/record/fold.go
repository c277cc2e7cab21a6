package record

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/record/clock"
	"github.com/passtime/passtime/internal/record/events"
	"github.com/passtime/passtime/internal/record/stacks"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

// A history adds up what the stacks have handed over. It holds each Total outright,
// so one group can be drained without disturbing another's.
type history struct {
	interval period // since the last drain
	lifetime period
	periods  []*period // those two, and each watch's

	// These belong to the interval alone.
	events     []events.Chunk
	totals     map[*stacks.Timer]report.Total
	groupSince map[string]time.Duration // drains of one group since the last full one

	nowCPU time.Duration // the process's CPU time
	start  time.Time
	now    time.Duration
	id     string
}

func (h *history) init(id string) {
	h.id = id
	h.interval = h.newPeriod()
	h.lifetime = h.newPeriod()
	h.periods = []*period{&h.interval, &h.lifetime}
	h.totals = map[*stacks.Timer]report.Total{}
	h.groupSince = map[string]time.Duration{}
}

// A period holds only what was touched in it, so a drain's cost does not grow
// with the registry's age.
type period struct {
	since, sinceCPU time.Duration // the history's now and nowCPU at its start
	vectors         map[*stacks.Timer]*timerVector
	nodes           map[*stacks.Node]*treeSums
	problems        map[stacks.Problem]problemSums
	goroutine       int64 // one that recorded
	concurrent      bool  // and another did too
	partial         bool  // a drain of some groups has taken rows from it

	timesOnly  bool // it takes no samples
	sampled    bool
	sampledCPU time.Duration
	peakHeap   int64
	ownPeak    int64        // passtime's part of that
	peak       []placedCost // the parts of peakHeap
}

// newPeriod returns one that starts now.
func (h *history) newPeriod() period {
	return period{
		since: h.now, sinceCPU: h.nowCPU,
		vectors: map[*stacks.Timer]*timerVector{}, nodes: map[*stacks.Node]*treeSums{}, problems: map[stacks.Problem]problemSums{},
	}
}

// programsPeak returns the peak heap without passtime's part. That is an estimate, so a remainder
// that is small beside it is unknown, which is 0.
func (p *period) programsPeak() int64 {
	if rest := p.peakHeap - p.ownPeak; rest > p.ownPeak/16 {
		return rest
	}
	return 0
}

// programsParts returns the parts of that.
func (p *period) programsParts() []placedCost {
	if p.programsPeak() == 0 {
		return nil
	}
	return p.peak
}

type treeSums struct {
	snapshot.Sums
	overflow time.Duration // the work beneath it that did not fit in the tree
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

func (p *period) vector(t *stacks.Timer) *timerVector {
	if p.vectors[t] == nil {
		p.vectors[t] = new(timerVector)
	}
	return p.vectors[t]
}

func (p *period) addProblem(key stacks.Problem, count int64, duration time.Duration) {
	p.problems[key] = problemSums{p.problems[key].count + count, p.problems[key].duration + duration}
}

func (r *Registry) fold(b *stacks.Batch) {
	if !b.Start.Equal(r.start) { // Enable has replaced the clock, before any span
		r.start = b.Start
		r.now = 0
		r.nowCPU = b.StartCPU
		for _, p := range r.periods {
			p.since = 0
			p.sinceCPU = b.StartCPU
		}
		clear(r.groupSince)
	}
	r.now = max(r.now, b.Rate.Duration(b.Now-b.Origin))
	r.nowCPU = max(r.nowCPU, b.NowCPU)
	for i := range b.Events {
		r.events = append(r.events, b.Events[i].WithoutHidden()...)
	}
	r.foldTallies(b)
	r.foldRuns(b)
	keep := r.recorder.Limits().Inputs
	if r.lifetime.sampled {
		keep *= spareCosts
	}
	for _, p := range r.periods {
		p.concurrent = p.concurrent || b.Concurrent || p.goroutine != 0 && b.Goroutine != 0 && p.goroutine != b.Goroutine
		p.goroutine = max(p.goroutine, b.Goroutine)
		for key, t := range b.Problems {
			p.addProblem(key, t.Count, b.Rate.Duration(t.Self))
		}
		for _, d := range b.Breakdowns {
			v := p.vector(d.Timer)
			v.addRecorded(d, b.Rate, keep)
			for numbered, s := range d.Slowest {
				if numbered == 0 || p != &r.interval { // which alone keeps numbered runs apart
					v.plain.slowest.Observe(b.Rate.Duration(s.Duration), string(s.Detail))
				}
			}
		}
	}
}

func sumsOf(t *stacks.Tally, rate clock.Rate) snapshot.Sums {
	ns := func(ticks int64) int64 { return int64(rate.Duration(ticks)) }
	return snapshot.Sums{
		snapshot.Count:   t.Count,
		snapshot.Self:    ns(t.Self),
		snapshot.Total:   ns(t.Self) + ns(t.Beneath),
		snapshot.Elapsed: ns(t.Elapsed),
		snapshot.Wait:    ns(t.Wait),
	}
}

// withoutInclusive drops what an ancestor in the same row counts already.
func withoutInclusive(s snapshot.Sums, drop bool) snapshot.Sums {
	if drop {
		s[snapshot.Total] = 0
		s[snapshot.Elapsed] = 0
	}
	return s
}

// foldTallies visits children before parents, which have lower IDs.
func (r *Registry) foldTallies(b *stacks.Batch) {
	nodes := slices.Collect(maps.Keys(b.Tallies))
	none := new(stacks.Tally)
	for i := 0; i < len(nodes); i++ {
		if parent := nodes[i].Parent; parent != nil && b.Tallies[parent] == nil {
			nodes = append(nodes, parent)
			b.Tallies[parent] = none
		}
	}
	slices.SortFunc(nodes, func(a, b *stacks.Node) int { return cmp.Compare(b.ID, a.ID) })
	beneath := map[*stacks.Node]int64{}
	for _, n := range nodes {
		t := b.Tallies[n]
		if *t == *none && beneath[n] == 0 {
			continue
		}
		s := sumsOf(t, b.Rate)
		s[snapshot.Total] += beneath[n]
		if n.Parent != nil {
			beneath[n.Parent] += s[snapshot.Total]
		}
		if n.Kind == stacks.Total {
			total := r.totals[n.Timer]
			total.Name = n.Timer.Info().Name
			total.Count += s[snapshot.Count]
			total.Duration += s.Time(snapshot.Elapsed)
			r.totals[n.Timer] = total
			continue
		}
		for _, p := range r.periods {
			p.addTally(n, s, b.Rate.Duration(t.Beneath), p == &r.interval)
		}
	}
}

// addTally adds a node's sums to the tree and to its timer.
func (p *period) addTally(n *stacks.Node, s snapshot.Sums, overflow time.Duration, runsApart bool) {
	if n.Kind == stacks.Path {
		node := p.node(n)
		node.Add(s)
		node.overflow += overflow
		if n.Nested {
			node.Sums[snapshot.Elapsed] -= s[snapshot.Elapsed]
		}
	}
	switch {
	case n.Timer == nil:
	case !runsApart:
		p.vector(n.Timer).plain.sums.Add(withoutInclusive(s, n.Nested))
	case !n.Numbered:
		p.vector(n.Timer).plain.sums.Add(withoutInclusive(s, n.Repeat))
	}
}

// foldRuns adds each part of a run to its vector, and to the Total of every run
// around it.
func (r *Registry) foldRuns(b *stacks.Batch) {
	var owed []map[*stacks.Run]int64 // work beneath the runs of each depth
	add := func(run *stacks.Run, part figures) {
		r.interval.vector(run.Timer).addRun(int(run.Number), part)
		if parent := run.Parent; parent != nil && part.sums[snapshot.Total] != 0 {
			for len(owed) <= int(parent.Depth) {
				owed = append(owed, map[*stacks.Run]int64{})
			}
			owed[parent.Depth][parent] += part.sums[snapshot.Total]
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
		v := r.interval.vector(t)
		v.runs = slices.Grow(v.runs, n)
	}
	for at, chunk := range b.Runs {
		b.Runs[at] = nil
		for i := range chunk {
			t := chunk[i].Tally()
			s := sumsOf(&t, b.Rate)
			add(chunk[i].Run, figures{s, snapshot.Slowest{Length: s.Time(snapshot.Elapsed), Detail: chunk[i].Detail}})
		}
	}
	for run, t := range b.Parts {
		add(run, figures{sums: sumsOf(t, b.Rate)})
	}
	for depth := len(owed) - 1; depth >= 0; depth-- {
		for run, work := range owed[depth] {
			add(run, figures{sums: snapshot.Sums{snapshot.Total: work}})
		}
	}
}

// resetGroups forgets the interval's rows and tree nodes in the groups.
func (r *Registry) resetGroups(want func(string) bool) {
	for t, v := range r.interval.vectors {
		if want(t.Info().Group) {
			r.recorder.Release(int(v.whole().sums[snapshot.Count]-v.plain.sums[snapshot.Count]), 0)
			t.Reset()
			r.interval.partial = true
			delete(r.interval.vectors, t)
		}
	}
	maps.DeleteFunc(r.interval.nodes, func(n *stacks.Node, _ *treeSums) bool { return want(n.Group()) })
	r.interval.peak = slices.DeleteFunc(slices.Clone(r.interval.peak), func(c placedCost) bool { return want(c.node.Group()) })
}

// resetRest forgets the part of the interval that belongs to no group.
func (r *Registry) resetRest() {
	for _, chunk := range r.events {
		r.recorder.Release(0, int(chunk.Shown))
	}
	r.interval = r.newPeriod()
	r.events = nil
	r.totals = map[*stacks.Timer]report.Total{}
	clear(r.groupSince)
}
