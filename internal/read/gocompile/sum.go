package gocompile

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/analyze/timeline"
	"github.com/passtime/passtime/internal/clock/logscale"
	"github.com/passtime/passtime/report"
)

// A Sum adds up runs. The standard library has two million, so without details it
// keeps nothing of a run, and with them 16 bytes.
type Sum struct {
	Group report.Group
	Needs analyze.Needs

	timers   map[string]*timer
	total    time.Duration
	details  []string
	numbered map[string]int
}

type timer struct {
	report.Row
	lengths logscale.Histogram
	runs    []run
}

type run struct {
	time   time.Duration
	detail int
}

// Add adds a run.
func (s *Sum) Add(r Run) error {
	if r.Time > math.MaxInt64-s.total {
		return errors.New("the times add up to more than the limit of 292 years")
	}
	s.total += r.Time
	t := s.timers[string(r.Name)]
	if t == nil {
		if s.timers == nil {
			s.timers, s.numbered = map[string]*timer{}, map[string]int{}
		}
		name := string(r.Name)
		t = &timer{Row: report.Row{Group: s.Group.Name, Name: name, Label: name}}
		s.timers[name] = t
	}
	if t.Count, t.Self = t.Count+1, t.Self+r.Time; r.Time > t.Max || t.Count == 1 {
		t.Max, t.Slowest = r.Time, string(r.Detail)
	}
	t.lengths.Add(logscale.Bucket(float64(r.Time)), 1)
	if s.Needs.Details && len(r.Detail) > 0 {
		n, ok := s.numbered[string(r.Detail)]
		if !ok {
			n, s.details = len(s.details), append(s.details, string(r.Detail))
			s.numbered[s.details[n]] = n
		}
		t.runs = append(t.runs, run{r.Time, n})
	}
	return nil
}

// Take returns the sum, or nil if it is empty, and starts anew. Its details are in
// no order.
func (s *Sum) Take() *analyze.Summary {
	if len(s.timers) == 0 {
		return nil
	}
	var details []timeline.Detail
	snapshot := &report.Snapshot{Groups: []report.Group{s.Group}}
	costliest := s.costliest()
	for _, t := range s.timers {
		t.Total, t.Elapsed = t.Self, t.Self
		snapshot.Rows = append(snapshot.Rows, t.Row)
		snapshot.Distributions = append(snapshot.Distributions, report.Distribution{Group: t.Group, Name: t.Name, Buckets: t.lengths.Pairs()})
		details = append(details, s.detailsOf(t, costliest)...)
	}
	*s = Sum{Group: s.Group, Needs: s.Needs}
	return &analyze.Summary{Snapshot: report.Merge(snapshot), Details: details}
}

// costliest returns the details that no timer may drop, as they are first over all.
func (s *Sum) costliest() map[string]bool {
	sums := make([]run, len(s.details))
	for name, t := range s.timers {
		if s.Needs.Filter == nil || s.Needs.Filter.MatchString(name) {
			for _, r := range t.runs {
				sums[r.detail] = run{sums[r.detail].time + r.time, r.detail}
			}
		}
	}
	slices.SortFunc(sums, func(a, b run) int {
		return cmp.Or(cmp.Compare(b.time, a.time), cmp.Compare(s.details[a.detail], s.details[b.detail]))
	})
	costliest := map[string]bool{}
	for _, sum := range sums[:min(len(sums), s.Needs.TopDetails)] {
		costliest[s.details[sum.detail]] = true
	}
	return costliest
}

func (s *Sum) detailsOf(t *timer, costliest map[string]bool) (details []timeline.Detail) {
	slices.SortFunc(t.runs, func(a, b run) int { return cmp.Compare(a.detail, b.detail) })
	for i, r := range t.runs {
		if i == 0 || r.detail != t.runs[i-1].detail {
			details = append(details, timeline.Detail{Key: analyze.TimerOf(&t.Row), Detail: s.details[r.detail]})
		}
		d := &details[len(details)-1]
		d.Count, d.Self, d.Elapsed = d.Count+1, d.Self+r.time, d.Elapsed+r.time
	}
	t.runs = nil
	if top := s.Needs.TopDetails; top > 0 && top < len(details) {
		slices.SortFunc(details, func(a, b timeline.Detail) int {
			return cmp.Or(cmp.Compare(b.Self, a.Self), cmp.Compare(a.Detail, b.Detail))
		})
		details = details[:top+len(slices.DeleteFunc(details[top:], func(d timeline.Detail) bool { return !costliest[d.Detail] }))]
	}
	return details
}
