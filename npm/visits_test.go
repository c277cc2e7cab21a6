package npm_test

import (
	"slices"
	"sync"
	"testing"
	"unsafe"

	"github.com/passtime/passtime/npm"
	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
)

func TestVisitCountersShareOneStatistic(t *testing.T) {
	r := registry.New(registry.Options{})
	r.Disable()
	first, second := npm.NewVisitCounter(r), npm.NewVisitCounter(r)
	for _, f := range []string{"a.F", "b.F", "a.F", "a.G"} {
		first.Visit(f)
	}
	for _, f := range []string{"a.F", "b.F", "b.F", "b.F", "a.E"} {
		second.Visit(f)
	}
	stats := []report.Stat{{
		Group: "count-visits", Name: "MaxVisited", Description: "Max number of times we visited a function",
		Maximum: true, Value: 3,
	}}
	if got := r.Snapshot().Stats; !slices.Equal(got, stats) {
		t.Errorf("Stats = %v, want %v", got, stats)
	}
	all := []npm.Visits{{"b.F", 3}, {"a.F", 2}, {"a.E", 1}, {"a.G", 1}}
	for n, want := range map[int][]npm.Visits{-1: all, 0: nil, 3: all[:3], 9: all} {
		if got := npm.MostVisited(n, first, second); !slices.Equal(got, want) {
			t.Errorf("MostVisited(%d) = %v, want %v", n, got, want)
		}
	}
}

func TestVisitsFromManyGoroutines(t *testing.T) {
	r := registry.New(registry.Options{})
	counter := npm.NewVisitCounter(r)
	var wg sync.WaitGroup
	for range 16 {
		wg.Go(func() {
			for range 500 {
				counter.Visit("f")
			}
		})
	}
	wg.Wait()
	if got := r.Snapshot().Stats[0].Value; got != 8000 {
		t.Errorf("MaxVisited = %d, want 8000", got)
	}
}

func TestVisitCounterOwnsItsNames(t *testing.T) {
	counter := npm.NewVisitCounter(registry.New(registry.Options{}))
	buf := []byte("main.f")
	counter.Visit(unsafe.String(&buf[0], len(buf)))
	copy(buf, "reused")
	if allocs := testing.AllocsPerRun(9, func() { counter.Visit("main.f") }); allocs != 0 {
		t.Errorf("a repeated visit allocates %v times", allocs)
	}
	if got, want := npm.MostVisited(-1, counter), []npm.Visits{{"main.f", 11}}; !slices.Equal(got, want) {
		t.Errorf("MostVisited = %v, want %v", got, want)
	}
}
