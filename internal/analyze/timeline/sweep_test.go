package timeline

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

func run(lane int, name string, start, end time.Duration) report.Event {
	return report.Event{Kind: report.EventRun, Lane: lane, Group: "pass", Name: name, Start: start, Duration: end - start}
}

func analyze(t *testing.T, events ...report.Event) *Result {
	t.Helper()
	r, err := new(Analyzer).Analyze(FromEvents(events), Options{Tree: true, Details: true})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestRecursion(t *testing.T) {
	r := analyze(t, run(1, "A", 30, 35), run(1, "B", 10, 36), run(1, "A", 0, 38))
	want := []report.Row{
		{Group: "pass", Name: "A", Label: "A", Count: 2, Self: 17, Total: 38, Elapsed: 38, Max: 38},
		{Group: "pass", Name: "B", Label: "B", Count: 1, Self: 21, Total: 26, Elapsed: 26, Max: 26},
	}
	if !slices.Equal(r.Rows, want) {
		t.Errorf("got %+v\nwant %+v", r.Rows, want)
	}
}

func TestTreeFoldsRecursion(t *testing.T) {
	r := analyze(t, run(1, "A", 0, 100), run(1, "B", 10, 90), run(1, "A", 20, 80), run(1, "B", 30, 70), run(1, "A", 40, 60))
	var got []string
	for _, n := range r.Tree {
		got = append(got, fmt.Sprintf("%d %s x%d self=%d elapsed=%d", n.Depth, n.Name, n.Count, n.Self, n.Elapsed))
	}
	want := []string{"0 A x1 self=20 elapsed=100", "1 B x1 self=20 elapsed=80", "2 A x2 self=40 elapsed=0", "2 B x1 self=20 elapsed=0"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestWaitAndScope(t *testing.T) {
	wait := run(1, "(wait)", 10, 90)
	scope := run(1, "scope", 0, 5)
	wait.Kind = report.EventWait
	scope.Kind = report.EventScope
	r := analyze(t, run(1, "A", 0, 100), scope, wait, run(1, "B", 20, 30))
	want := []report.Row{
		{Group: "pass", Name: "A", Label: "A", Count: 1, Self: 20, Total: 30, Elapsed: 100, Wait: 70, Max: 100},
		{Group: "pass", Name: "B", Label: "B", Count: 1, Self: 10, Total: 10, Elapsed: 10, Max: 10},
	}
	if !slices.Equal(r.Rows, want) || !slices.Equal(r.Concurrency.Levels, []time.Duration{30}) {
		t.Errorf("got %+v", r)
	}
}

func TestDetailsCountRecursionOnce(t *testing.T) {
	events := []report.Event{run(1, "A", 0, 100), run(1, "A", 10, 50), run(1, "A", 20, 30)}
	events[0].Detail = "f"
	events[1].Detail = "g"
	events[2].Detail = "f"
	a := snapshot.Key{Group: "pass", Name: "A"}
	if got, want := analyze(t, events...).Details, []Detail{{a, "f", 2, 70, 100}, {a, "g", 1, 30, 40}}; !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

// TestAgainstEveryInstant compares the sweep, on spans that overlap and tie in
// any way, with the definitions applied to one instant at a time.
func TestAgainstEveryInstant(t *testing.T) {
	const (
		lanes  = 3
		length = 60
	)
	rng := rand.New(rand.NewPCG(1, 2))
	for round := range 1000 {
		events := make([]report.Event, 1+rng.IntN(20+round%100/99*400))
		for i := range events {
			start := time.Duration(rng.IntN(length / 2))
			events[i] = run(rng.IntN(lanes), string(rune('A'+rng.IntN(4))), start, start+time.Duration(rng.IntN(length/2)))
		}
		want := map[string]time.Duration{}
		for now := range time.Duration(length) {
			var working []string
			for lane := range lanes {
				var owner *report.Event
				open := map[string]bool{}
				for i, e := range events {
					if e.Lane != lane || now < e.Start || now >= e.Start+e.Duration {
						continue
					}
					open[e.Name] = true
					if owner == nil || e.Start > owner.Start || e.Start == owner.Start && e.Duration <= owner.Duration {
						owner = &events[i]
					}
				}
				for name := range open {
					want["total "+name]++
				}
				if owner != nil {
					want["self "+owner.Name]++
					working = append(working, owner.Name)
				}
			}
			if len(working) > 0 {
				want[fmt.Sprint("level ", len(working))]++
			}
		}
		for _, e := range events {
			want["count "+e.Name]++
		}

		r := analyze(t, events...)
		got := map[string]time.Duration{}
		for _, row := range r.Rows {
			got["self "+row.Name] = row.Self
			got["total "+row.Name] = row.Total
			got["count "+row.Name] = time.Duration(row.Count)
		}
		for n, d := range r.Concurrency.Levels {
			got[fmt.Sprint("level ", n+1)] = d
		}
		maps.DeleteFunc(got, func(_ string, d time.Duration) bool { return d == 0 })
		if !maps.Equal(got, want) {
			t.Fatalf("events %+v\ngot  %v\nwant %v", events, got, want)
		}
	}
}

func TestLimits(t *testing.T) {
	var staggered []report.Event
	for i := range time.Duration(MaxOverlap + 2) {
		staggered = append(staggered, run(1, "A", i, 1e6+i))
	}
	for want, events := range map[string][]report.Event{
		"partly overlapped": staggered, "292 years": {run(1, "A", 0, forever), run(2, "A", 0, 1)},
	} {
		if _, err := new(Analyzer).Analyze(FromEvents(events), Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		analyze(t, events[1:]...) // just within the limit
	}
}

func TestFlatHasNoLimitOnPaths(t *testing.T) {
	const names = 1001 // as many outer timers, and inner ones that each run inside each
	trace := &Trace{Timers: make([]snapshot.Key, 2*names), Lanes: []int32{0}, Spans: make([]Span, 0, names*(names+1))}
	for outer := range int32(names) {
		start := time.Duration(outer * names)
		trace.Spans = append(trace.Spans, Span{Start: start, End: start + names, Timer: names + outer})
		for inner := range time.Duration(names) {
			trace.Spans = append(trace.Spans, Span{Start: start + inner, End: start + inner + 1, Timer: int32(inner)})
		}
	}
	if _, err := new(Analyzer).Analyze(trace, Options{}); err == nil || !strings.Contains(err.Error(), "different ways") {
		t.Errorf("got %v", err)
	}
	r, err := new(Analyzer).Analyze(trace, Options{Flat: true})
	if err != nil || !slices.Equal(r.Concurrency.Levels, []time.Duration{names * names}) {
		t.Errorf("got error %v", err)
	}
}

func TestSince(t *testing.T) {
	trace := FromEvents([]report.Event{run(1, "A", 0, 100), run(1, "B", 50, 70), run(2, "C", 10, 20)})
	trace.Since = 60
	r, err := new(Analyzer).Analyze(trace, Options{})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, row := range r.Rows {
		got = append(got, fmt.Sprintf("%s self=%d elapsed=%d", row.Name, row.Self, row.Elapsed))
	}
	want := []string{"A self=30 elapsed=100", "B self=10 elapsed=20", "C self=0 elapsed=10"}
	if !slices.Equal(got, want) || !slices.Equal(r.Concurrency.Levels, []time.Duration{40}) {
		t.Errorf("got %q and %v", got, r.Concurrency.Levels)
	}
}
