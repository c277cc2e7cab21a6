package recording

import (
	"hash/maphash"
	"time"

	"github.com/passtime/passtime/internal/sampler/evidence"
	"github.com/passtime/passtime/internal/sampler/heap"
	"github.com/passtime/passtime/internal/sampler/place"
)

// Notes is what the command needs, besides the trace, to give bytes and child processes to timers.
type Notes struct {
	// Frames and Stacks have those that no earlier Notes had. Stacks are numbered from 0 as they come.
	Frames map[uintptr]place.Frame `json:"frames,omitempty"`
	Stacks [][]uintptr             `json:"stacks,omitempty"`

	evidence.Evidence

	// These are a heap.Reading.
	Allocated   []Bytes `json:"allocated,omitempty"`
	Behind      bool    `json:"behind,omitempty"`
	Unsampled   int64   `json:"unsampled,omitempty"`
	RateChanged bool    `json:"rate_changed,omitempty"`
	PeakHeap    int64   `json:"peak_heap,omitempty"`
	PartsOf     int64   `json:"parts_of,omitempty"`
	Peak        []Bytes `json:"peak,omitempty"`

	// Flush is what passtime's work for one took, once that is done.
	Flush Cost `json:"flush,omitzero"`
}

// A Cost is some time of passtime's own, which began when the process had used FromCPU.
// Writing is the part of Elapsed that came after the end of the recording.
type Cost struct{ FromCPU, CPU, Elapsed, Writing time.Duration }

// Bytes is the number of a stack, and a count of bytes.
type Bytes [2]int64

// A noteTaker remembers what has been written. The zero value is ready.
type noteTaker struct {
	described map[uintptr]bool
	stacks    map[uint64]int64 // by hash
	seed      maphash.Seed
}

func (t *noteTaker) take(seen evidence.Evidence, reading heap.Reading) *Notes {
	if t.stacks == nil {
		*t = noteTaker{map[uintptr]bool{}, map[uint64]int64{}, maphash.MakeSeed()}
	}
	n := &Notes{
		Frames: map[uintptr]place.Frame{}, Evidence: seen,
		Behind: reading.Behind, Unsampled: reading.Unsampled, RateChanged: reading.RateChanged,
		PeakHeap: reading.PeakHeap, PartsOf: reading.PartsOf,
	}
	for _, extent := range seen.Extents {
		t.describe(n, extent.Start)
		t.describe(n, extent.End)
	}
	n.Allocated = t.number(n, reading.Allocated)
	n.Peak = t.number(n, reading.Peak)
	return n
}

func (t *noteTaker) describe(n *Notes, stack []uintptr) {
	for _, pc := range stack {
		if !t.described[pc] {
			t.described[pc] = true
			n.Frames[pc] = place.FrameAt(pc)
		}
	}
}

func (t *noteTaker) number(n *Notes, allocations []heap.Allocation) (list []Bytes) {
	for _, a := range allocations {
		var whole [heap.Depth]uintptr
		copy(whole[:], a.Stack)
		key := maphash.Comparable(t.seed, whole)
		number, known := t.stacks[key]
		if !known {
			number = int64(len(t.stacks))
			t.stacks[key] = number
			n.Stacks = append(n.Stacks, a.Stack)
			t.describe(n, a.Stack)
		}
		list = append(list, Bytes{number, a.Bytes})
	}
	return list
}
