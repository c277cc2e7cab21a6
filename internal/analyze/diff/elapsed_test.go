package diff

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/report"
)

func TestWhyTheElapsedTimeChanged(t *testing.T) {
	build := func(running, blocked, onPath time.Duration) []*analyze.Summary {
		s := &analyze.Summary{Snapshot: &report.Snapshot{Elapsed: onPath * time.Second, Rows: []report.Row{row("emit", 1, 1000*running)}}}
		s.Schedule = &schedule.Schedule{Rows: []schedule.Row{
			{
				Name: schedule.Name{Name: "emit"}, Running: running * time.Second,
				Blocked: blocked * time.Second, OnPath: onPath * time.Second,
			},
		}}
		return []*analyze.Summary{s}
	}
	for want, after := range map[string][]*analyze.Summary{
		"emit is on the critical path for 2.00s longer, as it runs for 8.00s longer.":                                build(16, 0, 4),
		"emit is on the critical path for 2.00s longer, as it waits for 3.00s longer.":                               build(8, 3, 4),
		"emit is on the critical path for 6.00s longer, with about the same work: parallelism went from 4.0 to 1.0.": build(8, 0, 8),
		"emit is on the critical path for 1.00s less, as it runs for 4.00s less.":                                    build(4, 0, 1),
		"": build(8, 0, 2),
	} {
		if c, err := Builds(build(8, 0, 2), after, Options{}); err != nil || c.Why != want {
			t.Errorf("got %+v, %v, want %q", c, err, want)
		}
	}
}

// The elapsed time is one more chance of a false alarm, and here it has noise of its own.
func TestGateRatesWithElapsedTime(t *testing.T) {
	const comparisons = 10
	n := max(comparisons, *trials)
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
				c, err := Builds(build(2), build(seconds), Options{})
				if err != nil {
					t.Fatal(err)
				}
				failed, _ := c.Regressions(gate)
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
