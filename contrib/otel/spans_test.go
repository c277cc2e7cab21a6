package otel_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"github.com/passtime/passtime/contrib/otel"
	"github.com/passtime/passtime/internal/record/clock/faketime"
	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
)

var noon = time.Date(2026, 1, 2, 12, 0, 0, 0, time.UTC)

func newRecorder() (*tracetest.SpanRecorder, *sdktrace.TracerProvider) {
	recorder := tracetest.NewSpanRecorder()
	return recorder, sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(recorder))
}

// export returns the spans of s under one called "build", and the path of
// names that leads to each.
func export(t *testing.T, s *report.Snapshot) map[string]sdktrace.ReadOnlySpan {
	t.Helper()
	recorder, provider := newRecorder()
	ctx, build := provider.Tracer("test").Start(t.Context(), "build")
	if err := otel.ExportSpans(ctx, provider, s); err != nil {
		t.Fatal(err)
	}
	paths := map[trace.SpanID]string{build.SpanContext().SpanID(): "build"}
	byPath := map[string]sdktrace.ReadOnlySpan{}
	for _, span := range recorder.Ended() {
		if span.SpanContext().TraceID() != build.SpanContext().TraceID() {
			t.Errorf("%s is in another trace", span.Name())
		}
		path := paths[span.Parent().SpanID()] + "/" + span.Name()
		if byPath[path] != nil {
			t.Errorf("%s was exported twice", path)
		}
		paths[span.SpanContext().SpanID()] = path
		byPath[path] = span
	}
	return byPath
}

func attributeOf(span sdktrace.ReadOnlySpan, key string) string {
	for _, a := range span.Attributes() {
		if string(a.Key) == key {
			return fmt.Sprint(a.Value.AsInterface())
		}
	}
	return ""
}

func TestSpansKeepParentsAndTimes(t *testing.T) {
	var clock faketime.Clock
	reg := registry.New(registry.Options{Clock: clock.Now, Trace: true})
	codegen := reg.Start("codegen")
	clock.Advance(time.Second)
	var wg sync.WaitGroup
	codegen.Wait(func() {
		wg.Go(func() {
			defer codegen.Attach().End()
			clock.Advance(time.Second)
			defer reg.Start("regalloc").Detail("main\xff").End()
			clock.Advance(2 * time.Second)
		})
		wg.Wait()
	})
	codegen.End()
	defer reg.Start("link").End()
	clock.Advance(4 * time.Second)

	s := reg.Snapshot()
	spans := export(t, s)
	origin := s.Processes[0].Start.Add(s.Processes[0].Taken - 8*time.Second)
	got := map[string]string{}
	for path, span := range spans {
		got[path] = fmt.Sprintf("%v-%v", span.StartTime().Sub(origin), span.EndTime().Sub(origin))
		for _, key := range []string{"kind", "group", "detail", "unfinished"} {
			got[path] += "," + attributeOf(span, "passtime."+key)
		}
	}
	want := map[string]string{
		"build/codegen":                  "0s-4s,run,pass,,",
		"build/codegen/(wait)":           "1s-4s,wait,,,",
		"build/codegen/codegen":          "1s-4s,attach,pass,,",
		"build/codegen/codegen/regalloc": "2s-4s,run,pass,main\uFFFD,",
		"build/link":                     "4s-8s,run,pass,,true",
	}
	if !maps.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestSpanParents(t *testing.T) {
	for _, test := range []struct {
		name      string
		processes [][]report.Event
		want      []string
	}{
		{"parent on a later lane", [][]report.Event{{
			{ID: 3, Parent: 2, Lane: 1, Name: "c"}, {ID: 1, Lane: 2, Name: "a"}, {ID: 2, Parent: 1, Lane: 2, Name: "b"},
		}}, []string{"build/a", "build/a/b", "build/a/b/c"}},
		{"parent missing", [][]report.Event{{
			{ID: 1, Lane: 1, Name: "a", Duration: 9}, {ID: 2, Parent: 77, Lane: 1, Name: "b"},
		}}, []string{"build/a", "build/b"}},
		{"no ids", [][]report.Event{{
			{Lane: 1, Name: "a", Duration: 9}, {Lane: 1, Name: "b", Start: 1, Duration: 2}, {Lane: 1, Name: "c", Start: 3, Duration: 6},
			{Lane: 2, Name: "d", Start: 4, Duration: 1},
		}}, []string{"build/a", "build/a/b", "build/a/c", "build/d"}},
		{"cycles", [][]report.Event{{
			{ID: 1, Parent: 2, Name: "a"}, {ID: 2, Parent: 1, Name: "b"}, {ID: 3, Parent: 3, Name: "c"},
		}}, []string{"build/b", "build/b/a", "build/c"}},
		{"ids belong to a process", [][]report.Event{
			{{ID: 1, Name: "a"}}, {{ID: 2, Parent: 1, Name: "b"}},
		}, []string{"build/a", "build/b"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			var s report.Snapshot
			for _, events := range test.processes {
				s.Processes = append(s.Processes, report.Process{Start: noon, Events: events})
			}
			if got := slices.Sorted(maps.Keys(export(t, &s))); !slices.Equal(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestExportSpansRefuses(t *testing.T) {
	good := report.Process{Start: noon, Events: []report.Event{{Name: "a"}}}
	undated := report.Process{Name: "cc", Events: good.Events}
	cancelled, cancel := context.WithCancelCause(t.Context())
	cancel(errors.New("build abandoned"))
	recorder, provider := newRecorder()
	var noContext context.Context
	for want, err := range map[string]error{
		"context is nil":         otel.ExportSpans(noContext, provider, &report.Snapshot{Processes: []report.Process{good}}),
		"Provider is nil":        otel.ExportSpans(t.Context(), (*sdktrace.TracerProvider)(nil), &report.Snapshot{}),
		"TracerProvider is nil":  otel.ExportSpans(t.Context(), nil, &report.Snapshot{}),
		"snapshot is nil":        otel.ExportSpans(t.Context(), provider, nil),
		`"cc" has no start time`: otel.ExportSpans(t.Context(), provider, &report.Snapshot{Processes: []report.Process{good, undated}}),
		"build abandoned":        otel.ExportSpans(cancelled, provider, &report.Snapshot{Processes: []report.Process{good}}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want %q", err, want)
		}
	}
	if n := len(recorder.Started()); n != 0 {
		t.Errorf("%d spans were exported", n)
	}
}
