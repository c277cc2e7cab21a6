package report

import (
	"time"

	"github.com/passtime/passtime/internal/analyze/growth"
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

// mergeDistribution sums those of one timer. A histogram may be a hundred times the size of
// its pairs, so all timers share one.
func mergeDistribution(parts []part[Distribution], longest time.Duration, runs *logscale.Histogram) Distribution {
	var sizes logscale.Classes
	runs.Counts = runs.Counts[:0]
	for _, p := range parts {
		runs.AddPairs(p.item.Buckets)
		for _, c := range p.item.Sizes {
			sizes.Merge((*logscale.Class)(&c))
		}
	}
	d := *parts[0].item
	d.Buckets = runs.Pairs()
	if len(d.Buckets) > 0 {
		d.P50 = d.percentile(50, longest)
		d.P90 = d.percentile(90, longest)
		d.P99 = d.percentile(99, longest)
	}
	d.Sizes = nil
	for _, c := range sizes {
		d.Sizes = append(d.Sizes, SizeClass(c))
	}
	if len(sizes) > 0 {
		d.Growth = growth.Exponent(sizes)
	}
	return d
}

// percentile returns the length that p percent of the runs did not exceed. The longest
// run is known exactly, if it is not zero.
func (d *Distribution) percentile(p float64, longest time.Duration) time.Duration {
	runs := logscale.Runs(d.Buckets)
	seen := 0.0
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
