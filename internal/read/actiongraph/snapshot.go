package actiongraph

import (
	"cmp"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/analyze/verdict"
	"github.com/passtime/passtime/internal/read/testlog"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

// FromLog returns the build that a log of go test -json shows. It has no schedule, since the log
// does not say what was compiled and linked between the tests.
func FromLog(binaries []*testlog.Binary) *Build {
	var start time.Time
	for _, b := range binaries {
		if !b.Cached && (start.IsZero() || b.Stretches[0].Start.Before(start)) {
			start = b.Stretches[0].Start
		}
	}
	p := newPlan(new(Record), start)
	for _, b := range binaries {
		if b.Cached {
			p.findings.CachedTests++
		} else {
			p.addBinary(b, task{takes: none, frees: none})
		}
	}
	return &Build{Snapshot: p.snapshot(), Findings: p.findings}
}

var titles = map[string]string{
	snapshot.PassGroup:    "The go command's own work",
	verdict.DownloadGroup: "Downloading modules",
	verdict.TestGroup:     "Running tests",
	"build":               "Compiling",
	"link":                "Linking",
	"vet":                 "Vetting",
}

func (p *plan) snapshot() *report.Snapshot {
	out := &report.Snapshot{Start: p.start.UTC(), Elapsed: p.elapsed, Rows: make([]report.Row, len(p.rows))}
	for i, r := range p.rows {
		key := r.Key()
		if !slices.ContainsFunc(out.Groups, func(g report.Group) bool { return g.Name == key.Group }) {
			out.Groups = append(out.Groups, report.Group{Name: key.Group, Title: cmp.Or(titles[key.Group], key.Group)})
		}
		sum := &out.Rows[i]
		*sum = report.Row{Group: key.Group, Name: key.Name, Label: key.Name, Builtin: r.builtin, Count: int64(len(r.runs)), Peak: r.peak}
		lengths := report.Distribution{Group: key.Group, Name: key.Name}
		for _, run := range r.runs {
			sum.Self += run.self
			sum.Total += run.total
			sum.Max = max(sum.Max, run.total)
			lengths.Buckets = append(lengths.Buckets, [2]int64{int64(run.total), 1})
		}
		sum.Elapsed = sum.Total
		if len(r.runs) > 1 && !r.builtin {
			out.Distributions = append(out.Distributions, lengths)
		}
		if r.peak > 0 {
			p.findings.Peaks = append(p.findings.Peaks, verdict.Peak{Name: r.Name, Bytes: r.peak})
		}
	}
	for _, t := range p.tasks {
		out.Rows[t.row].User += t.cpu
	}
	events, lanes := p.timeline()
	out.Concurrent = lanes > 1
	out = report.Merge(out)
	out.Processes = []report.Process{{Name: "go", PID: p.PID, Start: p.start.UTC(), Taken: p.elapsed, Events: events}}
	return out
}

// timeline puts the tasks that are the user's on lanes, and returns how many it took.
func (p *plan) timeline() ([]report.Event, int) {
	var events []report.Event
	for _, t := range p.tasks {
		if r := &p.rows[t.row]; !r.builtin && t.end > t.begin {
			events = append(events, report.Event{
				Kind: report.EventRun, Group: r.Group, Name: r.Name.Name, Detail: r.pkg, Start: t.begin, Duration: t.end - t.begin,
			})
		}
	}
	slices.SortStableFunc(events, func(a, b report.Event) int { return cmp.Compare(a.Start, b.Start) })
	var all lanes
	for i := range events {
		events[i].Lane = all.place(events[i].Start, events[i].Start+events[i].Duration)
	}
	slices.SortStableFunc(events, func(a, b report.Event) int { return cmp.Compare(a.Lane, b.Lane) })
	return events, all.count
}

// lanes hands out as few as it can, numbered from 1, to times that come in order of start.
type lanes struct {
	count int
	taken queue // by when each is free
}

func (l *lanes) place(begin, end time.Duration) int {
	lane := int32(l.count + 1)
	if len(l.taken) > 0 && l.taken[0].due <= float64(begin) {
		lane = l.taken.pop().task
	} else {
		l.count++
	}
	l.taken.push(float64(end), lane)
	return int(lane)
}
