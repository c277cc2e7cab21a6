package heap

import (
	"math"
)

// What is allocated while the collector marks counts as live, garbage or not, and can be a third of
// the live heap. The profile does not say which objects those are. So as many bytes as can have been
// allocated then are taken from the call stacks whose objects die young, and left unplaced.

// A collection is the heap as one left it, and the least size at which it can have begun to mark.
type collection struct {
	heapMetrics
	trigger int64
}

// earliestTrigger returns that size for the next collection. The runtime's pacer starts none sooner.
func (m heapMetrics) earliestTrigger() int64 { return m.live + (m.goal-m.live)/10*7 }

// mostUnseen returns the largest live heap that a collection between m and a later one can have found.
// The heap has to grow to that, and then by the pacer's margin again before the next can begin.
func (m heapMetrics) mostUnseen(later heapMetrics) int64 {
	margin := float64(later.earliestTrigger()) / float64(max(1, later.live))
	return int64(float64(m.goal+later.allocated-m.allocated) / min(max(1, margin), 2))
}

// leastWorthDoubt keeps the tiny heaps, which are collected very often, from raising doubt.
const leastWorthDoubt = 16 << 20

// A peak is the live heap that one collection found, by call stack.
type peak struct {
	live  int64
	parts []holding
	// whileMarking is the most bytes that can have been allocated during the collection.
	whileMarking int64
}

// A holding counts the samples of a bucket that were live at a peak.
type holding struct {
	*bucket
	live int64
	// young are those of its last cycle, unless most that were older had survived.
	young int64
	// freedBefore is the bucket's frees before that cycle.
	freedBefore int64
}

// diesYoung reports whether the bucket has freed far more than it held, in that cycle and since.
func (h *holding) diesYoung() bool { return 2*(h.frees-h.freedBefore) >= 3*h.live }

// notePeak takes the buckets as the parts of a collection's live heap, if they add up to about that.
// They do not if a collection went unnoticed, or if the program forced one, which leaves no lag.
func (h *Reader) notePeak(c collection) {
	if c.live <= h.peak.live || heapRate() != h.rate {
		return
	}
	var (
		parts      []holding
		all, freed int64
	)
	for _, b := range h.buckets {
		freed += h.bytes(b, float64(b.freedLast))
		part := holding{bucket: b, live: b.allocs - b.frees - b.baseLive, freedBefore: b.frees - b.freedLast}
		if part.live <= 0 {
			continue
		}
		if before := part.live - b.allocatedLast + b.freedLast; 2*b.freedLast >= before {
			part.young = min(part.live, b.allocatedLast)
		}
		parts = append(parts, part)
		all += h.bytes(b, float64(part.live))
	}
	noise := 4 * int64(math.Sqrt(float64(c.live)*float64(h.rate)))
	if all <= c.live+c.live/10+noise && all >= c.live-h.first.live-c.live/5-noise {
		h.peak = peak{c.live, parts, max(0, c.live+freed-c.trigger)}
	}
}

// held returns the peak's parts, less what may be garbage.
func (h *Reader) held() (parts []Allocation) {
	var young, all int64
	for _, part := range h.peak.parts {
		if part.diesYoung() {
			young += h.bytes(part.bucket, float64(part.young))
		}
	}
	doubtful := min(1, float64(h.peak.whileMarking)/float64(max(1, young)))
	for _, part := range h.peak.parts {
		samples := float64(part.live)
		if part.diesYoung() {
			samples -= doubtful * float64(part.young)
		}
		if bytes := h.bytes(part.bucket, samples); bytes > 0 {
			parts = append(parts, Allocation{part.stack, bytes})
			all += bytes
		}
	}
	// Samples may claim more than there was.
	for i := 0; all > h.peak.live && i < len(parts); i++ {
		parts[i].Bytes = int64(float64(parts[i].Bytes) * float64(h.peak.live) / float64(all))
	}
	return parts
}

// takePeak returns the largest live heap since its last call, with its parts if they are known.
func (h *Reader) takePeak() (live int64, parts []Allocation) {
	live = h.highest
	if IsNear(h.peak.live, live) {
		parts = h.held()
	}
	// A record that still lacks its parts is given again. Otherwise the next interval has records of its own.
	if h.awaited.cycles == 0 {
		h.highest = 0
		h.record = 0
		h.peak = peak{}
	}
	return live, parts
}

// IsNear reports whether the parts of one peak may stand for those of another.
func IsNear(known, highest int64) bool { return known <= highest && highest <= known+known/10 }
