package stacks

import (
	"math"

	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/internal/snapshot/logscale"
)

// A Breakdown is what a store knows about one timer's runs beyond their sums.
type Breakdown struct {
	// Lengths and Sizes are in nanoseconds, as buckets cannot be converted later.
	Lengths logscale.Histogram
	Sizes   logscale.Classes
	Timer   *Timer
	Inputs  []Input // the costliest, in no order
	// Slowest holds the longest of its plain runs, and of its numbered ones.
	Slowest [2]Slowest
}

type breakdown struct {
	nanosPerTick float64
	Breakdown
	// least is a length that a run must have to be among the inputs. It lags behind
	// the timer's weakestInput, and is 0 unless the breakdown is dirty.
	least           int64
	weakest, recent int32 // among the inputs
	dirty           bool
	nextDirty       *breakdown
}

// A Slowest is the longest of some runs.
type Slowest struct {
	Duration int64
	Detail   []byte
}

func (r *Slowest) observe(duration int64, detail []byte) {
	if snapshot.RunRank(duration, len(detail) > 0) > snapshot.RunRank(r.Duration, len(r.Detail) > 0) {
		r.Duration = duration
		r.Detail = append(r.Detail[:0], detail...)
	}
}

func (st *store) breakdownOf(t *Timer) *breakdown {
	if r := st.breakdowns.slot(t.key).value; r != nil {
		return r
	}
	return st.breakdowns.add(t.key, &breakdown{Breakdown: Breakdown{Timer: t}, nanosPerTick: t.rec.nanosPerTick})
}

func (st *store) touchBreakdown(r *breakdown) *breakdown {
	if !r.dirty {
		r.dirty = true
		r.nextDirty = st.dirtyBreakdowns
		st.dirtyBreakdowns = r
	}
	return r
}

func (r *breakdown) moveTo(to *breakdown) {
	for i := range r.Slowest {
		if own := &r.Slowest[i]; own.Duration > 0 || len(own.Detail) > 0 {
			to.Slowest[i].observe(own.Duration, own.Detail)
			own.Duration = 0
			own.Detail = own.Detail[:0]
		}
	}
	to.Lengths.Merge(&r.Lengths)
	for i := range r.Sizes {
		to.Sizes.Merge(&r.Sizes[i])
	}
	for i := range r.Inputs {
		to.addInput(&r.Inputs[i])
	}
	r.Lengths.Counts = r.Lengths.Counts[:0]
	r.Sizes = r.Sizes[:0]
	r.Inputs = r.Inputs[:0]
	r.dirty = false
	r.least = 0
	r.recent = 0
}

// tally counts a run that sets no record and needs no new bucket, and reports whether this is one.
func (c *cell) tally(duration int64) bool {
	if duration >= c.record {
		return false
	}
	b := c.breakdown
	i := b.bucketIndex(duration)
	if i >= uint(len(b.Lengths.Counts)) {
		return false
	}
	b.Lengths.Counts[i]++
	c.Count++
	c.Elapsed += duration
	return true
}

// bucketIndex returns where in Lengths.Counts a run belongs, which may be out of range.
func (r *breakdown) bucketIndex(duration int64) uint {
	return uint(math.Float64bits(float64(duration)*r.nanosPerTick)>>logscale.Shift) - uint(r.Lengths.First+logscale.Bias)
}

// count counts any run.
func (s *stack) count(c *cell, duration int64, detail []byte, late *ending) {
	if c.breakdown == nil {
		c.breakdown = s.breakdownOf(c.node.Timer)
		s.todo |= stalled
	}
	c.Count++
	c.Elapsed += duration
	r := s.touchBreakdown(c.breakdown)
	room := cap(r.Lengths.Counts)
	r.Lengths.Add(logscale.Bucket(float64(duration)*r.nanosPerTick), 1)
	if cap(r.Lengths.Counts) != room {
		s.todo |= stalled
	}
	if duration < c.record {
		return
	}
	own := snapshot.RunRank(duration, len(detail) > 0)
	record := s.rec.record(c.node)
	if late != nil {
		own = snapshot.RunRank(duration, false)
		if snapshot.RunRank(duration, true) > record {
			late.slowest = c.node
			late.duration = duration
		}
		detail = nil
	}
	if own > record {
		s.keepSlowest(c.node, duration, detail)
	}
	if c.node.Kind != Overflow { // whose runs must not end by the shortcut
		c.record = max(own, record) >> 1
	}
}

// record returns the best rank that the runs at n are known to have had since the last
// drain. During a drain it may be the old interval's, and is not consulted.
func (r *Recorder) record(n *Node) int64 {
	if r.draining.Load() {
		return 0
	}
	return n.Timer.records[n.kindOfRun()].Load()
}

func (s *stack) keepSlowest(n *Node, duration int64, detail []byte) {
	raise(&n.Timer.records[n.kindOfRun()], snapshot.RunRank(duration, len(detail) > 0))
	s.touchBreakdown(s.breakdownOf(n.Timer)).Slowest[n.kindOfRun()].observe(duration, detail)
}

// Reset forgets the timer's records. It belongs inside [Recorder.Draining].
func (t *Timer) Reset() {
	t.records[0].Store(0)
	t.records[1].Store(0)
	t.weakestInput.Store(0)
}

// Draining runs drain, which collects and then calls Reset on each timer whose row it
// resets. Calls must not overlap.
func (r *Recorder) Draining(drain func()) {
	r.draining.Store(true)
	defer r.draining.Store(false)
	drain()
}
