// Package recording keeps a process's schedule on disk as it runs and, under passtime run, all else that
// the command needs. The program only records: whose a sample is, the command works out afterwards.
//
// Go gives a library no word of the end of the process, and a signal handler would change the program.
// So the files are brought up to date ten times a second, and at Flush.
//
// One goroutine has the trace and the heap, and others only ask it. It is the one to start the runtime's, since
// a testing/synctest bubble would wait for ever for one that was started inside it.
// The spans are collected apart from that: see [timekeeper].
//
// The command adds this package to programs that do not import passtime, so it uses only the standard library and the
// files that package internal embeds. Package spans connects it to a registry.
//
// # What Go does not allow
//
// Package runtime/trace has room for one writer and one flight recorder (subscribe.go), and does not tell either that another is
// wanted. So both cannot be left free, and a flight recorder that the program starts late fails unseen.
//
// A goroutine that is preempted goes to the back of the global run queue (goschedImpl in proc.go), and nothing moves it ahead. Ending
// a generation describes each of its call stacks on the calling goroutine (traceAdvance in trace.go), which can take a tenth of a
// second. Among hundreds of busy goroutines, the trace is then seconds late.
//
// The runtime ends a deadlocked program only if no timer is pending (checkdead in proc.go), and its tracer always has one.
// Those timers use two descriptors of the runtime's. Outside Linux, the profiler needs an interval timer, which outlives exec.
package recording

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/pprof"
	"sync"
	"sync/atomic"
	"time"

	"github.com/passtime/passtime/internal/output"
	"github.com/passtime/passtime/internal/output/tracer"
	"github.com/passtime/passtime/internal/record/clock"
	"github.com/passtime/passtime/internal/record/marks"
)

// Limit is the size at which a trace ends, which is about as much as an ordinary machine can read.
// A busy process writes a few megabytes a second.
const Limit = 256 << 20

// Options says where to record, and from when. One of Run and Keep is needed.
type Options struct {
	// Run is the folder that passtime run has made.
	Run string
	// Keep adds to the trace's file, if there is no such folder.
	Keep func(generations []byte) error
	// Limit takes the place of the constant, unless it is 0.
	Limit int64
	// Unused has what the program is known not to use, and so need not be left to it.
	Unused Tools
}

// Tools is a set of those that a process has only one of.
type Tools int

// The tools.
const (
	TraceWriter Tools = 1 << iota // that of trace.Start
	FlightRecorder
	Profiler
)

// A Recording is what is being written of one process.
type Recording struct {
	opts  Options
	spans Spans

	askMu   sync.Mutex
	asked   chan request
	answers chan error
	ended   chan struct{}
	// begun says that the trace has been started, or has failed to.
	begun atomic.Bool

	run   *runFiles // nil unless it is for passtime run
	times *timekeeper

	// These are used only by serve.
	sampling bool
	tracer   *tracer.Tracer // nil before it has begun, and once it has ended
	sleep    sleepWatch
	err      error // of the schedule, since the last Sync
}

// A request is one to serve. That of a flush has the time and the process's CPU time when it was made.
type request struct {
	what    action
	at, cpu time.Duration
}

type action int

const (
	begin action = iota
	flush
	stop
)

// Start prepares to record. It takes Go's tracer and profiler only at Begin, or a tenth of a second
// from now: a program that uses those itself has by then, and so it gets them.
func Start(spans Spans, opts Options) *Recording {
	opts.Limit = cmp.Or(opts.Limit, Limit)
	c := &Recording{opts: opts, spans: spans, asked: make(chan request), answers: make(chan error), ended: make(chan struct{})}
	if opts.Run != "" {
		c.run = newRunFiles(opts.Run)
		c.opts.Keep = c.keepForRun
	}
	ready := make(chan struct{})
	go c.serve(ready)
	<-ready
	return c
}

// Begin takes the tracer and the profiler now, unless that has been done.
func (c *Recording) Begin() { _ = c.ask(request{what: begin}) }

// NeedTrace is Begin for a caller that is about to make a mark. Once there is a trace it does not wait, as that would
// seem to be the program's doing.
func (c *Recording) NeedTrace() {
	if !c.begun.Load() {
		c.Begin()
	}
}

// Sync brings the files up to now, for a program that may be done. It returns any fault of the schedule's since the last call.
func (c *Recording) Sync() error {
	c.NeedTrace()
	cpu := clock.ProcessCPU()
	marks.CPU(cpu)
	marks.Flush()
	return c.ask(request{flush, clock.Steady(), cpu})
}

// Stop ends the recording. What has not reached the files by now is left out.
func (c *Recording) Stop() { _ = c.ask(request{what: stop}) }

func (c *Recording) ask(r request) error {
	defer c.spans.Pause()()
	c.askMu.Lock()
	defer c.askMu.Unlock()
	select {
	case c.asked <- r:
		return <-c.answers
	case <-c.ended:
		return nil
	}
}

func (c *Recording) serve(ready chan<- struct{}) {
	pprof.SetGoroutineLabels(context.Background())
	defer close(c.ended)
	if c.run != nil {
		c.run.watchHeap()
	}
	c.times = newTimekeeper(c.spans, c.run)
	if c.opts.Unused&(TraceWriter|FlightRecorder) != 0 {
		c.startTracing()
		if c.opts.Unused&Profiler != 0 {
			c.startSampling()
		}
	}
	close(ready)

	for c.run == nil || !c.run.over {
		select {
		case r := <-c.asked:
			switch r.what {
			case stop:
				c.end()
				c.answers <- nil
				return
			case flush:
				c.answers <- c.flush(r)
			default:
				c.begin()
				c.answers <- nil
			}
		case err := <-c.times.ticks:
			c.update(err)
		}
	}
	c.end()
}

// update follows a tick of the timekeeper's.
func (c *Recording) update(timesErr error) {
	if !c.sampling {
		c.begin()
		return
	}
	if c.run == nil || c.run.check(timesErr) {
		c.write(false)
	}
	if c.tracer != nil && c.tracer.Size() >= c.opts.Limit {
		marks.Limit()
		c.writeTrace()
		c.stopTracing()
	}
	if c.sleep.fellAsleep() {
		c.tell(Asleep)
	}
}

func (c *Recording) flush(r request) error {
	c.times.complete(func(timesErr error) {
		began := clock.Steady()
		if c.run != nil && !c.run.check(timesErr) {
			return
		}
		c.write(true)
		if c.run != nil && !c.run.over {
			now := clock.Steady()
			c.run.check(c.run.writeNotes(&Notes{Flush: Cost{r.cpu, clock.ProcessCPU() - r.cpu, now - r.at, now - began}}))
		}
	})
	err := c.err
	c.err = nil
	return err
}

func (c *Recording) begin() {
	if !c.begun.Load() {
		c.startTracing()
	}
	if !c.sampling {
		c.startSampling()
	}
}

func (c *Recording) startTracing() {
	defer c.begun.Store(true)
	var err error
	c.tracer, err = tracer.Start(c.opts.Keep, c.opts.Unused&TraceWriter != 0)
	if err != nil {
		c.fail(err)
		return
	}
	marks.Process(c.spans.ID(), cores())
	marks.CPU(clock.ProcessCPU())
	c.spans.SetTraced(true)
}

func (c *Recording) startSampling() {
	c.sampling = true
	if c.run != nil && c.tracer != nil && !c.spans.Sampled() { // or that has the profiler, and its samples reach the trace too
		startProfiler()
	}
	if c.run != nil || c.tracer != nil {
		c.times.start()
	}
}

func (c *Recording) keepForRun(generations []byte) error {
	if err := c.run.add(TraceSuffix, generations); err != nil {
		return err
	}
	if err := c.spans.Synced(c.run.stem + TraceSuffix); err != nil {
		c.err = scheduleError(err)
	}
	return nil
}

// write brings the trace and the notes up to now. Only if they are to be complete may it force a collection.
// The heap comes last, which keeps that out of the trace.
func (c *Recording) write(complete bool) {
	c.writeTrace()
	switch run := c.run; {
	case run == nil || run.over:
	case complete || run.noted < Limit:
		run.check(run.writeNotes(run.notes.take(c.spans.Evidence(), run.heap.Take(complete))))
	default:
		run.check(run.writeNotes(new(Notes)))
	}
}

func (c *Recording) writeTrace() {
	if c.tracer == nil {
		return
	}
	if err := c.tracer.Write(); err != nil {
		c.fail(err)
	}
}

func (c *Recording) fail(err error) {
	c.stopTracing()
	switch {
	case c.run == nil:
		c.err = scheduleError(err)
	case errors.Is(err, tracer.ErrTaken):
		c.tell(TracerTaken)
	case errors.Is(err, tracer.ErrGap):
		c.tell(TraceBroken)
	default:
		c.run.check(err)
	}
}

// tell says something to the user at once.
func (c *Recording) tell(n Notice) {
	if c.run != nil {
		c.run.tell(n)
	} else {
		output.Warn(os.Stderr, errors.New("passtime: "+n.About(output.Program())))
	}
}

func (c *Recording) stopTracing() {
	c.spans.SetTraced(false)
	if c.tracer != nil {
		c.tracer.Stop()
		c.tracer = nil
	}
	if c.run == nil {
		c.times.stop()
	}
}

func (c *Recording) end() {
	c.times.stop()
	c.stopTracing()
	c.spans.End()
	if c.run != nil {
		c.run.close()
	}
}

func scheduleError(err error) error { return fmt.Errorf("passtime: writing the schedule: %w", err) }
