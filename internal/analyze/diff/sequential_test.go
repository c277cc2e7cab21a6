package diff

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/analyze/verdict"
	"github.com/passtime/passtime/report"
)

// A machine makes up the runs of a command that takes two seconds, in eight passes. Its speed wanders, each
// run has noise of its own, one in thirty is disturbed, and a pass's CPU time is as rough as samples make it.
type machine struct {
	*rand.Rand
	noise, speed float64
}

// run has the slowdown, a fraction of the whole, in the third pass.
func (m *machine) run(slowdown float64) *analyze.Summary {
	m.speed = 0.9*m.speed + 0.02*m.NormFloat64()
	factor := math.Exp(m.speed + m.noise*m.NormFloat64())
	if m.IntN(30) == 0 {
		factor *= 1.2 + 0.5*m.Float64()
	}
	s := &report.Snapshot{Elapsed: time.Duration(2e9 * factor * (1 + slowdown))}
	for i := range 8 {
		samples := 200 * factor / float64(int(2)<<i)
		if i == 2 {
			samples += 200 * factor * slowdown
		}
		samples = max(0, math.Round(samples+math.Sqrt(samples)*m.NormFloat64()/2))
		cpu := time.Duration(samples) * 10 * time.Millisecond
		s.Rows = append(s.Rows, report.Row{Name: strconv.Itoa(i), Count: 1, Self: cpu, User: cpu})
	}
	summary := &analyze.Summary{Snapshot: s}
	summary.Command = &verdict.Command{CPU: time.Duration(float64(s.Elapsed) * math.Exp(0.01*m.NormFloat64()))}
	return summary
}

// untilSettled runs pairs as passtime compare does, for as many as its default budget has room for.
func (m *machine) untilSettled(slowdown float64, gate *Gate) *Comparison {
	const mostPairs = 28
	var before, after []*analyze.Summary
	for pair := 1; ; pair++ {
		if pair%2 == 1 {
			before = append(before, m.run(0))
		}
		after = append(after, m.run(slowdown))
		if pair%2 == 0 {
			before = append(before, m.run(0))
		}
		if !Looks(pair) {
			continue
		}
		if c := mustCompare(before, after, Options{Design: Sequential}); pair == mostPairs || c.Settled(gate) {
			return c
		}
	}
}

func TestSequentialRates(t *testing.T) {
	gate := &Gate{Percent: 5, MinTime: time.Millisecond, MinShare: 0.5}
	n := max(40, *trials)
	for _, noise := range []float64{0.02, 0.05} {
		m := &machine{Rand: rand.New(rand.NewPCG(1, 2)), noise: noise}
		// check allows for the size of the sample.
		check := func(what string, most, slowdown float64, gate *Gate, isWrong func(*Comparison) bool) {
			var wrong, pairs float64
			for range n {
				c := m.untilSettled(slowdown, gate)
				pairs += float64(c.OldRuns) / float64(n)
				if isWrong(c) {
					wrong += 1 / float64(n)
				}
			}
			log := t.Logf
			if wrong > most+2*math.Sqrt(most/float64(n)) {
				log = t.Errorf
			}
			log("noise of %.0f%%: %s in %.1f%% of %d, after %.1f pairs", 100*noise, what, 100*wrong, n, pairs)
		}
		check("no change is called one", 0.05, 0, nil, func(c *Comparison) bool { return !c.Whole[0].Noise })
		check("no change does not pass", 0.025, 0, gate, func(c *Comparison) bool { return c.Judge(*gate).Outcome != Passed })
		check("+10% passes", 0.025, 0.10, gate, func(c *Comparison) bool { return c.Judge(*gate).Outcome == Passed })
		check("+15% is missed or not placed", 0.1, 0.15, gate, func(c *Comparison) bool {
			return c.Judge(*gate).Outcome != Failed || c.Cause == nil || c.Cause.Timer.Name != "2"
		})
	}
}

func TestPairingCancelsSharedNoise(t *testing.T) {
	var before, after [][]report.Row
	for i, d := range []time.Duration{1000, 1900, 1200, 1700, 1400, 1100} {
		before = append(before, []report.Row{row("a", 1, d)})
		after = append(after, []report.Row{row("a", 1, d+100+time.Duration(i%2*20))})
	}
	if c := compareWall(before, after); !c.Whole[0].Noise {
		t.Errorf("without pairs: %+v", c.Whole[0])
	}
	// The differences have a mean of 110ms and a standard error of √20ms, and Student's t is 2.757.
	whole := mustCompare(summaries(before), summaries(after), Options{Design: Paired}).Whole[0]
	got := [...]int64{whole.Low / 1e5, whole.Delta() / 1e5, whole.High / 1e5}
	if want := [...]int64{976, 1100, 1223}; got != want {
		t.Errorf("in pairs: %v, want %v", got, want)
	}
}
