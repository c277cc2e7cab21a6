package logscale

import (
	"math"
	"slices"
	"testing"
)

func TestEveryLengthIsNearItsBucket(t *testing.T) {
	for ns := int64(0); ns >= 0 && ns < math.MaxInt64/2; ns += 1 + ns/1000 {
		b := Bucket(float64(ns))
		if miss := math.Abs(float64(Middle(b) - ns)); miss > 0.06*float64(ns) || Bucket(float64(Floor(b))) != b {
			t.Fatalf("%d is in bucket %d, from %d, whose middle is %d", ns, b, Floor(b), Middle(b))
		}
		if got, want := float64(Log(float64(ns)))/Doubling, math.Log2(max(1, float64(ns))); math.Abs(got-want) > 0.02 {
			t.Fatalf("Log(%d) = %v doublings, want %v", ns, got, want)
		}
	}
}

func TestHistogramGrowsBothWays(t *testing.T) {
	h := Histogram{Counts: []int64{9, 9, 9, 9}[:0]}
	for _, ns := range []float64{1000, 1030, 0, 1 << 40, 1000, 2.6, 3} {
		h.Add(Bucket(ns), 1)
	}
	if got, want := h.Pairs(), [][2]int64{{0, 1}, {3, 2}, {960, 2}, {1024, 1}, {1 << 40, 1}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
