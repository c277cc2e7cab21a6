package bench

import (
	"math"
	"runtime"
	"testing"

	"github.com/passtime/passtime/profile"
	"github.com/passtime/passtime/registry"
)

// A link takes linkSize bytes on a 64-bit system.
type link struct {
	next *link
	_    [linkSize - 8]byte
}

const linkSize = 128

//go:noinline
func chain(bytes int) (first *link) {
	for range bytes / linkSize {
		first = &link{next: first}
	}
	return first
}

// BenchmarkPeak has two passes hold known amounts, while a third makes garbage. All three allocate
// in one function. It reports the worst of its runs.
func BenchmarkPeak(b *testing.B) {
	holds := map[string]int{"large": 200 << 20, "small": 50 << 20}
	var worstError, worstGarbage float64
	for b.Loop() {
		r := registry.New(registry.Options{})
		stop, err := profile.Start(r)
		if err != nil {
			b.Fatal(err)
		}
		span := r.Start("large")
		large := chain(holds["large"])
		span.End()
		span = r.Start("small")
		small := chain(holds["small"])
		span.End()
		span = r.Start("garbage")
		for range 1500 {
			chain(1 << 20)
		}
		span.End()
		runtime.KeepAlive([]*link{large, small})
		stop()
		s := r.Snapshot()
		for _, row := range s.Rows {
			if held := holds[row.Name]; held > 0 {
				worstError = max(worstError, math.Abs(float64(row.Peak)/float64(held)-1))
			} else if row.Name == "garbage" {
				worstGarbage = max(worstGarbage, float64(row.Peak)/float64(s.PeakHeap))
			}
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(100*worstError, "holder-error-%")
	b.ReportMetric(100*worstGarbage, "garbage-%")
}
