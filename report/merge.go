package report

import (
	"cmp"
	"iter"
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
	peak := -1
	for i, s := range in {
		if s.PeakHeap > out.PeakHeap || peak < 0 {
			out.PeakHeap = s.PeakHeap
			peak = i
		}
	}
	out.mergeTimers(in, peak)
	out.Start, out.Elapsed, out.Intervals = mergeIntervals(in)
	for _, s := range in {
		out.Cores = max(out.Cores, s.Cores)
		out.Concurrent = out.Concurrent || s.Concurrent
		out.Sampled = out.Sampled || s.Sampled
		out.ProcessCPU += s.ProcessCPU
	}
	out.Concurrent = out.Concurrent || len(out.Processes) > 1
	out.Tree = mergeTrees(in, peak)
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
	slices.SortStableFunc(groups, func(a, b Group) int {
		return snapshot.FalseFirst(a.Name != snapshot.PassGroup, b.Name != snapshot.PassGroup)
	})
	return groups
}

// mergeRows orders each timer's runs by number, and adds up the rows of each run.
func mergeRows(in []*Snapshot, peak int, timers iter.Seq2[snapshot.Key, []part[Row]]) []Row {
	most := 0
	for _, s := range in {
		most = max(most, len(s.Rows))
	}
	rows := slices.Grow([]Row(nil), most)
	for _, parts := range timers {
		slices.SortFunc(parts, func(a, b part[Row]) int {
			return cmp.Or(cmp.Compare(a.item.Run, b.item.Run), cmp.Compare(a.from, b.from))
		})
		for i, p := range parts {
			r := *p.item
			if int(p.from) != peak {
				r.Peak = 0
			}
			if i == 0 || r.Run != parts[i-1].item.Run {
				rows = append(rows, r)
			} else {
				rows[len(rows)-1].merge(r.describe(), in[p.from].Start.IsZero())
			}
		}
	}
	return rows
}

// merge adds a row of a snapshot that was taken later, or at no known time.
func (r *Row) merge(more snapshot.Row, timeless bool) {
	sum := r.describe()
	if o := more.Longest; timeless && o.Length == r.Max && o.Detail != "" && o.Detail < r.Slowest {
		sum.Longest.Detail = "" // the text decides, so that the order of such snapshots does not
	}
	sum.Add(&more)
	rowFields.Set(r, sum.Sums)
	r.Builtin = sum.Builtin
	r.Max = sum.Longest.Length
	r.Slowest = sum.Longest.Detail
}

// mergeTrees returns the nodes in the order of [Snapshot.Tree].
func mergeTrees(in []*Snapshot, peak int) []Node {
	size := 0
	for _, s := range in {
		size = max(size, len(s.Tree))
	}
	forest := snapshot.NewForest(size)
	for i, s := range in {
		forest.Add(describeTree(s.Tree, i == peak))
	}
	branches := forest.Sorted(func(a, b *snapshot.Branch) int { return a.Compare(b.Key) })[1:]
	nodes := slices.Grow([]Node(nil), len(branches))
	for i, b := range branches {
		nodes = append(nodes, Node{Depth: b.Depth, Group: b.Group, Name: b.Name, Label: b.Label, Instance: b.Instance, Builtin: b.Builtin})
		nodeFields.Set(&nodes[i], b.Sums)
	}
	return nodes
}

func mergeStats(in []*Snapshot) []Stat {
	index := map[Stat]Stat{}
	for _, s := range in {
		for _, stat := range s.Stats {
			k := Stat{Group: stat.Group, Name: stat.Name, Maximum: stat.Maximum}
			m, ok := index[k]
			switch {
			case !ok:
				m = stat
			case stat.Maximum:
				m.Value = max(m.Value, stat.Value)
			default:
				m.Value += stat.Value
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
