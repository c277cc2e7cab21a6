package report

import (
	"slices"
	"time"

	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/internal/snapshot/logscale"
)

// A Distribution says how long one timer's ended runs took, from start to end. Group,
// Name and Instance identify the timer.
type Distribution struct {
	Group    string `json:"group"`
	Name     string `json:"name"`
	Instance int    `json:"instance,omitempty"`
	// P50, P90 and P99 are percentiles, to within 7%.
	P50 time.Duration `json:"p50_ns"`
	P90 time.Duration `json:"p90_ns"`
	P99 time.Duration `json:"p99_ns"`
	// Growth is k, where a run on the largest inputs takes about size^k. It is 0 unless
	// enough runs had a size, over a wide enough range.
	Growth float64 `json:"growth,omitempty"`

	// [Merge] adds up these two, and derives the figures above from them.

	// Buckets counts runs by their length. Each element is the least number of
	// nanoseconds in a bucket, and then its count. A bucket is an eighth of a power of two.
	Buckets [][2]int64 `json:"buckets,omitempty"`
	// Sizes sums up the runs that had a size, from the smallest sizes up.
	Sizes []SizeClass `json:"sizes,omitempty"`
}

// A SizeClass sums up the runs whose sizes have the same number of bits. Its logarithms
// are whole numbers, 256 for each doubling, so that classes merge exactly.
type SizeClass struct {
	Bits  int   `json:"bits"`
	Count int64 `json:"count"`
	// LogSize and LogTime sum the logarithms of the sizes and of the nanoseconds.
	LogSize int64 `json:"log_size"`
	LogTime int64 `json:"log_time"`
	// Squares sums the squares of the differences of those two, and Least is the least
	// difference: the run that was fastest for its size.
	Squares int64 `json:"squares"`
	Least   int64 `json:"least"`
}

// mergeDistributions sums one timer at a time, since a histogram may be a hundred times
// the size of its pairs.
func mergeDistributions(in []*Snapshot, order timerOrder, rows []Row) []Distribution {
	type timer struct {
		parts   []*Distribution
		longest time.Duration
	}
	timers := map[snapshot.Key]*timer{}
	for _, s := range in {
		for i := range s.Distributions {
			d := &s.Distributions[i]
			t := timers[d.key()]
			if t == nil {
				t = new(timer)
				timers[d.key()] = t
			}
			t.parts = append(t.parts, d)
		}
	}
	if len(timers) == 0 {
		return nil
	}
	for i := range rows {
		if t := timers[rows[i].key()]; t != nil {
			t.longest = max(t.longest, rows[i].Max)
		}
	}
	out := make([]Distribution, 0, len(timers))
	var runs logscale.Histogram
	for _, t := range timers {
		var sizes logscale.Classes
		runs.Counts = runs.Counts[:0]
		for _, part := range t.parts {
			runs.AddPairs(part.Buckets)
			for _, c := range part.Sizes {
				sizes.Merge((*logscale.Class)(&c))
			}
		}
		d := *t.parts[0]
		d.Buckets = runs.Pairs()
		if len(d.Buckets) > 0 {
			d.P50, d.P90, d.P99 = d.percentile(50, t.longest), d.percentile(90, t.longest), d.percentile(99, t.longest)
		}
		d.Sizes = nil
		if len(sizes) > 0 {
			for _, c := range sizes {
				d.Sizes = append(d.Sizes, SizeClass(c))
			}
			d.Growth = growthOf(d.Sizes)
		}
		out = append(out, d)
	}
	slices.SortFunc(out, func(a, b Distribution) int { return order.compare(a.key(), b.key()) })
	return out
}

// runs returns how many the buckets hold.
func (d *Distribution) runs() (n float64) {
	for _, b := range d.Buckets {
		n += float64(b[1])
	}
	return n
}

// percentile returns the length that p percent of the runs did not exceed. The longest
// run is known exactly, if it is not zero.
func (d *Distribution) percentile(p float64, longest time.Duration) time.Duration {
	runs, seen := d.runs(), 0.0
	for _, b := range d.Buckets {
		seen += float64(b[1])
		if 100*seen < p*runs {
			continue
		}
		bucket := logscale.Bucket(float64(b[0]))
		middle := time.Duration(logscale.Middle(bucket))
		if logscale.Bucket(float64(longest)) == bucket && (middle > longest || 100*(runs-1) < p*runs) {
			return longest
		}
		return middle
	}
	return 0
}
