package diff

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

func row(name string, count int64, self time.Duration) report.Row {
	return report.Row{Group: "pass", Name: name, Count: count, Self: self * time.Millisecond}
}

func compareWall(before, after [][]report.Row) *Comparison {
	return Compare(before, after, snapshot.Wall)
}

func TestWrite(t *testing.T) {
	c := compareWall(
		[][]report.Row{{row("same", 1, 100), row("slower", 2, 50), row("old\n", 1, 20)}},
		[][]report.Row{{row("same", 1, 100), row("slower", 2, 50), row("slower", 1, 30), row("added", 1, 5)}})
	var b strings.Builder
	if err := c.Write(&b, 3); err != nil {
		t.Fatal(err)
	}
	want := `  name      old self  new self    delta  change   count
  slower      50.0ms    80.0ms  +30.0ms  +60.0%  2 -> 3
  old\n       20.0ms         -  -20.0ms    gone  1 -> 0
  added            -    5.00ms  +5.00ms     new  0 -> 1
  (1 more)
  Total        170ms     185ms  +15.0ms   +8.8%  4 -> 5

Any of this may be noise: telling it from change takes 5 runs on each side.
`
	if b.String() != want {
		t.Errorf("got\n%swant\n%s", &b, want)
	}
}

// runs gives timer "a" the times listed, next to a steady second of "b".
func runs(times ...time.Duration) (all [][]report.Row) {
	for _, d := range times {
		all = append(all, []report.Row{row("b", 1, 1000)})
		if d > 0 {
			all[len(all)-1] = append(all[len(all)-1], row("a", 1, d))
		}
	}
	return all
}

func names(changes []Change) (list []string) {
	for _, change := range changes {
		list = append(list, change.Name)
	}
	return list
}

func TestGate(t *testing.T) {
	gate := Gate{Percent: 10, MinTime: time.Millisecond, MinShare: 0.5}
	for _, c := range []struct {
		name          string
		before, after [][]report.Row
		want          string
	}{
		{"at the threshold", runs(100), runs(110), "[]"},
		{"over it", runs(100), runs(111), "[a]"},
		{"faster", runs(100), runs(10), "[]"},
		{"beside one much larger", runs(1), runs(5), "[a]"},
		{"new", runs(0), runs(200), "[a Total]"},
		{"noise", runs(100, 180, 90, 170, 95), runs(175, 92, 185, 160, 99), "[]"},
		{"change", runs(100, 104, 98, 101), runs(120, 125, 119, 122), "[a]"},
		{"one outlier", runs(100, 104, 98, 101, 99), runs(100, 900, 98, 102, 99), "[]"},
		{"an outlier does not hide a change", runs(100, 104, 98, 400, 99), runs(130, 134, 128, 131, 129), "[a]"},
		{"over the threshold, but not surely", runs(100, 104, 96, 102, 98), runs(108, 112, 116, 110, 114), "[]"},
		{"new in every run", runs(0, 0, 0, 0, 0), runs(20, 25, 19, 22, 21), "[a]"},
		{"in some runs of each side", runs(0, 0, 0, 20, 20), runs(0, 0, 20, 20, 20), "[]"},
		{"too few runs to test", runs(100, 101, 102), runs(200, 201, 202), "[a]"},
	} {
		failed, _ := compareWall(c.before, c.after).Regressions(gate)
		if got := fmt.Sprint(names(failed)); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
	if got, _ := compareWall(runs(100), runs(140)).Regressions(Gate{MinTime: 50 * time.Millisecond}); len(got) > 0 {
		t.Errorf("growth below MinTime failed the gate: %v", got)
	}
}

func TestMinShareLeavesOutTheLargestRow(t *testing.T) {
	build := func(inflated, middle, small time.Duration) [][]report.Row {
		return [][]report.Row{{row("inflated", 1, inflated), row("steady", 1, 900), row("middle", 1, middle), row("small", 1, small)}}
	}
	for _, inflated := range []time.Duration{1000, 1000000} {
		failed, _ := compareWall(build(inflated, 100, 1), build(inflated, 150, 5)).Regressions(Gate{Percent: 10, MinShare: 0.5})
		if got := fmt.Sprint(names(failed)); got != "[middle]" {
			t.Errorf("beside %d ms: got %s, want [middle]", inflated, got)
		}
	}
	if failed, _ := compareWall(build(9000, 100, 1), build(9400, 100, 1)).Regressions(Gate{MinShare: 5}); len(failed) > 0 {
		t.Errorf("growth of 4%% of the total failed the gate: %v", failed)
	}
}

func TestWriteWithRepeatedRuns(t *testing.T) {
	c := compareWall(runs(100, 104, 96, 102, 98), runs(108, 112, 116, 110, 114))
	var b strings.Builder
	if err := c.Write(&b, 0); err != nil {
		t.Fatal(err)
	}
	// The third smallest of the 25 ratios is 108/102.
	want := `  name   old self  new self    delta  change  at least  count
  a         100ms     112ms  +12.0ms  +12.0%     +5.9%      1
  b         1.00s     1.00s        0       ~         -      1
  Total     1.10s     1.11s  +12.0ms   +1.1%     +0.5%      2

Times are medians. "at least" is the change that noise cannot explain, and ~ means that it could explain all.
`
	if b.String() != want {
		t.Errorf("got\n%swant\n%s", &b, want)
	}
	for percent, want := range map[float64]string{5.8: "[a] []", 5.9: "[] [a]", 12: "[] []"} {
		failed, unsure := c.Regressions(Gate{Percent: percent})
		if got := fmt.Sprint(names(failed), names(unsure)); got != want {
			t.Errorf("over %v%%: failed and unsure are %s, want %s", percent, got, want)
		}
	}
}

func TestTableAndGateAgree(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	draw := func(scale int) (times []time.Duration) {
		for range 1 + r.IntN(12) {
			times = append(times, time.Duration(r.IntN(4)*r.IntN(3)+scale))
		}
		return times
	}
	for range 2000 {
		before, after := draw(r.IntN(4)), draw(r.IntN(4))
		c := compareWall(runs(before...), runs(after...))
		failed, _ := c.Regressions(Gate{})
		for _, change := range c.Changes {
			if slices.Contains(failed, change) != (change.Delta() > 0 && !change.Noise) || abs(change.Least) > abs(change.Delta()) ||
				change.Least < 0 && change.Delta() > 0 {
				t.Fatalf("%d to %d: the gate names %v, and the table has %+v", before, after, names(failed), change)
			}
		}
	}
}

func TestNthRatio(t *testing.T) {
	before, after := []float64{0, 0, 3, 4, 4, 9}, []float64{0, 2, 3, 7, 7}
	var all []float64
	for _, b := range before {
		for _, a := range after {
			all = append(all, ratio(b, a))
		}
	}
	slices.Sort(all)
	for n, want := range all {
		if got := nthRatio(before, after, n); got != want {
			t.Errorf("ratio %d is %v, want %v", n, got, want)
		}
	}
}

func TestTooNoisy(t *testing.T) {
	for _, n := range []int{5, 10, 50} {
		for deviation, want := range map[float64]bool{0.1: false, 0.5: true} {
			r := rand.New(rand.NewPCG(1, 2))
			size := func(float64) float64 { return 1 }
			noise := func(r *rand.Rand, _ float64) float64 { return math.Exp(deviation * r.NormFloat64()) }
			c := compareWall(simulate(r, n, size, noise), simulate(r, n, size, noise))
			if c.TooNoisy() != want {
				t.Errorf("%d runs with a deviation of %v have a scatter of %v", n, deviation, c.Scatter)
			}
		}
	}
}
