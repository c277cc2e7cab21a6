// Package heap reads the runtime's heap profile, for what was allocated and what was live at the peak.
// It needs only the standard library.
package heap

import (
	"hash/maphash"
	"math"
	"runtime"
	"runtime/metrics"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/passtime/passtime/internal/record/clock"
)

const (
	// Go's default takes a sample for every 512 KiB, too few for a short compile.
	defaultRate = 512 << 10
	finerRate   = 128 << 10

	// Depth is how many frames the runtime gives of an allocation's call stack.
	Depth = len(runtime.MemProfileRecord{}.Stack0)
)

// An Allocation is some bytes of one call stack.
type Allocation struct {
	Stack []uintptr `json:"stack"`
	Bytes int64     `json:"bytes"`
}

// A Reading is what has happened since the last.
type Reading struct {
	Allocated []Allocation `json:"allocated,omitempty"`
	// Behind says that all readings so far lack much of what was allocated, since the profile lags.
	// With EachPeak, only a complete reading says so.
	Behind bool `json:"-"`
	// Unsampled is the bytes from while the profile cannot be trusted.
	Unsampled   int64 `json:"unsampled,omitempty"`
	RateChanged bool  `json:"rate_changed,omitempty"`

	// PeakHeap is the largest live heap that a collection was seen to find, and Peak has its parts if they are known.
	PeakHeap int64        `json:"peak_heap,omitempty"`
	Peak     []Allocation `json:"peak,omitempty"`
	// PartsOf is, with OnePeak, the live heap that Peak has the parts of. It may be an earlier and lower one.
	PartsOf int64 `json:"parts_of,omitempty"`
	// MayBeHigher says that a collection went unseen which can have found much more.
	MayBeHigher bool `json:"-"`
}

// A bucket is what the runtime has sampled of one size at one call stack.
type bucket struct {
	stack []uintptr
	size  int64
	// These count samples.
	allocs, frees int64
	baseLive      int64 // at the first reading
	taken         int64 // of allocs, by a Reading
	// These are between the last two readings.
	allocatedLast, freedLast int64
}

// A Reader turns the heap profile's running totals into differences, and finds the peak.
//
// The profile lags: once a collection has marked, it shows the heap as the one before left it. So
// when a collection finds the live heap at a new record, the profile is read after the next.
type Reader struct {
	peaks  Peaks
	closed chan struct{}
	behind atomic.Bool // at the last reading

	mu      sync.Mutex
	lowered bool
	rate    int
	first   heapMetrics   // at the start
	taken   heapMetrics   // at the last Reading with allocations
	seen    heapMetrics   // at the last collection that was noticed
	rested  time.Duration // when the next reading is affordable

	samples [5]metrics.Sample
	seed    maphash.Seed
	records []runtime.MemProfileRecord
	buckets map[uint64]*bucket // the runtime keeps as many
	readAt  uint64             // the cycle in which they were last read

	// highest is the largest live heap since the last Reading, and record the largest of all
	// that has its parts, or will have them when the cycle after awaited has marked.
	highest, record int64
	awaited         collection
	peak            peak
	// unseen is the most that a collection can have found which went unnoticed since the last Reading.
	unseen int64
	// delivered is the bytes of all readings so far.
	delivered int64
	given     int64 // the last peak, with OnePeak
}

type heapMetrics struct {
	cycles, forced        uint64
	allocated, live, goal int64
}

func (h *Reader) metrics() heapMetrics {
	s := &h.samples // which would escape, and be garbage at every look
	*s = [...]metrics.Sample{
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

// Peaks says what the peak of a [Reading] is.
type Peaks int

const (
	// EachPeak gives each reading that of its own interval.
	EachPeak Peaks = iota
	// OnePeak gives a reading the highest so far, if its parts are new or the reading is complete.
	OnePeak
)

// NewReader starts to watch the collections. It forces one.
func NewReader(peaks Peaks) *Reader {
	h := &Reader{peaks: peaks, closed: make(chan struct{}), seed: maphash.MakeSeed(), buckets: map[uint64]*bucket{}}
	runtime.GC() // or what was allocated before would show up later
	h.first = h.metrics()
	h.lowered = heapRate() == defaultRate
	if h.lowered {
		runtime.MemProfileRate = finerRate
	}
	h.rate = heapRate()
	h.restart(h.first)
	go h.watch()
	return h
}

// restart leaves out all that the profile has so far.
func (h *Reader) restart(now heapMetrics) {
	h.read(now)
	for _, b := range h.buckets {
		b.taken = b.allocs
		b.baseLive = b.allocs - b.frees
	}
	h.taken = now
	h.seen = now
	h.awaited = collection{}
}

// watch looks for collections, several times as often as they have lately come. The runtime tells of one
// only by running cleanups, on a goroutine that waits for the sweep and then for its turn. One that
// a timer wakes runs next, and every collection makes each processor look at its timers.
func (h *Reader) watch() {
	const soonest, latest = 200 * time.Microsecond, 20 * time.Millisecond
	pause := soonest
	for {
		time.Sleep(pause)
		select {
		case <-h.closed:
			return
		default:
		}
		h.mu.Lock()
		if h.afterCollection() {
			pause = max(soonest, pause/4)
		} else {
			pause = min(latest, pause+pause/4)
		}
		h.mu.Unlock()
	}
}

// Close leaves the rate that suits the program's own heap profile better. That scales all
// its samples by the rate in force, so the default would multiply what was sampled finely,
// and the finer rate all but erases what came earlier. h may be nil.
func (h *Reader) Close() {
	if h == nil {
		return
	}
	close(h.closed)
	h.mu.Lock()
	defer h.mu.Unlock()
	since := h.metrics().allocated - h.first.allocated
	if h.lowered && heapRate() == finerRate && h.first.allocated > defaultRate/finerRate*since {
		runtime.MemProfileRate = defaultRate
	}
}

// read brings the buckets up to date. It costs as much as all the call stacks that ever allocated.
func (h *Reader) read(now heapMetrics) {
	const rest = 50 // times as long as a reading takes
	start := clock.Steady()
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
	h.readAt = now.cycles
	h.rested = start + rest*(clock.Steady()-start)
}

// bytes returns how many some samples of a bucket stand for.
func (h *Reader) bytes(b *bucket, samples float64) int64 {
	if h.rate > 1 {
		samples /= 1 - math.Exp(-float64(b.size)/float64(h.rate))
	}
	return int64(samples * float64(b.size))
}

// afterCollection reads the profile if it now shows a record, or the cycle before one.
// It reports whether there has been a collection.
func (h *Reader) afterCollection() bool {
	now := h.metrics()
	if now.cycles == h.seen.cycles {
		return false
	}
	if now.cycles > h.seen.cycles+1 {
		h.unseen = max(h.unseen, h.seen.mostUnseen(now))
	}
	latest := collection{now, h.seen.earliestTrigger()}
	h.seen = now
	h.highest = max(h.highest, now.live)
	isRecord := now.live > h.record+h.record/20
	if h.awaited.cycles == 0 && !isRecord {
		return true
	}
	h.read(now)
	h.notePeak(h.awaited)
	h.awaited = collection{}
	if isRecord {
		h.awaited = latest
		h.record = now.live
	}
	return true
}

// collect forces a collection, after which the profile has no lag. The one before may have found a
// record, also if it is still under way, and the profile shows that only between this one's marking
// and the end of its sweeping. The sweep yields after every span of memory, so a goroutine that
// watches for it gets its turn.
func (h *Reader) collect() {
	const slowToSweep = 64 << 20 // so that the watcher can leave its core to the collector
	h.afterCollection()
	before := h.metrics()
	done := make(chan struct{})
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
	now := h.metrics()
	h.seen = now
	h.highest = max(h.highest, now.live)
	h.record = max(h.record, now.live)
	h.awaited = collection{}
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

// Take returns what is new. Only if it is to be complete may it force a collection.
func (h *Reader) Take(complete bool) (r Reading) {
	if complete || h.peaks == EachPeak {
		h.mu.Lock()
	} else if !h.mu.TryLock() { // the watcher may be waiting for its turn, and a later reading loses nothing
		return Reading{Behind: h.behind.Load()}
	}
	defer h.mu.Unlock()
	h.afterCollection()
	now := h.metrics()
	switch {
	case heapRate() != h.rate:
		// The samples at one rate cannot be told from those at the other.
		runtime.GC()
		r.RateChanged = true
		r.Unsampled = now.allocated - h.taken.allocated
		h.rate = heapRate()
		h.lowered = false
		h.restart(h.metrics())
	case h.rate <= 0:
	case complete && !isCrowded() && h.worthCollecting(now):
		h.collect()
		r.Allocated = h.fresh()
		h.taken = now
	case now.cycles != h.taken.cycles && (complete || h.readAt == now.cycles || clock.Steady() > h.rested):
		if complete || h.readAt != now.cycles {
			h.read(now)
		}
		r.Allocated = h.fresh()
		h.taken.cycles = now.cycles
	}
	r.Behind = h.isBehind(&r, now) && (complete || h.peaks == OnePeak)
	h.behind.Store(r.Behind)
	if h.peaks == OnePeak {
		if complete || h.peak.live > h.given {
			h.given = h.peak.live
			r.PeakHeap = h.highest
			r.PartsOf = h.peak.live
			r.Peak = h.held()
		}
		return r
	}
	r.PeakHeap, r.Peak = h.takePeak()
	r.MayBeHigher = h.unseen > r.PeakHeap+r.PeakHeap/4+leastWorthDoubt
	h.unseen = 0
	return r
}

// isBehind takes a reading, and reports whether the readings lack over a tenth of what was allocated.
func (h *Reader) isBehind(r *Reading, now heapMetrics) bool {
	const noise = 16 << 20 // of the samples, and of passtime's own garbage
	h.delivered += r.Unsampled
	for _, a := range r.Allocated {
		h.delivered += a.Bytes
	}
	total := now.allocated - h.first.allocated
	return h.rate > 0 && total-h.delivered > total/10+noise
}

// worthCollecting reports whether enough is new. If it is both a small part of all that was
// allocated and costs less than finding it would, it is left to a later reading.
func (h *Reader) worthCollecting(now heapMetrics) bool {
	const bytesPerBucket = 8 << 10
	cost := max(bytesPerBucket*int64(len(h.buckets)), now.live/32)
	return h.awaited.cycles != 0 || now.allocated-h.taken.allocated >= min(cost, (now.allocated-h.first.allocated)/50)
}

// isCrowded reports whether many goroutines are waiting for a processor. A forced collection
// yields to them all after each span that it sweeps, and would hold the program's exit up for many seconds.
func isCrowded() bool {
	const mostForEach = 8
	runnable := []metrics.Sample{{Name: "/sched/goroutines/runnable:goroutines"}}
	metrics.Read(runnable)
	return runnable[0].Value.Uint64() > mostForEach*uint64(runtime.GOMAXPROCS(0))
}

func (h *Reader) fresh() (list []Allocation) {
	for _, b := range h.buckets {
		if b.allocs > b.taken {
			list = append(list, Allocation{b.stack, h.bytes(b, float64(b.allocs-b.taken))})
			b.taken = b.allocs
		}
	}
	return list
}
