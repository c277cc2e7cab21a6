package chrometrace

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/passtime/passtime/internal/analyze/timeline"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

// A time this far from zero is taken to count from 1970: no clock that starts at
// boot gets to thirty years.
const epochLike = 30 * 365 * 24 * time.Hour

// A Trace is what was found in one trace.
type Trace struct {
	// Snapshot is valid input for [report.Merge], but is not in its order. It is nil
	// if the trace has no timings.
	Snapshot *report.Snapshot
	// Carried says that the trace held a snapshot, with any statistics.
	Carried     bool
	Concurrency timeline.Concurrency
	Details     []timeline.Detail
	Warnings    []string
}

// Finish analyzes the events read since Reset. The trace's file is named, to
// tell its processes from others, and cut says that its end is missing.
func (r *Reader) Finish(file string, cut bool) (*Trace, error) {
	r.trace.Spans = r.spans.take()
	own := r.fromPasstime(cut)
	llvm := len(r.summaries)+len(r.doubtful) > 0 || !r.origin.IsZero()
	r.trace.Postorder = !own && (r.nesting > 0 || r.nesting == 0 && llvm)
	if !own {
		r.settleSummaries()
	}
	out := &Trace{Carried: r.carried.sum != nil}
	if n := r.pair() + r.endless; n > 0 {
		out.Warnings = append(out.Warnings, fmt.Sprintf("left out %d event(s) that never ended or never began", n))
	}
	r.countThreads()
	r.placeAsync()
	p := &producer{meaning: r.carried.meaning}
	if own {
		file = ""
		r.kinship.link(&r.trace)
	} else {
		p = producerOf(r.labels)
	}
	r.inheritInputs()
	out.Warnings = append(out.Warnings, r.resolve(p)...)
	showsAll := r.opts.Details || r.opts.Events
	if p.respeller != nil && showsAll {
		p.respeller().spans(&r.trace)
	}

	carried := new(report.Snapshot)
	if out.Carried {
		carried = r.carried.sum.Summary().Snapshot
		if len(carried.Processes) == 1 {
			r.trace.Since = r.carried.drains.Since(&carried.Processes[0]).Round(time.Microsecond)
		}
	}
	if len(r.trace.Spans)+len(carried.Rows)+len(carried.Stats) == 0 {
		return out, nil
	}
	opts := r.opts
	opts.Flat = r.carried.hasRows
	if opts.Flat {
		opts.Tree = false
	}
	result, err := r.analyzer.Analyze(&r.trace, opts)
	if err != nil {
		return nil, err
	}
	if p.respeller != nil && !showsAll {
		p.respeller().rows(result.Rows, r.opts.Unit)
	}
	r.carried.drains.Rename(result)
	out.Concurrency = result.Concurrency
	out.Details = result.Details

	if r.carried.hasRows || out.Carried && len(result.Rows) == 0 {
		out.Snapshot = carried
		if r.opts.Events {
			r.restoreTimeline(carried, result.Processes)
		}
		out.Warnings = append(out.Warnings, checkGroups(carried, result.Rows)...)
		return out, nil
	}
	out.Snapshot = r.snapshot(result, file)
	p.markBuiltin(out.Snapshot)
	out.Snapshot.Stats = carried.Stats
	out.Snapshot.Problems = append(r.missing(result), carried.Problems...)
	return out, nil
}

func (p *producer) markBuiltin(s *report.Snapshot) {
	if p.builtin == "" {
		return
	}
	for i := range s.Rows {
		s.Rows[i].Builtin = s.Rows[i].Name == p.builtin
	}
	for i := range s.Tree {
		s.Tree[i].Builtin = s.Tree[i].Name == p.builtin
	}
}

func (r *Reader) countThreads() {
	spans := r.trace.Spans
	seen := make([]bool, len(r.trace.Lanes))
	for i := range spans {
		if s := &spans[i]; s.Lane >= 0 && !seen[s.Lane] && s.Kind != timeline.Blocked {
			seen[s.Lane] = true
			r.processes[r.trace.Lanes[s.Lane]].threads++
		}
	}
}

// resolve removes the dropped spans, and replaces labels with timers.
func (r *Reader) resolve(p *producer) (warnings []string) {
	type resolved struct {
		known, isCopy, workIfAlone bool
		timer                      int32
		kind                       timeline.Kind
		detail                     timeline.Text
	}
	t := &r.trace
	labels := make([]resolved, len(r.labels))
	timers := make(map[snapshot.Key]int32, len(r.labels)/2)
	kept := 0
	for i := range t.Spans {
		s := &t.Spans[i]
		if s.Lane < 0 {
			continue
		}
		l := &labels[s.Timer]
		written := &r.labels[s.Timer]
		if !l.known {
			m := p.interpret(*written)
			timer, ok := timers[m.timer]
			if !ok {
				timer = int32(len(t.Timers))
				timers[m.timer] = timer
				t.Timers = append(t.Timers, m.timer)
			}
			*l = resolved{true, p.copies != "" && written.category == p.copies, m.workIfAlone, timer, m.kind, t.AddText([]byte(m.detail))}
			if !ok && m.warning != "" {
				warnings = append(warnings, m.warning)
			}
		}
		if l.isCopy {
			continue
		}
		s.Timer = l.timer
		if l.kind != timeline.Run && (!l.workIfAlone || r.processes[t.Lanes[s.Lane]].threads > 1) {
			s.Kind = l.kind
		}
		if s.Detail.From == s.Detail.To {
			s.Detail = l.detail
		}
		if kept != i {
			t.Spans[kept] = *s
		}
		kept++
	}
	t.Spans = t.Spans[:kept]
	return warnings
}

func (r *Reader) snapshot(result *timeline.Result, file string) *report.Snapshot {
	s := &report.Snapshot{Rows: result.Rows, Tree: result.Tree, Distributions: result.Distributions}
	declared := map[string]bool{}
	for i := range s.Rows {
		if g := s.Rows[i].Group; !declared[g] {
			declared[g] = true
			s.Groups = append(s.Groups, report.Group{Name: g, Title: snapshot.GroupTitle(g)})
		}
	}

	first, last := time.Duration(math.MaxInt64), time.Duration(math.MinInt64)
	for _, p := range result.Processes {
		if p.Lanes > 0 {
			first, last = min(first, p.Start), max(last, p.End)
		}
	}
	if first > last {
		return s
	}
	origin := r.origin
	if first > epochLike {
		origin = time.Unix(0, 0).UTC()
	}
	s.Elapsed = last - first
	if s.Elapsed < 0 {
		s.Elapsed = math.MaxInt64
	}
	if !origin.IsZero() {
		s.Start = origin.Add(first)
	}

	totals := r.totals()
	for i, p := range result.Processes {
		if p.Lanes == 0 {
			continue
		}
		out := report.Process{
			Name: cmp.Or(r.processes[i].name, file), Start: s.Start, Taken: p.End - first, Events: p.Events, Totals: totals[int32(i)],
		}
		if file != "" && out.Name != file {
			out.Name += " (" + file + ")"
		}
		out.PID, _ = strconv.Atoi(r.processes[i].pid) // 0 stands for unknown
		for k := range out.Events {
			e := &out.Events[k]
			e.Start -= first
			if k == 0 || e.Lane != out.Events[k-1].Lane {
				out.Lanes = append(out.Lanes, report.Lane{Number: e.Lane, Name: r.laneNames[e.Lane-1]})
			}
		}
		slices.SortFunc(out.Totals, func(a, b report.Total) int { return cmp.Compare(a.Name, b.Name) })
		if !origin.IsZero() {
			s.Intervals = append(s.Intervals, report.Interval{Start: origin.Add(p.Start), Elapsed: p.End - p.Start})
		}
		s.Concurrent = s.Concurrent || r.processes[i].threads > 1
		s.Processes = append(s.Processes, out)
	}
	return s
}
