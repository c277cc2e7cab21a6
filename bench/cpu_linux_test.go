package bench

import (
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/passtime/passtime/registry"
)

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

// BenchmarkCPUAccuracy has 64 workers do a fifth of their steps in spans of a few
// microseconds and the rest in spans of about a millisecond, and now and then sleep.
func BenchmarkCPUAccuracy(b *testing.B) {
	const workers, rounds, shortSteps, shortSpans = 64, 40, 2000, 100
	r := registry.New(registry.Options{CPU: true})
	short, long, asleep := r.Timer("short"), r.Timer("long"), r.Timer("asleep")
	before := processCPU(b)
	for b.Loop() {
		var wg sync.WaitGroup
		for range workers {
			wg.Go(func() {
				defer r.Start("worker").End()
				state := uint64(1)
				for round := range rounds {
					for range shortSpans {
						s := short.Start()
						compute(shortSteps, &state)
						s.End()
					}
					s := long.Start()
					compute(4*shortSpans*shortSteps, &state)
					if round%10 == 0 {
						s = asleep.StartAfter(s)
						time.Sleep(5 * time.Millisecond)
					}
					s.End()
				}
			})
		}
		wg.Wait()
	}
	process := float64(processCPU(b) - before)

	cpu := map[string]float64{}
	var all, wall float64
	for _, row := range r.Snapshot().Rows {
		cpu[row.Name] = float64(row.User + row.System)
		all, wall = all+cpu[row.Name], wall+float64(row.Self)
	}
	b.ReportMetric(100*all/process, "%of-process")
	b.ReportMetric(100*cpu["short"]/(cpu["short"]+cpu["long"]), "%short")
	b.ReportMetric(100*cpu["asleep"]/all, "%asleep")
	b.ReportMetric(wall/process, "wall/cpu")
}
