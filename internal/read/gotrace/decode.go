package gotrace

import (
	"fmt"
	"io"
	"slices"

	"golang.org/x/exp/trace"
)

// decode calls use with each batch of events, while another goroutine decodes the next ones. use returns the
// batches that it has no more need of. An event refers only to tables that are complete, except in its
// method Task, which use must not call.
//
// It returns the fault that ended the trace early, if any, or else use's error.
func decode(r *trace.Reader, use func([]trace.Event) ([][]trace.Event, error)) (fault, err error) {
	const batches, batchSize = 64, 1024 // a whole generation is read at once, and this much bridges that
	full := make(chan []trace.Event, batches)
	empty := make(chan []trace.Event, batches)
	for range batches {
		empty <- nil
	}
	var readFault error
	go func() {
		defer close(full)
		for batch := range empty {
			batch = slices.Grow(batch[:0], batchSize)
			readFault = guarded(func() error {
				for len(batch) < batchSize {
					ev, err := r.ReadEvent()
					if err == nil && ev.Kind() == trace.EventTaskEnd {
						ev, err = detach(ev)
					}
					if err != nil {
						return err
					}
					batch = append(batch, ev)
				}
				return nil
			})
			full <- batch
			if readFault != nil {
				return
			}
		}
	}()
	fault = guarded(func() error {
		var spare [][]trace.Event
		for batch := range full {
			var done [][]trace.Event
			done, err = use(batch)
			if err != nil {
				break
			}
			spare = append(spare, done...)
			var next []trace.Event
			if last := len(spare) - 1; last >= 0 {
				next = spare[last]
				spare = spare[:last]
			}
			empty <- next
		}
		return nil
	})
	close(empty)
	for range full { // the caller may use the source again only once the goroutine has ended
	}
	if fault == nil && readFault != io.EOF { //nolint:errorlint // a wrapped one is a cut
		fault = readFault
	}
	return fault, err
}

// detach copies the end of a task, whose name is in a table that the reader still adds to.
func detach(ev trace.Event) (trace.Event, error) {
	return trace.MakeEvent(trace.EventConfig[trace.Task]{
		Time: ev.Time(), Kind: ev.Kind(), Goroutine: ev.Goroutine(), Proc: ev.Proc(), Thread: ev.Thread(), Details: ev.Task(),
	})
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
