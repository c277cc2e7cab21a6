package analyzers

import (
	"runtime"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func justBlock(block func()) { block() }

// A crowd is numbered goroutines that each stay inside a gate until released.
type crowd struct {
	release []chan struct{}
	mu      sync.Mutex
	inside  []int
}

func newCrowd(g *gate, n int) *crowd {
	c := new(crowd)
	for i := range n {
		release := make(chan struct{})
		c.release = append(c.release, release)
		go func() {
			defer g.leave(g.enter(justBlock))
			c.mu.Lock()
			c.inside = append(c.inside, i)
			c.mu.Unlock()
			<-release
		}()
		synctest.Wait()
	}
	return c
}

func (c *crowd) let(ids ...int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.inside = slices.DeleteFunc(c.inside, func(id int) bool { return slices.Contains(ids, id) })
	for _, id := range ids {
		close(c.release[id])
	}
}

func (c *crowd) want(t *testing.T, ids ...int) {
	t.Helper()
	synctest.Wait()
	c.mu.Lock()
	defer c.mu.Unlock()
	slices.Sort(c.inside)
	if !slices.Equal(c.inside, ids) {
		t.Errorf("inside: %v, want %v", c.inside, ids)
	}
}

func TestGateAdmitsInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGate(2)
		c := newCrowd(g, 5)
		c.want(t, 0, 1)
		time.Sleep(patience - 1)
		c.let(1)
		c.want(t, 0, 2)
		time.Sleep(patience - 1) // progress has renewed the patience
		c.want(t, 0, 2)
		c.let(0, 2)
		c.want(t, 3, 4)
		c.let(3, 4)
		synctest.Wait()
		if g.places != 0 || len(g.inside) != 0 || g.stalled != nil {
			t.Errorf("the empty gate is %+v", g)
		}
	})
}

func TestGateDefaultsToGOMAXPROCS(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	synctest.Test(t, func(t *testing.T) {
		c := newCrowd(newGate(0), 4)
		c.want(t, 0, 1, 2)
		c.let(0, 1, 2, 3)
	})
}

func TestStalledGateAdmitsExtrasAndRecovers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCrowd(newGate(1), 7)
		time.Sleep(patience)
		c.want(t, 0, 6)
		time.Sleep(patience)
		c.want(t, 0, 4, 5, 6)
		c.let(4, 5, 6)
		c.want(t, 0) // an extra frees no place
		time.Sleep(patience)
		c.want(t, 0, 3)
		c.let(0, 3)
		c.want(t, 1)
		c.let(1, 2)
	})
}

func TestGateIsReentrant(t *testing.T) {
	g := newGate(1)
	neverQueue := func(func()) { t.Error("queued behind itself") }
	outer := g.enter(neverQueue)
	g.leave(g.enter(neverQueue))
	if g.places != 1 {
		t.Errorf("the inner leave left %d places held, want 1", g.places)
	}
	g.leave(outer)
}
