package diff

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/report"
)

var trials = flag.Int("trials", 0, "make the tests of rates try this many comparisons for every case")

// shapes give the seconds that row i takes.
var shapes = []struct {
	name string
	size func(i float64) float64
	// flat says that no row is large: half of one is no more than the default MinShare.
	flat bool
}{
	{"equal", func(float64) float64 { return 1 }, true},
	{"25 equal", func(i float64) float64 { return math.Pow(0.01, math.Floor(i/25)) }, false},
	{"1/n", func(i float64) float64 { return 1 / (i + 1) }, false},
	{"geometric", func(i float64) float64 { return math.Pow(0.9, i) }, false},
}

// noises give the factor for one row in one run. Each has a standard deviation of
// 10%, before any outliers. run is a normal variate that the whole run shares.
var noises = []struct {
	name   string
	factor func(r *rand.Rand, run float64) float64
}{
	{"normal", func(r *rand.Rand, _ float64) float64 { return 1 + 0.1*r.NormFloat64() }},
	{"log-normal", func(r *rand.Rand, _ float64) float64 { return math.Exp(0.1 * r.NormFloat64()) }},
	{"half by run", func(r *rand.Rand, run float64) float64 { return math.Exp(0.1 * (run + r.NormFloat64()) / math.Sqrt2) }},
	{"all by run", func(_ *rand.Rand, run float64) float64 { return math.Exp(0.1 * run) }},
	{"outliers", func(r *rand.Rand, _ float64) float64 {
		factor := 1 + 0.1*r.NormFloat64()
		if r.IntN(50) == 0 {
			factor *= 1.5 + 3.5*r.Float64()
		}
		return factor
	}},
}

func simulate(r *rand.Rand, runs int, size func(float64) float64, factor func(*rand.Rand, float64) float64) [][]report.Row {
	all := make([][]report.Row, runs)
	for j := range all {
		all[j] = make([]report.Row, 100)
		run := r.NormFloat64()
		for i := range all[j] {
			all[j][i] = report.Row{Name: strconv.Itoa(i), Self: time.Duration(1e9 * size(float64(i)) * factor(r, run))}
		}
	}
	return all
}

type rates struct{ alarms, alarmsNoMinimum, caught float64 }

// measure returns percentages of n comparisons: how often the command's default
// gate fails on unchanged code, the same with no minimum time or share, and how
// often it catches +50% in the third row.
func measure(n int, flat bool, build func() [][]report.Row) rates {
	const third = 2
	standard := Gate{Percent: 10, MinTime: time.Millisecond, MinShare: 0.5}
	noMinimum := Gate{Percent: 10}
	catcher := standard
	if flat {
		catcher = noMinimum
	}
	var sum rates
	for range n {
		before, after := build(), build()
		same := compareWall(before, after)
		if failed := same.Judge(standard).Over; len(failed) > 0 {
			sum.alarms++
		}
		if failed := same.Judge(noMinimum).Over; len(failed) > 0 {
			sum.alarmsNoMinimum++
		}
		for _, rows := range after {
			rows[third].Self += rows[third].Self / 2
		}
		if failed := compareWall(before, after).Judge(catcher).Over; slices.Contains(names(failed), after[0][third].Name) {
			sum.caught++
		}
	}
	return rates{100 * sum.alarms / float64(n), 100 * sum.alarmsNoMinimum / float64(n), 100 * sum.caught / float64(n)}
}

// A rate of 1% takes a thousand comparisons to see, so only -trials measures it, and then each case
// must meet the targets alone. By default a small seeded sample of all cases catches a gate that is far off.
func TestGateRates(t *testing.T) {
	check := func(name string, r rates) {
		log := t.Logf
		if r.alarms > 1 || r.caught < 90 {
			log = t.Errorf
		}
		log("%s: %.2f%% false alarms (%.2f%% with no minimum), %.1f%% caught", name, r.alarms, r.alarmsNoMinimum, r.caught)
	}
	counts := []int{5, 10}
	n := 5
	if *trials > 0 {
		counts = []int{5, 6, 7, 8, 10, 20}
		n = *trials
	}
	for _, runs := range counts {
		var mean rates
		cases := float64(len(shapes) * len(noises))
		for i, shape := range shapes {
			for j, noise := range noises {
				r := rand.New(rand.NewPCG(uint64(i*len(noises)+j), uint64(runs)))
				got := measure(n, shape.flat, func() [][]report.Row { return simulate(r, runs, shape.size, noise.factor) })
				if *trials > 0 {
					check(fmt.Sprintf("%d runs, %s, %s", runs, shape.name, noise.name), got)
				}
				mean.alarms += got.alarms / cases
				mean.alarmsNoMinimum += got.alarmsNoMinimum / cases
				mean.caught += got.caught / cases
			}
		}
		check(fmt.Sprint(runs, " runs, all cases"), mean)
	}
}

// The elapsed time is one more chance of a false alarm, and here it has noise of its own.
func TestGateRatesWithElapsedTime(t *testing.T) {
	n := max(2, *trials)
	gate := Gate{Percent: 10, MinTime: time.Millisecond, MinShare: 0.5}
	var alarms, caught, all float64
	for i, shape := range shapes {
		for j, noise := range noises {
			r := rand.New(rand.NewPCG(uint64(i), uint64(j)))
			build := func(seconds float64) (runs []*analyze.Summary) {
				for _, rows := range simulate(r, 6, shape.size, noise.factor) {
					elapsed := time.Duration(1e9 * seconds * noise.factor(r, r.NormFloat64()))
					runs = append(runs, &analyze.Summary{Snapshot: &report.Snapshot{Elapsed: elapsed, Rows: rows}})
				}
				return runs
			}
			fails := func(seconds float64) float64 {
				failed := mustCompare(build(2), build(seconds), Options{}).Judge(gate).Over
				return float64(min(1, len(failed)))
			}
			for range n {
				alarms += fails(2)
				caught += fails(3)
				all++
			}
		}
	}
	log := t.Logf
	if 100*alarms >= all || 10*caught < 9*all {
		log = t.Errorf
	}
	log("of %.0f: %.2f%% false alarms, and %.1f%% of runs that take half as long again caught", all, 100*alarms/all, 100*caught/all)
}
