package analyze

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/analyze/timeline"
	"github.com/passtime/passtime/internal/render/phrase"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/internal/snapshot/tracefmt"
	"github.com/passtime/passtime/report"
)

// Filter keeps only the timers whose names match. The tree keeps the paths that
// lead to them, with no time of their own.
func (s *Summary) Filter(re *regexp.Regexp) {
	snap := s.Snapshot
	s.Options.Caution = s.Caution()
	s.Partial = true
	if s.Schedule != nil {
		s.Schedule.Filter(re.MatchString)
	}
	s.keepRows(slices.DeleteFunc(snap.Rows, func(r report.Row) bool { return !re.MatchString(r.Name) }), false)
	snap.Concurrent = false // part of the work says nothing about parallelism
	s.Details = slices.DeleteFunc(s.Details, func(d timeline.Detail) bool { return !re.MatchString(d.Name) })
	snap.Problems = slices.DeleteFunc(snap.Problems, func(p report.Problem) bool {
		return p.Kind == tracefmt.MissingRuns && !re.MatchString(p.Name)
	})
	for i := range snap.Processes {
		p := &snap.Processes[i]
		p.Events = slices.DeleteFunc(p.Events, func(e report.Event) bool { return !re.MatchString(e.Name) })
		p.Totals = slices.DeleteFunc(p.Totals, func(t report.Total) bool { return !re.MatchString(t.Name) })
	}

	// In reverse, a node comes straight after its subtree.
	type subtree struct {
		kept  bool
		total time.Duration
	}
	below := make([]subtree, len(snap.Tree)+1) // by depth
	var kept []report.Node
	for _, n := range slices.Backward(snap.Tree) {
		children := below[n.Depth+1]
		below[n.Depth+1] = subtree{}
		if !re.MatchString(n.Name) {
			if !children.kept {
				continue
			}
			Nodes.Set(&n, snapshot.Sums{snapshot.Count: n.Count, snapshot.Elapsed: int64(n.Elapsed)})
		}
		n.Total = n.Self + children.total
		below[n.Depth] = subtree{true, below[n.Depth].total + n.Total}
		kept = append(kept, n)
	}
	slices.Reverse(kept)
	snap.Tree = kept
}

// keepRows replaces the rows with some of them, and drops what describes the others.
// Unless whole is set, they no longer add up to what they did.
func (s *Summary) keepRows(rows []report.Row, whole bool) {
	snap := s.Snapshot
	if len(rows) < len(snap.Rows) && !whole {
		snap.ProcessCPU = 0
	}
	kept := map[snapshot.Key]bool{}
	for i := range rows {
		kept[keyOf(&rows[i])] = !whole || !rows[i].Builtin || rows[i].Name != snapshot.Other
	}
	snap.Rows = rows
	snap.Inputs = slices.DeleteFunc(snap.Inputs, func(in report.Input) bool { return !kept[inputTimer(&in)] })
	snap.Functions = slices.DeleteFunc(snap.Functions, func(f report.Function) bool { return !kept[functionTimer(&f)] })
	snap.Distributions = slices.DeleteFunc(snap.Distributions, func(d report.Distribution) bool { return !kept[distributionTimer(&d)] })
}

// Top keeps the n costliest rows of each group and children of each tree node.
// The other nodes are folded into one, and so are the other rows if fold is
// set, so that shares are still of the whole.
func (s *Summary) Top(n int, fold bool) {
	snap := s.Snapshot
	var rows []report.Row
	for group := range runsOf(snap.Rows, func(r *report.Row) string { return r.Group }) {
		rows = append(rows, topRows(group, n, s.rankingOf(group), fold)...)
	}
	snap.Tree = topNodes(nil, snap.Tree, n, s.Ranking())
	s.keepRows(rows, fold)
}

// TopDetails keeps the n costliest details of each timer, once [Summary.Inputs] has
// seen them all.
func (s *Summary) TopDetails(n int) {
	s.inputs = s.FirstInputs(n)
	s.Details = firstOfEach(s.Details, detailTimer, n)
	s.Snapshot.Inputs = firstOfEach(s.Snapshot.Inputs, inputTimer, n)
}

func detailTimer(d *timeline.Detail) snapshot.Key { return d.Key }

// runsOf yields the stretches of items that have one key.
func runsOf[T any, K comparable](items []T, key func(*T) K) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		for from, to := 0, 0; from < len(items); from = to {
			for k := key(&items[from]); to < len(items) && key(&items[to]) == k; {
				to++
			}
			if !yield(items[from:to]) {
				return
			}
		}
	}
}

func firstOfEach[T any, K comparable](items []T, key func(*T) K, n int) (kept []T) {
	for run := range runsOf(items, key) {
		kept = append(kept, run[:min(n, len(run))]...)
	}
	return kept
}

func topRows(group []report.Row, n int, by snapshot.Metric, fold bool) []report.Row {
	if len(group) <= n {
		return group
	}
	rows := slices.Clone(group)
	bySelf := func(a, b report.Row) int { return cmp.Compare(b.Self, a.Self) }
	slices.SortStableFunc(rows, func(a, b report.Row) int {
		return cmp.Or(cmp.Compare(Rows.Get(&b).Cost(by), Rows.Get(&a).Cost(by)), bySelf(a, b))
	})
	slices.SortStableFunc(rows[:n], bySelf) // the metric chooses rows, and leaves the order of the JSON alone
	if !fold {
		return rows[:n]
	}
	sum := SumOf(rows[n:])
	rest := report.Row{Group: rows[0].Group, Name: snapshot.Other, Label: phrase.Others(len(rows) - n), Builtin: true}
	Rows.Set(&rest, sum.Sums)
	rest.Max = sum.Longest.Length
	// The rows' totals and elapsed times overlap, and cannot be added.
	rest.Total = rest.Self
	rest.Elapsed = 0
	return append(rows[:n], rest)
}

// topNodes appends what is kept of siblings, a list of whole subtrees.
func topNodes(out, siblings []report.Node, n int, by snapshot.Metric) []report.Node {
	type subtree struct {
		nodes []report.Node
		sum   report.Node // its root, with the own quantities of all
	}
	var subtrees []*subtree
	for rest := siblings; len(rest) > 0; {
		sub := &subtree{sum: rest[0]}
		size := 1
		for ; size < len(rest) && rest[size].Depth > rest[0].Depth; size++ {
			Nodes.Add(&sub.sum, Nodes.Get(&rest[size]).Own())
		}
		sub.nodes = rest[:size]
		sub.sum.Self = sub.sum.Total
		subtrees = append(subtrees, sub)
		rest = rest[size:]
	}
	byTotal := func(a, b *subtree) int { return cmp.Compare(b.sum.Total, a.sum.Total) }
	slices.SortStableFunc(subtrees, func(a, b *subtree) int {
		return cmp.Or(cmp.Compare(Nodes.Get(&b.sum).Cost(by), Nodes.Get(&a.sum).Cost(by)), byTotal(a, b))
	})
	kept := subtrees[:min(n, len(subtrees))]
	slices.SortStableFunc(kept, byTotal)
	for _, sub := range kept {
		out = topNodes(append(out, sub.nodes[0]), sub.nodes[1:], n, by)
	}
	if len(subtrees) <= n {
		return out
	}
	rest := report.Node{Depth: siblings[0].Depth, Group: subtrees[n].sum.Group, Name: snapshot.Other, Builtin: true}
	rest.Label = phrase.Others(len(subtrees) - n)
	for _, sub := range subtrees[n:] {
		Nodes.Add(&rest, Nodes.Get(&sub.sum))
	}
	return append(out, rest)
}
