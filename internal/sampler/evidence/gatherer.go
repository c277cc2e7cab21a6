package evidence

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/puzpuzpuz/xsync/v3"

	"github.com/passtime/passtime/internal/record/clock"
	"github.com/passtime/passtime/internal/record/stacks"
)

const (
	// firstExtents of a timer's runs have their extents taken, and then the first at each new
	// place, up to mostExtents.
	firstExtents, mostExtents = 5, 32
	// An extent needs a whole call stack.
	deepestExtent = 256
)

// A Gatherer is the [stacks.Observer] that gathers evidence.
type Gatherer struct {
	// extents counts those of each timer, and byNode has the same counts for the nodes that have had a run.
	extents    *xsync.MapOf[*stacks.Timer, *atomic.Int32]
	byNode     *xsync.MapOf[*stacks.Node, *atomic.Int32]
	children   atomic.Int64 // their CPU time
	childrenAt atomic.Int64 // when children was last read, by [stacks.Stretch.End]

	mu    sync.Mutex
	fresh Evidence
}

// NewGatherer returns one that leaves out the children that have been waited for already.
func NewGatherer() *Gatherer {
	g := &Gatherer{
		extents: xsync.NewMapOf[*stacks.Timer, *atomic.Int32](),
		byNode:  xsync.NewMapOf[*stacks.Node, *atomic.Int32](),
	}
	g.children.Store(int64(clock.ChildrenCPU()))
	return g
}

// Take returns what is new.
func (g *Gatherer) Take() Evidence {
	g.readChildren(func() *stacks.Node { return nil })
	g.mu.Lock()
	defer g.mu.Unlock()
	taken := g.fresh
	g.fresh = Evidence{}
	return taken
}

// Activity returns a number that changes as spans start and end.
func (g *Gatherer) Activity() int64 { return g.childrenAt.Load() }

// Started takes the run's extent, if it is one of its timer's first.
func (g *Gatherer) Started(n *stacks.Node) (atEnd func()) {
	taken, known := g.byNode.Load(n)
	if !known {
		taken, _ = g.extents.LoadOrStore(n.Timer, new(atomic.Int32))
		g.byNode.Store(n, taken)
	}
	if count := taken.Load(); count >= mostExtents || known && count >= firstExtents {
		return nil
	}
	extent := Extent{Node: n.ID, Start: callers(), Typical: taken.Add(1) >= firstExtents}
	g.add(extent)
	return func() {
		ended := extent
		ended.End = callers()
		g.add(ended)
	}
}

// callers returns the call stack, or nil if it is too deep.
func callers() []uintptr {
	pcs := make([]uintptr, deepestExtent)
	if n := runtime.Callers(2, pcs); n < len(pcs) {
		return slices.Clone(pcs[:n])
	}
	return nil
}

func (g *Gatherer) add(extent Extent) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.fresh.Extents = append(g.fresh.Extents, extent)
}

// Charged looks for a child that has ended. The system adds a child's CPU time to the process's sum
// when the child is waited for, and that sum is read at most once a millisecond. So if it has grown,
// no span started or ended in the meantime, but for that millisecond. The time is then the stretch's
// timer's if no other timer is running.
func (g *Gatherer) Charged(stretch stacks.Stretch) {
	now := int64(stretch.End())
	if last := g.childrenAt.Load(); now-last < int64(time.Millisecond) || !g.childrenAt.CompareAndSwap(last, now) {
		return
	}
	g.readChildren(func() *stacks.Node {
		if stretch.Length() < time.Millisecond {
			return nil
		}
		return stretch.Alone()
	})
}

// readChildren gives what children have used since the last reading to the node that whose returns.
func (g *Gatherer) readChildren(whose func() *stacks.Node) {
	used := int64(clock.ChildrenCPU())
	if used <= g.children.Load() { // as it nearly always is, and so no one is preempted with the lock
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	before := g.children.Load()
	if used <= before {
		return
	}
	g.children.Store(used)
	var id uint32
	if n := whose(); n != nil {
		id = n.ID
	}
	if g.fresh.Children == nil {
		g.fresh.Children = map[uint32]time.Duration{}
	}
	g.fresh.Children[id] += time.Duration(used - before)
}
