package sampler

import (
	"runtime"
	"time"

	"github.com/passtime/passtime/internal"
	"github.com/passtime/passtime/internal/record/clock"
	"github.com/passtime/passtime/internal/record/goroutine"
	"github.com/passtime/passtime/internal/record/stacks"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

// period is the CPU time between two samples.
const period = 10 * time.Millisecond

// A cpuSample is one of the CPU profiler's.
type cpuSample struct {
	stack  []uintptr // innermost first
	cpu    time.Duration
	labels *goroutine.Labels
	at     int64 // by goroutine.Now, or 0 in a build that cannot read labels
}

func (s *cpuSample) owner(r *stacks.Recorder) stacks.Owner {
	if s.at != 0 || s.labels == nil {
		return r.OwnerOf(s.labels, s.at)
	}
	return stacks.Owner{Node: r.NodeOf(s.labels.Value(stacks.NodeLabel)), Input: s.labels.Value(stacks.InputLabel)}
}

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
	yielded bool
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

func (c *cpuReader) start(yield bool) {
	c.yielded, c.restarts, c.lastTake = yield, spareRestarts, time.Now()
	c.open()
	c.taken = clock.ProcessCPU()
}

func (c *cpuReader) open() {
	c.retry, c.idle = nil, false
	if !c.yielded {
		c.current = startProfiler()
	}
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
	c.left.sampled, c.left.problems = true, []string{snapshot.ProfilerStopped}
	c.left.samples = append(c.left.samples, c.current.take()...)
	c.current, c.retry = nil, time.After(2*period)
}

// resume starts the profiler again, if it is time to.
func (c *cpuReader) resume(r *stacks.Recorder) {
	if c.idle && r.Activity() == c.activity {
		c.retry = time.After(period)
		return
	}
	c.open()
}

// take ends a window, unless that would cost too many samples.
func (c *cpuReader) take(reading internal.Reading, r *stacks.Recorder) window {
	if isClosed(c.interrupted()) {
		c.recover()
	}
	c.restarts = min(spareRestarts, c.restarts+float64(time.Since(c.lastTake))/float64(restartEvery))
	c.lastTake = time.Now()
	stops := reading >= internal.Complete || !handsOverAtOnce()
	switch {
	case c.current == nil, !stops:
	case reading == internal.Arrived && goroutine.ReadsLabels():
		return c.takeArrived()
	case reading < internal.Complete && c.restarts < 1:
		return window{sampled: true, partial: true, to: c.taken}
	}

	w := c.left
	c.left, w.sampled = window{}, w.sampled || !c.busy
	now := clock.ProcessCPU()
	if c.current != nil && stops {
		c.restarts = max(0, c.restarts-1)
		c.current.stop()
	}
	if c.current != nil {
		w.samples = append(w.samples, c.current.take()...)
	}
	if w.sampled {
		w.used, w.to = now-c.taken, now
	}
	c.taken = now
	switch {
	case c.yielded:
		w.problems = append(w.problems, snapshot.ProfilerYielded)
	case c.busy:
		w.problems = append(w.problems, string(report.ProfilerBusy))
	}
	if stops {
		c.current = nil
	}
	if c.current == nil && reading != internal.Last && (c.retry == nil || !c.idle && reading == internal.Complete) {
		c.reopen(reading, r)
	}
	return w
}

// takeArrived leaves the profiler running, since a restart waits its turn behind every goroutine that is
// ready to run, which can take seconds. The runtime hands samples over unasked when its buffer is half full.
func (c *cpuReader) takeArrived() window {
	w := window{sampled: true, partial: true, samples: c.current.take()}
	w.used = min(w.nominal(), clock.ProcessCPU()-c.taken)
	c.taken += w.used
	w.to = c.taken
	return w
}

// reopen follows a reading. After a complete one the program may call exec, and the new program
// would keep the profiler's interval timer, whose signal would end it.
func (c *cpuReader) reopen(reading internal.Reading, r *stacks.Recorder) {
	switch {
	case reading != internal.Complete || c.busy || runtime.GOOS == "windows":
		c.open()
	case runtime.GOOS == "linux":
		c.open()
		if c.current != nil {
			disarmIntervalTimer()
		}
	default:
		c.idle, c.activity, c.retry = true, r.Activity(), time.After(period)
	}
}
