package sampler

import (
	"runtime"
	"time"

	"github.com/passtime/passtime/internal/record"
	"github.com/passtime/passtime/internal/record/clock"
	"github.com/passtime/passtime/internal/record/goroutine"
	"github.com/passtime/passtime/internal/sampler/evidence"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

// A profiler is one use of Go's CPU profiler, from its start to its stop.
type profiler interface {
	// ended is closed when it has stopped, at anyone's request.
	ended() <-chan struct{}
	// take returns the samples that have arrived.
	take() []cpuSample
	// stop returns once all have.
	stop()
}

// A window is the samples of some stretch of the process's CPU time.
type window struct {
	sampled  bool
	partial  bool // the runtime has more, which a later window brings
	samples  []cpuSample
	used, to time.Duration // that stretch's length and end, or 0 if they are unknown
	early    time.Duration // before that stretch and the first span
	problems []string
}

// nominal returns the CPU time that the samples stand for.
func (w *window) nominal() (cpu time.Duration) {
	for _, sample := range w.samples {
		cpu += sample.cpu
	}
	return cpu
}

// A cpuReader keeps the profiler running.
type cpuReader struct {
	current profiler // nil while it is not running
	started bool
	busy    bool             // the program has it
	retry   <-chan time.Time // nil unless it is to be started again
	// idle says that it is to be started only once the recorder's activity is no longer this.
	idle     bool
	activity int64

	taken    time.Duration // the process's CPU time at the end of the last window
	left     window        // from a profiler that the program stopped
	restarts float64       // how many more are affordable
	lastTake time.Time
}

const (
	// Most systems hand samples over only when the profiler stops, and a restart loses about two
	// milliseconds of them. So apart from a few, there is one in this long.
	restartEvery  = 100 * time.Millisecond
	spareRestarts = 8
)

// wait begins the time in which the profiler is left free.
func (c *cpuReader) wait() { c.taken = clock.ProcessCPU() }

func (c *cpuReader) start() {
	c.started = true
	c.restarts = spareRestarts
	c.lastTake = time.Now()
	c.open()
	now := clock.ProcessCPU()
	c.left.early = now - c.taken
	c.taken = now
}

func (c *cpuReader) open() {
	c.retry = nil
	c.idle = false
	c.current = startProfiler()
	c.busy = c.current == nil
}

func (c *cpuReader) interrupted() <-chan struct{} {
	if c.current == nil {
		return nil
	}
	return c.current.ended()
}

// recover follows a stop by the program, which has a moment to start a profile of its own.
func (c *cpuReader) recover() {
	c.left.sampled = true
	c.left.problems = []string{snapshot.ProfilerStopped}
	c.left.samples = append(c.left.samples, c.current.take()...)
	c.current = nil
	c.retry = time.After(2 * evidence.SamplePeriod)
}

// resume starts the profiler again, if it is time to.
func (c *cpuReader) resume(spans *evidence.Gatherer) {
	if c.idle && spans.Activity() == c.activity {
		c.retry = time.After(evidence.SamplePeriod)
		return
	}
	c.open()
}

// take ends a window, unless that would cost too many samples.
func (c *cpuReader) take(extent record.Extent, spans *evidence.Gatherer) window {
	if !c.started {
		now := clock.ProcessCPU()
		early := now - c.taken
		c.taken = now
		return window{sampled: true, early: early, to: now}
	}
	select {
	case <-c.interrupted():
		c.recover()
	default:
	}
	c.restarts = min(spareRestarts, c.restarts+float64(time.Since(c.lastTake))/float64(restartEvery))
	c.lastTake = time.Now()
	stops := extent >= record.Complete || !handsOverAtOnce()
	switch {
	case c.current == nil, !stops:
	case extent == record.Arrived && goroutine.ReadsLabels():
		return c.takeArrived()
	case extent < record.Complete && c.restarts < 1:
		return window{sampled: true, partial: true, to: c.taken}
	}

	w := c.left
	c.left = window{}
	w.sampled = w.sampled || !c.busy
	now := clock.ProcessCPU()
	if c.current != nil && stops {
		c.restarts = max(0, c.restarts-1)
		c.current.stop()
	}
	if c.current != nil {
		w.samples = append(w.samples, c.current.take()...)
	}
	if w.sampled {
		w.used = now - c.taken
		w.to = now
	} else {
		w.early = 0
	}
	c.taken = now
	if c.busy {
		w.problems = append(w.problems, string(report.ProfilerBusy))
	}
	if stops {
		c.current = nil
	}
	if c.current == nil && extent != record.Last && (c.retry == nil || !c.idle && extent == record.Complete) {
		c.reopen(extent, spans)
	}
	return w
}

// takeArrived leaves the profiler running, since a restart waits its turn behind every goroutine that is
// ready to run, which can take seconds. The runtime hands samples over unasked when its buffer is half full.
func (c *cpuReader) takeArrived() window {
	w := window{sampled: true, partial: true, samples: c.current.take(), early: c.left.early}
	c.left.early = 0
	w.used = min(w.nominal(), clock.ProcessCPU()-c.taken)
	c.taken += w.used
	w.to = c.taken
	return w
}

// reopen follows a reading. After a complete one the program may call exec. Where the profiler's interval
// timer cannot be done without, the new program would keep that, and its signal would end it.
func (c *cpuReader) reopen(extent record.Extent, spans *evidence.Gatherer) {
	switch {
	case extent != record.Complete || c.busy || runtime.GOOS == "windows":
		c.open()
	case runtime.GOOS == "linux":
		c.open()
		if c.current != nil {
			clock.StopIntervalTimer()
		}
	default:
		c.idle = true
		c.activity = spans.Activity()
		c.retry = time.After(evidence.SamplePeriod)
	}
}
