package read

import (
	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/analyze/timeline"
	"github.com/passtime/passtime/report"
)

// A collection is what has been found in a file so far.
type collection struct {
	parts []*part
	// tables holds the names in the latest process's tables, by title.
	tables map[string]map[string]bool
	stats  []*report.Snapshot
	// emptied holds the tables whose rows were all left out. They are no timings, but a diff must know of them.
	emptied []*analyze.Summary
	// What has been found of the kinds that -stats-json repeats.
	hasTimers, hasSnapshot bool
	goEvents               goEvents
}

// A part becomes one element of [Result.Parts].
type part struct {
	// first is kept out of the sum while it is alone: most files hold one
	// trace, which then need not be merged twice.
	first *analyze.Summary
	sum   analyze.Sum
	count int
	// The processes of snapshots wait here, by whether the sum has their
	// concurrency already.
	measured, unmeasured []report.Process
	drains               timeline.Drains
}

func (p *part) add(s *analyze.Summary) {
	p.count++
	if p.count == 1 {
		p.first = s
		return
	}
	if p.first != nil {
		p.sum.Add(p.first)
		p.first = nil
	}
	p.sum.Add(s)
}

func (p *part) summary() *analyze.Summary {
	if p.first != nil {
		return p.first
	}
	return p.sum.Summary()
}

// part returns the part that is being filled.
func (c *collection) part() *part { return c.parts[len(c.parts)-1] }

// nextPart is called at the start of each snapshot or trace.
func (r *reader) nextPart() {
	r.found.hasTimers = true
	r.nextProcess()
}

// nextProcess is called at the start of each process's report.
func (r *reader) nextProcess() {
	r.found.tables = nil
	if r.opts.Split || len(r.found.parts) == 0 {
		r.found.parts = append(r.found.parts, new(part))
	}
}

// addTable adds one of the several tables that a process may print.
func (r *reader) addTable(sum *analyze.Summary) {
	// A process prints each table once, but its two pass managers use one title.
	title := sum.Snapshot.Groups[0].Title
	rows := sum.Snapshot.Rows
	earlier := r.found.tables[title]
	common := 0
	for _, row := range rows {
		if earlier[row.Name] {
			common++
		}
	}
	if r.found.tables == nil || common > 0 && 2*common >= min(len(rows), len(earlier)) {
		r.nextProcess()
		r.found.tables = map[string]map[string]bool{}
	}
	if r.found.tables[title] == nil {
		r.found.tables[title] = map[string]bool{}
	}
	for _, row := range rows {
		r.found.tables[title][row.Name] = true
	}
	r.addSummary(sum, nil)
}

// addSnapshot adds a snapshot that was not computed from a trace, and its
// concurrency if that is known.
func (r *reader) addSnapshot(s *report.Snapshot, c *timeline.Concurrency) {
	r.addSummary(&analyze.Summary{Snapshot: s}, c)
}

func (r *reader) addSummary(sum *analyze.Summary, c *timeline.Concurrency) {
	s := sum.Snapshot
	if !r.opts.Tree {
		s.Tree = nil
	} else {
		s.Tree = analyze.Tree(s)
	}
	p := r.found.part()
	if c != nil {
		sum.Concurrency = *c
		p.measured = append(p.measured, s.Processes...)
	} else {
		p.unmeasured = append(p.unmeasured, s.Processes...)
	}
	p.drains.Add(s)
	s.Processes = nil
	p.add(sum)
}

// finish turns what was found into the result.
func (r *reader) finish() error {
	r.finishTests()
	// -stats-json repeats what tables and snapshots say, so it only fills gaps.
	for _, s := range r.found.stats {
		if r.found.hasTimers {
			s.Rows = nil
			s.Groups = nil
		} else if len(s.Rows) > 0 {
			r.nextProcess()
		}
		if len(r.found.parts) > 0 && !r.found.hasSnapshot {
			r.addSnapshot(s, nil)
		}
	}
	if len(r.found.parts) > 0 {
		for _, sum := range r.found.emptied {
			r.addSummary(sum, nil)
		}
	}
	for _, p := range r.found.parts {
		if err := r.sweep(p, p.measured, false); err != nil {
			return err
		}
		if err := r.sweep(p, p.unmeasured, true); err != nil {
			return err
		}
		r.result.Parts = append(r.result.Parts, p.summary())
	}
	return nil
}

// sweep adds the processes of snapshots, with what their events show. It joins
// them first, since a span may end in a later drain than those inside it.
func (r *reader) sweep(p *part, processes []report.Process, concurrency bool) error {
	if len(processes) == 0 {
		return nil
	}
	joined := report.Merge(&report.Snapshot{Processes: processes})
	for i := range joined.Processes {
		process := &joined.Processes[i]
		if len(process.Events) > 0 {
			result, err := p.drains.Analyze(&r.analyzer, process, r.opts.Details)
			if err != nil {
				return err
			}
			s := &analyze.Summary{Details: result.Details}
			if concurrency {
				s.Concurrency = result.Concurrency
			}
			p.add(s)
		}
		if !r.opts.Events && !r.opts.SnapshotEvents {
			process.Events = nil
			process.Totals = nil
			process.Lanes = nil
		}
	}
	p.add(&analyze.Summary{Snapshot: joined})
	return nil
}
