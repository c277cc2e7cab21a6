// Soak runs a registry hard, and prints the live heap and the cost of a drain as it goes.
// It fails if either grows, or if a sum is not exact.
//
//	go run ./internal/cmd/soak [-for 10m] [limits] [server]
//
// The lives that are named, or else both, share the time.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/record/clock"
	"github.com/passtime/passtime/report"
)

const (
	readings = 20
	mib      = 1 << 20
)

// A life is one way of using a registry for a long time.
type life interface {
	// round does a lot of work, and task a little that is always alike.
	round() error
	task()
	drain()
	// check compares what was recorded with what was reported, while nothing runs.
	check() (runs int64, err error)
	close() error
}

// lives holds what starts each, given a folder for its files.
var lives = map[string]func(dir string) (life, error){"limits": newPastLimits, "server": newServer}

func main() {
	length := flag.Duration("for", 10*time.Minute, "how long to run")
	flag.Parse()
	log.SetFlags(0)
	names := flag.Args()
	if len(names) == 0 {
		names = []string{"limits", "server"}
	}
	for _, name := range names {
		if lives[name] == nil {
			log.Fatalf("there is no life called %q: use limits or server", name)
		}
	}
	for _, name := range names {
		fmt.Println(name)
		if err := soak(lives[name], *length/time.Duration(len(names))); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println("memory and the cost of a drain are flat, and every sum is exact")
}

func soak(start func(dir string) (life, error), length time.Duration) (err error) {
	dir, err := os.MkdirTemp("", "soak-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	l, err := start(dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, l.close()) }()

	var heap, drainTime, drainBytes []float64
	for begin := time.Now(); len(heap) < readings; {
		for until := begin.Add(length / readings * time.Duration(len(heap)+1)); time.Now().Before(until); {
			if err := l.round(); err != nil {
				return err
			}
		}
		runs, err := l.check()
		if err != nil {
			return err
		}
		// The stacks that a burst left idle are in a sync.Pool, which outlasts one collection.
		runtime.GC()
		runtime.GC()
		live := float64(memory().HeapAlloc) / mib
		ms, allocated := drainCost(l)
		heap, drainTime, drainBytes = append(heap, live), append(drainTime, ms), append(drainBytes, allocated)
		fmt.Printf("%8v  %11d runs  %6.1f MiB live  a drain takes %5.2f ms and %5.2f MiB\n",
			time.Since(begin).Round(time.Second), runs, live, ms, allocated)
	}
	// Noise only adds to a drain's time, so there the least is compared.
	return errors.Join(
		flat("the heap's MiB", heap, slices.Max, 1.1, 1),
		flat("a drain's MiB", drainBytes, slices.Max, 1.1, 0.05),
		flat("a drain's ms", drainTime, slices.Min, 1.5, 0.2))
}

// flat fails if the last quarter of the readings exceeds the second by a factor and some
// slack. The first quarter is for warming up.
func flat(what string, values []float64, pick func([]float64) float64, factor, slack float64) error {
	if early, late := pick(values[readings/4:readings/2]), pick(values[readings*3/4:]); late > factor*early+slack {
		return fmt.Errorf("%s grew from %.2f to %.2f", what, early, late)
	}
	return nil
}

// drainCost returns the least CPU time and allocation of several drains of one task.
func drainCost(l life) (ms, allocated float64) {
	ms, allocated = math.Inf(1), math.Inf(1)
	for range 9 {
		l.task()
		bytes, cpu := memory().TotalAlloc, clock.ProcessCPU()
		l.drain()
		ms = min(ms, (clock.ProcessCPU()-cpu).Seconds()*1000)
		allocated = min(allocated, float64(memory().TotalAlloc-bytes)/mib)
	}
	return ms, allocated
}

func memory() (m runtime.MemStats) {
	runtime.ReadMemStats(&m)
	return m
}

// A sum holds the figures of some snapshots that must add up exactly.
type sum struct {
	runs, allocated, counted int64
	self, cpu                time.Duration
}

func (a sum) plus(b sum) sum {
	return sum{a.runs + b.runs, a.allocated + b.allocated, a.counted + b.counted, a.self + b.self, a.cpu + b.cpu}
}

func sumOf(s *report.Snapshot) (all sum) {
	for _, r := range s.Rows {
		all = all.plus(sum{runs: r.Count, allocated: r.Allocated, self: r.Self, cpu: r.User + r.System})
	}
	for _, st := range s.Stats {
		all.counted += st.Value
	}
	return all
}
