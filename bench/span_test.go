package bench

import (
	"slices"
	"testing"
	"time"

	"github.com/passtime/passtime/internal/record/clock"
	"github.com/passtime/passtime/legacy"
	"github.com/passtime/passtime/npm"
	"github.com/passtime/passtime/registry"
)

const batch = 20_000

func floor(n int) { reads(n) }

func reads(n int) (sum int64) {
	for range n {
		start := clock.Raw()
		sum += clock.Raw() - start
	}
	return sum
}

// compare times b.N operations in batches, each beside a batch of base, and
// reports the median of their ratios. between, if not nil, is not timed.
func compare(b *testing.B, unit string, base, op func(n int), between func()) {
	b.ReportAllocs()
	op(batch)
	ratios := make([]float64, 0, b.N/batch+1)
	b.ResetTimer()
	for left := b.N; left > 0; left -= batch {
		n := min(left, batch)
		b.StopTimer()
		if between != nil {
			between()
		}
		baseline := timed(base, n)
		b.StartTimer()
		ratios = append(ratios, timed(op, n)/baseline)
	}
	b.StopTimer()
	b.ReportMetric(median(ratios), unit)
}

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}

func timed(op func(int), n int) float64 {
	start := time.Now()
	op(n)
	return float64(max(1, time.Since(start)))
}

// spans is not inlined because the compiler would then copy the closure, and would
// not inline within the copy as it does in an ordinary function.
//
//go:noinline
func spans(t *registry.Timer) func(int) {
	return func(n int) {
		for range n {
			t.Start().End()
		}
	}
}

// nested runs op inside an open span.
func nested(r *registry.Registry, op func(int)) func(int) {
	outer := r.Timer("outer")
	return func(n int) {
		defer outer.Start().End()
		op(n)
	}
}

//go:noinline
func announce(r *registry.Registry, pass string) func(int) {
	var c npm.Callbacks
	npm.NewHandler(r).Register(&c)
	return nested(r, func(n int) {
		for range n {
			if c.BeforePass(pass, "net/http.(*Server).Serve") {
				c.AfterPass(pass)
			}
		}
	})
}

type pass struct{ name string }

func (p *pass) Name() string { return p.name }

func BenchmarkFloor(b *testing.B) { floor(b.N) }

func BenchmarkSpan(b *testing.B) {
	spanCases(func(name string, opts registry.Options, setUp func(*registry.Registry) func(int)) {
		b.Run(name, func(b *testing.B) {
			r := registry.New(opts)
			var drain func()
			if opts.Trace && opts.Granularity == 0 || opts.PerRun {
				drain = func() { r.Drain() } // or the limit would be reached, and nothing kept
			}
			compare(b, "floors", floor, setUp(r), drain)
		})
	})
}

// spanCases calls run for each way of recording a span. setUp returns a loop of them.
func spanCases(run func(name string, opts registry.Options, setUp func(*registry.Registry) func(int))) {
	timer := func(r *registry.Registry) func(int) { return nested(r, spans(r.Timer("pass"))) }
	byName := func(r *registry.Registry) func(int) {
		return nested(r, func(n int) {
			for range n {
				r.Start("InstCombinePass").End()
			}
		})
	}
	scope := func(r *registry.Registry) func(int) {
		return nested(r, func(n int) {
			for range n {
				r.Trace("scope").End()
			}
		})
	}
	detail := func(r *registry.Registry) func(int) {
		t := r.Timer("pass")
		return nested(r, func(n int) {
			for range n {
				t.Start().Detail("net/http.(*Server).Serve").End()
			}
		})
	}
	callbacks := func(r *registry.Registry) func(int) { return announce(r, "InstCombinePass") }
	off := func(setUp func(*registry.Registry) func(int)) func(*registry.Registry) func(int) {
		return func(r *registry.Registry) func(int) { r.Disable(); return setUp(r) }
	}

	var plain registry.Options
	run("off", plain, off(timer))
	run("off-by-name", plain, off(byName))
	run("off-npm", plain, off(callbacks))
	run("StartAfter", plain, func(r *registry.Registry) func(int) {
		timers := [...]*registry.Timer{r.Timer("a"), r.Timer("b"), r.Timer("c"), r.Timer("d")}
		return nested(r, func(n int) {
			span := timers[0].Start()
			for i := range n {
				span = timers[i%len(timers)].StartAfter(span)
			}
			span.End()
		})
	})
	run("nested", plain, timer)
	run("outermost", plain, func(r *registry.Registry) func(int) { return spans(r.Timer("pass")) })
	run("trace-dropped", registry.Options{Trace: true, Granularity: 500 * time.Microsecond}, timer)
	run("by-name", plain, byName)
	run("trace-kept", registry.Options{Trace: true}, timer)
	run("npm", plain, callbacks)
	run("npm-manager", plain, func(r *registry.Registry) func(int) { return announce(r, "PassManager<function>") })
	run("detail", plain, detail)
	run("size", plain, func(r *registry.Registry) func(int) {
		t := r.Timer("pass")
		return nested(r, func(n int) {
			for i := range n {
				t.Start().Size(1 + i%1000).End()
			}
		})
	})
	run("labels", registry.Options{Labels: true}, timer)
	run("labels-detail", registry.Options{Labels: true}, detail)
	run("legacy", plain, func(r *registry.Registry) func(int) {
		timers, p := legacy.New(r), &pass{"LICM"}
		return nested(r, func(n int) {
			for range n {
				timers.Timer(p).Start().End()
			}
		})
	})
	run("per-run", registry.Options{PerRun: true}, timer)
	run("scope-untraced", plain, scope)
	run("portable-clock", registry.Options{Clock: func() time.Duration { return time.Since(epoch) }}, timer)
}

var epoch = time.Now()
