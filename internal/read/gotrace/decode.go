package gotrace

import (
	"cmp"
	"fmt"
	"io"

	"golang.org/x/exp/trace"
)

// A batch is the events of some stretch of time, and the changes of spans in it. Each list is in order.
type batch struct {
	events  []trace.Event
	changes []change
	// inBlocks says that the trace has its spans in blocks.
	inBlocks bool
	// fromWall is what makes a time of the trace's from one of the wall clock's.
	fromWall int64
}

// A whole generation is read at once, and this many events bridge that.
const batchesAhead, batchSize = 32, 1024

// A decoder reads events, and the spans among them, on a goroutine of its own. An event refers only
// to tables that are complete, except in its method Task, which must not be called on any other.
type decoder struct {
	reader *trace.Reader
	blocks *blocks
	// next is the event that has been read, and waits for the changes before it. Its Kind is EventBad if there is none.
	next trace.Event

	full, spare chan *batch
	stop        chan struct{}
	// fault is what ended the trace. It is set before full is closed.
	fault error
}

// decode calls use with each batch, which is good only until use returns.
// It returns the fault that ended the trace early, if any, or else an error that refuses it.
func decode(r *trace.Reader, spans *blocks, use func(*batch) error) (fault, err error) {
	d := &decoder{
		reader: r, blocks: spans,
		full: make(chan *batch, batchesAhead), spare: make(chan *batch, batchesAhead+2), stop: make(chan struct{}),
	}
	go d.run()
	fault = guarded(func() error {
		for b := range d.full {
			if err = use(b); err != nil {
				break
			}
			d.spare <- b
		}
		return nil
	})
	close(d.stop)
	for range d.full { // the caller may use the source again only once the goroutine has ended
	}
	if fault == nil && d.fault != io.EOF { //nolint:errorlint // a wrapped one is a cut
		fault = d.fault
	}
	return fault, cmp.Or(err, spans.err)
}

func (d *decoder) run() {
	defer close(d.full)
	for d.fault == nil {
		var b *batch
		select {
		case b = <-d.spare:
			clear(b.changes)
			*b = batch{events: b.events[:0], changes: b.changes[:0]}
		default:
			b = &batch{events: make([]trace.Event, 0, batchSize)}
		}
		d.fault = guarded(func() error { return d.fill(b) })
		b.inBlocks = d.blocks.raw.inBlocks
		b.fromWall = d.blocks.fromWall
		select {
		case d.full <- b:
		case <-d.stop:
			return
		}
	}
}

func (d *decoder) fill(b *batch) (err error) {
	for len(b.events) < batchSize && len(b.changes) < batchSize {
		if d.next.Kind() == trace.EventBad {
			if d.next, err = d.reader.ReadEvent(); err != nil {
				return err
			}
			d.blocks.see(&d.next)
		}
		if c, ok := d.blocks.take(d.next.Time()); ok {
			b.changes = append(b.changes, c)
			continue
		}
		if d.blocks.covers(d.next.Time()) {
			b.events = append(b.events, d.next)
		}
		d.next = trace.Event{}
	}
	return d.blocks.err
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
