package gotrace

import (
	"strings"

	"github.com/passtime/passtime/internal/analyze/replay"
	"github.com/passtime/passtime/internal/analyze/schedule"
)

// A family says where a goroutine came from, and which of its own have exited.
type family struct {
	// founder is its nearest ancestor that was not started by the same function as it was, or nil.
	founder *goroutine
	starter string // that function
	// round is the founder's number of joins, when it was started.
	round, joins int
	// exited has the goroutines that it founded and has not yet been seen to wait for, by their starter.
	exited map[string][]exited
	pools  map[*class]*pool
}

type exited struct {
	last  replay.TaskID
	class *class
	round int
}

func (b *builder) adopt(g, creator *goroutine) {
	g.founder = creator
	if at := g.class.creator; at != nil {
		g.starter = at.function
	}
	if creator.founder != nil && creator.starter == g.starter {
		g.founder = creator.founder
	}
	g.round = g.founder.joins
}

// noteExit takes it that a goroutine's work is needed by the end of the run, though the wait for it
// may not have blocked. One that sleeps outside spans is more likely a timeout or a display.
func (b *builder) noteExit(g *goroutine) {
	if !g.slept {
		b.graph.Need(g.previous)
	}
	if f := g.founder; f != nil {
		if f.exited == nil {
			f.exited = map[string][]exited{}
		}
		f.exited[g.starter] = append(f.exited[g.starter], exited{g.previous, g.class, g.round})
	}
}

// imply adds the dependencies that a wake implies. blocked is g's task before the wait, and edge leads from the waker.
func (b *builder) imply(g, waker *goroutine, wakerAt *site, blocked replay.TaskID, edge replay.EdgeID) {
	w := &g.block
	sending := w.word == "chan send"
	switch {
	case w.reason == schedule.Group && waker.founder != nil, w.reason == schedule.Channel && !sending && waker.founder == g:
		b.join(g, waker)
	case sending && waker.class != g.class && blocked != replay.None:
		// The receiver could not have gone on without the value, though it did not have to wait for it.
		b.graph.Depend(waker.task, blocked)
	}
	// A token is sent back by one of the goroutines that wait for such tokens.
	token := w.word == "chan receive" && waker.class == g.class &&
		wakerAt != nil && strings.HasPrefix(wakerAt.operation, "runtime.chansend")
	if w.at != nil && (sending || token || w.at.semaphore) {
		b.noteHandoff(g, waker, edge)
	}
}

// join follows the end of a wait for a group. Only its last member woke g, so the others are
// taken to be those that the same function started along with that one, and that have exited.
func (b *builder) join(g, waker *goroutine) {
	f := waker.founder
	for _, member := range f.exited[waker.starter] {
		if member.class == waker.class || member.round == waker.round {
			b.graph.Depend(g.task, member.last)
		}
	}
	delete(f.exited, waker.starter)
	f.joins++
}
