package main

import (
	"context"
	"io"
	"runtime"
	"runtime/trace"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	oteltrace "go.opentelemetry.io/otel/trace"

	"github.com/passtime/passtime/internal/record/clock"
	"github.com/passtime/passtime/npm"
	"github.com/passtime/passtime/registry"
)

// One operation is one start and one end, on one goroutine. Whatever can nest
// is inside an open outer span, as a pass is inside its pipeline. Each peer is
// used in its cheapest way: handles are looked up once, and output is discarded.

var sink int64

func BenchmarkFloor(b *testing.B) {
	for b.Loop() {
		start := clock.Raw()
		sink += clock.Raw() - start
	}
}

// newRegistry returns a registry with an open outer span. It checks afterwards
// that no limit was reached, which would have made the spans cheaper.
func newRegistry(b *testing.B, o registry.Options) *registry.Registry {
	r := registry.New(o)
	outer := r.Start("outer")
	b.Cleanup(func() {
		outer.End()
		s := r.Lifetime()
		var runs int64
		for _, row := range s.Rows {
			runs += row.Count
		}
		if runs != int64(b.N)+1 || len(s.Problems) > 0 {
			b.Errorf("recorded %d runs of %d, with problems %v", runs, b.N+1, s.Problems)
		}
	})
	return r
}

func BenchmarkPasstime(b *testing.B) {
	timer := func(o registry.Options) func(*testing.B) {
		return func(b *testing.B) {
			t := newRegistry(b, o).Timer("pass")
			for b.Loop() {
				t.Start().End()
			}
		}
	}
	b.Run("Timer", timer(registry.Options{}))
	b.Run("ByName", func(b *testing.B) {
		r := newRegistry(b, registry.Options{})
		for b.Loop() {
			r.Start("pass").End()
		}
	})
	b.Run("Callbacks", func(b *testing.B) {
		var callbacks npm.Callbacks
		npm.NewHandler(newRegistry(b, registry.Options{})).Register(&callbacks)
		for b.Loop() {
			callbacks.BeforePass("pass", "unit")
			callbacks.AfterPass("pass")
		}
	})
	b.Run("TraceDropped", timer(registry.Options{Trace: true, Granularity: 500 * time.Microsecond}))
	b.Run("TraceKept", func(b *testing.B) {
		const batch = 100_000 // as in llvm/peers.cpp
		r := newRegistry(b, registry.Options{Trace: true})
		t := r.Timer("pass")
		kept := 0
		for b.Loop() {
			t.Start().End()
			kept++
			if kept == batch {
				b.StopTimer()
				r.Drain()
				kept = 0
				b.StartTimer()
			}
		}
	})
}

// BenchmarkTask times a goroutine that has one span, beneath its starter's where the
// peer has a way to say so. They start 5,000 at a time, and may yield inside the span.
func BenchmarkTask(b *testing.B) {
	for _, c := range []struct {
		name string
		work func()
	}{{"Straight", func() {}}, {"Yielding", runtime.Gosched}} {
		run := func(peer string, setUp func(*testing.B) (task func())) {
			b.Run(c.name+"/"+peer, func(b *testing.B) {
				var wg sync.WaitGroup
				task := setUp(b)
				for i := range b.N {
					wg.Go(task)
					if i%5000 == 4999 {
						wg.Wait()
					}
				}
				wg.Wait()
			})
		}
		run("Bare", func(*testing.B) func() { return c.work })
		run("Passtime", func(b *testing.B) func() {
			r := newRegistry(b, registry.Options{})
			parent, timer := r.Current(), r.Timer("pass")
			return func() {
				defer parent.Attach().End()
				defer timer.Start().End()
				c.work()
			}
		})
		run("MutexAndMap", func(*testing.B) func() {
			var mu sync.Mutex
			totals := map[string]time.Duration{}
			return func() {
				start := time.Now()
				c.work()
				elapsed := time.Since(start)
				mu.Lock()
				totals["pass"] += elapsed
				mu.Unlock()
			}
		})
		run("OpenTelemetry", func(b *testing.B) func() {
			tracer, ctx := newTracer(b)
			return func() {
				_, span := tracer.Start(ctx, "pass")
				defer span.End()
				c.work()
			}
		})
	}
}

func BenchmarkMutexAndMap(b *testing.B) {
	var mu sync.Mutex
	totals := map[string]time.Duration{}
	for b.Loop() {
		start := time.Now()
		elapsed := time.Since(start)
		mu.Lock()
		totals["pass"] += elapsed
		mu.Unlock()
	}
}

func BenchmarkRuntimeTraceRegion(b *testing.B) {
	if err := trace.Start(io.Discard); err != nil {
		b.Fatal(err)
	}
	defer trace.Stop()
	ctx := context.Background()
	defer trace.StartRegion(ctx, "outer").End()
	for b.Loop() {
		trace.StartRegion(ctx, "pass").End()
	}
}

func BenchmarkPrometheusTimer(b *testing.B) {
	histogram := prometheus.NewHistogramVec(prometheus.HistogramOpts{Name: "pass_seconds"}, []string{"name"}).WithLabelValues("pass")
	for b.Loop() {
		prometheus.NewTimer(histogram).ObserveDuration()
	}
}

// newTracer returns a tracer, and the context of an open outer span.
func newTracer(b *testing.B) (oteltrace.Tracer, context.Context) {
	provider := sdktrace.NewTracerProvider(sdktrace.WithSampler(sdktrace.AlwaysSample()), sdktrace.WithSyncer(tracetest.NewNoopExporter()))
	tracer := provider.Tracer("peers")
	ctx, outer := tracer.Start(context.Background(), "outer")
	b.Cleanup(func() { outer.End() })
	if !outer.IsRecording() {
		b.Fatal("spans are not being recorded")
	}
	return tracer, ctx
}

func BenchmarkOpenTelemetrySpan(b *testing.B) {
	tracer, ctx := newTracer(b)
	for b.Loop() {
		_, span := tracer.Start(ctx, "pass")
		span.End()
	}
}
