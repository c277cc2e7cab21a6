package registry

import (
	"runtime"
	"slices"
	"time"

	"github.com/passtime/passtime/internal"
	"github.com/passtime/passtime/internal/rules"
	"github.com/passtime/passtime/internal/stacks"
	"github.com/passtime/passtime/report"
)

// A view is one of the ways to read a registry.
type view int

const (
	snapshotView view = iota
	drainView
	lifetimeView
	flushView  // a drain, with complete samples
	printView  // a drain of some groups, with their problems and open spans
	runsView   // a snapshot without its timeline
	timersView // and with one row for each timer
	restView   // only what belongs to no group
)

func (v view) drains() bool { return v == drainView || v == flushView || v == printView }

func (v view) hasTimeline() bool { return v == snapshotView || v.drains() }

// Snapshot returns what was recorded since the last drain. Open spans are listed,
// and their time so far is included.
func (r *Registry) Snapshot() *report.Snapshot { return r.read(snapshotView, nil) }

// Drain returns a snapshot and resets the registry, losing nothing in between:
// [report.Merge] of successive drains is what one snapshot would have shown.
// If groups are named, it returns and resets only their rows and tree nodes.
func (r *Registry) Drain(groups ...string) *report.Snapshot { return r.read(drainView, groups) }

// Lifetime returns all that was ever recorded, whatever has been drained, so no
// count or time in it ever goes down. Numbered runs are folded into their timer's
// row, and there is no timeline. A legacy instance may share the row of an earlier one
// that was released and drained.
func (r *Registry) Lifetime() *report.Snapshot { return r.read(lifetimeView, nil) }

func (r *Registry) read(v view, groups []string) (s *report.Snapshot) {
	if r.missing() {
		return new(report.Snapshot)
	}
	want := func(name string) bool { return v != restView && (len(groups) == 0 || slices.Contains(groups, name)) }
	r.recorder.Lock(&r.readMu)
	defer r.readMu.Unlock()
	if !v.drains() {
		return r.snapshot(v, r.collect(v), groups, want)
	}
	released := r.releasedInstances(want) // before collecting, so that their runs are all in
	r.recorder.Draining(func() {
		b := r.collect(v)
		s = r.snapshot(v, b, groups, want)
		r.resetGroups(want)
		r.recycle(released, b.Open)
	})
	if len(groups) == 0 {
		r.resetRest()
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

// collect brings the history up to date.
func (r *Registry) collect(v view) *stacks.Batch {
	b := r.recorder.Collect()
	if r.sampler != nil {
		reading := internal.Current
		if v == flushView {
			reading = internal.Complete
		}
		if used := r.takeSamples(reading); b.NowCPU > 0 && used > 0 {
			b.NowCPU = used // so that the rows add up to it
		}
	}
	r.fold(b)
	return b
}

func (h *history) setInterval(s *report.Snapshot, since time.Duration) {
	s.Start, s.Elapsed = h.start.Add(since), h.now-since
}

func (h *history) period(v view) *period {
	if v == lifetimeView {
		return &h.lifetime
	}
	return &h.interval
}

func (r *Registry) snapshot(v view, b *stacks.Batch, groups []string, want func(string) bool) *report.Snapshot {
	p, limit := r.period(v), r.recorder.Limits().Inputs
	s := &report.Snapshot{
		Cores: min(runtime.GOMAXPROCS(0), runtime.NumCPU()), Concurrent: p.concurrent, Sampled: p.sampled,
		Groups: r.readGroups(want), Tree: p.tree(v, want), InputLimit: limit,
	}
	// Merge puts everything in its documented order. It gets one row for each vector, since
	// it would copy a million runs.
	type timerKey struct {
		group, name string
		instance    int
	}
	vectors, rows := map[timerKey]*timerVector{}, 0
	for t, vector := range p.vectors {
		if info := t.Info(); want(info.Group) {
			if v != lifetimeView && v != timersView {
				vector.sortRuns()
			}
			plain, runs, breakdown := vector.in(v)
			names := report.Row{Group: info.Group, Name: info.Name, Instance: instanceOf(t, v), Max: plain.max}
			for i := range runs {
				names.Max = max(names.Max, runs[i].max)
			}
			breakdown.appendTo(s, &names, limit)
			s.Rows, vectors[timerKey{names.Group, names.Name, names.Instance}], rows = append(s.Rows, names), vector, rows+1+len(runs)
		}
	}
	if len(groups) == 0 {
		r.addRest(s, v, b)
	} else if v == printView {
		r.addNotes(s, b, want)
	}
	s = report.Merge(s)
	timers := s.Rows
	s.Rows = make([]report.Row, 0, rows)
	for i := range timers {
		t := &timers[i]
		s.Rows = vectors[timerKey{t.Group, t.Name, t.Instance}].appendRows(s.Rows, v, t)
	}
	if len(s.Rows) == 0 {
		s.Rows = nil
	}
	return s
}

func (r *Registry) readGroups(want func(string) bool) (groups []report.Group) {
	r.namesMu.Lock()
	defer r.namesMu.Unlock()
	for _, g := range r.groupOrder {
		if want(g.name) {
			groups = append(groups, report.Group{Name: g.name, Title: g.title})
		}
	}
	return groups
}

// addRest adds what belongs to no group.
func (r *Registry) addRest(s *report.Snapshot, v view, b *stacks.Batch) {
	s.Stats = r.readStats(v)
	for key, sum := range r.period(v).problems {
		s.Problems = append(s.Problems, problem(key, sum))
	}
	if r.start.IsZero() {
		return
	}
	s.Processes = []report.Process{r.process(v, b)}
	since, sinceCPU := r.since, r.sinceCPU
	if v == lifetimeView {
		since, sinceCPU = 0, r.startCPU
	}
	r.setInterval(s, since)
	if r.nowCPU > 0 {
		// Until the first span, each Enable starts the interval afresh, but not the profile.
		s.ProcessCPU = max(r.nowCPU-sinceCPU, r.period(v).sampledCPU)
	}
}

// addNotes adds the open spans of some groups, and takes the problems that are theirs or no
// group's.
func (r *Registry) addNotes(s *report.Snapshot, b *stacks.Batch, want func(string) bool) {
	for key, sum := range r.interval.problems {
		if p := problem(key, sum); p.Group == "" || want(p.Group) {
			s.Problems = append(s.Problems, p)
			delete(r.interval.problems, key)
		}
	}
	open := slices.DeleteFunc(openSpans(printView, b), func(o report.OpenSpan) bool { return !want(o.Group) })
	s.Processes = []report.Process{{Open: open}}
}

func problem(key stacks.Problem, sum problemSums) report.Problem {
	p := report.Problem{Kind: report.ProblemKind(key.Kind), Count: sum.count, Duration: sum.duration}
	if key.Timer != nil {
		p.Group, p.Name = key.Timer.Info().Group, key.Timer.Info().Name
	}
	return p
}

// tree returns in preorder the wanted nodes that have time, and their ancestors.
func (p *period) tree(v view, want func(string) bool) (out []report.Node) {
	var root *stacks.Node
	children, listed := map[*stacks.Node][]*stacks.Node{}, map[*stacks.Node]bool{}
	for n := range p.nodes {
		for wanted := want(n.Group()); wanted && n != nil && !listed[n]; n = n.Parent {
			if listed[n], children[n.Parent] = true, append(children[n.Parent], n); n.Parent == nil {
				root = n
			}
		}
	}
	if root == nil {
		return nil
	}
	for depth, n := range rules.Preorder(root, func(n *stacks.Node) []*stacks.Node { return children[n] }) {
		var s treeSums
		if own := p.nodes[n]; own != nil && want(n.Group()) {
			s = *own
		}
		if n != root {
			node, info := s.node(), n.Timer.Info()
			node.Depth, node.Group, node.Name, node.Instance = depth-1, info.Group, info.Name, instanceOf(n.Timer, v)
			node.Label = rules.Label(info.Title, node.Instance, 0)
			out = append(out, node)
		}
		if s.spilled != 0 {
			out = append(out, report.Node{Depth: depth, Name: rules.Other, Label: rules.Other, Self: s.spilled, Total: s.spilled})
		}
	}
	return out
}
