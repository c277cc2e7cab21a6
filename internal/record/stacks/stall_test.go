package stacks

import (
	"reflect"
	"regexp"
	"runtime"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/passtime/passtime/internal/record/clock"
	"github.com/passtime/passtime/internal/record/clock/faketime"
)

// A rig is a recorder on a fake clock.
type rig struct {
	*Recorder
	clock faketime.Clock
}

func newRig() *rig {
	r := &rig{Recorder: New()}
	r.Enable(Settings{Clock: r.clock.Now})
	return r
}

func (r *Recorder) timer(name string) *Timer {
	t := new(Timer)
	r.InitTimer(t, Info{Group: "pass", Name: name, Title: name})
	return t
}

var waitingRE = regexp.MustCompile(`\(\*Mutex\)\.lockSlow\(|\(\*stack\)\.await\(`)

// holdUp runs op while something is held, and lets an hour pass once op is waiting for it.
func (r *rig) holdUp(hold, letGo, op func()) {
	var wg sync.WaitGroup
	hold()
	wg.Go(func() {
		for traces := make([]byte, 1<<20); !waitingRE.Match(traces[:runtime.Stack(traces, true)]); {
			time.Sleep(time.Millisecond)
		}
		r.clock.Advance(time.Hour)
		letGo()
	})
	op()
	wg.Wait()
}

func tallies(b *Batch) map[string]Tally {
	byName := map[string]Tally{}
	for n, t := range b.Tallies {
		sum := byName[n.Timer.info.Name]
		sum.add(t)
		byName[n.Timer.info.Name] = sum
	}
	return byName
}

func TestWaitingIsChargedToNoTimer(t *testing.T) {
	for name, stall := range map[string]func(r *rig, outer Span, start func()){
		"a new node": func(r *rig, _ Span, start func()) { r.holdUp(r.tree.mu.Lock, r.tree.mu.Unlock, start) },
		"a snapshot": func(r *rig, outer Span, start func()) { r.holdUp(outer.stack.await, outer.stack.unlock, start) },
		"a snapshot, in Detail": func(r *rig, outer Span, start func()) {
			r.holdUp(outer.stack.await, outer.stack.unlock, func() { outer.Detail("unit") })
			start()
		},
		"another goroutine's stack": func(r *rig, _ Span, start func()) {
			other := make(chan Span)
			go func() { other <- r.timer("other").Start() }()
			sp := <-other
			sp.End()
			r.holdUp(sp.stack.await, sp.stack.unlock, func() { sp.Detail("unit") })
			start()
		},
		"a mutex of the registry's": func(r *rig, _ Span, start func()) {
			var mu sync.Mutex
			r.holdUp(mu.Lock, mu.Unlock, func() { r.Lock(&mu) })
			start()
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig()
			outer := r.timer("outer").Start()
			r.clock.Advance(1)
			var inner Span
			stall(r, outer, func() { inner = r.timer("inner").Start() })
			r.clock.Advance(2)
			inner.End()
			r.clock.Advance(4)
			outer.End()
			got := tallies(r.Collect())
			if got["outer"] != (Tally{Count: 1, Self: 5, Elapsed: 7}) || got["inner"] != (Tally{Count: 1, Self: 2, Elapsed: 2}) {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestWaitingForAStackIsChargedToNoTimer(t *testing.T) {
	r := newRig()
	var first Span
	r.holdUp(r.pool.mu.Lock, r.pool.mu.Unlock, func() { first = r.timer("first").Start() })
	r.clock.Advance(3)
	first.End()
	if got := tallies(r.Collect())["first"]; got != (Tally{Count: 1, Self: 3, Elapsed: 3}) {
		t.Errorf("got %+v", got)
	}
}

// A collector that has waited for a store may have to hand its own stack over to it.
func TestCollectorThatLosesItsSpareWhileWaiting(t *testing.T) {
	r := newRig()
	r.pool.processors = r.pool.processors[:1]
	mu, timer := &r.pool.processors[0].mu, r.timer("a")
	spans, done := make(chan Span), make(chan *Batch, 1)
	mu.Lock()
	go func() {
		sp := timer.Start()
		sp.End()
		spans <- sp
		done <- r.Collect()
	}()
	for s, paused := (<-spans).stack, false; !paused; runtime.Gosched() {
		s.await()
		paused = s.paused > 0
		s.unlock()
	}
	timer.Start().End() // this stack becomes the spare
	mu.Unlock()
	select {
	case b := <-done:
		if got := tallies(b)["a"].Count + tallies(r.Collect())["a"].Count; got != 2 {
			t.Errorf("got %d runs, want 2", got)
		}
	case <-time.After(10 * time.Second):
		t.Fatal("Collect is deadlocked")
	}
}

// Readings are bracketed by the monotonic clock, so no pause can fail this.
func TestCounterThatStartsAgain(t *testing.T) {
	r := New()
	r.Enable(Settings{})
	if !r.config.Load().clock.IsCounter() {
		t.Skip("the cycle counter is not in use")
	}
	timer := r.timer("a")
	timer.Start().End()
	r.Collect()
	clock.FakeReset(1 << 40)
	outerStart := time.Now()
	sp := timer.Start()
	for innerStart := time.Now(); time.Since(innerStart) < 2*time.Millisecond; {
	}
	sp.End()
	most, b := time.Since(outerStart), r.Collect()
	if got := b.Rate.Duration(tallies(b)["a"].Self); got < 1900*time.Microsecond || got > most+most/20 {
		t.Errorf("a span of 2ms to %v took %v", most, got)
	}
}

// The allocator aligns an object of such a size, so no two stacks share a line.
func TestWhatSpansWriteFillsWholeCacheLines(t *testing.T) {
	if strconv.IntSize != 64 {
		t.Skip("the padding is for 64-bit systems")
	}
	for _, typ := range []reflect.Type{reflect.TypeFor[cell](), reflect.TypeFor[frame](), reflect.TypeFor[breakdown]()} {
		if typ.Size()%cacheLine != 0 {
			t.Errorf("%v has %d bytes", typ, typ.Size())
		}
	}
	if word, _ := reflect.TypeFor[stack]().FieldByName("word"); word.Offset%cacheLine != 0 {
		t.Errorf("what the owner writes begins at byte %d", word.Offset)
	}
}

// The locks stand for goroutines that were preempted with them.
func TestCollectReadyWaitsForNoOne(t *testing.T) {
	r := New()
	r.Enable(Settings{})
	other := make(chan Span)
	go func() {
		r.timer("held").Start().End()
		other <- r.timer("open").Start()
	}()
	held := (<-other).stack
	r.timer("free").Start().End()

	held.await()
	r.pool.mu.Lock()
	first := r.CollectReady()
	r.pool.mu.Unlock()
	held.unlock()
	if got := tallies(first); got["free"].Count != 1 || got["held"].Count != 0 || first.Before >= first.Origin {
		t.Errorf("got %+v, which is said to be whole up to %d, from %d", got, first.Before, first.Origin)
	}
	if second := r.CollectReady(); tallies(second)["held"].Count != 1 || second.Before != second.Tick {
		t.Errorf("then got %+v", second)
	}
}
