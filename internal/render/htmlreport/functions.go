package htmlreport

import (
	"time"

	"github.com/passtime/passtime/internal/analyze/schedule"
)

// addFunctionSavings lists the program's own functions, which are those that its author can change, or else all.
func (d *data) addFunctionSavings(s *schedule.Schedule, answer string) {
	t := tableOf[schedule.Function]{d: d}
	for _, f := range s.Functions {
		if f.IsOwn() {
			t.items = append(t.items, f)
		}
	}
	own := len(t.items) > 0
	if !own {
		t.items = s.Functions
	}
	if len(t.items) == 0 {
		return
	}
	l := list{
		ID: "functions", Title: "Functions", Answer: d.ref(answer),
		About: "How much sooner the run would end if a function, with all that it calls, took half as long.",
		Columns: []listColumn{
			t.text("Function", "", func(f *schedule.Function) string { return schedule.ShortName(f.Name) }),
			t.time("Saving", "It is unknown where it would rest on too few samples", (*schedule.Function).Rank),
			t.share(s.Elapsed, (*schedule.Function).Rank),
			t.time("Time", "With all that it called, and its sleeps and I/O", func(f *schedule.Function) time.Duration { return f.Time }),
		},
	}
	if own {
		l.Columns = append(l.Columns,
			t.time("Self", "Outside the program's other functions", func(f *schedule.Function) time.Duration { return f.Self }),
			t.text("Called from", "For most of its time", func(f *schedule.Function) string { return schedule.ShortName(f.Caller) }),
			t.text("Source", "", func(f *schedule.Function) string { return f.Source }),
		)
	}
	d.Lists = append(d.Lists, l)
}
