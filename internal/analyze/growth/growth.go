// Package growth fits the lengths of a timer's runs to their sizes, and says how far the fit can be trusted.
//
// With more goroutines than cores, long runs wait and short ones do not, which raises the exponent. So a report stays
// silent about growth that such waiting, or a few slow runs, could explain.
package growth

import (
	"math"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/snapshot/logscale"
)

const (
	// Only the largest inputs show how a pass grows: on small ones, its fixed cost does.
	fitPoints = 5
	// A point stands for at least this many runs, if there are enough for all to.
	runsPerPoint = 3
	// The least evidence for an exponent.
	leastRuns      = 6
	leastPoints    = 3
	leastDoublings = 2.5
	// n log n, and the cost of outgrowing a cache, stay below this exponent.
	superlinear = 1.3
	// That of a superlinear pass stays above this one, however it is checked.
	surelyAbove = 1.15
)

// A point is some runs on the plot of log time against log size, in doublings.
type point struct {
	size, time float64 // the means
	fastest    float64 // the time of the run that was fastest for its size, moved to this size
	variance   float64 // of the mean time
}

// pointsOf returns the points of the largest sizes, or nil if they show too little.
func pointsOf(classes logscale.Classes) (points []point) {
	var runs int64
	for _, c := range classes {
		runs += max(0, c.Count)
	}
	var pool logscale.Class
	for _, c := range slices.Backward(classes) {
		if c.Count <= 0 || len(points) == fitPoints {
			continue
		}
		if pool.Count == 0 {
			pool = c
		} else {
			pool.Merge(&c)
		}
		if pool.Count >= min(runsPerPoint, runs/(2*fitPoints)) {
			n := float64(pool.Count)
			mean := func(sum int64) float64 { return float64(sum) / n / logscale.Doubling }
			p := point{size: mean(pool.LogSize), time: mean(pool.LogTime)}
			ratio := mean(pool.LogTime - pool.LogSize)
			p.fastest = p.size + float64(pool.Least)/logscale.Doubling
			p.variance = max(0, mean(pool.Squares)/logscale.Doubling-ratio*ratio) / max(1, n-1)
			points = append(points, p)
			pool = logscale.Class{}
		}
	}
	if runs < leastRuns || len(points) < leastPoints || points[0].size-points[len(points)-1].size < leastDoublings {
		return nil
	}
	return points
}

// Exponent returns k, to two decimals, where a run on the largest inputs takes about size^k. It is 0 if that is unknown.
func Exponent(classes logscale.Classes) float64 {
	slope := medianSlope(pointsOf(classes), func(p point) float64 { return p.time })
	if !(slope > 0) || math.IsInf(slope, 0) { // counts that overflowed can give anything
		return 0
	}
	return math.Round(100*slope) / 100
}

// medianSlope is the median over all pairs of points, so that one point with a
// preempted run in it changes little.
func medianSlope(points []point, time func(point) float64) float64 {
	var slopes []float64
	for i, p := range points {
		for _, q := range points[:i] {
			if q.size > p.size {
				slopes = append(slopes, (time(q)-time(p))/(q.size-p.size))
			}
		}
	}
	if len(slopes) == 0 {
		return 0
	}
	slices.Sort(slopes)
	return (slopes[(len(slopes)-1)/2] + slopes[len(slopes)/2]) / 2
}

// Superlinear reports whether the runs clearly grow faster than their inputs. Then the
// fastest runs must do so too, which waiting for a core does not touch, and so must the
// means with any one point left out, by more than their scatter explains.
func Superlinear(exponent float64, sizes logscale.Classes) bool {
	if exponent < superlinear || len(sizes) == 0 {
		return exponent >= superlinear
	}
	points := pointsOf(sizes)
	if medianSlope(points, func(p point) float64 { return p.fastest }) < surelyAbove {
		return false
	}
	for i := range points {
		if slope, _ := leastSquares(slices.Delete(slices.Clone(points), i, i+1)); !(slope >= surelyAbove) {
			return false
		}
	}
	slope, stdErr := leastSquares(points)
	return slope-2*stdErr >= surelyAbove
}

// Crowded reports whether waiting for a core may be all that makes the runs superlinear.
// With more goroutines than cores, every run longer than a time slice waits, and none
// of the short ones. The timer's runs were on a core for at least cpu of their self time.
func Crowded(exponent float64, sizes logscale.Classes, self, cpu time.Duration) bool {
	points := pointsOf(sizes)
	if points == nil || self <= cpu {
		return false
	}
	if cpu <= 0 {
		return true
	}
	// The step from not waiting to waiting may come anywhere, and tilts the fit most in its middle.
	const mostTilt = 1.5
	stretch := math.Log2(float64(self) / float64(cpu))
	return exponent-mostTilt*stretch/(points[0].size-points[len(points)-1].size) < superlinear
}

// A Finding is what can be said of how runs grow with their size.
type Finding int

// The findings.
const (
	Unknown Finding = iota // there are too few runs or sizes
	Flat                   // a run takes about as long whatever its size
	Modest                 // they grow about as fast as their inputs, or more slowly
	Unclear                // noise, or waiting for a core, may explain the slope
	Fast                   // they surely grow faster than their inputs
)

// Judge returns the finding. fast says that the runs are [Superlinear] and not [Crowded].
func Judge(exponent float64, sizes logscale.Classes, fast bool) Finding {
	const flatBelow = 0.15
	switch {
	case pointsOf(sizes) == nil:
		return Unknown
	case exponent < flatBelow:
		return Flat
	case fast:
		return Fast
	case exponent < surelyAbove:
		return Modest
	}
	return Unclear
}

// leastSquares weighs each point by how well its mean is known.
func leastSquares(points []point) (slope, stdErr float64) {
	const bend = 0.1 // no real pass follows a straight line more closely
	var w, x, y, xx, xy, yy float64
	for _, p := range points {
		weight := 1 / (p.variance + bend*bend)
		w += weight
		x += weight * p.size
		y += weight * p.time
		xx += weight * p.size * p.size
		xy += weight * p.size * p.time
		yy += weight * p.time * p.time
	}
	spread := xx - x*x/w
	slope = (xy - x*y/w) / spread
	// Points that miss the line by more than they should are less well known than it seemed.
	misfit := (yy - y*y/w - slope*slope*spread) / float64(max(1, len(points)-2))
	return slope, math.Sqrt(max(1, misfit) / spread)
}
