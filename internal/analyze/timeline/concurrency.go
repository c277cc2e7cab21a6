package timeline

import (
	"container/heap"
	"encoding/binary"
	"time"

	"github.com/passtime/passtime/internal/snapshot"
)

// Concurrency says how far the lanes of each process worked at the same time.
// Its times are summed over processes.
type Concurrency struct {
	// Levels[n] is the time during which n+1 lanes of a process were working.
	Levels []time.Duration `json:"levels_ns"`
	// Alone splits Levels[0] by timer.
	Alone []Alone `json:"alone"`
}

// Alone is the part of a timer's self time during which nothing else in its
// process was working. More cores would not have shortened it.
type Alone struct {
	snapshot.Key
	Time time.Duration `json:"alone_ns"`
}

// Sums returns the time that any lane was working, and the work done in it.
func (c *Concurrency) Sums() (busy, work time.Duration) {
	for n, d := range c.Levels {
		busy += d
		work += time.Duration(n+1) * d
	}
	return busy, work
}

// A laneWork lists the stretches of self time on one lane, in order. There are
// about two for each span, so each is three varints: the gap since the last, its
// length, and its timer.
type laneWork struct {
	lane    int32
	encoded []byte
	// at is, while writing, the end of the last stretch. While reading it is the
	// next instant at which the lane starts or stops working.
	at, first time.Duration
	// timer is that of the stretch that ends at at, or idle.
	timer int32
}

const idle = -1

// recordWork notes a stretch of self time in a process that has several lanes.
// All those of one lane come together.
func (a *Analyzer) recordWork(lane, timer int32, from, to time.Duration) {
	lanes := &a.work[a.trace.Lanes[lane]]
	if n := len(*lanes); n == 0 || (*lanes)[n-1].lane != lane {
		*lanes = append(*lanes, &laneWork{lane: lane, at: from, first: from})
	}
	w := (*lanes)[len(*lanes)-1]
	for _, n := range [...]uint64{uint64(from - w.at), uint64(to - from), uint64(timer)} {
		w.encoded = binary.AppendUvarint(w.encoded, n)
	}
	w.at = to
}

func (w *laneWork) next() uint64 {
	n, size := binary.Uvarint(w.encoded)
	w.encoded = w.encoded[size:]
	return n
}

// byNextChange is a heap.
type byNextChange []*laneWork

func (h byNextChange) Len() int           { return len(h) }
func (h byNextChange) Less(i, j int) bool { return h[i].at < h[j].at }
func (h byNextChange) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *byNextChange) Push(w any)        { *h = append(*h, w.(*laneWork)) }

func (h *byNextChange) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

// concurrency measures the work that the sweep recorded.
func (a *Analyzer) concurrency() Concurrency {
	var c Concurrency
	alone := make([]time.Duration, len(a.trace.Timers))
	add := func(working int, timer int64, d time.Duration) {
		if working == 0 || d == 0 {
			return
		}
		for len(c.Levels) < working {
			c.Levels = append(c.Levels, 0)
		}
		c.Levels[working-1] += d
		if working == 1 {
			alone[timer] += d
		}
	}
	for i := range a.tree.nodes {
		add(1, int64(a.tree.nodes[i].timer), a.tree.nodes[i].serial)
	}

	for _, lanes := range a.work {
		for _, w := range lanes {
			w.at, w.timer = w.first+time.Duration(w.next()), idle
		}
		// While one lane is working, the sum of the working timers is its timer.
		working, timers, now := 0, int64(0), time.Duration(0)
		for heap.Init(&lanes); len(lanes) > 0; {
			w := lanes[0]
			add(working, timers, w.at-now)
			now = w.at
			if w.timer == idle {
				w.at += time.Duration(w.next())
				w.timer = int32(w.next())
				working, timers = working+1, timers+int64(w.timer)
			} else {
				working, timers, w.timer = working-1, timers-int64(w.timer), idle
				if len(w.encoded) == 0 {
					heap.Pop(&lanes)
					continue
				}
				w.at += time.Duration(w.next())
			}
			heap.Fix(&lanes, 0)
		}
	}
	a.work = nil

	for timer, d := range alone {
		if d > 0 {
			c.Alone = append(c.Alone, Alone{a.trace.Timers[timer], d})
		}
	}
	return c
}
