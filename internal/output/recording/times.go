package recording

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/passtime/passtime/internal/record/clock"
	"github.com/passtime/passtime/internal/record/marks"
)

// The time between two writes starts short, so that a short process leaves something.
const firstInterval, interval = 5 * time.Millisecond, 100 * time.Millisecond

// A timekeeper collects the spans, writes their times, and then says that the trace is due.
//
// A goroutine that a timer starts runs next, however many others are ready, and this work is too short to be preempted often.
// So the times stay up to date even while the goroutine with the trace is seconds behind.
type timekeeper struct {
	spans Spans
	run   *runFiles // may be nil; only its names are used
	// ticks has the error of each write, and one value a while after the timekeeper is made.
	ticks   chan error
	stopped atomic.Bool

	mu   sync.Mutex
	due  *time.Timer   // see package clock on why it has no channel
	wait time.Duration // until the next write, or 0 before the start
}

func newTimekeeper(spans Spans, run *runFiles) *timekeeper {
	k := &timekeeper{spans: spans, run: run, ticks: make(chan error, 1)}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.due = time.AfterFunc(interval, k.tick)
	return k
}

func (k *timekeeper) start() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.wait = firstInterval
	k.postpone()
}

// stop ends the ticks, but for one that is under way.
func (k *timekeeper) stop() {
	k.stopped.Store(true)
	k.due.Stop()
}

func (k *timekeeper) postpone() {
	if k.stopped.Load() {
		return
	}
	// Ending a generation of the trace visits every goroutine.
	visits := min(time.Second, time.Duration(runtime.NumGoroutine())*20*time.Microsecond)
	k.due.Reset(max(cmp.Or(k.wait, interval), visits))
	k.wait = min(interval, 2*k.wait)
}

func (k *timekeeper) tick() {
	if !k.mu.TryLock() { // whoever has it sets the timer again
		return
	}
	defer k.mu.Unlock()
	var err error
	if k.wait > 0 && !k.stopped.Load() {
		marks.CPU(clock.ProcessCPU()) // before the block, as a reader passes on nothing after the last
		err = k.write(false)
		k.postpone()
	}
	select {
	case k.ticks <- err:
	default:
	}
}

// complete writes all that there is, and calls then with any error. No other write comes until a while after that returns,
// so the times end where the program's work did.
func (k *timekeeper) complete(then func(error)) {
	k.mu.Lock()
	defer k.mu.Unlock()
	then(k.write(true))
	k.postpone()
}

func (k *timekeeper) write(complete bool) error {
	times, err := k.spans.Collect(complete)
	if err != nil || k.run == nil {
		return err
	}
	return k.run.writeTimes(times)
}
