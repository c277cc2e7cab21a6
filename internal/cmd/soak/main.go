// Soak runs a registry hard, with every feature on and some misuse, and prints
// the live heap as it goes. It fails if the heap grows or a run goes missing.
//
//	go run ./internal/cmd/soak [-for 10m]
package main

import (
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/passtime/passtime/registry"
)

const (
	samples    = 20
	goroutines = 200
	tasks      = 20
	depth      = 8
	mib        = 1 << 20
)

func main() {
	length := flag.Duration("for", 10*time.Minute, "how long to run")
	flag.Parse()
	log.SetFlags(0)

	// Low limits are reached early, so that most of the soak is spent past them.
	limits := registry.Limits{Names: 500, Nodes: 5000, Runs: 20_000, Events: 20_000, Pinned: 32}
	r := registry.New(registry.Options{PerRun: true, Trace: true, CPU: true, Limits: limits})
	var (
		started, drained int64
		heaps            []float64
	)
	drain := func() {
		for _, row := range r.Drain().Rows {
			drained += row.Count
		}
	}
	begin := time.Now()
	for sample := 1; sample <= samples; sample++ {
		for until := begin.Add(*length / samples * time.Duration(sample)); time.Now().Before(until); {
			started += round(r, drain)
		}
		drain()
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		heaps = append(heaps, float64(m.HeapAlloc)/mib)
		fmt.Printf("%8v  %11d runs  %6.1f MiB live\n", time.Since(begin).Round(time.Second), drained, heaps[sample-1])
	}
	if started != drained {
		log.Fatalf("%d runs were started and %d reported", started, drained)
	}
	if early, late := slices.Max(heaps[:samples/2]), slices.Max(heaps[samples/2:]); late > 1.1*early+1 {
		log.Fatalf("the heap grew from %.1f to %.1f MiB", early, late)
	}
	fmt.Println("memory is flat, and every run was reported")
}

// round drains while a burst of goroutines records, and returns how many runs it made.
func round(r *registry.Registry, drain func()) int64 {
	root := r.Start("round")
	var wg sync.WaitGroup
	for range goroutines {
		wg.Go(func() {
			defer root.Attach().End()
			for range tasks {
				descend(r, depth)
			}
		})
	}
	drain()
	root.Wait(wg.Wait)
	root.End()
	root.End() // misuse
	return 1 + goroutines*tasks*depth
}

func descend(r *registry.Registry, left int) {
	if left == 0 {
		runtime.Gosched()
		return
	}
	defer r.Start("pass" + strconv.Itoa(rand.IntN(1000))).Detail(strconv.Itoa(rand.Int())).End()
	defer r.Trace("scope" + strconv.Itoa(rand.Int())).End()
	descend(r, left-1)
}
