package diff

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

func row(name string, count int64, self time.Duration) report.Row {
	return report.Row{Group: "pass", Name: name, Count: count, Self: self * time.Millisecond}
}

func summaries(runs [][]report.Row) (all []*analyze.Summary) {
	for _, rows := range runs {
		all = append(all, &analyze.Summary{Snapshot: &report.Snapshot{Rows: rows}})
	}
	return all
}

func mustCompare(before, after []*analyze.Summary, opts Options) *Comparison {
	c, err := Builds(before, after, opts)
	if err != nil {
		panic(err)
	}
	return c
}

func compareWall(before, after [][]report.Row) *Comparison {
	return mustCompare(summaries(before), summaries(after), Options{Metric: snapshot.Wall})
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
		{"new", runs(0), runs(200), "[Total a]"},
		{"noise", runs(100, 180, 90, 170, 95), runs(175, 92, 185, 160, 99), "[]"},
		{"change", runs(100, 104, 98, 101), runs(120, 125, 119, 122), "[a]"},
		{"one outlier", runs(100, 104, 98, 101, 99), runs(100, 900, 98, 102, 99), "[]"},
		{"an outlier does not hide a change", runs(100, 104, 98, 400, 99), runs(130, 134, 128, 131, 129), "[a]"},
		{"over the threshold, but not surely", runs(100, 104, 96, 102, 98), runs(108, 112, 116, 110, 114), "[]"},
		{"new in every run", runs(0, 0, 0, 0, 0), runs(20, 25, 19, 22, 21), "[a]"},
		{"in some runs of each side", runs(0, 0, 0, 20, 20), runs(0, 0, 20, 20, 20), "[]"},
		{"too few runs to test", runs(100, 101, 102), runs(200, 201, 202), "[a]"},
	} {
		failed := compareWall(c.before, c.after).Judge(gate).Over
		if got := fmt.Sprint(names(failed)); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
	if got := compareWall(runs(100), runs(140)).Judge(Gate{MinTime: 50 * time.Millisecond}).Over; len(got) > 0 {
		t.Errorf("growth below MinTime failed the gate: %v", got)
	}
}

func TestMinShareLeavesOutTheLargestRow(t *testing.T) {
	build := func(inflated, middle, small time.Duration) [][]report.Row {
		return [][]report.Row{{row("inflated", 1, inflated), row("steady", 1, 900), row("middle", 1, middle), row("small", 1, small)}}
	}
	for _, inflated := range []time.Duration{1000, 1000000} {
		failed := compareWall(build(inflated, 100, 1), build(inflated, 150, 5)).Judge(Gate{Percent: 10, MinShare: 0.5}).Over
		if got := fmt.Sprint(names(failed)); got != "[middle]" {
			t.Errorf("beside %d ms: got %s, want [middle]", inflated, got)
		}
	}
	failed := compareWall(build(9000, 100, 1), build(9400, 100, 1)).Judge(Gate{MinShare: 5}).Over
	if len(failed) != 1 {
		t.Errorf("growth of 4%% of the total should fail only the total, not %v", names(failed))
	}
}

func TestGateNeedsTheIntervalOnOneSide(t *testing.T) {
	alone := func(times ...time.Duration) (all [][]report.Row) {
		for _, d := range times {
			all = append(all, []report.Row{row("a", 1, d)})
		}
		return all
	}
	before := alone(100, 104, 96, 102, 98)
	// The third smallest of the 25 ratios is 108/102, and the third largest is 116/98.
	slower := compareWall(before, alone(108, 112, 116, 110, 114))
	for percent, want := range map[float64]Outcome{5.8: Failed, 5.9: Unjudged, 11.9: Unjudged, 12: Passed} {
		if got := slower.Judge(Gate{Percent: percent}).Outcome; got != want {
			t.Errorf("over %v%%: %s, want %s", percent, got, want)
		}
	}
	if got := compareWall(before, alone(70, 130, 100, 80, 125)).Judge(Gate{Percent: 10}).Outcome; got != Unjudged {
		t.Errorf("noise that could hide twice the limit: %s", got)
	}
}

func TestMovedTimePasses(t *testing.T) {
	build := func(times ...time.Duration) (all [][]report.Row) {
		for run := range time.Duration(5) {
			rows := []report.Row{row("steady", 1, 10000+40*run)}
			for i, d := range times {
				rows = append(rows, row(fmt.Sprint("part", i), 1, d+run))
			}
			all = append(all, rows)
		}
		return all
	}
	for _, c := range []struct {
		name  string
		after [][]report.Row
		want  string
	}{
		{"into a new span", build(400, 100, 600), "[]"},
		{"into another pass", build(400, 700), "[]"},
		{"out of a row that is too noisy to show it", build(1000, 100, 60), "[]"},
		{"new work", build(1000, 100, 600), "[part2]"},
		{"more work", build(1000, 300), "[part1]"},
		{"more work than was moved", build(600, 1100), "[part1]"},
	} {
		j := compareWall(build(1000, 100), c.after).Judge(Gate{Percent: 10, MinShare: 0.5})
		if got := fmt.Sprint(names(j.Over)); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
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
		failed := c.Judge(Gate{}).Over
		for _, change := range c.Changes {
			if slices.Contains(failed, change) != (change.Delta() > 0 && !change.Noise) || abs(change.Least()) > abs(change.Delta()) ||
				change.Least() < 0 && change.Delta() > 0 {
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
