package heap

import (
	"runtime"
	"slices"
	"testing"
)

func TestPartsOfAPeak(t *testing.T) {
	const object = 16 << 20 // so large that each is sampled
	var (
		grows    = bucket{allocs: 20, allocatedLast: 12}
		churns   = bucket{allocs: 506, frees: 500, allocatedLast: 20, freedLast: 17}
		newcomer = bucket{allocs: 6, allocatedLast: 6}
	)
	// Sizes are in objects. later is how many more each bucket frees after the peak.
	for name, c := range map[string]struct {
		live, trigger int64
		buckets       []bucket
		later         int64
		want          []int64
	}{
		"garbage from while it marked":         {26, 35, []bucket{grows, churns}, 0, []int64{20, 0}},
		"no more than there was time for":      {26, 41, []bucket{grows, churns}, 0, []int64{20, 4}},
		"garbage that began while it marked":   {26, 20, []bucket{grows, newcomer}, 50, []int64{20, 0}},
		"what was dropped soon after the peak": {26, 20, []bucket{grows, newcomer}, 6, []int64{20, 6}},
		"what was there before sampling":       {16, 16, []bucket{{allocs: 20, baseLive: 4}}, 0, []int64{16}},
		"a profile of an earlier cycle":        {60, 60, []bucket{grows}, 0, []int64{0}},
		"a profile of a later cycle":           {10, 10, []bucket{grows}, 0, []int64{0}},
	} {
		h := &Reader{rate: runtime.MemProfileRate, buckets: map[uint64]*bucket{}, highest: c.live * object}
		for i, b := range c.buckets {
			b.stack, b.size = []uintptr{uintptr(i)}, object
			h.buckets[uint64(i)] = &b
		}
		h.notePeak(collection{heapMetrics{live: c.live * object}, c.trigger * object})
		for _, b := range h.buckets {
			b.frees += c.later
		}
		got := make([]int64, len(c.buckets))
		live, parts := h.takePeak()
		for _, part := range parts {
			got[part.Stack[0]] = (part.Bytes + object/2) / object
		}
		if !slices.Equal(got, c.want) || live != c.live*object {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}
