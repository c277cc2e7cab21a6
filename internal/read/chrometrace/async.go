package chrometrace

import (
	"cmp"
	"slices"
	"strconv"
	"time"
)

// An asyncSpan is a span that is not the work of a thread.
type asyncSpan struct{ track, span int32 }

// An operation is a stretch of time in which one async id had a span open.
type operation struct {
	start, end time.Duration
	process    int32
	spans      []asyncSpan
}

// operations returns them by process and start.
func (r *Reader) operations() (all []operation) {
	spans := r.trace.Spans
	slices.SortFunc(r.async, func(a, b asyncSpan) int {
		return cmp.Or(cmp.Compare(a.track, b.track), cmp.Compare(spans[a.span].Start, spans[b.span].Start), cmp.Compare(a.span, b.span))
	})
	for i, a := range r.async {
		s := &spans[a.span]
		process := r.trace.Lanes[s.Lane]
		if i > 0 && a.track == r.async[i-1].track {
			if o := &all[len(all)-1]; s.Start < o.end && process == o.process {
				o.end = max(o.end, s.End)
				o.spans = o.spans[:len(o.spans)+1]
				continue
			}
		}
		all = append(all, operation{s.Start, s.End, process, r.async[i : i+1]})
	}
	slices.SortStableFunc(all, func(a, b operation) int {
		return cmp.Or(cmp.Compare(a.process, b.process), cmp.Compare(a.start, b.start))
	})
	return all
}

// placeAsync moves async spans off the threads that began them, which went on
// to other work. They get as few lanes as keep the operations apart.
func (r *Reader) placeAsync() {
	byStart := r.operations()
	byEnd := make([]int, len(byStart))
	for i := range byEnd {
		byEnd[i] = i
	}
	slices.SortStableFunc(byEnd, func(i, j int) int {
		return cmp.Or(cmp.Compare(byStart[i].process, byStart[j].process), cmp.Compare(byStart[i].end, byStart[j].end))
	})
	lanes := make([]int32, len(byStart))
	next := 0
	made := 0 // the earliest end whose lane has not been passed on, and the lanes of the process
	for i, o := range byStart {
		if i == 0 || o.process != byStart[i-1].process {
			next = i
			made = 0
		}
		if earlier := byEnd[next]; earlier < i && byStart[earlier].end <= o.start {
			lanes[i] = lanes[earlier]
			next++
		} else {
			made++
			lanes[i] = r.addLane(o.process, "async "+strconv.Itoa(made))
		}
		for _, a := range o.spans {
			r.trace.Spans[a.span].Lane = lanes[i]
		}
	}
}
