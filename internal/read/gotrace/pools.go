package gotrace

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"golang.org/x/exp/trace"

	"github.com/passtime/passtime/internal/analyze/replay"
	"github.com/passtime/passtime/internal/analyze/schedule"
)

// A trace says which goroutine happened to hand a slot on, and which worker happened to take a job.
// In a run where a pass is faster it would be another, so those are made interchangeable.

// mostWorkers bounds the members of a cohort that one wake looks at.
const mostWorkers = 256

// A semaphore is known by the line that waits for it, and by the cohort that holds its slots if only that and its parent wait.
type semaphore struct {
	at      *site
	holders *cohort
}

// handoffs are the wakes at what may be a semaphore.
type handoffs struct {
	edges []replay.Handoff
	// wakers has the one of each waiter. It is nil once any has had two.
	wakers map[trace.GoID]trace.GoID
}

// isForSlot reports whether a wait may be one for a semaphore.
func (w *block) isForSlot(g, waker *goroutine, wakerAt *site) bool {
	// A token is sent back by one of the goroutines that wait for such tokens.
	token := w.word == "chan receive" && waker.class == g.class &&
		wakerAt != nil && strings.HasPrefix(wakerAt.operation, "runtime.chansend")
	return w.at != nil && (w.word == "chan send" || token || w.at.semaphore)
}

func (b *builder) noteHandoff(g, waker *goroutine, edge replay.EdgeID) {
	key := semaphore{at: g.block.at}
	if waker.cohort == g.cohort || waker.parent() == g {
		key.holders = waker.cohort
	}
	h := b.handoffs[key]
	if h == nil {
		h = &handoffs{wakers: map[trace.GoID]trace.GoID{}}
		b.handoffs[key] = h
	}
	waker.handedOn = key.at
	h.edges = append(h.edges, replay.Handoff{From: waker.previous, Edge: edge})
	if before, ok := h.wakers[g.id]; ok && before != waker.id {
		h.wakers = nil
	} else if h.wakers != nil {
		h.wakers[g.id] = waker.id
	}
}

func (b *builder) poolHandoffs() {
	for key, h := range b.handoffs {
		// The stages of a pipeline wake the same neighbour again and again.
		if h.wakers != nil && len(h.edges) >= 2*len(h.wakers) {
			continue
		}
		for i := 0; key.holders != nil && i < len(key.holders.exits); i++ {
			if e := key.holders.exits[i]; e.handedOn != key.at { // no one was waiting for its slot
				h.edges = append(h.edges, replay.Handoff{From: e.last, Edge: replay.None})
			}
		}
		b.graph.Pool(h.edges)
	}
}

// A pool is a cohort's part in taking jobs from a queue.
type pool struct {
	workers []*worker
	// feeder is the outsider that was last seen to send to a member, or nil.
	feeder   *goroutine
	feederAt *site
}

// A worker is a member that has had spans. A job of its is some outermost spans in a row that have one input.
type worker struct {
	// ends has the last task before each job but the first, and then the last task of the last job.
	ends  []replay.TaskID
	input int32 // of the last job
	// first is the timer that its first job began with, and varied says that a later one began with another.
	first  *timer
	varied bool
	// took says that it was seen to receive since its last job began.
	took bool
}

// noteFeeding looks in a wake for a member that receives from an outsider.
func (b *builder) noteFeeding(g, waker *goroutine) {
	receiver, sender := g, waker
	if g.block.word == "chan send" {
		receiver, sender = waker, g
	} else if g.block.reason != schedule.Channel || len(g.open) > 0 {
		return
	}
	c := receiver.cohort
	if c == nil || c == sender.cohort || sender.parent() == receiver || len(receiver.open) > 0 {
		return
	}
	c.pool.feeder = sender
	if sender == g {
		c.pool.feederAt = g.block.at
	}
	if receiver.worker != nil {
		receiver.worker.took = true
	}
}

// mayBeginJob reports whether an outermost span that a goroutine begins now can be a new job's.
// To take one, it would have had to wake a feeder that is waiting to send.
func (g *goroutine) mayBeginJob() bool {
	if g.worker == nil {
		return true
	}
	took := g.worker.took
	g.worker.took = false
	p := &g.cohort.pool
	return took || p.feeder == nil || p.feeder.state != trace.GoWaiting || p.feeder.block.at != p.feederAt
}

// noteJob follows the end of an outermost span.
func (b *builder) noteJob(g *goroutine, s *span) {
	if g.parent() == nil || g.system || g.previous == replay.None {
		return
	}
	input := b.inputOf(s)
	w := g.worker
	switch {
	case w == nil:
		w = &worker{ends: []replay.TaskID{g.previous}, first: s.timer}
		g.worker = w
		p := &g.cohort.pool
		if len(p.workers) == 1 {
			b.pools = append(b.pools, p)
		}
		p.workers = append(p.workers, w)
	case !s.mayBeginJob, input != 0 && input == w.input:
		w.ends[len(w.ends)-1] = g.previous
	default:
		w.ends = append(w.ends[:len(w.ends)-1], s.before, g.previous)
		w.varied = w.varied || s.timer != w.first
	}
	w.input = input
}

// poolJobs lets any worker of a pool take its next job.
func (b *builder) poolJobs() {
	for _, p := range b.pools {
		var edges []replay.Handoff
		for _, id := range b.jobEnds(p) {
			if b.graph.Task(id).Next != replay.None {
				edges = append(edges, replay.Handoff{From: id, Edge: b.graph.Detach(id)})
			}
		}
		b.graph.Pool(edges)
	}
}

// jobEnds returns the last task of each job, or nothing unless the workers took their jobs from one queue.
// If they did, none ran out while another still had one to start.
func (b *builder) jobEnds(p *pool) (ends []replay.TaskID) {
	const slack = time.Millisecond
	endOf := func(id replay.TaskID) time.Duration { return b.graph.Task(id).End() }
	last := func(w *worker) replay.TaskID { return w.ends[len(w.ends)-1] }
	firstStop := endOf(last(slices.MinFunc(p.workers, func(x, y *worker) int { return cmp.Compare(endOf(last(x)), endOf(last(y))) })))
	alike := true
	balanced := true
	for _, w := range p.workers {
		alike = alike && !w.varied && w.first == p.workers[0].first
		for _, id := range w.ends {
			if id == last(w) || endOf(id) <= firstStop+slack {
				ends = append(ends, id)
			} else {
				balanced = false
			}
		}
	}
	// Goroutines that each have a few steps of their own may end close together by chance.
	fed := p.feeder != nil
	if len(ends) == len(p.workers) || !fed && (!balanced || !alike && len(ends) <= 2*len(p.workers)) {
		return nil
	}
	return ends
}
