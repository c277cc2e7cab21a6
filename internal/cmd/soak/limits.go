package main

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"strconv"
	"sync"

	"github.com/passtime/passtime/registry"
)

const (
	goroutines = 200
	tasks      = 20
	depth      = 8
)

// A pastLimits is a registry with every kind of recording on, some misuse, and limits so
// low that nearly all its life is spent past them.
type pastLimits struct {
	*registry.Registry
	started, drained int64
}

func newPastLimits(string) (life, error) {
	limits := registry.Limits{Names: 500, Nodes: 5000, Runs: 20_000, Events: 20_000}
	return &pastLimits{Registry: registry.New(registry.Options{PerRun: true, Trace: true, Labels: true, Limits: limits})}, nil
}

// round drains while a burst of goroutines records.
func (r *pastLimits) round() error {
	root := r.Start("round")
	var wg sync.WaitGroup
	for range goroutines {
		wg.Go(func() {
			defer root.Attach().End()
			for range tasks {
				r.descend(depth)
			}
		})
	}
	r.drain()
	root.Wait(wg.Wait)
	root.End()
	root.End() // misuse
	r.started += 1 + goroutines*tasks*depth
	return nil
}

func (r *pastLimits) descend(left int) {
	if left == 0 {
		runtime.Gosched()
		return
	}
	defer r.Start("pass" + strconv.Itoa(rand.IntN(1000))).Detail(strconv.Itoa(rand.Int())).End()
	defer r.Trace("scope" + strconv.Itoa(rand.Int())).End()
	r.descend(left - 1)
}

func (r *pastLimits) task() {
	r.descend(depth)
	r.started += depth
}

func (r *pastLimits) drain() { r.drained += sumOf(r.Drain()).runs }

func (r *pastLimits) check() (runs int64, err error) {
	r.drain()
	if r.started != r.drained {
		return 0, fmt.Errorf("%d runs were started and %d reported", r.started, r.drained)
	}
	return r.drained, nil
}

func (r *pastLimits) close() error { return nil }
