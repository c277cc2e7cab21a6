// Package tracer keeps the runtime's execution trace in a file, beside whatever tracing the program does.
//
// Package runtime/trace has two subscribers at most: the writer given to Start, and one flight recorder.
// Nothing tells either that another is wanted, so a library cannot leave both free. This one takes the
// flight recorder, which far fewer programs use, and the other only if that is taken or is known to be
// spare. The writer is the better one: it keeps no history, and misses nothing however late a Write comes.
//
// The runtime writes a trace in generations, and a file that ends with one is whole. So only whole
// generations reach the file, and it can be read however the process ends.
package tracer

import (
	"bytes"
	"encoding/binary"
	"errors"
	"runtime/trace"
	"sync"
	"time"
	_ "unsafe" // for go:linkname
)

// Errors of a Tracer that are not the file's.
var (
	ErrTaken = errors.New("the program has both Go's execution trace and its flight recorder")
	ErrGap   = errors.New("the process was too busy to keep up with its execution trace")
)

// endGeneration is what FlightRecorder.WriteTo does first. The runtime keeps it available on purpose.
//
//go:linkname endGeneration runtime.traceAdvance
func endGeneration(stop bool)

// A Tracer is a trace that is being written. Its methods must not be called at once.
type Tracer struct {
	flight *trace.FlightRecorder // nil if it has the other subscription
	keep   func(generations []byte) error
	size   int64 // of all that it has kept
	intake intake
}

// Start starts a trace. It calls keep from Write, to add to the file.
func Start(keep func(generations []byte) error, writerIsSpare bool) (*Tracer, error) {
	t := &Tracer{keep: keep}
	if writerIsSpare && trace.Start(&t.intake) == nil {
		return t, nil
	}
	// The runtime ends a generation each second unasked, and that must still be there once the next has ended. Behind hundreds
	// of busy goroutines that can be many seconds away, and a linter's next generation has been seen to take 13 MB.
	t.flight = trace.NewFlightRecorder(trace.FlightRecorderConfig{MinAge: 30 * time.Second, MaxBytes: 48 << 20})
	if t.flight.Start() == nil {
		return t, nil
	}
	t.flight = nil
	if trace.Start(&t.intake) != nil {
		return nil, ErrTaken
	}
	return t, nil
}

// Size returns that of the file.
func (t *Tracer) Size() int64 { return t.size }

// Write brings the file up to now. After an error the tracer is of no more use.
func (t *Tracer) Write() error {
	if t.flight == nil {
		endGeneration(false)
	} else if _, err := t.flight.WriteTo(&t.intake); err != nil {
		return err
	}
	return t.intake.take(t.commit)
}

func (t *Tracer) commit(generations []byte) error {
	t.size += int64(len(generations))
	return t.keep(generations)
}

// Stop ends the trace. What has not reached the file by now is left out.
func (t *Tracer) Stop() {
	if t.flight == nil {
		trace.Stop()
	} else {
		t.flight.Stop()
	}
}

// An intake holds the generations that are new. A flight recorder gives the header and all that it
// still has each time.
type intake struct {
	mu    sync.Mutex
	held  []byte
	whole int // how much of held is whole generations

	hasHeader     bool
	current, last uint64 // the generation that is coming, and the last whole one
	gap           bool
}

// Write takes the header, one batch, or the one byte that ends a generation. A batch starts with a byte and its generation.
func (in *intake) Write(b []byte) (int, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	switch {
	case bytes.HasPrefix(b, []byte("go ")):
		if !in.hasHeader {
			in.held = append(in.held, b...)
		}
		in.hasHeader = true
		return len(b), nil
	case len(b) > 1:
		in.current, _ = binary.Uvarint(b[1:])
		in.gap = in.gap || in.last > 0 && in.current > in.last+1
	}
	if in.current > in.last && !in.gap {
		in.held = append(in.held, b...)
		if len(b) == 1 {
			in.last = in.current
			in.whole = len(in.held)
		}
	}
	return len(b), nil
}

func (in *intake) take(commit func([]byte) error) error {
	in.mu.Lock()
	defer in.mu.Unlock()
	err := commit(in.held[:in.whole])
	in.held = append(in.held[:0], in.held[in.whole:]...)
	in.whole = 0
	if err == nil && in.gap {
		return ErrGap
	}
	return err
}
