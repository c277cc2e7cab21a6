package gocompile

import (
	"errors"
	"math"
	"time"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/internal/snapshot/logscale"
	"github.com/passtime/passtime/report"
)

// A Sum adds up runs. The standard library has two million, so without details it
// keeps nothing of a run.
type Sum struct {
	Group report.Group
	Needs snapshot.Needs
	// Resolve gives a detail as it is shown.
	Resolve func(string) string

	timers  map[string]*timer
	total   time.Duration
	details analyze.DetailSum
}

type timer struct {
	report.Row
	lengths logscale.Histogram
}

// Add adds a run.
func (s *Sum) Add(r Run) error {
	if r.Time > math.MaxInt64-s.total {
		return errors.New("the times add up to more than the limit of 292 years")
	}
	t := s.timers[string(r.Name)]
	if t == nil {
		if s.timers == nil {
			s.timers = map[string]*timer{}
		}
		name := string(r.Name)
		t = &timer{Row: report.Row{Group: s.Group.Name, Name: name, Label: name}}
		s.timers[name] = t
	}
	t.Allocated += r.Allocated
	if r.Again {
		return nil
	}
	s.total += r.Time
	t.Count++
	t.Self += r.Time
	if r.Time > t.Max || t.Count == 1 {
		t.Max = r.Time
		t.Slowest = string(r.Detail)
	}
	t.lengths.Add(logscale.Bucket(float64(r.Time)), 1)
	if s.Needs.Details && len(r.Detail) > 0 {
		s.details.AddRun(analyze.TimerOf(&t.Row), r.Detail, r.Time)
	}
	return nil
}

// Take returns the sum, or nil if it is empty, and starts anew.
func (s *Sum) Take() *analyze.Summary {
	if len(s.timers) == 0 {
		return nil
	}
	snapshot := &report.Snapshot{Groups: []report.Group{s.Group}}
	for _, t := range s.timers {
		t.Total = t.Self
		t.Elapsed = t.Self
		t.Slowest = s.Resolve(t.Slowest)
		snapshot.Rows = append(snapshot.Rows, t.Row)
		snapshot.Distributions = append(snapshot.Distributions, report.Distribution{
			Group: t.Group, Name: t.Name, Buckets: t.lengths.Pairs(),
		})
	}
	sum := &analyze.Summary{Snapshot: report.Merge(snapshot)}
	s.details.Respell(s.Resolve)
	s.details.Fill(sum, s.Needs)
	*s = Sum{Group: s.Group, Needs: s.Needs, Resolve: s.Resolve}
	return sum
}
