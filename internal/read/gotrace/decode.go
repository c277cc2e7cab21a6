package gotrace

import (
	"errors"
	"fmt"
	"io"

	"golang.org/x/exp/trace"

	"github.com/passtime/passtime/internal/record/marks"
)

// A batch is some events, and what is known of the spans once those have been read.
type batch struct {
	events []trace.Event
	// changes has those of a block that ends with the last event, in order.
	changes []change
	progress
}

// progress says what has been seen of a trace.
type progress struct {
	// inBlocks says that the trace has its spans in blocks, and limited that it ends at its limit on size.
	inBlocks, limited bool
	// known is the time before which all changes have been given, or 0 before the first block.
	known trace.Time
	// fromWall is what makes a time of the trace's from one of the wall clock's.
	fromWall int64
}

// A whole generation is read at once, and this many events bridge that.
const batchesAhead, batchSize = 64, 1024

// A decoder reads events, and the blocks of spans among them, on a goroutine of its own. An event refers only
// to tables that are complete, except in its method Task, which must not be called on any other.
type decoder struct {
	reader *trace.Reader
	blocks blocks

	full  chan batch
	spare chan []trace.Event
	// room has a value for each block that waits in full, as one may take many times the memory of a batch.
	room chan struct{}
	stop chan struct{}

	// These are set before full is closed: what ended the trace early, and what refuses it.
	fault, err error
}

// decode calls use with each batch, and with a function that takes back the events that it has no more need of.
// It returns the fault that ended the trace early, if any, or else an error that refuses it, and the call tree.
func decode(r *trace.Reader, use func(b *batch, done func([]trace.Event)) error) (nodes map[uint32]*marks.Node, fault, err error) {
	d := &decoder{
		reader: r, blocks: newBlocks(), stop: make(chan struct{}),
		full: make(chan batch, batchesAhead), spare: make(chan []trace.Event, batchesAhead), room: make(chan struct{}, 1),
	}
	go d.run()
	done := func(events []trace.Event) {
		select {
		case d.spare <- events[:0]:
		default:
		}
	}
	fault = guarded(func() error {
		for b := range d.full {
			if b.changes != nil {
				<-d.room
			}
			if err = use(&b, done); err != nil {
				break
			}
		}
		return nil
	})
	close(d.stop)
	for range d.full { // the caller may use the source again only once the goroutine has ended
	}
	if fault == nil && d.fault != io.EOF { //nolint:errorlint // a wrapped one is a cut
		fault = d.fault
	}
	if err == nil {
		err = d.err
	}
	return d.blocks.nodes, fault, err
}

func (d *decoder) run() {
	defer close(d.full)
	for d.fault == nil && d.err == nil {
		var b batch
		select {
		case b.events = <-d.spare:
		default:
			b.events = make([]trace.Event, 0, batchSize)
		}
		d.fault = guarded(func() error { return d.fill(&b) })
		b.progress = d.blocks.progress
		if b.changes != nil && !send(d.room, struct{}{}, d.stop) || !send(d.full, b, d.stop) {
			return
		}
	}
}

func send[T any](to chan<- T, value T, stop <-chan struct{}) bool {
	select {
	case to <- value:
		return true
	case <-stop:
		return false
	}
}

func (d *decoder) fill(b *batch) error {
	for len(b.events) < batchSize && b.changes == nil && d.err == nil {
		ev, err := d.reader.ReadEvent()
		if err != nil {
			return err
		}
		b.events = append(b.events, ev)
		switch ev.Kind() {
		case trace.EventSync:
			if clocks := ev.Sync().ClockSnapshot; clocks != nil {
				d.blocks.setClock(clocks)
			}
		case trace.EventLog:
			log := ev.Log()
			mark, err := marks.Parse(log.Category, log.Message)
			if err == nil {
				b.changes, err = d.blocks.take(&mark, ev.Time())
			}
			if !errors.Is(err, marks.ErrNotMark) {
				d.err = err
			}
		}
	}
	return nil
}

// guarded turns a panic into an error. The reader panics on some damage that it does not expect.
func guarded(f func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("%v", p)
		}
	}()
	return f()
}
