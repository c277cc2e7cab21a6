package timeline

import (
	"container/heap"
	"encoding/binary"
	"time"
)

// Concurrency says how far the lanes of each process worked at the same time.
// Its times are summed over processes.
type Concurrency struct {
	// Levels[n] is the time during which n+1 lanes of a process were working.
	Levels []time.Duration `json:"levels_ns"`
}

// A laneWork lists the stretches of self time on one lane, in order. There are
// about two for each span, so each is two varints: the gap since the last, and its
// length.
type laneWork struct {
	lane    int32
	encoded []byte
	// at is, while writing, the end of the last stretch. While reading it is the
	// next instant at which the lane starts or stops working.
	at, first time.Duration
	// working says, while reading, that a stretch ends at at.
	working bool
}

// recordWork notes a stretch of self time in a process that has several lanes.
// All those of one lane come together.
func (a *Analyzer) recordWork(lane int32, from, to time.Duration) {
	lanes := &a.work[a.trace.Lanes[lane]]
	if n := len(*lanes); n == 0 || (*lanes)[n-1].lane != lane {
		*lanes = append(*lanes, &laneWork{lane: lane, at: from, first: from})
	}
	w := (*lanes)[len(*lanes)-1]
	w.encoded = binary.AppendUvarint(w.encoded, uint64(from-w.at))
	w.encoded = binary.AppendUvarint(w.encoded, uint64(to-from))
	w.at = to
}

func (w *laneWork) next() time.Duration {
	n, size := binary.Uvarint(w.encoded)
	w.encoded = w.encoded[size:]
	return time.Duration(n)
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
	c.add(1, a.serial)
	for _, lanes := range a.work {
		for _, w := range lanes {
			w.at = w.first + w.next()
		}
		working := 0
		var now time.Duration
		for heap.Init(&lanes); len(lanes) > 0; {
			w := lanes[0]
			c.add(working, w.at-now)
			now = w.at
			w.working = !w.working
			if w.working {
				working++
			} else {
				working--
			}
			if len(w.encoded) == 0 {
				heap.Pop(&lanes)
				continue
			}
			w.at += w.next()
			heap.Fix(&lanes, 0)
		}
	}
	a.work = nil
	return c
}

// add adds a time in which so many lanes were working.
func (c *Concurrency) add(working int, d time.Duration) {
	if working == 0 || d == 0 {
		return
	}
	for len(c.Levels) < working {
		c.Levels = append(c.Levels, 0)
	}
	c.Levels[working-1] += d
}
