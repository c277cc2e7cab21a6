package write

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/render/layout"
	"github.com/passtime/passtime/internal/render/phrase"
	"github.com/passtime/passtime/internal/render/units"
	"github.com/passtime/passtime/internal/snapshot"
)

// writeTable puts the schedule, if there is one, between the verdict and the groups.
func writeTable(w io.Writer, s *analyze.Summary) error {
	b := bufio.NewWriter(w)
	v := s.View()
	v.WriteVerdict(b)
	if s.Schedule != nil {
		writeSchedule(b, s)
	}
	v.WriteGo(b, cmp.Or(s.Shown, snapshot.DefaultCosts), 1, 0)
	v.WriteGroups(b)
	return b.Flush()
}

// writeScheduleHint names the flag, for a parallel run of a program that has it.
func writeScheduleHint(w io.Writer, s *analyze.Summary) error {
	if s.Schedule != nil || s.Go != nil || !s.Snapshot.Concurrent {
		return nil
	}
	_, err := io.WriteString(w, "What decides the elapsed time, and whether more cores would help, is not known. For a Go program,\n"+
		"record with -time-schedule=F.\n")
	return err
}

func writeSchedule(b *bufio.Writer, sum *analyze.Summary) {
	s := sum.Schedule
	n := cmp.Or(sum.Shown, snapshot.DefaultCosts)
	for _, note := range append([]string{clean.Printable(s.Withheld)}, s.AllNotes()...) {
		if note != "" {
			b.WriteString(layout.Warning(layout.Wrap(note, lineWidth), sum.Color) + "\n\n")
		}
	}
	section := func(title string, t *layout.Table) {
		b.WriteString(layout.Bold(title, sum.Color) + "\n")
		t.Width = lineWidth
		t.Write(b)
		b.WriteByte('\n')
	}
	if len(s.Rows) > 0 {
		section("What to fix: how much sooner the run would end if a pass took half as long", savingsTable(s, n))
	}
	sum.View().WriteCalls(b, n)
	section("The critical path: the chain of steps that decided the end", pathTable(s, n))
	if len(s.Waits) > 0 {
		section("Why passes wait", waitsTable(s, n))
	}
	if len(s.Forecast) > 0 {
		section("Elapsed time on other numbers of cores", forecastTable(s))
	}
	if len(s.Idle) > 0 {
		section("Where cores stood idle", idleTable(s))
	}
}

func savingsTable(s *schedule.Schedule, n int) *layout.Table {
	t := layout.NewTable("lrrrrrrl")
	t.Add("name", "saving", "of run", "on path", "running", "queued", "blocked", "most on")
	add := func(label, saving, share string, r *schedule.Row) {
		t.Add(label, saving, share, units.Duration(r.OnPath), units.Duration(r.Running),
			units.Duration(r.Queued), units.Duration(r.Blocked), clean.Printable(r.Detail))
	}
	var rest schedule.Row
	for i := range s.Rows {
		switch r := &s.Rows[i]; {
		case i >= n:
			rest.OnPath += r.OnPath
			rest.Running += r.Running
			rest.Queued += r.Queued
			rest.Blocked += r.Blocked
		case r.Saving == nil:
			add(r.Label(), r.SavingText(), "?", r)
		default:
			add(r.Label(), units.Duration(*r.Saving), units.Share(*r.Saving, s.Elapsed), r)
		}
	}
	if len(s.Rows) > n {
		add(phrase.Others(len(s.Rows)-n), "", "", &rest)
	}
	return t
}

// pathTable has the n longest steps, and one line for each run of others between them.
func pathTable(s *schedule.Schedule, n int) *layout.Table {
	t := layout.NewTable("lrrrl")
	t.Add("name", "start", "time", "of run", "input")
	longest := s.LongestSteps(n)
	var at, skipped time.Duration
	addSkipped := func() {
		if 200*skipped >= s.Elapsed && skipped > 0 {
			t.Add("(shorter steps)", units.Duration(at-skipped), units.Duration(skipped), units.Share(skipped, s.Elapsed))
		}
		skipped = 0
	}
	for i, step := range s.Path {
		_, isLongest := slices.BinarySearch(longest, i)
		visible := len(s.Path) <= n || 1000*step.Duration >= s.Elapsed
		if isLongest && visible || 20*step.Duration >= s.Elapsed {
			addSkipped()
			t.Add(step.Label(), units.Duration(*cmp.Or(step.Start, &at)), units.Duration(step.Duration),
				units.Share(step.Duration, s.Elapsed), clean.Printable(step.Detail))
		} else {
			skipped += step.Duration
		}
		at += step.Duration
	}
	addSkipped()
	return t
}

func waitsTable(s *schedule.Schedule, n int) *layout.Table {
	t := layout.NewTable("lrrlll")
	t.Add("name", "blocked", "on path", "on", "behind", "at")
	for _, w := range s.Waits[:min(n, len(s.Waits))] {
		t.Add(w.Label(), units.Duration(w.Blocked), units.Duration(w.Cost), clean.Printable(string(w.Reason)),
			layout.Shorten(w.BehindLabel(), 36), clean.Printable(w.At))
	}
	if len(s.Waits) > n {
		t.Add(phrase.Others(len(s.Waits) - n))
	}
	return t
}

func forecastTable(s *schedule.Schedule) *layout.Table {
	t := layout.NewTable("lrrl")
	t.Add("cores", "elapsed", "speed-up")
	for _, f := range s.Forecast {
		recorded := ""
		if f.Cores == s.Cores {
			recorded = "as recorded"
		}
		t.Add(strconv.Itoa(f.Cores), units.Duration(f.Elapsed),
			fmt.Sprintf("%.2f", float64(s.Elapsed)/float64(max(1, f.Elapsed))), recorded)
	}
	return t
}

func idleTable(s *schedule.Schedule) *layout.Table {
	t := layout.NewTable("lrrrl")
	t.Add("what ran", "start", "time", "cores busy", "input")
	for _, idle := range s.Idle {
		t.Add(cmp.Or(idle.Label(), "(nothing)"), units.Duration(idle.Start), units.Duration(idle.Duration),
			fmt.Sprintf("%.1f of %d", idle.Busy, s.Cores), clean.Printable(idle.Detail))
	}
	return t
}
