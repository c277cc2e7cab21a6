package report_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/passtime/passtime/internal/snapshot/logscale"
	"github.com/passtime/passtime/report"
)

// A workload is how a pass's runs are drawn.
type workload struct {
	runs      int
	size      func(*rand.Rand) float64
	noise     float64 // the deviation of a run's logarithm
	preempted float64 // the chance that a run takes 20 ms more
}

func (w workload) snapshot(random *rand.Rand, exponent float64) *report.Snapshot {
	var classes logscale.Classes
	for range w.runs {
		size := int(w.size(random))
		ns := 200 * math.Pow(float64(size), exponent) * math.Exp(w.noise*random.NormFloat64())
		if random.Float64() < w.preempted {
			ns += 20e6
		}
		classes.Add(size, ns)
	}
	d := report.Distribution{Group: "pass", Name: "a"}
	for _, c := range classes {
		d.Sizes = append(d.Sizes, report.SizeClass(c))
	}
	return report.Merge(&report.Snapshot{
		Rows: []report.Row{{Group: "pass", Name: "a", Self: time.Second}}, Distributions: []report.Distribution{d},
	})
}

func accused(t *testing.T, s *report.Snapshot) bool {
	return strings.Contains(render(t, report.WriteTable, s), "Growing faster")
}

func TestGrowthOnNoisyRuns(t *testing.T) {
	even := func(r *rand.Rand) float64 { return math.Exp2(3 + 9*r.Float64()) }
	skewed := func(r *rand.Rand) float64 { return 1 + math.Exp(3+1.3*r.NormFloat64()) } // as functions are
	const trials = 200
	for name, c := range map[string]struct {
		workload
		leastClose, leastCaught int
	}{
		"even":          {workload{2000, even, 0.1, 0.005}, trials, trials},
		"few":           {workload{100, even, 0.1, 0.005}, 198, 190},
		"skewed":        {workload{5000, skewed, 0.1, 0.005}, 195, 190},
		"unlike inputs": {workload{20000, skewed, 0.5, 0.005}, 170, 190},
		"very few":      {workload{12, even, 0.3, 0.05}, 0, 0},
	} {
		random := rand.New(rand.NewPCG(1, 2))
		var near, caught [3]int
		for range trials {
			for _, exponent := range []int{1, 2} {
				s := c.snapshot(random, float64(exponent))
				if math.Abs(s.Distributions[0].Growth-float64(exponent)) <= 0.15 {
					near[exponent]++
				}
				if accused(t, s) {
					caught[exponent]++
				}
			}
		}
		if caught[1] > 0 || min(near[1], near[2]) < c.leastClose || caught[2] < c.leastCaught {
			t.Errorf("%s: of %d, %v within 0.15, %d linear accused, %d quadratic caught", name, trials, near[1:], caught[1], caught[2])
		}
		t.Logf("%s: of %d, %v within 0.15, %d quadratic caught", name, trials, near[1:], caught[2])
	}
}

func TestGrowthNeedsEvidence(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, w := range map[string]workload{
		"a narrow range": {runs: 1000, size: func(r *rand.Rand) float64 { return 100 + 200*r.Float64() }},
		"few runs":       {runs: 4, size: func(r *rand.Rand) float64 { return math.Exp2(20 * r.Float64()) }},
	} {
		if s := w.snapshot(random, 2); s.Distributions[0].Growth != 0 || accused(t, s) {
			t.Errorf("%s: %+v", name, s.Distributions)
		}
	}
}

func TestWaitingForACoreIsNotGrowth(t *testing.T) {
	for exponent, want := range map[float64]bool{1: false, 2: true} {
		var classes logscale.Classes
		row := report.Row{Group: "pass", Name: "a"}
		for size := 64; size < 2048; size += size / 8 {
			cpu := time.Duration(10e6 * math.Pow(float64(size)/300, exponent))
			wall := cpu + 15*cpu.Truncate(10*ms) // after each time slice, fifteen others have theirs
			classes.Add(size, float64(wall))
			row.Self += wall
			row.User += cpu
		}
		d := report.Distribution{Group: "pass", Name: "a"}
		for _, c := range classes {
			d.Sizes = append(d.Sizes, report.SizeClass(c))
		}
		s := report.Merge(&report.Snapshot{Rows: []report.Row{row}, Distributions: []report.Distribution{d}})
		if got := accused(t, s); got != want {
			t.Errorf("size^%v, which wall time makes size^%v: accused = %v", exponent, s.Distributions[0].Growth, got)
		}
	}
}

func TestOnlyCostlyGrowthIsPointedOut(t *testing.T) {
	s := &report.Snapshot{
		Rows:          []report.Row{{Group: "pass", Name: "cheap", Self: ms}, {Group: "pass", Name: "costly", Self: 900 * ms}},
		Distributions: []report.Distribution{{Group: "pass", Name: "cheap", Growth: 3}, {Group: "pass", Name: "costly", Growth: 1.94}},
		Inputs: []report.Input{
			{Group: "pass", Name: "costly", Detail: "preempted", Max: 500 * ms, Size: 3},
			{Group: "pass", Name: "costly", Detail: "big", Max: 300 * ms, Size: 900},
		},
	}
	const want = "Growing faster than their inputs:\n  costly takes about size^1.9\n" +
		"    size 900, 300ms: big\n    size 3, 500ms: preempted\n\n"
	for _, write := range []writer{report.WriteTable, report.WriteTree, report.WriteText} {
		if got := render(t, write, s); !strings.HasSuffix(got, want) {
			t.Errorf("got\n%s", got)
		}
	}
}
