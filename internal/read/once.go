package read

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/read/gotrace"
	"github.com/passtime/passtime/internal/snapshot/tracefmt"
	"github.com/passtime/passtime/report"
)

// One process may leave a snapshot, a trace and a schedule, each with its runs. The files are read
// from the most exact kind to the least, and the later ones add only what the earlier lack.

// A source is a kind of file that names its process.
type source int

const (
	foreign source = iota
	snapshots
	ownTrace
	executionTrace
)

// inOrder returns the files of each run in that order.
func inOrder(files []File) []File {
	if len(files) < 2 {
		return files
	}
	type key struct {
		run int
		source
	}
	keys := make([]key, len(files))
	order := make([]int, len(files))
	for i, f := range files {
		order[i] = i
		if i > 0 {
			keys[i].run = keys[i-1].run
		}
		if i > 0 && f.Run != files[i-1].Run {
			keys[i].run++
		}
		switch head := tracefmt.Head(f.Path); {
		case tracefmt.IsOwn(head):
			keys[i].source = ownTrace
		case gotrace.Is(head):
			keys[i].source = executionTrace
		}
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(keys[a].run, keys[b].run), cmp.Compare(keys[a].source, keys[b].source))
	})
	sorted := make([]File, len(files))
	for to, from := range order {
		sorted[to] = files[from]
	}
	return sorted
}

// counted holds what has been read of each process, by its ID.
type counted map[string]*coverage

type coverage struct {
	source
	path      string
	start     time.Time // the process's
	from, to  time.Time
	hasEvents bool
}

// leaveOutRepeats takes from a result what earlier ones have had.
func (c counted) leaveOutRepeats(r *Result) {
	if r.source == foreign {
		return
	}
	if r.File.PartOf != "" && !slices.ContainsFunc(r.Parts, func(s *analyze.Summary) bool {
		return slices.ContainsFunc(s.Snapshot.Processes, func(p report.Process) bool { return c[p.ID] != nil })
	}) {
		r.Parts = nil
		r.Warnings = []string{fmt.Sprintf("left out: it is not of the process that wrote %s", r.File.PartOf)}
		return
	}
	kept := r.Parts[:0]
	for _, s := range r.Parts {
		switch repeats, overlap := c.covers(r.source, s.Snapshot); {
		case overlap != "":
			r.Warnings = append(r.Warnings, fmt.Sprintf("some of its runs are in %s too, and count twice: report the two apart", overlap))
			fallthrough
		case !repeats:
			c.add(r, s)
			kept = append(kept, s)
		case c.strip(s):
			kept = append(kept, s)
		}
	}
	r.Repeats = len(kept) == 0 && len(r.Parts) > 0
	r.Parts = kept
}

// covers reports whether files of another kind have had all of s, or else names one that has had a part.
func (c counted) covers(kind source, s *report.Snapshot) (all bool, overlap string) {
	all = len(s.Processes) > 0
	for _, p := range s.Processes {
		had := c[p.ID]
		end := p.Start.Add(p.Taken)
		switch {
		case had == nil || had.source == kind ||
			kind != executionTrace && (!end.After(had.from) && end.After(s.Start) || !s.Start.Before(had.to) && had.to.After(had.from)):
			all = false
		case kind != executionTrace &&
			(had.source == executionTrace || end.After(had.to) || s.Start.Before(had.from) && len(s.Processes) == 1):
			all = false
			overlap = had.path
		}
	}
	return all, overlap
}

func (c counted) add(r *Result, s *analyze.Summary) {
	for _, p := range s.Snapshot.Processes {
		if p.ID == "" {
			continue
		}
		had := c[p.ID]
		if had == nil {
			had = &coverage{source: r.source, path: r.File.Name(), start: p.Start, from: s.Snapshot.Start}
			c[p.ID] = had
		}
		had.hasEvents = had.hasEvents || len(p.Events)+len(s.Details) > 0
		if s.Snapshot.Start.Before(had.from) {
			had.from = s.Snapshot.Start
		}
		if end := p.Start.Add(p.Taken); end.After(had.to) {
			had.to = end
		}
	}
}

// strip leaves of a summary whose rows have been counted only its schedule, and a timeline that was
// lacking. It reports whether anything is left.
func (c counted) strip(s *analyze.Summary) bool {
	var timelines []report.Process
	for _, p := range s.Snapshot.Processes {
		had := c[p.ID]
		if had.hasEvents {
			s.Details = nil
		}
		if had.hasEvents || len(p.Events) == 0 {
			continue
		}
		for i := range p.Events {
			p.Events[i].Start += p.Start.Sub(had.start)
		}
		p.Start = had.start
		p.Taken = 0
		p.Open = nil // so that all else comes from the one before
		timelines = append(timelines, p)
	}
	*s = analyze.Summary{Snapshot: &report.Snapshot{Processes: timelines}, Details: s.Details, Options: s.Options}
	return s.Schedule != nil || len(timelines)+len(s.Details) > 0
}
