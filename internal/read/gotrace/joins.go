package gotrace

import (
	"slices"
	"time"

	"golang.org/x/exp/trace"

	"github.com/passtime/passtime/internal/analyze/replay"
	"github.com/passtime/passtime/internal/analyze/schedule"
)

// A trace has only the waits that blocked, and of each only the last waker. So it does not say who waited for a goroutine
// that finished in good time, though that one decides the end once the others are faster. The rule is that goroutines
// which were started together are waited for together:
//
//   - If one of them wakes an outsider as its last act, that also waited for those that had exited.
//   - Otherwise their parent did, before it returned from the call that started them. That is certain only if such goroutines
//     are known to be waited for, and even then the place may be earlier. What is not certain is a guess.
//   - No one waits for those that outlive that call, unless such goroutines are known to be waited for.

// A cohort is the goroutines that one parent started from one call stack.
type cohort struct {
	class *class
	// parent is nil for those that timers start.
	parent *goroutine
	live   []*goroutine
	exits  []exit
	// joined is how many of the exits a wake has accounted for.
	joined int

	// origin is the call stack, and the scope is the first depth calls of it. That is 0 until the parent has been seen
	// elsewhere, since the go statement may be in a helper that returns at once.
	origin callPath
	depth  int
	// level is how many spans the parent had open.
	level int
	// The parent's wait for them came no earlier than its task earliest and no later than latest, if those are not None.
	earliest, latest   replay.TaskID
	lastExit, lastSeen time.Duration
	closed, outlived   bool

	pool pool
}

// An exit is the end of a member.
type exit struct {
	last, timer replay.TaskID
	// handedOn is where it last ended a wait for a slot, or nil.
	handedOn *site
	// reported says that its last act was to wake its parent.
	reported bool
}

// A family is a goroutine's place among cohorts.
type family struct {
	cohort *cohort // or nil
	index  int     // in its live
	// started has the cohorts whose scope it has not left.
	started []*cohort
	// signal is its last wake of an outsider, if it has done nothing of note since.
	signal   signal
	handedOn *site
	// steps has the last task of each of its first outermost spans.
	steps []replay.TaskID
	stage stage
}

// A signal is a wake that may say that a cohort is done, when so many of it had exited.
type signal struct {
	waiter *goroutine
	task   replay.TaskID
	exits  int
}

// mostScopes bounds the cohorts that are followed for one parent.
const mostScopes = 32

func (f *family) parent() *goroutine {
	if f.cohort == nil {
		return nil
	}
	return f.cohort.parent
}

// adopt puts a new goroutine into its cohort.
func (b *builder) adopt(g, parent *goroutine, origin callPath) {
	at := slices.IndexFunc(parent.started, func(c *cohort) bool { return c.class == g.class && c.origin.whole() == origin.whole() })
	if at >= 0 && parent.started[at].isOver() {
		b.leave(parent, at)
		at = -1
	}
	if at < 0 {
		if len(parent.started) == mostScopes {
			parent.started = slices.Delete(parent.started, 0, 1)
		}
		at = len(parent.started)
		parent.started = append(parent.started, newCohort(g.class, parent, origin))
	}
	c := parent.started[at]
	c.add(g)
	c.depth = 0
	c.pool.bounded = c.pool.bounded || c.pool.feeder == parent && c.pool.feederAt != nil
}

// adoptOrphan puts a goroutine that a timer started with the others of its class.
func (b *builder) adoptOrphan(g *goroutine) {
	if g.class.orphans == nil {
		g.class.orphans = newCohort(g.class, nil, nil)
	}
	g.class.orphans.add(g)
}

// adoptElder puts a goroutine from before the trace with the others that run one function. Main is their likeliest parent.
func (b *builder) adoptElder(g *goroutine, function string) {
	c := b.elders[function]
	if c == nil {
		main := b.goroutine(mainGoroutine)
		c = newCohort(g.class, main, nil)
		b.elders[function] = c
		if len(main.started) < mostScopes {
			main.started = append(main.started, c)
		}
	}
	c.add(g)
}

func newCohort(class *class, parent *goroutine, origin callPath) *cohort {
	c := &cohort{class: class, parent: parent, origin: origin, earliest: replay.None, latest: replay.None}
	if parent != nil {
		c.level = len(parent.open)
	}
	return c
}

func (c *cohort) add(g *goroutine) {
	g.cohort = c
	g.index = len(c.live)
	c.live = append(c.live, g)
}

func (c *cohort) remove(g *goroutine) {
	last := len(c.live) - 1
	c.live[g.index] = c.live[last]
	c.live[g.index].index = g.index
	c.live = slices.Delete(c.live, last, last+1)
}

// isBusy reports whether any member has yet to finish.
func (c *cohort) isBusy() bool {
	return slices.ContainsFunc(c.live, func(g *goroutine) bool { return g.signal.waiter == nil && !g.system })
}

// isOver reports whether a wait has seen them all out, so that the next from the same place are another round.
func (c *cohort) isOver() bool {
	if c.isBusy() {
		return false
	}
	if len(c.live) > 0 {
		return true
	}
	return len(c.exits) > 0 && c.exits[len(c.exits)-1].reported
}

// seeParent takes a call stack of a running goroutine.
func (b *builder) seeParent(g *goroutine, path callPath) {
	for i, c := range slices.Backward(g.started) {
		if c.depth == 0 && path.whole() != c.origin.whole() {
			c.depth = path.shared(c.origin)
		}
		if c.depth > 0 && !path.isWithin(c.origin, c.depth) {
			b.leave(g, i)
			continue
		}
		c.lastSeen = b.now
		c.latest = replay.None
	}
}

// notePlace takes a parent's task that has just ended. A wait for a cohort is not inside a span that began after it.
func (b *builder) notePlace(g *goroutine, id replay.TaskID) {
	begin := b.graph.Task(id).Begin
	for _, c := range g.started {
		if len(g.open) > c.level || begin < c.lastExit {
			continue
		}
		if c.earliest == replay.None {
			c.earliest = id
		}
		if c.latest == replay.None && begin >= c.lastSeen {
			c.latest = id
		}
	}
}

// needsPlace reports whether notePlace is still looking for where the parent may have waited.
func (c *cohort) needsPlace() bool {
	return c.latest == replay.None && len(c.live) == 0 && c.joined < len(c.exits)
}

// leave follows a running parent's return from the scope of one of its cohorts.
func (b *builder) leave(g *goroutine, index int) {
	c := g.started[index]
	c.outlived = c.isBusy()
	if !c.outlived && c.latest == replay.None && c.joined < len(c.exits) {
		b.split(g)
	}
	if c.latest == replay.None {
		c.latest = g.task
	}
	c.closed = true
	c.origin = nil
	c.class.outlives = c.class.outlives || c.outlived
	g.started = slices.Delete(g.started, index, index+1)
}

// leaveAll is called as a goroutine is about to exit. If it leaves goroutines of its own go statement at work,
// as in the walk of a tree, those take its place in its cohort.
func (b *builder) leaveAll(g *goroutine) {
	for i, c := range slices.Backward(g.started) {
		if heir := g.cohort; heir != nil && c.isBusy() && c.class.isLike(heir.class) {
			heir.inherit(b, c)
		}
		b.leave(g, i)
	}
}

func (c *cohort) inherit(b *builder, from *cohort) {
	for _, member := range from.live {
		member.signal = signal{}
		c.add(member)
	}
	for _, e := range from.exits[from.joined:] {
		b.addExit(c, e)
	}
	from.live = nil
	from.joined = len(from.exits)
}

func (b *builder) noteExit(g *goroutine) {
	c := g.cohort
	if c == nil {
		return
	}
	c.remove(g)
	if g.system || g.previous == replay.None {
		return
	}
	b.dismiss(g)
	b.joinSupplier(g)
	b.join(g)
	b.addExit(c, exit{g.previous, g.timer, g.handedOn, g.signal.waiter != nil && g.signal.waiter == c.parent})
	if c.parent != nil {
		b.noteChildDone(c.parent, g.previous)
	}
}

func (b *builder) addExit(c *cohort, e exit) {
	if len(c.exits) == 0 {
		b.cohorts = append(b.cohorts, c)
	}
	c.exits = append(c.exits, e)
	if !c.closed && !e.reported {
		c.lastExit = b.now
		c.earliest = replay.None
		c.latest = replay.None
	}
}

// imply adds the dependencies that a wake implies. blocked is g's task before the wait, and edge leads from the waker.
func (b *builder) imply(g, waker *goroutine, wakerAt *site, blocked replay.TaskID, edge replay.EdgeID) {
	w := &g.block
	sending := w.word == "chan send"
	if sending && blocked != replay.None && waker.class != g.class {
		// The receiver could not have gone on without the value, though it did not have to wait for it.
		b.graph.Depend(waker.task, blocked)
	}
	b.noteFeeding(g, waker, blocked)
	g.noteSupplier(waker)
	b.noteContest(g, waker, wakerAt, blocked)
	if w.isForSlot(g, waker, wakerAt) {
		b.noteHandoff(g, waker, edge)
		return
	}
	c := waker.cohort
	if c == nil || c == g.cohort || g.parent() == waker || w.reason == schedule.Lock && w.word != "sync.(*Cond).Wait" {
		return
	}
	waker.signal = signal{g, g.task, len(c.exits)}
	if w.reason != schedule.Group {
		return
	}
	b.join(waker)
	// The group may count jobs, whose workers live on.
	for _, member := range c.live[:min(len(c.live), mostWorkers)] {
		if member.state == trace.GoWaiting && member.block.reason == schedule.Channel && member.previous != replay.None && !member.system {
			b.graph.Depend(g.task, member.previous)
		}
	}
}

// join takes a member's signal, if it has one, as the end of a wait for its cohort.
func (b *builder) join(member *goroutine) {
	s := member.signal
	if s.waiter == nil {
		return
	}
	c := member.cohort
	c.class.awaited = c.class.awaited || s.waiter == c.parent
	for ; c.joined < s.exits; c.joined++ {
		e := c.exits[c.joined]
		b.claimTimer(s.waiter, e.timer)
		b.graph.Depend(s.task, e.last)
	}
}

// joinRest is for the end of the trace, and the exits that no wake has accounted for.
func (b *builder) joinRest() {
	for _, g := range b.goroutines {
		b.join(g)
	}
	for _, c := range b.cohorts {
		if c.parent != nil {
			b.joinParent(c)
		}
	}
}

func (b *builder) joinParent(c *cohort) {
	outlived := c.outlived || !c.closed && c.isBusy()
	place := c.earliest
	if place == replay.None {
		place = c.latest
	}
	awaited := c.class.isAwaited()
	var inTime []replay.TaskID
	for _, e := range c.exits[c.joined:] {
		switch {
		case e.reported:
		case !outlived && place != replay.None && b.graph.Task(e.last).End() <= b.graph.Task(place).Begin:
			inTime = append(inTime, e.last)
		case awaited:
			b.joinLate(c.parent, e.last)
		}
	}
	if len(inTime) == 0 || !awaited && c.class.outlives {
		return
	}
	all := b.graph.All(inTime)
	switch {
	case awaited && c.closed && c.latest != replay.None:
		b.graph.Depend(c.latest, all)
		if place == c.latest {
			return
		}
	case awaited:
		b.joinLate(c.parent, all)
	}
	b.graph.Guess(place, all, 0, replay.None,
		"The trace does not show whether, or where, the program waits for the goroutines that it starts"+c.class.creator.where()+".")
}

// joinLate takes a task that is waited for at some place that the trace does not show. That is before the end of the
// nearest ancestor that lived longer. So it holds up the run no more than that one does.
func (b *builder) joinLate(parent *goroutine, id replay.TaskID) {
	for g := parent; g != nil && g.id != mainGoroutine && g != b.flusher; g = g.parent() {
		switch {
		case g.state != trace.GoNotExist:
			return
		case g.previous != replay.None && b.graph.Task(g.previous).Begin >= b.graph.Task(id).End():
			b.graph.Depend(g.previous, id)
			return
		}
	}
	b.graph.Need(id)
}
