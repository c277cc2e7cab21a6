package sampler

import (
	"hash/maphash"
	"math"
	"runtime"
	"runtime/metrics"
	"slices"
	"time"

	"go.uber.org/atomic"
)

const (
	// Go's default takes a sample for every 512 KiB, too few for a short compile.
	defaultRate = 512 << 10
	finerRate   = 128 << 10

	// heapDepth is how many frames the runtime gives of an allocation's call stack.
	heapDepth = len(runtime.MemProfileRecord{}.Stack0)
)

// An allocation is some bytes of one call stack.
type allocation struct {
	stack []uintptr
	bytes int64
}

// A heapReading is what has happened since the last.
type heapReading struct {
	allocated []allocation
	// unsampled is the bytes from while the profile cannot be trusted.
	unsampled   int64
	rateChanged bool
	peakHeap    int64
	peak        []allocation
}

// A bucket is what the runtime has sampled of one size at one call stack.
type bucket struct {
	stack []uintptr
	size  int64
	// These count samples.
	allocs, frees int64
	baseLive      int64 // at the first reading
	taken         int64 // of allocs, by a heapReading
	// These are between the last two readings.
	allocatedLast, freedLast int64
}

// A heapReader turns the heap profile's running totals into differences, and finds the peak.
//
// The profile lags: once a collection has marked, it shows the heap as the one before left it. So
// when a collection finds the live heap at a new record, the profile is read after the next.
type heapReader struct {
	// collected has a value after each collection.
	collected chan struct{}
	closed    atomic.Bool

	lowered bool
	rate    int
	first   heapMetrics // at the start
	taken   heapMetrics // at the last heapReading with allocations
	seen    heapMetrics // at the last collection that was noticed
	rested  time.Time   // when the next reading is affordable

	seed    maphash.Seed
	records []runtime.MemProfileRecord
	buckets map[uint64]*bucket // the runtime keeps as many
	readAt  uint64             // the cycle in which they were last read

	// highest is the largest live heap since the last heapReading, and record the largest of all
	// that has its parts, or will have them when the cycle after awaited has marked.
	highest, record int64
	awaited         collection
	peak            peak
}

type heapMetrics struct {
	cycles, forced        uint64
	allocated, live, goal int64
}

func readHeapMetrics() heapMetrics {
	s := [...]metrics.Sample{
		{Name: "/gc/cycles/total:gc-cycles"}, {Name: "/gc/cycles/forced:gc-cycles"},
		{Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/goal:bytes"},
	}
	metrics.Read(s[:])
	bytes := func(i int) int64 { return int64(min(s[i].Value.Uint64(), math.MaxInt64)) }
	return heapMetrics{s[0].Value.Uint64(), s[1].Value.Uint64(), bytes(2), bytes(3), bytes(4)}
}

// heapRate returns runtime.MemProfileRate, which the program may set at any time and under no lock.
// It reads that word as the runtime does at each allocation, unseen by the race detector.
//
//go:norace
func heapRate() int { return runtime.MemProfileRate }

func newHeapReader() *heapReader {
	h := &heapReader{collected: make(chan struct{}, 1), seed: maphash.MakeSeed(), buckets: map[uint64]*bucket{}}
	runtime.GC() // or what was allocated before would show up later
	h.first = readHeapMetrics()
	h.lowered = heapRate() == defaultRate
	if h.lowered {
		runtime.MemProfileRate = finerRate
	}
	h.rate = heapRate()
	h.restart(h.first)
	h.watch()
	return h
}

// restart leaves out all that the profile has so far.
func (h *heapReader) restart(now heapMetrics) {
	h.read(now)
	for _, b := range h.buckets {
		b.taken = b.allocs
		b.baseLive = b.allocs - b.frees
	}
	h.taken, h.seen, h.awaited = now, now, collection{}
}

// watch has the next collection say that it has happened.
func (h *heapReader) watch() {
	type sentinel struct{ _ *byte } // with a pointer, it is not packed in with other objects
	runtime.AddCleanup(new(sentinel), func(h *heapReader) {
		if h.closed.Load() {
			return
		}
		h.watch()
		select {
		case h.collected <- struct{}{}:
		default:
		}
	}, h)
}

// close leaves the rate that suits the program's own heap profile better. That scales all
// its samples by the rate in force, so the default would multiply what was sampled finely,
// and the finer rate all but erases what came earlier. h may be nil.
func (h *heapReader) close() {
	if h == nil {
		return
	}
	h.closed.Store(true)
	since := readHeapMetrics().allocated - h.first.allocated
	if h.lowered && heapRate() == finerRate && h.first.allocated > defaultRate/finerRate*since {
		runtime.MemProfileRate = defaultRate
	}
}

// read brings the buckets up to date. It costs as much as all the call stacks that ever allocated.
func (h *heapReader) read(now heapMetrics) {
	const rest = 50 // times as long as a reading takes
	start := time.Now()
	n, ok := runtime.MemProfile(h.records, true)
	for !ok {
		h.records = make([]runtime.MemProfileRecord, n+n/4+64)
		n, ok = runtime.MemProfile(h.records, true)
	}
	// Stacks that differ only further out than the runtime tells are one bucket here.
	type counts struct{ allocs, frees int64 }
	sums := make(map[*bucket]counts, len(h.buckets))
	for i := range h.records[:n] {
		r := &h.records[i]
		if r.AllocObjects == 0 {
			continue
		}
		size := r.AllocBytes / r.AllocObjects
		key := maphash.Comparable(h.seed, r.Stack0) + uint64(size)
		b := h.buckets[key]
		if b == nil {
			b = &bucket{stack: slices.Clone(r.Stack()), size: size}
			h.buckets[key] = b
		}
		sums[b] = counts{sums[b].allocs + r.AllocObjects, sums[b].frees + r.FreeObjects}
	}
	for b, c := range sums {
		b.allocatedLast, b.freedLast = c.allocs-b.allocs, c.frees-b.frees
		b.allocs, b.frees = c.allocs, c.frees
	}
	h.readAt, h.rested = now.cycles, start.Add(rest*time.Since(start))
}

// bytes returns how many some samples of a bucket stand for.
func (h *heapReader) bytes(b *bucket, samples float64) int64 {
	if h.rate > 1 {
		samples /= 1 - math.Exp(-float64(b.size)/float64(h.rate))
	}
	return int64(samples * float64(b.size))
}

// afterCollection reads the profile if it now shows a record, or the cycle before one.
func (h *heapReader) afterCollection() {
	now := readHeapMetrics()
	if now.cycles == h.seen.cycles {
		return
	}
	latest := collection{now, h.seen.earliestTrigger()}
	h.seen, h.highest = now, max(h.highest, now.live)
	isRecord := now.live > h.record+h.record/20
	if h.awaited.cycles == 0 && !isRecord {
		return
	}
	h.read(now)
	h.notePeak(h.awaited)
	h.awaited = collection{}
	if isRecord {
		h.awaited, h.record = latest, now.live
	}
}

// collect forces a collection, after which the profile has no lag. The one before may have found a
// record, also if it is still under way, and the profile shows that only between this one's marking
// and the end of its sweeping. The sweep yields after every span of memory, so a goroutine that
// watches for it gets its turn.
func (h *heapReader) collect() {
	const slowToSweep = 64 << 20 // so that the watcher can leave its core to the collector
	h.afterCollection()
	before, done := readHeapMetrics(), make(chan struct{})
	go func() {
		runtime.GC()
		close(done)
	}()
	for h.seen.forced == before.forced && !isClosed(done) { // the runtime may start that cycle first
		if before.live > slowToSweep {
			time.Sleep(100 * time.Microsecond)
		} else {
			runtime.Gosched()
		}
		h.afterCollection()
	}
	<-done
	now := readHeapMetrics()
	h.seen, h.highest, h.record, h.awaited = now, max(h.highest, now.live), max(h.record, now.live), collection{}
	h.read(now)
	h.notePeak(collection{now, math.MaxInt64}) // a program that flushes has stopped allocating
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// take returns what is new. Only if it is to be complete may it force a collection.
func (h *heapReader) take(complete bool) (r heapReading) {
	h.afterCollection()
	now := readHeapMetrics()
	switch {
	case heapRate() != h.rate:
		// The samples at one rate cannot be told from those at the other.
		runtime.GC()
		r.rateChanged, r.unsampled = true, now.allocated-h.taken.allocated
		h.rate, h.lowered = heapRate(), false
		h.restart(readHeapMetrics())
	case h.rate <= 0:
	case complete && h.worthCollecting(now):
		h.collect()
		r.allocated, h.taken = h.fresh(), now
	case now.cycles != h.taken.cycles && (h.readAt == now.cycles || time.Now().After(h.rested)):
		if h.readAt != now.cycles {
			h.read(now)
		}
		r.allocated, h.taken.cycles = h.fresh(), now.cycles
	}
	r.peakHeap, r.peak = h.takePeak()
	return r
}

// worthCollecting reports whether enough is new. If it is both a small part of all that was
// allocated and costs less than finding it would, it is left to a later reading.
func (h *heapReader) worthCollecting(now heapMetrics) bool {
	const bytesPerBucket = 8 << 10
	cost := max(bytesPerBucket*int64(len(h.buckets)), now.live/32)
	return h.awaited.cycles != 0 || now.allocated-h.taken.allocated >= min(cost, (now.allocated-h.first.allocated)/50)
}

func (h *heapReader) fresh() (list []allocation) {
	for _, b := range h.buckets {
		if b.allocs > b.taken {
			list = append(list, allocation{b.stack, h.bytes(b, float64(b.allocs-b.taken))})
			b.taken = b.allocs
		}
	}
	return list
}
