package bench

import (
	"fmt"
	"io"
	"strconv"
	"testing"

	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
)

// BenchmarkOutput reports the time for each row or event, at two sizes.
func BenchmarkOutput(b *testing.B) {
	for _, n := range []int{100_000, 1_000_000} {
		run := func(name string, op func() error) {
			b.Run(fmt.Sprintf("%s/n=%d", name, n), func(b *testing.B) {
				for b.Loop() {
					if err := op(); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(n), "ns/item")
			})
		}
		var s *report.Snapshot
		write := func(name string, w func(io.Writer, *report.Snapshot) error) {
			run(name, func() error { return w(io.Discard, s) })
		}
		snapshot := func(name string, opts registry.Options, names int) {
			r := registry.New(opts)
			for i := range n {
				r.Start("pass" + strconv.Itoa(i%names)).Detail("function" + strconv.Itoa(i/20)).End()
			}
			s = r.Snapshot()
			run(name, func() error { s = r.Snapshot(); return nil })
		}

		snapshot("Snapshot-runs", registry.Options{PerRun: true}, 20)
		write("WriteText", report.WriteText)
		write("WriteTable", report.WriteTable)
		write("WriteJSON", report.WriteJSON)
		snapshot("Snapshot-events", registry.Options{Trace: true}, 20)
		write("WriteTrace", report.WriteTrace)
		snapshot("Snapshot-names", registry.Options{Limits: registry.Limits{Names: n, Nodes: n}}, n)
		write("WriteTree", report.WriteTree)
		write("WriteStatsJSON", report.WriteStatsJSON)
		s = &report.Snapshot{}
		for i := range n {
			s.Stats = append(s.Stats, report.Stat{Group: "group", Name: fmt.Sprintf("%07d", i), Value: int64(i)})
		}
		write("WriteStats", report.WriteStats)
	}
}
