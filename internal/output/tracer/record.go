// Package tracer keeps the runtime's execution trace in a file, for -time-schedule.
//
// The runtime writes a trace in generations of about a second, and a file that ends with one is whole.
// So only whole generations reach the file, and it can be read however the process ends.
package tracer

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/trace"
	"sync"

	"github.com/passtime/passtime/internal/record/clock"
	"github.com/passtime/passtime/internal/record/marks"
)

// Limit is the size at which a trace ends. A busy process writes a few megabytes a second.
const Limit = 2 << 30

// mostHeld bounds the memory of a generation. One that is larger goes to the file in parts.
const mostHeld = 32 << 20

// ErrTracing says that the program has a trace of its own, in which the spans are marked.
var ErrTracing = errors.New("the program is tracing itself")

// A Recording is a trace that is being written.
type Recording struct {
	id    string
	open  func() (*os.File, error)
	limit int64
	// stopMu is held while the runtime is asked to stop or advance the trace, which waits for Write.
	stopMu  sync.Mutex
	running bool

	mu   sync.Mutex
	file *os.File // nil until the first generation
	held []byte   // of the current generation
	size int64    // of the file
	done bool     // nothing more is written
	// synced says that no generation has ended since Sync. The next is kept until another ends, since the
	// process is probably about to exit, and would do so in the middle of the write.
	synced bool
	err    error
}

// Start starts a trace of the process with that ID. It calls open only when there is something to
// write, so a process that switches the flag off again at once leaves an older file alone.
func Start(id string, open func() (*os.File, error), limit int64) (*Recording, error) {
	r := &Recording{id: id, open: open, limit: limit, running: true}
	if trace.Start(r) != nil {
		return nil, ErrTracing
	}
	Identify(id)
	return r, nil
}

// Identify marks whose the trace is, and the CPU time so far.
func Identify(id string) {
	marks.Process(id, runtime.NumCPU())
	marks.CPU(clock.ProcessCPU())
}

// Write is for the runtime, which ends each generation with a write of one byte.
func (r *Recording) Write(b []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.done {
		return len(b), nil
	}
	r.held = append(r.held, b...)
	whole := len(b) == 1
	due := whole && !r.synced
	if whole {
		r.synced = false
		marks.CPU(clock.ProcessCPU())
	}
	if !due && len(r.held) < mostHeld {
		return len(b), nil
	}
	r.err = r.commit()
	if r.err != nil || whole && r.size >= r.limit {
		go r.stopAtLimit()
	}
	r.done = r.err != nil
	return len(b), nil
}

func (r *Recording) commit() (err error) {
	held := r.held
	r.held = r.held[:0]
	if r.file == nil {
		r.file, err = r.open()
		if err != nil {
			return err
		}
	}
	if _, err := r.file.Write(held); err != nil {
		_ = r.file.Truncate(r.size) // if this fails too, a reader still gets the whole part
		return err
	}
	r.size += int64(len(held))
	return nil
}

func (r *Recording) stopAtLimit() {
	r.stopMu.Lock()
	defer r.stopMu.Unlock()
	if r.running {
		marks.Limit()
		r.stop()
	}
}

func (r *Recording) stop() {
	r.running = false
	trace.Stop()
}

// Sync brings the file up to now. The trace goes on, unless the program's flight recorder is running.
func (r *Recording) Sync() error {
	r.stopMu.Lock()
	defer r.stopMu.Unlock()
	if r.running {
		r.mu.Lock()
		r.synced = false
		r.mu.Unlock()
		Identify(r.id)
		marks.Flush()
		// A second subscriber ends the generation, which nothing else that is exported does.
		if second := trace.NewFlightRecorder(trace.FlightRecorderConfig{}); second.Start() == nil {
			second.Stop()
		} else {
			r.stop()
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	err := r.err
	r.err, r.synced = nil, r.size < r.limit // at the limit, the next generation is the last
	if err != nil {
		return fmt.Errorf("passtime: writing the schedule: %w", err)
	}
	return nil
}

// Stop ends the trace. What has not reached the file by now is left out.
func (r *Recording) Stop() {
	r.stopMu.Lock()
	defer r.stopMu.Unlock()
	r.mu.Lock()
	r.done, r.held = true, nil
	if r.file != nil {
		_ = r.file.Close() // each write has been checked
	}
	r.mu.Unlock()
	if r.running {
		r.stop()
	}
}
