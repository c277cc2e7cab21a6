package gotrace

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"os"
	"runtime"
	"runtime/trace"
	"slices"
	"sync"
	"testing"

	exptrace "golang.org/x/exp/trace"

	"github.com/passtime/passtime/report"
)

func TestRegionsAndTasksEndOnlyThemselves(t *testing.T) {
	got := mustRead(t, traced(t, func() {
		ctx, task := trace.NewTask(context.Background(), "task")
		first := trace.StartRegion(ctx, "first")
		second := trace.StartRegion(ctx, "second")
		handed := trace.StartRegion(ctx, "handed")
		first.End()
		doze()
		var wg sync.WaitGroup
		wg.Go(func() {
			task.End()
			doze()
			handed.End()
		})
		wg.Wait()
		doze()
		second.End()
		region("after", doze)
	}))
	events := got.Snapshot.Processes[0].Events
	slices.SortFunc(events, func(a, b report.Event) int { return cmp.Compare(a.Start+a.Duration, b.Start+b.Duration) })
	var ended []string
	for _, e := range events {
		ended = append(ended, e.Name)
	}
	if !slices.Equal(ended, []string{"first", "task", "handed", "second", "after"}) || len(got.Warnings) > 0 {
		t.Errorf("got %q, and %q", ended, got.Warnings)
	}
}

// A rawTrace must know the length of every event, or it would miss a region or damage something else.
func TestRawTraceChangesOnlyRegions(t *testing.T) {
	busy := traced(t, func() {
		var wg sync.WaitGroup
		for range 4 {
			wg.Go(func() {
				for range 5 {
					ctx, task := trace.NewTask(context.Background(), "task")
					trace.WithRegion(ctx, "collect", runtime.GC)
					trace.WithRegion(ctx, "call", func() { _, _ = os.ReadDir("testdata") })
					trace.Log(ctx, "key", "value")
					next, stop := iter.Pull(produce)
					region("pull", func() { next() })
					region("stop", stop)
					task.End()
				}
			})
		}
		wg.Wait()
	})
	list := func(src io.Reader, b *builder) (events []string) {
		r, err := exptrace.NewReader(src)
		if err != nil {
			t.Fatal(err)
		}
		note := func(ev *exptrace.Event) {
			what := fmt.Sprint(ev.Kind())
			if ev.Kind() == exptrace.EventRegionBegin || ev.Kind() == exptrace.EventRegionEnd {
				what = fmt.Sprint(ev.Region().Type, b.beginsRegion(ev))
			}
			if b.unpaired && ev.Kind() == exptrace.EventRegionBegin {
				t.Error("a region was missed")
			}
			events = append(events, fmt.Sprint(what, " ", ev.Goroutine(), " ", ev.Time()))
		}
		fault, _ := decode(r, newBlocks(new(rawTrace)), func(b *batch) error {
			for i := range b.events {
				note(&b.events[i])
			}
			return nil
		})
		if fault != nil {
			t.Fatal(fault)
		}
		return events
	}
	for _, data := range [][]byte{busy, fixture(t)} {
		want := list(bytes.NewReader(data), new(builder))
		if got := list(newRawTrace(bytes.NewReader(data), newestKnown), &builder{unpaired: true}); !slices.Equal(got, want) {
			t.Errorf("%d events differ from the %d in the trace", len(got), len(want))
		}
	}
}
