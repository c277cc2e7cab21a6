package report

import (
	"cmp"
	"maps"
	"slices"

	"github.com/passtime/passtime/internal/snapshot"
)

// Merge returns a new snapshot that covers all of its arguments, which it
// leaves unchanged. Nil arguments are ignored. Merging the successive drains of
// a registry gives what one final snapshot would have shown.
//
// Sums and counters are added. Of two maxima the larger is kept, a row's with
// its Slowest; on a tie, the snapshot that was taken first wins. Elapsed is the
// length of the union of the intervals. A snapshot with a zero Start has no
// known place in time, so its Elapsed is simply added. The highest PeakHeap is
// kept, with the parts of it that its own rows, nodes and functions have.
//
// Percentiles and growth are worked out afresh. Each snapshot lists only a timer's
// first few inputs and functions, so their summed CPU time and bytes are lower bounds.
func Merge(snapshots ...*Snapshot) *Snapshot {
	in := slices.DeleteFunc(slices.Clone(snapshots), func(s *Snapshot) bool { return s == nil })
	slices.SortStableFunc(in, func(a, b *Snapshot) int { return a.end().Compare(b.end()) })

	out := &Snapshot{Groups: mergeGroups(in), Stats: mergeStats(in), Problems: mergeProblems(in), Processes: mergeProcesses(in)}
	order := orderOf(out.Groups)
	peak := -1
	for i, s := range in {
		if s.PeakHeap > out.PeakHeap || peak < 0 {
			out.PeakHeap, peak = s.PeakHeap, i
		}
	}
	out.Rows = mergeRows(in, peak, order)
	out.Distributions = mergeDistributions(in, order, out.Rows)
	out.Start, out.Elapsed, out.Intervals = mergeIntervals(in)
	var f forest
	for i, s := range in {
		f.add(s.Tree, i == peak)
		out.Cores = max(out.Cores, s.Cores)
		out.Concurrent, out.Sampled = out.Concurrent || s.Concurrent, out.Sampled || s.Sampled
		out.ProcessCPU += s.ProcessCPU
	}
	out.mergeLists(in, peak, order)
	out.Concurrent = out.Concurrent || len(out.Processes) > 1
	out.Tree = f.flatten()
	return out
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
	slices.SortStableFunc(groups, func(a, b Group) int { return compareBools(a.Name != snapshot.PassGroup, b.Name != snapshot.PassGroup) })
	return groups
}

// mergeRows sorts the timers, and then each one's runs by number. Millions of runs
// are few timers, so that compares no strings and hashes into a small map.
func mergeRows(in []*Snapshot, peak int, order timerOrder) []Row {
	type part struct {
		run, from int // from is the index of its snapshot
		row       *Row
	}
	type timer struct {
		key   snapshot.Key
		parts []part
	}
	index, total := map[snapshot.Key]int{}, 0
	var timers []timer
	for from, s := range in {
		total = max(total, len(s.Rows))
		for i := range s.Rows {
			r := &s.Rows[i]
			k := r.key()
			at, ok := index[k]
			if !ok {
				at, index[k] = len(timers), len(timers)
				timers = append(timers, timer{key: k})
			}
			timers[at].parts = append(timers[at].parts, part{r.Run, from, r})
		}
	}
	slices.SortFunc(timers, func(a, b timer) int { return order.compare(a.key, b.key) })

	rows := slices.Grow([]Row(nil), total)
	for _, t := range timers {
		slices.SortFunc(t.parts, func(a, b part) int { return cmp.Or(cmp.Compare(a.run, b.run), cmp.Compare(a.from, b.from)) })
		for i, p := range t.parts {
			r := *p.row
			if p.from != peak {
				r.Peak = 0
			}
			if i == 0 || p.run != t.parts[i-1].run {
				rows = append(rows, r)
			} else {
				rows[len(rows)-1].merge(p.row, p.from == peak, in[p.from].Start.IsZero())
			}
		}
	}
	return rows
}

// merge adds a row of a snapshot that was taken later, or at no known time.
func (r *Row) merge(o *Row, withPeak, timeless bool) {
	rowFields.Add(r, o.sums())
	if !withPeak {
		r.Peak -= o.Peak
	}
	slowest := snapshot.Slowest{Length: r.Max, Detail: r.Slowest}
	if timeless && o.Max == r.Max && o.Slowest != "" && o.Slowest < r.Slowest {
		slowest.Detail = "" // the text decides, so that the order of such snapshots does not
	}
	slowest.Observe(o.Max, o.Slowest)
	r.Max, r.Slowest = slowest.Length, slowest.Detail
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
