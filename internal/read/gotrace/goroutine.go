package gotrace

import (
	"cmp"
	"math"
	"slices"
	"time"

	"golang.org/x/exp/trace"

	"github.com/passtime/passtime/internal/analyze/replay"
	"github.com/passtime/passtime/internal/analyze/schedule"
)

// A system call that takes less than this is taken to have used the core.
const briefCall = 200 * time.Microsecond

const mainGoroutine = 1

// A goroutine is the state of one, between events.
type goroutine struct {
	id    trace.GoID
	state trace.GoState
	class *class
	// role is whose its time is outside spans.
	role *role
	// system says that it is the runtime's or passtime's. Its work takes a core, but it is on no
	// path: its wakes would lead there to its own sleep.
	system bool
	// signalled says that a signal has woken it. The run may end with what it does then, so it is the program's from there on.
	signalled bool
	coroutine bool

	// task is the one that it is running or ready to run, and previous the one before.
	task, previous replay.TaskID
	// history has its tasks of work, sleep and I/O, for saying what others waited behind.
	history []replay.TaskID
	trail   trail
	// These are the builder's, as they were when task became ready or began.
	spare  time.Duration
	served float64
	block  block
	pieces pieces
	// unused is a task that follows previous and is to be the next, or None.
	unused replay.TaskID
	// turnSince is when it last got a processor.
	turnSince time.Duration
	// timer is the wait before a timer started it, until it is known whose that was, or else None.
	timer replay.TaskID
	loop  loop
	paces map[uint64]*pace // by call stack
	// childDone is the last task of the child that exited last, or None.
	childDone replay.TaskID

	open        []*span
	inherited   *span // in which it was started
	lastEnded   *span
	lastEndedAt time.Duration
	lane        int
	family
	worker *worker
}

// A block is a wait that has begun.
type block struct {
	since  time.Duration
	spare  time.Duration // the builder's, then
	word   string        // the runtime's
	reason schedule.Reason
	at     *site
	label  int32
	stack  uint64 // its whole path
}

func (b *builder) goroutine(id trace.GoID) *goroutine {
	g := b.goroutines[id]
	if g == nil {
		g = b.add(id, b.classOf(classKey{id: id}))
	}
	return g
}

func (b *builder) add(id trace.GoID, c *class) *goroutine {
	g := &goroutine{id: id, class: c, role: c.unseen, task: replay.None, previous: replay.None, timer: replay.None, childDone: replay.None}
	g.block.label = g.role.label
	g.pieces.length = -1
	g.unused = replay.None
	b.goroutines[id] = g
	return g
}

// innermost returns the span that the goroutine's time goes to, or nil.
func (g *goroutine) innermost() *span {
	if n := len(g.open); n > 0 {
		return g.open[n-1]
	}
	if g.inherited != nil && g.inherited.ended {
		g.inherited = nil
	}
	return g.inherited
}

func (g *goroutine) label() int32 {
	if s := g.innermost(); s != nil {
		return s.label
	}
	return g.role.label
}

func (b *builder) transition(ev *trace.Event, change *trace.StateTransition) {
	from, to := change.Goroutine()
	id := change.Resource.Goroutine()
	calls := b.stackOf(change.Stack)
	// The actor is the program's goroutine that brought this about, if any.
	var actor *goroutine
	var actorAt stack
	if other := ev.Goroutine(); other != id && other != trace.NoGoroutine && from != to && from != trace.GoUndetermined {
		actor = b.goroutine(other)
		actorAt = b.stackOf(ev.Stack())
		b.see(actor, actorAt)
		if actor.system || actor.state != trace.GoRunning {
			actor = nil
		}
	}
	if from == trace.GoNotExist {
		b.create(id, to, calls, actor, actorAt)
		return
	}
	g := b.goroutine(id)
	at := b.see(g, calls)
	g.trail.latest = cmp.Or(change.Stack, g.trail.latest)
	if from == to || g.state == to {
		return
	}
	switch g.state {
	case trace.GoRunning:
		b.turn = turn{b.now, b.now - g.turnSince}
		if to == trace.GoNotExist {
			b.leaveAll(g)
		}
		b.running = slices.DeleteFunc(b.running, func(other *goroutine) bool { return other == g })
		b.stop(g, to, change.Reason, calls)
	case trace.GoWaiting:
		b.wake(g, actor, actorAt.site)
	case trace.GoSyscall:
		if to == trace.GoRunning && g.task != replay.None && b.now-g.block.since < briefCall {
			b.worked += float64(b.now - g.block.since)
			g.state = to
			b.running = append(b.running, g)
			return
		}
		b.closeTask(g, g.block.since)
		b.wake(g, nil, nil)
	case trace.GoUndetermined:
		g.block = block{reason: schedule.Other, at: at, label: g.label()}
		if to == trace.GoSyscall {
			g.block.reason = schedule.IO
		}
		if to == trace.GoRunnable || to == trace.GoRunning {
			b.ready(g, replay.None)
			b.graph.Task(g.task).Latency = uint32(min(b.now, math.MaxUint32))
		}
	}
	g.state = to
	switch to {
	case trace.GoRunning:
		b.running = append(b.running, g)
		g.turnSince = b.now
		b.begin(g)
	case trace.GoNotExist:
		b.exit(g)
	}
}

func (b *builder) create(id trace.GoID, state trace.GoState, start stack, creator *goroutine, creatorAt stack) {
	early := b.goroutines[id]
	g := b.add(id, b.classOf(classKey{start: start.site, creator: creatorAt.site}))
	if early != nil && early.state == trace.GoUndetermined { // only a mark has told of it
		g.open = early.open
		g.lane = early.lane
	}
	b.see(g, start)
	g.state = state
	g.coroutine = state == trace.GoWaiting
	g.block = block{since: b.now, reason: schedule.Other, label: g.role.label}
	switch {
	case state != trace.GoRunnable:
	case creator == nil: // a timer's or a callback's
		g.block.since = 0
		b.pause(g, replay.Delay)
		g.timer = g.previous
		b.adoptOrphan(g)
		b.ready(g, replay.None)
	default:
		g.inherited = creator.innermost()
		b.split(creator)
		b.ready(g, creator.previous)
		b.adopt(g, creator, creatorAt.path)
	}
}

// stop ends a goroutine's turn on a processor.
func (b *builder) stop(g *goroutine, to trace.GoState, word string, at stack) {
	if to == trace.GoWaiting || to == trace.GoSyscall {
		g.block = block{b.now, b.spare, word, reasonOf(word, at.site), at.site, g.label(), at.path.whole()}
	}
	if to == trace.GoSyscall { // its task may go on
		g.block.reason = schedule.IO
		if at.site != nil && at.site.writes && !g.system {
			b.noteWrite(g)
		}
		return
	}
	if !b.carryOver(g, to) {
		b.closeTask(g, b.now)
	}
	switch {
	case to == trace.GoRunnable:
		b.ready(g, replay.None)
	case to == trace.GoWaiting && !g.block.isRuntimes():
		g.signal = signal{}
		if g.block.stack != g.loop.stack || at.site != g.loop.at {
			b.endLoop(g)
		}
	}
}

// follow adds a task after the goroutine's previous one.
func (b *builder) follow(g *goroutine, t replay.Task) replay.TaskID {
	t.Cause = g.previous
	if g.system { // its work comes when the program's does
		t.Cause = b.latest
	}
	id := g.unused
	if id != replay.None {
		g.unused = replay.None
		b.graph.Set(id, t)
		return id
	}
	id = b.graph.Add(t)
	switch {
	case t.Cause == replay.None:
	case g.system:
		b.graph.Depend(id, t.Cause)
	default:
		b.graph.Task(g.previous).Next = id
	}
	return id
}

// ready gives a goroutine its next task, which also waits for cause unless that is None.
func (b *builder) ready(g *goroutine, cause replay.TaskID) (edge replay.EdgeID) {
	g.task = b.follow(g, replay.Task{Begin: b.now, Label: replay.None})
	g.spare = b.spare
	if cause == replay.None || g.system {
		return replay.None
	}
	b.graph.Task(g.task).Cause = cause
	return b.graph.Depend(g.task, cause)
}

func (b *builder) begin(g *goroutine) {
	if g.task == replay.None {
		b.ready(g, replay.None)
	}
	t := b.graph.Task(g.task)
	carried := g.pieces.carried
	g.pieces.carried = 0
	g.pieces.end = b.now
	t.Begin = b.now - carried
	g.served = b.served
	t.Latency = max(t.Latency, uint32(min(max(0, b.spare-g.spare-carried), math.MaxUint32)))
}

// closeTask ends the task that a goroutine has begun, if it has one.
func (b *builder) closeTask(g *goroutine, at time.Duration) {
	if g.task == replay.None {
		return
	}
	t := b.graph.Task(g.task)
	t.Length = max(0, at-t.Begin)
	if passed := float64(b.now - t.Begin); b.cpus > 0 && b.procs > b.cpus && passed > 0 {
		t.Lost = uint16(max(0, 1-(b.served-g.served)/passed) * math.MaxUint16)
	}
	if !g.system {
		t.Label = b.endPieces(g, t)
		b.latest = g.task
		g.history = append(g.history, g.task)
		b.notePlace(g, g.task)
	}
	g.previous = g.task
	g.task = replay.None
}

// split ends the task that a goroutine is in the middle of, if any, so that what follows can be another row's or wait for it.
func (b *builder) split(g *goroutine) {
	switch g.state {
	case trace.GoRunning:
		b.closeTask(g, b.now)
		b.begin(g)
	case trace.GoSyscall:
		b.closeTask(g, g.block.since)
	}
}

func (b *builder) exit(g *goroutine) {
	g.block.since = b.now
	b.leaving = append(b.leaving, g)
	b.endLoop(g)
	b.noteExit(g)
	if !g.system {
		b.lastDone = g.previous
	}
}

// forgetExited drops the goroutines that no mark at a time, or after it, can be meant for.
func (b *builder) forgetExited(now time.Duration) {
	for len(b.leaving) > 0 && now-b.leaving[0].block.since > markSlack {
		g := b.leaving[0]
		b.leaving = b.leaving[1:]
		b.endSpans(g, 0)
		b.placeSamples(g)
		g.history = nil
		if b.goroutines[g.id] == g { // a thread that calls back from C keeps its number
			delete(b.goroutines, g.id)
		}
	}
}
