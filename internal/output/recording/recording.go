// Package recording keeps a process's schedule on disk as it runs and, under passtime run, all else that
// the command needs. The program only records: whose a sample is, the command works out afterwards.
//
// Go gives a library no word of the end of the process, and a signal handler would change the program.
// So the files are brought up to date ten times a second, and at Flush.
//
// One goroutine does all the work, and others only ask it. It is the one to start the runtime's, since
// a testing/synctest bubble would wait for ever for one that was started inside it.
package recording

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"runtime"
	"sync"
	"time"

	"sync/atomic"

	"github.com/passtime/passtime/internal/output"
	"github.com/passtime/passtime/internal/output/tracer"
	"github.com/passtime/passtime/internal/record"
	"github.com/passtime/passtime/internal/record/clock"
	"github.com/passtime/passtime/internal/record/goroutine"
	"github.com/passtime/passtime/internal/record/marks"
)

// Limit is the size at which a trace ends, which is about as much as an ordinary machine can read.
// A busy process writes a few megabytes a second.
const Limit = 256 << 20

// The time between two writes starts short, so that a short process leaves something.
const firstInterval, interval = 5 * time.Millisecond, 100 * time.Millisecond

// Options says where to record. Either may be empty.
type Options struct {
	// Schedule is a value of -time-schedule.
	Schedule string
	// Run is the folder that passtime run has made.
	Run string
}

// A Recording is what is being written of one registry.
type Recording struct {
	registry *record.Registry
	asker    record.Asker

	askMu    sync.Mutex
	asked    chan request
	answers  chan error
	ended    chan struct{}
	schedule atomic.Pointer[string]

	// These are used only by serve.
	copied  copier
	limit   int64
	run     *runFiles // nil unless it is for passtime run
	begun   bool
	tracer  *tracer.Tracer // nil before it has begun, and once it has ended
	journal journal
	sleep   sleepWatch
	err     error // of the schedule, since the last Sync
}

type request int

const (
	begin request = iota
	flush
	stop
)

// Start prepares to record r. Go's tracer and profiler are taken only at the first span, or a tenth of a
// second from now: a program that uses those itself has by then, and so it gets them.
func Start(r *record.Registry, opts Options) *Recording { return start(r, opts, Limit) }

func start(r *record.Registry, opts Options, limit int64) *Recording {
	c := &Recording{
		registry: r, asker: record.Schedule, limit: limit,
		asked: make(chan request), answers: make(chan error), ended: make(chan struct{}),
	}
	c.SetSchedule(opts.Schedule)
	wish := record.Wish{On: true, Journal: &c.journal}
	if opts.Run != "" {
		c.run = newRunFiles(opts.Run)
		c.asker = record.Run
		wish.Labels = true // so that new goroutines inherit their place in the tree
		wish.Observer = c.run.evidence
	}
	go c.serve()
	<-c.answers
	r.Ask(c.asker, wish)
	r.Recorder().AtFirstSpan(func() { _ = c.ask(begin) })
	return c
}

// Sync brings the files up to now, for a program that may be done. It returns any fault of the schedule's since the last call.
func (c *Recording) Sync() error {
	_ = c.ask(begin) // it has no error
	marks.CPU(clock.ProcessCPU())
	marks.Flush()
	return c.ask(flush)
}

// SetSchedule changes Options.Schedule, of a recording that is for passtime run.
func (c *Recording) SetSchedule(path string) { c.schedule.Store(&path) }

// Stop ends the recording. What has not reached the files by now is left out.
func (c *Recording) Stop() { _ = c.ask(stop) }

func (c *Recording) ask(what request) error {
	defer c.registry.Recorder().Pause().Resume()
	c.askMu.Lock()
	defer c.askMu.Unlock()
	select {
	case c.asked <- what:
		return <-c.answers
	case <-c.ended:
		return nil
	}
}

func (c *Recording) serve() {
	goroutine.SetLabels(nil)
	defer close(c.ended)
	if c.run != nil {
		c.run.watchHeap()
	}
	c.answers <- nil

	wait := firstInterval
	due := time.NewTimer(interval)
	for {
		select {
		case what := <-c.asked:
			if what == stop {
				c.end()
				c.answers <- nil
				return
			}
			if what == begin && c.begun {
				c.answers <- nil
				continue
			}
			c.answers <- c.do(what)
		case <-due.C:
			if c.begun {
				c.write(false)
			} else {
				c.begin()
			}
		}
		if c.run != nil && c.run.over {
			c.end()
			return
		}
		if c.run != nil || c.tracer != nil {
			// Ending a generation visits every goroutine.
			due.Reset(max(wait, min(time.Second, time.Duration(runtime.NumGoroutine())*20*time.Microsecond)))
			wait = min(interval, 2*wait)
		}
	}
}

func (c *Recording) do(what request) error {
	if what == begin {
		c.begin()
		return nil
	}
	c.write(true)
	if path := *c.schedule.Load(); c.run != nil && path != "" {
		if err := c.copied.update(path, c.run.stem+TraceSuffix); err != nil {
			c.err = scheduleError(err)
		}
	}
	err := c.err
	c.err = nil
	return err
}

func (c *Recording) begin() {
	c.begun = true
	var err error
	c.tracer, err = tracer.Start(c.create)
	if err != nil {
		c.fail(err)
		return
	}
	marks.Process(c.registry.Recorder().ID(), runtime.NumCPU())
	marks.CPU(clock.ProcessCPU())
	c.journal.open()
	if c.run != nil && !c.registry.Sampled() { // or that has the profiler, and its samples reach the trace too
		startSampling()
	}
}

func (c *Recording) create() (*os.File, error) {
	if c.run != nil {
		return os.Create(c.run.stem + TraceSuffix)
	}
	return output.CreateSchedule(*c.schedule.Load(), os.Stderr)
}

// write brings the files up to now. Only if they are to be complete may it force a collection.
func (c *Recording) write(complete bool) {
	if !complete {
		marks.CPU(clock.ProcessCPU()) // before the block, as a reader passes on nothing after the last
	}
	c.registry.Collect()
	if c.run != nil {
		c.run.write(c.registry, complete)
		if c.run.over {
			return
		}
	}
	if complete {
		marks.CPU(clock.ProcessCPU())
		marks.Flushed()
	} else if c.sleep.fellAsleep() {
		c.tell(Asleep)
	}
	if c.tracer == nil {
		return
	}
	err := c.tracer.Write()
	if err == nil && c.tracer.Size() >= c.limit {
		marks.Limit()
		err = c.tracer.Write()
		c.stopTracing()
	}
	if err != nil {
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
		c.run.fail(err)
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
	c.journal.close()
	if c.tracer != nil {
		c.tracer.Stop()
		c.tracer = nil
	}
}

func (c *Recording) end() {
	c.registry.Ask(c.asker, record.Wish{})
	c.stopTracing()
	if c.run != nil {
		c.run.close()
	}
}

func scheduleError(err error) error { return fmt.Errorf("passtime: writing the schedule: %w", err) }

// A copier serves -time-schedule under passtime run, since a process can have only one trace of passtime's.
type copier struct {
	path string
	to   *os.File
	size int64
}

// update copies what is new in the trace at from.
func (c *copier) update(path, from string) (err error) {
	if path != c.path {
		if c.to != nil {
			_ = c.to.Close() // each write has been checked
		}
		*c = copier{}
		c.to, err = output.CreateSchedule(path, os.Stderr)
		if err != nil {
			return err
		}
		c.path = path
	}
	trace, err := os.Open(from)
	if err != nil {
		return err
	}
	defer trace.Close() //nolint:errcheck // nothing was written
	n, err := io.Copy(c.to, io.NewSectionReader(trace, c.size, math.MaxInt64-c.size))
	c.size += n
	return err
}
