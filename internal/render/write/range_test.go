package write

import (
	"strings"
	"testing"
	"time"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/report"
)

func TestRangeOfSavings(t *testing.T) {
	const ms = time.Millisecond
	const why = "A wait at main.go:7 may have been for another goroutine."
	for likely, verdict := range map[time.Duration]string{
		333 * ms: "Fix generate first, as far as can be told: if it took half as long, the run would end 0 to 400ms sooner.",
		0:        "Which pass decides the elapsed time cannot be told",
	} {
		s := &schedule.Schedule{Elapsed: time.Second, Cores: 2, Rows: []schedule.Row{
			{Name: schedule.Name{Name: "generate"}, Range: &schedule.Range{Likely: likely, Most: 400 * ms, Why: why}},
			{Name: schedule.Name{Name: "emit"}, Saving: new(time.Duration)},
		}}
		if err := s.Check(); err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		summary := &analyze.Summary{Snapshot: new(report.Snapshot)}
		summary.Schedule = s
		if err := writeTable(&out, summary); err != nil {
			t.Fatal(err)
		}
		text := strings.Join(strings.Fields(out.String()), " ")
		for _, want := range []string{verdict, why, "generate 0 to 400ms ?"} {
			if !strings.Contains(text, want) || strings.Contains(text, "333") {
				t.Errorf("want %q, and no likely figure, in\n%s", want, &out)
			}
		}
		s.Rows[0].Range.Least = time.Second
		if s.Check() == nil {
			t.Error("a range that is out of order passes the check")
		}
	}
}
