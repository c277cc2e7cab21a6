// Package logscale sums up the lengths of runs on a logarithmic scale, in whole
// numbers, so that sums from anywhere merge exactly. The recorder and the readers
// both fill these, and package report draws its conclusions from them.
package logscale

import (
	"math"
	"math/bits"
	"slices"
)

// A bucket is an eighth of a power of two: a float's exponent and three more bits.
const (
	// Shift and Bias let the hot path compute Bucket without a call.
	Shift = 52 - 3
	Bias  = 1023<<3 - 1
)

// Bucket returns the bucket of a length in nanoseconds. Bucket 0 is for less than one.
func Bucket(ns float64) int {
	if ns < 1 {
		return 0
	}
	return int(math.Float64bits(ns)>>Shift) - Bias
}

// Floor returns the least whole length that is in the bucket or a later one.
func Floor(bucket int) int64 {
	if bucket == 0 {
		return 0
	}
	if ns := math.Ceil(math.Float64frombits(uint64(bucket+Bias) << Shift)); ns < 1<<63 {
		return int64(ns)
	}
	return math.MaxInt64
}

// Middle returns a length that is within 6% of every whole one in the bucket.
func Middle(bucket int) int64 {
	least, most := Floor(bucket), Floor(bucket+1)-1
	return least + max(0, most-least)*17/36
}

// A Histogram counts runs by bucket. The zero value is empty.
type Histogram struct {
	First  int     // the bucket of Counts[0]
	Counts []int64 // from the first bucket that is in use to the last
}

// Add adds n runs to a bucket.
func (h *Histogram) Add(bucket int, n int64) {
	if uint(bucket-h.First) >= uint(len(h.Counts)) {
		h.widen(bucket)
	}
	h.Counts[bucket-h.First] += n
}

func (h *Histogram) widen(bucket int) {
	switch old := len(h.Counts); {
	case old == 0:
		h.First = bucket
		h.Counts = append(slices.Grow(h.Counts, 8), 0) // a whole cache line
	case bucket < h.First:
		more := h.First - bucket
		h.Counts = slices.Grow(h.Counts, more)[:old+more]
		copy(h.Counts[more:], h.Counts)
		clear(h.Counts[:more])
		h.First = bucket
	default:
		h.Counts = slices.Grow(h.Counts, bucket-h.First+1-old)[:bucket-h.First+1]
		clear(h.Counts[old:])
	}
}

// Merge adds the runs of o.
func (h *Histogram) Merge(o *Histogram) {
	for i, n := range o.Counts {
		if n != 0 {
			h.Add(o.First+i, n)
		}
	}
}

// Pairs lists the buckets that are in use, each as its floor and its count.
func (h *Histogram) Pairs() (pairs [][2]int64) {
	used := 0
	for _, n := range h.Counts {
		if n != 0 {
			used++
		}
	}
	pairs = slices.Grow(pairs, used)
	for i, n := range h.Counts {
		if n == 0 {
			continue
		}
		// Below 8 ns, a clock with finer ticks fills several buckets for one whole length.
		floor := Floor(h.First + i)
		if last := len(pairs) - 1; last >= 0 && Bucket(float64(pairs[last][0])) == Bucket(float64(floor)) {
			pairs[last][1] += n
		} else {
			pairs = append(pairs, [2]int64{floor, n})
		}
	}
	return pairs
}

// AddPairs adds what Pairs listed.
func (h *Histogram) AddPairs(pairs [][2]int64) {
	for _, p := range pairs {
		h.Add(Bucket(float64(p[0])), p[1])
	}
}

// Doubling is the Log of 2.
const Doubling = 256

// Log returns the logarithm of x, or 0 below 1. It is within 0.02 of a doubling, and
// takes a tenth of the time of math.Log2.
func Log(x float64) int64 {
	b := int64(math.Float64bits(max(x, 1))>>(52-8)) - 1023*Doubling
	fraction := b % Doubling
	return b + fraction*(Doubling-fraction)*89>>16
}

// A Class mirrors report.SizeClass, which documents it.
type Class struct {
	Bits                                    int
	Count, LogSize, LogTime, Squares, Least int64
}

// Classes holds the classes that are in use, from the smallest sizes up.
type Classes []Class

// Add adds a run of a size above zero.
func (cs *Classes) Add(size int, ns float64) {
	logSize := Log(float64(size))
	logTime := Log(ns)
	ratio := logTime - logSize
	run := Class{bits.Len(uint(size)), 1, logSize, logTime, ratio * ratio, ratio}
	if all := *cs; len(all) > 0 { // they seldom have gaps
		if i := uint(run.Bits - all[0].Bits); i < uint(len(all)) && all[i].Bits == run.Bits {
			all[i].Merge(&run)
			return
		}
	}
	cs.Merge(&run)
}

// Merge adds the runs of o.
func (cs *Classes) Merge(o *Class) {
	i := 0
	for i < len(*cs) && (*cs)[i].Bits < o.Bits {
		i++
	}
	if i == len(*cs) || (*cs)[i].Bits != o.Bits {
		*cs = slices.Insert(*cs, i, *o)
	} else {
		(*cs)[i].Merge(o)
	}
}

// Merge adds the runs of o, whatever their sizes.
func (c *Class) Merge(o *Class) {
	c.Count += o.Count
	c.LogSize += o.LogSize
	c.LogTime += o.LogTime
	c.Squares += o.Squares
	c.Least = min(c.Least, o.Least)
}

// Runs returns how many runs the [Histogram.Pairs] of a histogram hold.
func Runs(pairs [][2]int64) (n float64) {
	for _, pair := range pairs {
		n += float64(pair[1])
	}
	return n
}
