package diff

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/aclements/go-moremath/stats"
)

// A Design is how the runs were made, which decides how noise is told from change.
type Design int

const (
	// Unpaired runs have nothing to do with one another.
	Unpaired Design = iota
	// Paired runs were made in turn, so that each old run met the same noise as the new run of its number.
	Paired
	// Sequential runs are Paired, and were made until the comparison was [Comparison.Settled].
	Sequential
)

// A role says how much of the chance of a false alarm a figure may have. Every row is another such
// chance, but a few runs are too few to divide one error rate among a hundred rows. So the largest
// rows, where a change matters most, get most of it.
type role int

const (
	wholeRun role = iota
	largeRow
	smallRow

	largeRows = 10
)

// The sequential design looks at its result after every second pair, from firstLook on.
const firstLook = 6

// risk returns the chance that the truth lies beyond one end of an interval.
func (c *Comparison) risk(r role) float64 {
	switch {
	case r == smallRow:
		return 0.005
	case r == wholeRun && c.Design == Sequential && c.OldRuns >= firstLook:
		// Each look is another chance to be wrong. As looks share most of their runs, these add
		// up to about the risk of a single look, which TestSequentialRates checks.
		return 0.036 / float64(c.OldRuns)
	}
	return 0.02
}

// testable reports whether any outcome of the runs could be significant. If none
// could, a test would call every change noise, and a gate would never close.
// A single run says nothing about its side's noise, however many the other has.
func (d Design) testable(n, m int) bool {
	if d != Unpaired {
		return n > 2
	}
	orders := 1.0 // the ways to interleave the runs, of which two keep the sides apart
	for i := 1; i <= n; i++ {
		orders *= float64(m+i) / float64(i)
	}
	return min(n, m) > 1 && 2/orders < 0.05
}

// An estimate is a typical figure of each side, and an interval for their difference.
type estimate struct {
	typical   [2]float64
	low, high float64
}

func (e estimate) delta() float64 { return e.typical[1] - e.typical[0] }

// sure returns the difference, or 0 if the interval has that in it.
func (e estimate) sure() float64 {
	if e.low <= 0 && e.high >= 0 {
		return 0
	}
	return e.delta()
}

func (c *Comparison) estimate(runs [2][]float64, r role) estimate {
	switch {
	case !c.Tested:
		typical := [2]float64{median(runs[0]), median(runs[1])}
		return estimate{typical, typical[1] - typical[0], typical[1] - typical[0]}
	case c.Design == Unpaired:
		return rankInterval(runs, c.risk(r))
	}
	return pairedInterval(runs, c.risk(r))
}

// pairedInterval is Tukey and McLaughlin's, for the trimmed mean of the pairs' differences. Trimming keeps one
// disturbed run from hiding a change. The typical figures are means over the same pairs, so they differ by just that.
func pairedInterval(runs [2][]float64, risk float64) (e estimate) {
	type pair struct{ before, after float64 }
	n := len(runs[0])
	pairs := make([]pair, n)
	for i := range pairs {
		pairs[i] = pair{runs[0][i], runs[1][i]}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(a.after-a.before, b.after-b.before) })
	trimmed := (n + 2) / 10
	kept := float64(n - 2*trimmed)
	for _, p := range pairs[trimmed : n-trimmed] {
		e.typical[0] += p.before / kept
		e.typical[1] += p.after / kept
	}
	winsorized := make([]float64, n)
	for i := range winsorized {
		p := pairs[min(max(i, trimmed), n-1-trimmed)]
		winsorized[i] = p.after - p.before
	}
	standardError := math.Sqrt(stats.Variance(winsorized) * float64(n-1) / (kept * (kept - 1)))
	margin := studentQuantile(kept-1, risk) * standardError
	e.low = e.delta() - margin
	e.high = e.delta() + margin
	return e
}

// quantiles remembers the results of studentQuantile, each of which takes a search.
var quantiles sync.Map

// studentQuantile returns the value that Student's t exceeds with the given chance.
func studentQuantile(freedom, risk float64) float64 {
	key := [2]float64{freedom, risk}
	q, ok := quantiles.Load(key)
	if !ok {
		q = stats.InvCDF(stats.TDist{V: freedom})(1 - risk)
		quantiles.Store(key, q)
	}
	return q.(float64)
}

// rankInterval has the medians, and Hodges and Lehmann's interval for their ratio. It goes by
// ranks, so it assumes nothing about the shape of the noise, or that one row's noise is like another's.
func rankInterval(runs [2][]float64, risk float64) estimate {
	before := slices.Sorted(slices.Values(runs[0]))
	after := slices.Sorted(slices.Values(runs[1]))
	e := estimate{typical: [2]float64{median(before), median(after)}}
	before, after = withoutOutliers(before, after)
	n := float64(len(before))
	m := float64(len(after))
	rank := max(0, int(n*m/2-stats.StdNormal.InvCDF(1-risk)*math.Sqrt(n*m*(n+m+1)/12)-0.5))
	lowest := nthRatio(before, after, rank)
	highest := nthRatio(before, after, len(before)*len(after)-1-rank)

	// A ratio says nothing about the size of what grew from nothing, and then the extremes have to do.
	e.low = after[0] - before[len(before)-1]
	e.high = after[len(after)-1] - before[0]
	if old := e.typical[0]; old > 0 {
		e.low = min((lowest-1)*old, e.delta())
		if !math.IsInf(highest, 1) {
			e.high = (highest - 1) * old
		}
	} else if lowest > 1 {
		e.low = max(e.low, 1)
	}
	return e
}

// withoutOutliers leaves out those of the slowest fifth of each side's runs that
// are far above its median. Among five runs, one such would hide any change.
func withoutOutliers(before, after []float64) (_, _ []float64) {
	usual := func(runs []float64) int { return len(runs) - len(runs)/5 }
	width := func(runs []float64) float64 { return ratio(runs[0], runs[usual(runs)-1]) }
	// Far means half as much again, or more in a noisy row. The width alone will not
	// do: it is often small by chance, and dropping ordinary runs raises false alarms.
	limit := max(1.5, math.Pow(max(width(before), width(after)), 2))
	keep := func(runs []float64) []float64 {
		n := len(runs)
		for n > usual(runs) && ratio(median(runs), runs[n-1]) > limit {
			n--
		}
		return runs[:n]
	}
	return keep(before), keep(after)
}

// nthRatio returns the nth smallest, from 0, of the ratios of every run of after
// to every run of before. A log of thousands of runs has too many to list, so it
// searches for the value, by its bits: those rise with it.
func nthRatio(before, after []float64, n int) float64 {
	low := math.Float64bits(ratio(before[len(before)-1], after[0]))
	high := math.Float64bits(ratio(before[0], after[len(after)-1]))
	for low < high {
		middle := low + (high-low)/2
		atMost := 0
		i := 0
		for _, b := range before {
			for i < len(after) && ratio(b, after[i]) <= math.Float64frombits(middle) {
				i++
			}
			atMost += i
		}
		if atMost > n {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return math.Float64frombits(low)
}

// ratio is infinite for something that grew from nothing.
func ratio(before, after float64) float64 {
	if before == after {
		return 1
	}
	return after / before
}

func median(values []float64) float64 {
	if !slices.IsSorted(values) {
		values = slices.Sorted(slices.Values(values))
	}
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
