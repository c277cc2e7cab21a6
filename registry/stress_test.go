package registry_test

import (
	"runtime"
	"sync"
	"testing"

	"github.com/passtime/passtime/internal/record/goroutine"
	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
)

func TestThousandGoroutinesWithSnapshots(t *testing.T) {
	const goroutines, rounds = 1000, 10
	for name, opts := range map[string]registry.Options{
		"plain":      {Strict: true},
		"everything": {Strict: true, PerRun: true, Trace: true, Labels: goroutine.ReadsLabels()},
	} {
		t.Run(name, func(t *testing.T) {
			r := registry.New(opts)
			root := r.Start("root")
			var workers, readers sync.WaitGroup
			for range goroutines {
				workers.Go(func() {
					for range rounds {
						attached, scope := root.Attach(), r.Trace("scope")
						s := r.Start("a").Detail("unit")
						s.Wait(runtime.Gosched)
						s = r.Timer("b").StartAfter(s)
						r.Start("c").EndWith(func() string { return "unit" })
						elsewhere(s.End)
						r.Counter("g", "rounds", "").Add(1)
						scope.End()
						attached.End()
					}
				})
			}
			var drains []*report.Snapshot
			stop := make(chan struct{})
			for _, read := range []func(){
				func() { drains = append(drains, r.Drain("pass"), r.Drain()) },
				func() { r.Snapshot(); r.Lifetime(); r.Enable(opts) },
			} {
				readers.Go(func() {
					for range 20 {
						select {
						case <-stop:
							return
						default:
							read()
						}
					}
				})
			}
			root.Wait(workers.Wait)
			root.End()
			close(stop)
			readers.Wait()

			s := report.Merge(append(drains, r.Drain())...)
			counts := map[string]int64{}
			var all, top report.Row
			for _, row := range s.Rows {
				counts[row.Name] += row.Count
				all.Self += row.Self
				if row.Name == "root" {
					top = row
				}
			}
			const want = goroutines * rounds
			if counts["a"] != want || counts["b"] != want || counts["c"] != want || counts["root"] != 1 || s.Stats[0].Value != want {
				t.Errorf("counts = %v, statistics = %v", counts, s.Stats)
			}
			if top.Total != all.Self {
				t.Errorf("the root's Total is %v, and all the Self beneath it %v", top.Total, all.Self)
			}
			if p := s.Processes[0]; len(p.Open) != 0 || opts.Trace && len(p.Events) != 6*want+2 {
				t.Errorf("%d open spans and %d events", len(p.Open), len(p.Events))
			}
		})
	}
}
