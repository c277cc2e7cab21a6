package registry_test

import (
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/passtime/passtime/internal/record/goroutine"
	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
	"github.com/passtime/passtime/stack"
)

const mib = 1 << 20

// scale returns n, or a tenth of it under the race detector, which makes spans
// thirty times slower. CI runs these tests both ways.
func scale(t *testing.T, n int) int {
	if testing.Short() || !goroutine.Quick() {
		t.Skip("needs millions of spans; skipped with -short and without quick goroutine ids")
	}
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return n / 10
	}
	return n
}

// holds checks how much memory r keeps alive, by letting go of it. That leaves out
// what the runtime keeps for goroutines that have exited.
func holds(t *testing.T, r **registry.Registry, limit int64, check func(*report.Snapshot)) {
	t.Helper()
	with := liveHeap()
	check((*r).Snapshot())
	*r = nil
	held := with - liveHeap()
	t.Logf("the registry held %.2f MiB", float64(held)/mib)
	if held > limit {
		t.Errorf("that is more than %d MiB", limit/mib)
	}
}

func TestMillionShortGoroutines(t *testing.T) {
	const each = 4000
	bursts := scale(t, 250)
	r := registry.New(registry.Options{})
	for burst := range bursts {
		var started, done sync.WaitGroup
		started.Add(each)
		for range each {
			done.Go(func() {
				defer r.Start("task").Detail("unit").End()
				started.Done()
				if burst%25 == 24 {
					started.Wait() // every stack of the burst is open at once
				}
			})
		}
		done.Wait()
	}
	holds(t, &r, 4*mib, func(s *report.Snapshot) {
		if got := rowOf(s, "task").Count; got != int64(bursts*each) {
			t.Errorf("count = %d", got)
		}
	})
}

func TestSixMillionSpansOnRandomPaths(t *testing.T) {
	const goroutines, depth, names = 2, 30, 12
	paths := scale(t, 100_000)
	r := registry.New(registry.Options{})
	var (
		want [goroutines][names]int64
		wg   sync.WaitGroup
	)
	for g := range goroutines {
		wg.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(g)))
			var open [depth]stack.Span
			for range paths {
				for d := range open {
					n := random.IntN(names)
					want[g][n]++
					open[d] = r.Start(strconv.Itoa(n))
				}
				for d := range open {
					open[depth-1-d].End()
				}
			}
		})
	}
	wg.Wait()
	holds(t, &r, 256*mib, func(s *report.Snapshot) {
		for n := range names {
			if got := rowOf(s, strconv.Itoa(n)).Count; got != want[0][n]+want[1][n] {
				t.Errorf("timer %d ran %d times, not %d", n, want[0][n]+want[1][n], got)
			}
		}
	})
}

func TestMillionRuns(t *testing.T) {
	runs := scale(t, 1_000_000)
	before := liveHeap()
	r := registry.New(registry.Options{PerRun: true})
	for i := range runs {
		r.Start("LICM").Detail("net/http.function" + strconv.Itoa(i)).End()
	}
	held := liveHeap() - before
	t.Logf("the registry held %.2f MiB", float64(held)/mib)
	if held > 100*mib*int64(runs)/1_000_000 {
		t.Error("that is more than 100 MiB for a million runs")
	}
	runtime.KeepAlive(r)
}

func TestNoAllocations(t *testing.T) {
	if !goroutine.Quick() {
		t.Skip("the fallback for goroutine ids borrows from a sync.Pool, which may allocate")
	}
	modes := map[string]registry.Options{
		"on": {}, "off": {}, "labels": {Labels: true}, "trace": {Trace: true, Granularity: 1 << 50},
	}
	for mode, opts := range modes {
		r := registry.New(opts)
		if mode == "off" {
			r.Disable()
		}
		timer, counter, most := r.Timer("t"), r.Counter("g", "c", ""), r.Maximum("g", "m", "")
		n := 0
		for name, op := range map[string]func(){
			"Start":                 func() { timer.Start().End() },
			"by name":               func() { r.Start("name").Detail("unit").End() },
			"Size":                  func() { n++; timer.Start().Size(n%1000 + 1).End() },
			"WaitErr":               func() { s := timer.Start(); _ = s.WaitErr(func() error { return nil }); s.End() },
			"Attach, with a detail": func() { s := timer.Start().Detail("unit"); s.Attach().End(); s.End() },
			"StartAfter":            func() { timer.StartAfter(timer.Start()).End() },
			"EndWith":               func() { local := n; timer.Start().EndWith(func() string { local++; return "unit" }) },
			"Wait":                  func() { s, local := timer.Start(), n; s.Wait(func() { local++ }); s.End() },
			"Attach":                func() { s := timer.Start(); s.Attach().End(); s.End() },
			"Trace":                 func() { r.Trace("scope").Detail("unit").End() },
			"statistics":            func() { n++; counter.Add(1); most.Observe(int64(n)) },
		} {
			outermost := testing.AllocsPerRun(200, op)
			outer := r.Start("outer")
			if nested := testing.AllocsPerRun(200, op); outermost != 0 || nested != 0 {
				t.Errorf("%s, %s: %v allocations outermost and %v nested", mode, name, outermost, nested)
			}
			outer.End()
		}
	}
}
