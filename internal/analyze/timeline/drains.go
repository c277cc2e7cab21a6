package timeline

import (
	"slices"
	"strings"
	"time"

	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

// Drains holds what snapshots say about their own timelines, beyond the events.
// The zero value is empty.
type Drains struct {
	since map[string]time.Duration // by process id
	names map[snapshot.Key]string  // by group and title
}

// Add takes note of a snapshot.
func (d *Drains) Add(s *report.Snapshot) {
	if d.since == nil {
		d.since = map[string]time.Duration{}
		d.names = map[snapshot.Key]string{}
	}
	for i := range s.Processes {
		if p := &s.Processes[i]; p.ID != "" {
			var since time.Duration
			if !p.Start.IsZero() && s.Start.After(p.Start) {
				since = s.Start.Sub(p.Start)
			}
			if old, ok := d.since[p.ID]; !ok || since < old {
				d.since[p.ID] = since
			}
		}
	}
	for i := range s.Rows {
		if r := &s.Rows[i]; r.Instance > 0 {
			if title := strings.TrimSuffix(r.Label, snapshot.Label("", r.Instance, r.Run)); title != r.Name {
				d.names[snapshot.Key{Group: r.Group, Name: title}] = r.Name
			}
		}
	}
}

// Since returns when the first drain of a process began, counted from the
// process's start. A span that was open then has its earlier part in a drain that
// is somewhere else.
func (d *Drains) Since(p *report.Process) time.Duration { return d.since[p.ID] }

// Rename gives timers the names of their rows. On a timeline, a legacy pass goes
// by its title.
func (d *Drains) Rename(r *Result) {
	for i := range r.Details {
		if name, ok := d.names[r.Details[i].Key]; ok {
			r.Details[i].Name = name
		}
	}
}

// Analyze finds the concurrency and, if asked, the details of a process whose
// drains have been added and merged.
func (d *Drains) Analyze(a *Analyzer, p *report.Process, details bool) (*Result, error) {
	t := FromEvents(p.Events)
	t.Since = d.Since(p)
	if details {
		t.Parents = origins(p.Events)
	}
	r, err := a.Analyze(t, Options{Details: details, Flat: true})
	if err == nil {
		d.Rename(r)
	}
	return r, err
}

// origins returns the spans that attached work continues.
func origins(events []report.Event) (parents []Parent) {
	orders := map[uint64]int32{}
	for i := range events {
		if e := &events[i]; e.Kind == report.EventAttach && e.Parent != 0 {
			orders[e.Parent] = 0
		}
	}
	for i := range events {
		if _, ok := orders[events[i].ID]; ok {
			orders[events[i].ID] = int32(i + 1)
		}
	}
	for i := range events {
		if e := &events[i]; e.Kind == report.EventAttach && orders[e.Parent] != 0 {
			parents = append(parents, Parent{Of: int32(i + 1), Is: orders[e.Parent]})
		}
	}
	return parents
}

// FromEvents returns the timeline of a snapshot's process.
func FromEvents(events []report.Event) *Trace {
	t := &Trace{Spans: make([]Span, 0, len(events))}
	timers := map[snapshot.Key]int32{}
	lanes := map[int]int32{}
	for i, e := range events {
		kind := slices.Index(eventKinds[:], e.Kind)
		if kind < 0 {
			kind = int(Scope) // a kind from a later release takes no time
		}
		timer := snapshot.Key{Group: e.Group, Name: e.Name}
		if _, ok := timers[timer]; !ok {
			timers[timer] = int32(len(t.Timers))
			t.Timers = append(t.Timers, timer)
		}
		if _, ok := lanes[e.Lane]; !ok {
			lanes[e.Lane] = int32(len(t.Lanes))
			t.Lanes = append(t.Lanes, 0)
		}
		t.Spans = append(t.Spans, Span{
			Start: e.Start, End: max(e.Start, e.Start+e.Duration), Lane: lanes[e.Lane], Timer: timers[timer],
			Order: int32(i + 1), Detail: t.AddText([]byte(e.Detail)), Kind: Kind(kind), Unfinished: e.Unfinished,
		})
	}
	return t
}
