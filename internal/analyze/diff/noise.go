package diff

import (
	"math"
	"slices"
)

// How sure a change must be, in standard deviations of the Mann-Whitney statistic.
//
// Every row is another chance of a false alarm, but five runs a side are too few
// to divide one error rate among a hundred rows. So the largest rows, where a
// change matters most, get most of it.
const (
	largeRows = 10
	sureLarge = 2.05 // 98%
	sureSmall = 2.58 // 99.5%
)

// leastRatio returns the ratio of after to before that is nearest to 1 among those
// that the runs allow: an end of the Hodges-Lehmann interval, or 1 if that is
// inside. Each side has one number for each run, in rising order.
//
// It goes by ranks, so it assumes nothing about the shape of the noise, or that
// one row's noise is like another's.
func leastRatio(before, after []float64, sure float64) float64 {
	before, after = withoutOutliers(before, after)
	n := float64(len(before))
	m := float64(len(after))
	rank := max(0, int(n*m/2-sure*math.Sqrt(n*m*(n+m+1)/12)-0.5))
	if ratio(median(before), median(after)) > 1 {
		return max(1, nthRatio(before, after, rank))
	}
	return min(1, nthRatio(before, after, len(before)*len(after)-1-rank))
}

// scatter returns how much the runs of one side typically differ, as a fraction:
// the median, over the given lists of runs, of the step from the lower quartile
// to the upper.
func scatter(lists [][]float64) float64 {
	var steps []float64
	for _, runs := range lists {
		if quarter := len(runs) / 4; runs[quarter] > 0 {
			steps = append(steps, ratio(runs[quarter], runs[len(runs)-1-quarter])-1)
		}
	}
	if len(steps) == 0 {
		return 0
	}
	slices.Sort(steps)
	return median(steps)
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

func median(sorted []float64) float64 {
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
