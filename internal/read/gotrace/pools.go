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
		b.graph.Pool(h.edges, "")
	}
}

// A pool is a cohort's part in taking jobs from a queue.
type pool struct {
	workers []*worker
	// feeder is the outsider that was last seen to send to a member, or nil.
	feeder   *goroutine
	feederAt *site
	// bounded says that the parent started a member after it had waited to send. What it sent was then no job, but took a slot.
	bounded bool
	// met says that members waited for one another after equally many steps.
	met bool
}

// A worker is a member that has had jobs. One begins where it is seen to receive. Where that would not
// show, a job is some outermost spans in a row that have one input.
type worker struct {
	// ends has the last task before each job but the first, and then the last task of the last job.
	ends  []replay.TaskID
	input int32 // of the last job
	// first is the timer that its first job began with, and varied says that a later one began with another.
	first  *timer
	varied bool
	// took says that it was seen to receive since its last outermost span began.
	took bool
}

// noteFeeding looks in a wake for a member that receives from an outsider.
func (b *builder) noteFeeding(g, waker *goroutine, blocked replay.TaskID) {
	receiver, sender := g, waker
	before := blocked
	if g.block.word == "chan send" {
		receiver, sender = waker, g
		before = waker.previous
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
	if w := receiver.worker; w != nil {
		w.ends = append(w.ends[:len(w.ends)-1], before, before)
	} else if !b.hire(receiver, before) {
		return
	}
	receiver.worker.took = true
}

// hire makes a goroutine a worker, whose first job lasts at least to the end of a task. It reports whether it can be one.
func (b *builder) hire(g *goroutine, id replay.TaskID) bool {
	if g.parent() == nil || g.system || id == replay.None {
		return false
	}
	g.worker = &worker{ends: []replay.TaskID{id}}
	p := &g.cohort.pool
	if len(p.workers) == 1 {
		b.pools = append(b.pools, p)
	}
	p.workers = append(p.workers, g.worker)
	return true
}

// dismiss follows a goroutine's exit. What it received just before that was no job, but a slot or the word to stop.
func (b *builder) dismiss(g *goroutine) {
	w := g.worker
	if w == nil {
		return
	}
	switch last := len(w.ends) - 1; {
	case b.graph.Task(g.previous).End()-b.graph.Task(w.ends[last]).End() > promptly:
		w.ends[last] = g.previous
	case last > 0 && w.ends[last] == w.ends[last-1]:
		w.ends = w.ends[:last]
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
	return !took && (p.feeder == nil || p.feeder.state != trace.GoWaiting || p.feeder.block.at != p.feederAt)
}

// noteJob follows the end of an outermost span.
func (b *builder) noteJob(g *goroutine, s *span) {
	isFirst := g.worker == nil
	if isFirst && !b.hire(g, g.previous) {
		return
	}
	input := b.inputOf(s)
	w := g.worker
	switch {
	case isFirst:
		w.first = s.timer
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
			free := replay.Handoff{From: id, Edge: replay.None}
			if b.graph.Task(id).Next != replay.None {
				free.Edge = b.graph.Detach(id)
			}
			edges = append(edges, free)
		}
		var why string
		if p.feeder == nil && !p.isAlike() && len(edges) <= fewJobs*len(p.workers) {
			why = "Some goroutines may have taken their jobs from one queue, or may each have had steps of their own."
		}
		b.graph.Pool(edges, why)
	}
}

// jobEnds returns the last task of each job, or nothing unless the workers took their jobs from one queue.
// If they did, none ran out while another still had one to start.
func (b *builder) jobEnds(p *pool) (ends []replay.TaskID) {
	const slack = time.Millisecond
	endOf := func(id replay.TaskID) time.Duration { return b.graph.Task(id).End() }
	last := func(w *worker) replay.TaskID { return w.ends[len(w.ends)-1] }
	firstStop := endOf(last(slices.MinFunc(p.workers, func(x, y *worker) int { return cmp.Compare(endOf(last(x)), endOf(last(y))) })))
	balanced := true
	for _, w := range p.workers {
		for _, id := range w.ends {
			if id == last(w) || endOf(id) <= firstStop+slack {
				ends = append(ends, id)
			} else {
				balanced = false
			}
		}
	}
	// Goroutines that each have a few steps of their own may end close together by chance, and more so if they have met.
	few := 2
	if p.met {
		few = mostSteps
	}
	fed := p.feeder != nil
	if p.bounded || len(ends) == len(p.workers) || !fed && (!balanced || !p.isAlike() && len(ends) <= few*len(p.workers)) {
		return nil
	}
	return ends
}

// fewJobs for each worker may be in balance by chance.
const fewJobs = 3

// isAlike reports whether all jobs began with one timer.
func (p *pool) isAlike() bool {
	return !slices.ContainsFunc(p.workers, func(w *worker) bool { return w.varied || w.first != p.workers[0].first })
}
