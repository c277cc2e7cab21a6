package otel

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/passtime/passtime/report"
)

// ExportSpans turns each event on the timeline of s into an ended span, with
// the times at which it really started and ended. Only a registry with
// Options.Trace keeps a timeline.
//
// A span's parent is the one that enclosed it or, for attached work, the one it
// continued. Roots, and events whose parent is not on the timeline, become
// children of the span in ctx. If ctx has none, each starts a trace of its own.
//
// The attributes are passtime.kind, passtime.lane and passtime.process, and
// where they apply passtime.group, passtime.detail, passtime.pid and
// passtime.unfinished. An unfinished span ends at the moment of the snapshot,
// and appears again in the next. The kind is run, attach, scope or wait.
//
// The spans come in a burst. Make the SDK's batch processor with WithBlocking,
// or it will drop those that overflow its queue.
//
// If a timeline has no start time, ExportSpans exports nothing and says so.
// If ctx ends, it stops and returns the cause.
func ExportSpans(ctx context.Context, provider trace.TracerProvider, s *report.Snapshot) error {
	switch {
	case ctx == nil:
		return errors.New("exporting passtime spans: the context is nil")
	case isNil(provider):
		return errors.New("exporting passtime spans: the TracerProvider is nil")
	case s == nil:
		return errors.New("exporting passtime spans: the snapshot is nil")
	}
	for _, p := range s.Processes {
		if len(p.Events) > 0 && p.Start.IsZero() {
			return fmt.Errorf("exporting passtime spans: the timeline of process %q has no start time", p.Name)
		}
	}
	tracer := provider.Tracer(scope)
	for i := range s.Processes {
		if err := exportProcess(ctx, tracer, &s.Processes[i]); err != nil {
			return fmt.Errorf("exporting passtime spans: %w", err)
		}
	}
	return nil
}

func exportProcess(ctx context.Context, tracer trace.Tracer, p *report.Process) error {
	parents := findParents(p.Events)
	exported := make([]trace.SpanContext, len(p.Events))
	for _, i := range parentsFirst(parents) {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		under := ctx
		if parent := parents[i]; parent != noParent && exported[parent].IsValid() {
			under = trace.ContextWithSpanContext(ctx, exported[parent])
		}
		e := &p.Events[i]
		start := p.Start.Add(e.Start)
		_, span := tracer.Start(under, validText(e.Name), trace.WithTimestamp(start), trace.WithAttributes(describe(p, e)...))
		span.End(trace.WithTimestamp(start.Add(e.Duration)))
		exported[i] = span.SpanContext()
	}
	return nil
}

const noParent = -1

// findParents returns the index of each event's parent. An event without an id
// comes from a source that has only nesting to go by.
func findParents(events []report.Event) []int {
	byID := make(map[uint64]int, len(events))
	for i := range events {
		byID[events[i].ID] = i
	}
	parents := make([]int, len(events))
	var enclosing []int
	for i := range events {
		e := &events[i]
		for len(enclosing) > 0 && !encloses(&events[enclosing[len(enclosing)-1]], e) {
			enclosing = enclosing[:len(enclosing)-1]
		}
		parents[i] = noParent
		if parent, ok := byID[e.Parent]; ok && e.Parent != 0 {
			parents[i] = parent
		} else if e.ID == 0 && len(enclosing) > 0 {
			parents[i] = enclosing[len(enclosing)-1]
		}
		enclosing = append(enclosing, i)
	}
	return parents
}

func encloses(outer, inner *report.Event) bool {
	return outer.Lane == inner.Lane && outer.Start <= inner.Start && inner.Start+inner.Duration <= outer.Start+outer.Duration
}

// parentsFirst orders the events so that each follows its parent, which for
// attached work may be on a later lane. A cycle in a damaged file is cut.
func parentsFirst(parents []int) []int {
	order := make([]int, 0, len(parents))
	placed := make([]bool, len(parents))
	for i := range parents {
		from := len(order)
		for at := i; at != noParent && !placed[at]; at = parents[at] {
			placed[at] = true
			order = append(order, at)
		}
		slices.Reverse(order[from:])
	}
	return order
}

func describe(p *report.Process, e *report.Event) []attribute.KeyValue {
	attributes := []attribute.KeyValue{
		attribute.String("passtime.kind", validText(string(e.Kind))),
		attribute.Int("passtime.lane", e.Lane),
		attribute.String("passtime.process", validText(p.Name)),
	}
	if p.PID != 0 {
		attributes = append(attributes, attribute.Int("passtime.pid", p.PID))
	}
	if e.Group != "" {
		attributes = append(attributes, attribute.String("passtime.group", validText(e.Group)))
	}
	if e.Detail != "" {
		attributes = append(attributes, attribute.String("passtime.detail", validText(e.Detail)))
	}
	if e.Unfinished {
		attributes = append(attributes, attribute.Bool("passtime.unfinished", true))
	}
	return attributes
}
