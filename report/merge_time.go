package report

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// end returns when the snapshot was taken, or the zero Time if that is unknown.
func (s *Snapshot) end() time.Time {
	last := Interval{s.Start, s.Elapsed}
	if n := len(s.Intervals); n > 0 {
		last = s.Intervals[n-1]
	}
	if last.Start.IsZero() {
		return last.Start
	}
	return last.Start.Add(last.Elapsed)
}

// mergeIntervals returns the start and length of the union, and its parts if
// there are several. The part with a zero Start is time of unknown place.
func mergeIntervals(in []*Snapshot) (start time.Time, elapsed time.Duration, parts []Interval) {
	var all []Interval
	for _, s := range in {
		all = append(all, s.Intervals...)
		if len(s.Intervals) == 0 && (s.Elapsed > 0 || !s.Start.IsZero()) {
			all = append(all, Interval{s.Start, s.Elapsed})
		}
	}
	slices.SortStableFunc(all, func(a, b Interval) int { return a.Start.Compare(b.Start) })
	for _, next := range all {
		if len(parts) > 0 {
			last := &parts[len(parts)-1]
			if next.Start.IsZero() {
				last.Elapsed += next.Elapsed
				continue
			}
			if gap := next.Start.Sub(last.Start); !last.Start.IsZero() && gap <= last.Elapsed {
				last.Elapsed = max(last.Elapsed, gap+next.Elapsed)
				continue
			}
		}
		parts = append(parts, next)
	}
	for _, p := range parts {
		elapsed += p.Elapsed
		if start.IsZero() {
			start = p.Start
		}
	}
	if len(parts) == 1 {
		parts = nil
	}
	return start, elapsed, parts
}

func mergeProcesses(in []*Snapshot) []Process {
	var series [][]*Process
	index := map[string]int{}
	for _, s := range in {
		for i := range s.Processes {
			p := &s.Processes[i]
			at, ok := index[p.ID]
			if !ok || p.ID == "" {
				at = len(series)
				index[p.ID] = at
				series = append(series, nil)
			}
			series[at] = append(series[at], p)
		}
	}
	var out []Process
	for _, parts := range series {
		out = append(out, joinProcess(parts))
	}
	return out
}

// joinProcess joins the drains of one registry. What an earlier drain saw open
// appears again in a later one, so only the last says what is open.
func joinProcess(parts []*Process) Process {
	slices.SortStableFunc(parts, func(a, b *Process) int { return cmp.Compare(a.Taken, b.Taken) })
	last := parts[len(parts)-1]
	out := *last
	out.Open = slices.Clone(last.Open)
	out.Lanes = slices.Clone(last.Lanes)
	out.Events = nil
	totals := map[string]Total{}
	for i, p := range parts {
		out.Events = slices.Grow(out.Events, len(p.Events))
		for _, e := range p.Events {
			if !e.Unfinished || i == len(parts)-1 {
				out.Events = append(out.Events, e)
			}
		}
		for _, t := range p.Totals {
			t.Count += totals[t.Name].Count
			t.Duration += totals[t.Name].Duration
			totals[t.Name] = t
		}
	}
	slices.SortStableFunc(out.Events, compareEvents)
	out.Totals = slices.SortedFunc(maps.Values(totals), func(a, b Total) int { return cmp.Compare(a.Name, b.Name) })
	return out
}
