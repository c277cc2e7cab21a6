package summary

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/passtime/passtime/internal/groups"
	"github.com/passtime/passtime/internal/text"
	"github.com/passtime/passtime/internal/timeline"
	"github.com/passtime/passtime/report"
)

// detailsByTimer splits the details, which are ordered by timer.
func (s *Summary) detailsByTimer() map[timeline.Timer][]timeline.Detail {
	byTimer := map[timeline.Timer][]timeline.Detail{}
	for from, to := 0, 0; from < len(s.Details); from = to {
		for to < len(s.Details) && s.Details[to].Timer == s.Details[from].Timer {
			to++
		}
		byTimer[s.Details[from].Timer] = s.Details[from:to]
	}
	return byTimer
}

// TopDetails keeps the n costliest details of each timer.
func (s *Summary) TopDetails(n int) {
	var kept []timeline.Detail
	for i, d := range s.Details {
		if i < n || s.Details[i-n].Timer != d.Timer {
			kept = append(kept, d)
		}
	}
	s.Details = kept
}

// timers returns one row for each timer, over all its instances and runs.
func (s *Summary) timers() map[timeline.Timer]*report.Row {
	timers := map[timeline.Timer]*report.Row{}
	for _, r := range s.Snapshot.Rows {
		sum := timers[timerOf(&r)]
		if sum == nil {
			sum = &report.Row{Group: r.Group, Name: r.Name}
			timers[timerOf(&r)] = sum
		}
		sum.Count, sum.Self, sum.Total = sum.Count+r.Count, sum.Self+r.Self, sum.Total+r.Total
		if r.Max > sum.Max {
			sum.Max, sum.Slowest = r.Max, r.Slowest
		}
	}
	return timers
}

// WriteDetails lists the costliest inputs of each timer. For a timer that is on
// no timeline, only its slowest run is known.
func (s *Summary) WriteDetails(w io.Writer) error {
	b := bufio.NewWriter(w)
	details := s.detailsByTimer()
	listed := false
	for _, r := range slices.SortedFunc(maps.Values(s.timers()), func(a, b *report.Row) int {
		return cmp.Or(cmp.Compare(b.Self, a.Self), timerOf(a).Compare(timerOf(b)))
	}) {
		own := details[timerOf(r)]
		if len(own) == 0 && r.Slowest == "" {
			continue
		}
		listed = true
		fmt.Fprintf(b, "%s: %s self, %s total, %d run(s)\n", groups.Qualify(r.Group, r.Name), text.Duration(r.Self), text.Duration(r.Total), r.Count)
		t := text.NewTable("rrrl")
		t.Add("elapsed", "self", "count", "detail")
		for _, d := range own {
			t.Add(text.Duration(d.Elapsed), text.Duration(d.Self), strconv.FormatInt(d.Count, 10), text.Printable(d.Detail))
		}
		if len(own) == 0 {
			t.Add(text.Duration(r.Max), "-", "1", text.Printable(r.Slowest)+" (the slowest run; no timeline)")
		}
		t.Write(b)
		b.WriteByte('\n')
	}
	if !listed {
		b.WriteString("No span has a detail.\n")
	}
	return b.Flush()
}
