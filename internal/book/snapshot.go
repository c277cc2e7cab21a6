package book

import (
	"maps"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/passtime/passtime/internal/engine"
	"github.com/passtime/passtime/report"
)

// A view is one of the ways to read a registry.
type view int

const (
	snapshotView view = iota
	drainView
	lifetimeView
)

func everyGroup(string) bool { return true }

// Snapshot returns what was recorded since the last drain.
func (r *Registry) Snapshot() *report.Snapshot { return r.read(snapshotView, nil) }

// Lifetime returns what was ever recorded, but for runs and the timeline.
func (r *Registry) Lifetime() *report.Snapshot { return r.read(lifetimeView, nil) }

// Drain returns and resets everything, or the rows of the groups if any are named.
func (r *Registry) Drain(groups []string) *report.Snapshot { return r.read(drainView, groups) }

func (r *Registry) read(v view, groups []string) *report.Snapshot {
	// Merge puts everything in its documented order.
	return report.Merge(r.readUnordered(v, groups))
}

func (r *Registry) readUnordered(v view, groups []string) (s *report.Snapshot) {
	want := everyGroup
	if len(groups) > 0 {
		want = func(name string) bool { return slices.Contains(groups, name) }
	}
	r.ledgerMu.Lock()
	defer r.ledgerMu.Unlock()
	collect := func() *engine.Harvest {
		h := r.engine.Collect()
		r.fold(h)
		s = r.rowsAndTree(v, h.Nodes, want)
		if len(groups) == 0 {
			r.addRest(s, v, h)
		}
		return h
	}
	if v != drainView {
		collect()
		return s
	}
	r.engine.Draining(func() { r.resetGroups(r.engine, collect().Nodes, want) })
	if len(groups) == 0 {
		r.resetRest(r.engine)
		return s
	}
	since := r.now
	for _, g := range s.Groups {
		since = min(since, max(r.since, r.groupSince[g.Name]))
		r.groupSince[g.Name] = r.now
	}
	r.setInterval(s, since)
	return s
}

func (l *ledger) setInterval(s *report.Snapshot, since time.Duration) {
	s.Start, s.Elapsed = l.start.Add(since), l.now-since
}

func (l *ledger) account(v view) *account {
	if v == lifetimeView {
		return &l.lifetime
	}
	return &l.interval
}

func (r *Registry) rowsAndTree(v view, nodes []*engine.Node, want func(string) bool) *report.Snapshot {
	a := r.account(v)
	s := &report.Snapshot{Cores: min(runtime.GOMAXPROCS(0), runtime.NumCPU()), Concurrent: a.concurrent, Groups: r.reportGroups(want)}
	s.Tree = a.tree(nodes, want)
	add := func(t *engine.Timer, run int32, r *row) {
		if info := t.Info(); want(info.Group) && *r != (row{}) {
			s.Rows = append(s.Rows, report.Row{
				Group: info.Group, Name: info.Name, Label: label(t, run), Instance: info.Instance, Run: int(run),
				Count: r.count, Self: r.self, Total: r.total, Elapsed: r.elapsed, Wait: r.wait,
				Max: r.max, User: r.user, System: r.system, Slowest: r.slowest,
			})
		}
	}
	runs := r.runs
	if v == lifetimeView {
		runs = nil
	}
	s.Rows = make([]report.Row, 0, len(a.rows)+len(runs))
	for t, r := range a.rows {
		add(t, 0, r)
	}
	for run, r := range runs {
		add(run.Timer, run.Number, r)
	}
	return s
}

func (r *Registry) addRest(s *report.Snapshot, v view, h *engine.Harvest) {
	s.Stats = r.reportStats(v)
	s.Problems = slices.Collect(maps.Values(r.account(v).problems))
	if r.start.IsZero() {
		return
	}
	s.Processes = []report.Process{r.process(v, h)}
	if v == lifetimeView {
		r.setInterval(s, 0)
	} else {
		r.setInterval(s, r.since)
	}
}

func label(t *engine.Timer, run int32) string {
	switch info := t.Info(); {
	case run > 0:
		return info.Title + " #" + strconv.Itoa(int(run))
	case info.Instance > 1:
		return info.Title + " #" + strconv.Itoa(info.Instance)
	default:
		return info.Title
	}
}

// tree returns in preorder the wanted nodes that have time, and their ancestors.
func (a *account) tree(nodes []*engine.Node, want func(string) bool) []report.Node {
	sumsOf := func(n *engine.Node) treeSums {
		if n.Timer == nil && want("") || n.Timer != nil && want(n.Timer.Info().Group) {
			return a.nodes[n.ID]
		}
		return treeSums{}
	}
	children := make([][]*engine.Node, len(nodes))
	for _, n := range slices.Backward(nodes) {
		if n.Parent != nil && (len(children[n.ID]) > 0 || sumsOf(n) != treeSums{}) {
			children[n.Parent.ID] = append(children[n.Parent.ID], n)
		}
	}
	type visit struct {
		node  *engine.Node
		depth int
	}
	var out []report.Node
	for todo := []visit{{nodes[0], -1}}; len(todo) > 0; {
		at := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		s := sumsOf(at.node)
		if t := at.node.Timer; t != nil {
			out = append(out, report.Node{
				Depth: at.depth, Group: t.Info().Group, Name: t.Info().Name, Label: label(t, 0), Instance: t.Info().Instance,
				Count: s.count, Self: s.self, Total: s.total, Elapsed: s.elapsed, Wait: s.wait, User: s.user, System: s.system,
			})
		}
		if s.spilled != 0 {
			out = append(out, report.Node{Depth: at.depth + 1, Name: engine.Other, Label: engine.Other, Self: s.spilled, Total: s.spilled})
		}
		for _, child := range children[at.node.ID] {
			todo = append(todo, visit{child, at.depth + 1})
		}
	}
	return out
}
