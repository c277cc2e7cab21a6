package gotrace

import (
	"cmp"
	"slices"
	"time"

	"golang.org/x/exp/trace"

	"github.com/passtime/passtime/internal/analyze/replay"
)

// A trace says which goroutine happened to hand a slot on, and which worker happened to take a job.
// In a run where a pass is faster it would be another, so those are made interchangeable.

// handoffs are the wakes at one line that may be a semaphore's.
type handoffs struct {
	edges []replay.EdgeID
	// wakers has the one of each waiter. It is nil once any has had two.
	wakers map[trace.GoID]trace.GoID
}

func (b *builder) noteHandoff(g, waker *goroutine, edge replay.EdgeID) {
	h := b.handoffs[g.block.at]
	if h == nil {
		h = &handoffs{wakers: map[trace.GoID]trace.GoID{}}
		b.handoffs[g.block.at] = h
	}
	h.edges = append(h.edges, edge)
	if before, ok := h.wakers[g.id]; ok && before != waker.id {
		h.wakers = nil
	} else if h.wakers != nil {
		h.wakers[g.id] = waker.id
	}
}

func (b *builder) poolHandoffs() {
	for _, h := range b.handoffs {
		// The stages of a pipeline wake the same neighbour again and again.
		if h.wakers == nil || len(h.edges) < 2*len(h.wakers) {
			b.graph.Pool(h.edges)
		}
	}
}

// A pool is the goroutines that one statement started together, if they have spans.
type pool struct {
	round   int
	workers []*worker
}

// A worker is one of those. A job of its is some outermost spans in a row that have one input.
type worker struct {
	// ends has the last task before each job but the first, and then the last task of the last job.
	ends  []replay.TaskID
	input int32 // of the last job
}

// noteJob follows the end of an outermost span, which began after the task before.
func (b *builder) noteJob(g *goroutine, before replay.TaskID, input int32) {
	if g.founder == nil || g.system || g.previous == replay.None {
		return
	}
	w := g.worker
	switch {
	case w == nil:
		w = &worker{ends: []replay.TaskID{g.previous}}
		g.worker = w
		p := b.poolOf(g)
		p.workers = append(p.workers, w)
	case input != 0 && input == w.input:
		w.ends[len(w.ends)-1] = g.previous
	default:
		w.ends = append(w.ends[:len(w.ends)-1], before, g.previous)
	}
	w.input = input
}

func (b *builder) poolOf(g *goroutine) *pool {
	f := g.founder
	if f.pools == nil {
		f.pools = map[*class]*pool{}
	}
	if p := f.pools[g.class]; p == nil || p.round != g.round {
		f.pools[g.class] = &pool{round: g.round}
		b.pools = append(b.pools, f.pools[g.class])
	}
	return f.pools[g.class]
}

// poolJobs lets any worker of a pool take its next job.
func (b *builder) poolJobs() {
	for _, p := range b.pools {
		if !b.sharesJobs(p) {
			continue
		}
		type end struct {
			at   time.Duration
			task replay.TaskID
		}
		var ends []end
		for _, w := range p.workers {
			for _, id := range w.ends {
				if t := b.graph.Task(id); t.Next != replay.None {
					ends = append(ends, end{t.End(), id})
				}
			}
		}
		slices.SortFunc(ends, func(x, y end) int { return cmp.Compare(x.at, y.at) })
		edges := make([]replay.EdgeID, len(ends))
		for i, e := range ends {
			edges[i] = b.graph.Detach(e.task)
		}
		b.graph.Pool(edges)
	}
}

// sharesJobs reports whether the workers took their jobs from one queue. If so, none ran out
// while another still had one to start.
func (b *builder) sharesJobs(p *pool) bool {
	const slack = time.Millisecond
	var lastStart, firstStop time.Duration
	jobs := 0
	for i, w := range p.workers {
		n := len(w.ends)
		jobs += n
		if stop := b.graph.Task(w.ends[n-1]).End(); i == 0 || stop < firstStop {
			firstStop = stop
		}
		if n > 1 {
			lastStart = max(lastStart, b.graph.Task(w.ends[n-2]).End())
		}
	}
	return len(p.workers) > 1 && jobs > len(p.workers) && lastStart <= firstStop+slack
}
