package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
)

// Merge returns a new snapshot that covers all of its arguments, which it
// leaves unchanged. Nil arguments are ignored. Merging the successive drains of
// a registry gives what one final snapshot would have shown.
//
// Sums and counters are added. Of two maxima the larger is kept, a row's with
// its Slowest; on a tie, the snapshot that was taken first wins. Elapsed is the
// length of the union of the intervals. A snapshot with a zero Start has no
// known place in time, so its Elapsed is simply added.
func Merge(snapshots ...*Snapshot) *Snapshot {
	in := slices.DeleteFunc(slices.Clone(snapshots), func(s *Snapshot) bool { return s == nil })
	slices.SortStableFunc(in, func(a, b *Snapshot) int { return a.end().Compare(b.end()) })

	out := &Snapshot{Groups: mergeGroups(in), Stats: mergeStats(in), Problems: mergeProblems(in), Processes: mergeProcesses(in)}
	out.Rows = mergeRows(in, out.Groups)
	out.Start, out.Elapsed, out.Intervals = mergeIntervals(in)
	var f forest
	for _, s := range in {
		f.add(s.Tree)
		out.Cores = max(out.Cores, s.Cores)
		out.Concurrent = out.Concurrent || s.Concurrent
	}
	out.Concurrent = out.Concurrent || len(out.Processes) > 1
	out.Tree = f.flatten(compareNodes)
	return out
}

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

func mergeGroups(in []*Snapshot) []Group {
	var groups []Group
	seen := map[string]bool{}
	for _, s := range in {
		for _, g := range s.Groups {
			if !seen[g.Name] {
				seen[g.Name] = true
				groups = append(groups, g)
			}
		}
	}
	slices.SortStableFunc(groups, func(a, b Group) int { return compareBools(a.Name != "pass", b.Name != "pass") })
	return groups
}

// mergeRows sorts the timers, and then each one's runs by number. Millions of runs
// are few timers, so that compares no strings and hashes into a small map.
func mergeRows(in []*Snapshot, groups []Group) []Row {
	type key struct {
		group, name string
		instance    int
	}
	type part struct {
		run, from int // from is the index of its snapshot
		row       *Row
	}
	type timer struct {
		key
		rank  int // of its group; undeclared ones have 0, and come last
		parts []part
	}
	rank := map[string]int{}
	for i, g := range groups {
		rank[g.Name] = i - len(groups)
	}
	index, total := map[key]int{}, 0
	var timers []timer
	for from, s := range in {
		total = max(total, len(s.Rows))
		for i := range s.Rows {
			r := &s.Rows[i]
			k := key{r.Group, r.Name, r.Instance}
			at, ok := index[k]
			if !ok {
				at, index[k] = len(timers), len(timers)
				timers = append(timers, timer{key: k, rank: rank[r.Group]})
			}
			timers[at].parts = append(timers[at].parts, part{r.Run, from, r})
		}
	}
	slices.SortFunc(timers, func(a, b timer) int {
		if a.group != b.group {
			return cmp.Or(cmp.Compare(a.rank, b.rank), strings.Compare(a.group, b.group))
		}
		return cmp.Or(strings.Compare(a.name, b.name), cmp.Compare(a.instance, b.instance))
	})

	rows := slices.Grow([]Row(nil), total)
	for _, t := range timers {
		slices.SortFunc(t.parts, func(a, b part) int { return cmp.Or(cmp.Compare(a.run, b.run), cmp.Compare(a.from, b.from)) })
		for i, p := range t.parts {
			if i == 0 || p.run != t.parts[i-1].run {
				rows = append(rows, *p.row)
				continue
			}
			m, r := &rows[len(rows)-1], p.row
			m.add(r)
			// Snapshots with no place in time fall back on the text, so that their order doesn't matter.
			winsTie := r.Slowest != "" && (m.Slowest == "" || in[p.from].Start.IsZero() && r.Slowest < m.Slowest)
			if r.Max > m.Max || r.Max == m.Max && winsTie {
				m.Max, m.Slowest = r.Max, r.Slowest
			}
		}
	}
	return rows
}

// add adds the fields that are sums.
func (r *Row) add(o *Row) {
	r.Count += o.Count
	r.Self += o.Self
	r.Total += o.Total
	r.Elapsed += o.Elapsed
	r.Wait += o.Wait
	r.User += o.User
	r.System += o.System
}

func (n *Node) add(o *Node) {
	n.Count, n.Elapsed = n.Count+o.Count, n.Elapsed+o.Elapsed
	n.Self, n.Total, n.Wait = n.Self+o.Self, n.Total+o.Total, n.Wait+o.Wait
	n.User, n.System = n.User+o.User, n.System+o.System
}

func mergeStats(in []*Snapshot) []Stat {
	index := map[Stat]Stat{}
	for _, s := range in {
		for _, st := range s.Stats {
			k := Stat{Group: st.Group, Name: st.Name, Maximum: st.Maximum}
			m, ok := index[k]
			switch {
			case !ok:
				m = st
			case st.Maximum:
				m.Value = max(m.Value, st.Value)
			default:
				m.Value += st.Value
			}
			index[k] = m
		}
	}
	return slices.SortedFunc(maps.Values(index), compareStats)
}

func mergeProblems(in []*Snapshot) []Problem {
	index := map[Problem]Problem{}
	for _, s := range in {
		for _, p := range s.Problems {
			k := Problem{Kind: p.Kind, Group: p.Group, Name: p.Name}
			p.Count += index[k].Count
			p.Duration += index[k].Duration
			index[k] = p
		}
	}
	return slices.SortedFunc(maps.Values(index), func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Group, b.Group), cmp.Compare(a.Name, b.Name))
	})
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
	out.Open, out.Lanes, out.Events = slices.Clone(last.Open), slices.Clone(last.Lanes), nil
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
