package bench

import (
	"iter"
	"math"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/passtime/passtime/profile"
	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
)

// profiled runs task on n goroutines at once, with no Attach or Wait.
func profiled(b *testing.B, n int, task func(*registry.Registry)) *report.Snapshot {
	r := registry.New(registry.Options{})
	stop, err := profile.Start(r)
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		outer := r.Start("outer")
		inTasks(func() { task(r) })(n)
		outer.End()
	}
	stop()
	b.ReportMetric(0, "ns/op")
	return r.Snapshot()
}

func busy(steps int) {
	state := uint64(1)
	compute(steps, &state)
}

// BenchmarkSampling splits about 10 s of CPU time 20:20:60 between a pass that works
// itself, one that pulls from a coroutine, and one whose goroutines have no spans.
func BenchmarkSampling(b *testing.B) {
	const fifth = 1_750_000 // steps
	var mu sync.Mutex
	before := processCPU(b)
	s := profiled(b, 1000, func(r *registry.Registry) {
		span := r.Start("own")
		busy(fifth)

		span = r.Timer("coroutine").StartAfter(span)
		next, stop := iter.Pull(func(yield func(struct{}) bool) {
			for range 10 {
				busy(fifth / 10)
				yield(struct{}{})
			}
		})
		for _, ok := next(); ok; _, ok = next() {
		}
		stop()

		span = r.Timer("library").StartAfter(span)
		inTasks(func() { busy(fifth) })(3)

		span = r.Timer("asleep").StartAfter(span)
		time.Sleep(50 * time.Millisecond)

		span = r.Timer("locked").StartAfter(span)
		mu.Lock()
		time.Sleep(100 * time.Microsecond)
		mu.Unlock()
		span.End()
	})
	process := processCPU(b) - before

	var all time.Duration
	for _, row := range s.Rows {
		all += row.User
		b.ReportMetric(100*float64(row.User)/float64(process), "%"+strings.ReplaceAll(strings.Trim(row.Name, "()"), " ", "-"))
	}
	b.ReportMetric(100*float64(all)/float64(process), "%of-process")
	b.ReportMetric(process.Seconds(), "cpu-seconds")
}

var sink struct {
	sync.Mutex
	last []byte
}

// allocate is shared by the passes, as a library would be.
//
//go:noinline
func allocate(objects, size int) {
	var last []byte
	for range objects {
		last = make([]byte, size)
	}
	sink.Lock()
	sink.last = last
	sink.Unlock()
}

// BenchmarkAllocation reports the worst error in the bytes of passes whose exact figures
// are known, and out of proportion to their CPU time. The least has 6% of the whole.
func BenchmarkAllocation(b *testing.B) {
	const goroutines = 1000
	exact := map[string]float64{"small": 64 << 13, "large": 4096 << 9, "busy": 256 << 10, "library": 3 * 1024 << 9}
	s := profiled(b, goroutines, func(r *registry.Registry) {
		span := r.Start("small")
		allocate(1<<13, 64)
		span = r.Timer("large").StartAfter(span)
		allocate(1<<9, 4096)
		span = r.Timer("busy").StartAfter(span)
		allocate(1<<10, 256)
		busy(2_000_000)
		span = r.Timer("library").StartAfter(span)
		inTasks(func() { allocate(1<<9, 1024) })(3)
		span.End()
	})
	var worst float64
	for _, row := range s.Rows {
		if want := exact[row.Name] * float64(goroutines*b.N); want > 0 {
			worst = max(worst, math.Abs(float64(row.Allocated)/want-1))
		}
	}
	b.ReportMetric(100*worst, "%worst-error")
}

func processCPU(b *testing.B) time.Duration {
	var ts unix.Timespec
	if err := unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &ts); err != nil {
		b.Fatal(err)
	}
	return time.Duration(ts.Nano())
}

//go:noinline
func compute(steps int, state *uint64) {
	x := *state
	for range steps {
		x = x*6364136223846793005 + x>>7
	}
	*state = x
}
