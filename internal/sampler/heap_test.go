package sampler

import (
	"maps"
	"runtime"
	"testing"
)

// peakOf returns the bytes of each bucket, by the first entry of its stack, at a peak of that size.
func peakOf(live int64, buckets ...*bucket) map[uintptr]int64 {
	h := &heapReader{rate: runtime.MemProfileRate, buckets: map[uint64]*bucket{}, highest: live}
	for i, b := range buckets {
		b.stack, b.size = []uintptr{uintptr(i)}, 100<<20 // so large that each is sampled
		h.buckets[uint64(i)] = b
	}
	h.notePeak(live)
	_, parts := h.takePeak()
	bytes := map[uintptr]int64{}
	for _, part := range parts {
		bytes[part.stack[0]] = part.bytes / (100 << 20)
	}
	return bytes
}

func TestPeakLeavesOutGarbageAndWhatCameBefore(t *testing.T) {
	got := peakOf(33*100<<20, &bucket{allocs: 20}, &bucket{allocs: 503, frees: 500, freedLast: 10}, &bucket{allocs: 14, baseLive: 4})
	if want := map[uintptr]int64{0: 20, 2: 10}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestPeakHasNoPartsFromAnotherCycle(t *testing.T) {
	for _, allocs := range []int64{5, 50} {
		if got := peakOf(20*100<<20, &bucket{allocs: allocs}); len(got) > 0 {
			t.Errorf("%d objects: got %v", allocs, got)
		}
	}
}
