package analyzers

import (
	"runtime"
	"sync"
	"time"
	"weak"

	"github.com/passtime/passtime/internal/record/goroutine"
	"github.com/passtime/passtime/registry"
)

// patience is how long the queue may stand still before the gate suspects that
// the analyzers inside are waiting for one that is outside.
const patience = time.Second

// A gate bounds the goroutines that are in Run, so that each has a core and
// its wall time is work.
//
// Timing must not hang a program that works without it, so a gate is more than
// a semaphore. A goroutine that is inside may enter again, since analyzers call
// one another's Run. And when nothing has left for a while, the gate lets in
// extras, who take no place: the newest waiters, twice as many each time.
type gate struct {
	limit int // 0 means GOMAXPROCS

	mu      sync.Mutex
	inside  map[int64]bool // by goroutine; true if it holds a place
	places  int            // how many are held
	queue   []waiter       // oldest first
	extras  int            // how many to let in at the next stall
	stalled *time.Timer    // runs while the queue is not empty
}

type waiter struct {
	goroutine int64
	admitted  chan struct{}
}

// A ticket is what leave needs to undo an enter.
type ticket struct {
	goroutine int64
	nested    bool
}

// gates maps a gateKey to its *gate, for as long as the registry is in use.
var gates sync.Map

type gateKey struct {
	reg   weak.Pointer[registry.Registry]
	limit int
}

// gateFor returns the gate of a registry and a limit, or nil for a negative limit.
//
// Registries share none, since they may belong to unrelated tests, and it is fatal
// to wake a goroutine in a synctest bubble from outside it.
func gateFor(reg *registry.Registry, limit int) *gate {
	if limit < 0 {
		return nil
	}
	key := gateKey{weak.Make(reg), limit}
	g, loaded := gates.LoadOrStore(key, newGate(limit))
	if !loaded {
		runtime.AddCleanup(reg, func(key gateKey) { gates.Delete(key) }, key)
	}
	return g.(*gate)
}

func newGate(limit int) *gate { return &gate{limit: limit, inside: map[int64]bool{}} }

// enter returns once the caller may run. If it must queue, it does so in wait.
func (g *gate) enter(wait func(block func())) ticket {
	id := goroutine.ID()
	g.mu.Lock()
	if _, nested := g.inside[id]; nested {
		g.mu.Unlock()
		return ticket{id, true}
	}
	if len(g.queue) == 0 && g.hasRoom() {
		g.inside[id] = true
		g.places++
		g.mu.Unlock()
		return ticket{id, false}
	}
	admitted := make(chan struct{})
	g.queue = append(g.queue, waiter{id, admitted})
	if len(g.queue) == 1 {
		g.watch(1)
	}
	g.mu.Unlock()
	wait(func() { <-admitted })
	return ticket{id, false}
}

func (g *gate) leave(t ticket) {
	if t.nested {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.inside[t.goroutine] {
		g.places--
	}
	delete(g.inside, t.goroutine)
	for len(g.queue) > 0 && g.hasRoom() {
		g.inside[g.queue[0].goroutine] = true
		g.places++
		close(g.queue[0].admitted)
		g.queue = g.queue[1:]
	}
	g.watch(1)
}

func (g *gate) hasRoom() bool {
	if g.limit == 0 {
		return g.places < runtime.GOMAXPROCS(0)
	}
	return g.places < g.limit
}

// watch starts the wait for a stall afresh, if anyone is queueing.
func (g *gate) watch(extras int) {
	g.extras = extras
	switch {
	case len(g.queue) > 0 && g.stalled == nil:
		g.stalled = time.AfterFunc(patience, g.admitExtras)
	case len(g.queue) > 0:
		g.stalled.Reset(patience)
	case g.stalled != nil:
		g.stalled.Stop()
		g.stalled = nil
	}
}

func (g *gate) admitExtras() {
	g.mu.Lock()
	defer g.mu.Unlock()
	keep := max(0, len(g.queue)-g.extras)
	for _, w := range g.queue[keep:] {
		g.inside[w.goroutine] = false
		close(w.admitted)
	}
	g.queue = g.queue[:keep]
	g.watch(2 * g.extras)
}
