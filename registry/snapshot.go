package registry

import (
	"runtime"
	"slices"
	"time"

	"github.com/passtime/passtime/internal"
	"github.com/passtime/passtime/internal/record/stacks"
	"github.com/passtime/passtime/internal/snapshot"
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
	r.recorder.Lock(&r.readMu)
	defer r.readMu.Unlock()
	if v == lifetimeView {
		return r.snapshot(&r.lifetime, v, r.collect(v), nil)
	}
	if !v.drains() {
		return r.snapshot(&r.interval, v, r.collect(v), groups)
	}
	want := r.wanted(v, groups)
	released := r.releasedInstances(want) // before collecting, so that their runs are all in
	r.recorder.Draining(func() {
		b := r.collect(v)
		s = r.snapshot(&r.interval, v, b, groups)
		r.resetGroups(want)
		r.recycle(released, b.Open)
	})
	if len(groups) == 0 {
		r.resetRest()
		return s
	}
	since := r.now
	for _, g := range s.Groups {
		since = min(since, max(r.interval.since, r.groupSince[g.Name]))
		r.groupSince[g.Name] = r.now
	}
	r.setInterval(s, since)
	return s
}

// wanted returns a function that says which groups a reading is of.
func (r *Registry) wanted(v view, groups []string) func(string) bool {
	return func(name string) bool {
		return v != restView && (len(groups) == 0 || slices.Contains(groups, r.shownGroup(name)))
	}
}

// collect brings the history up to date.
func (r *Registry) collect(v view) *stacks.Batch {
	reading := internal.Current
	if v == flushView {
		reading = internal.Complete
		r.recorder.FindExited()
	}
	b := r.recorder.Collect()
	used := r.takeSamples(reading)
	if b.NowCPU > 0 && used > 0 {
		b.NowCPU = used // so that the rows add up to it
	}
	r.fold(b)
	return b
}

func (h *history) setInterval(s *report.Snapshot, since time.Duration) {
	s.Start, s.Elapsed = h.start.Add(since), h.now-since
}

func (r *Registry) snapshot(p *period, v view, b *stacks.Batch, groups []string) *report.Snapshot {
	want, limit := r.wanted(v, groups), r.recorder.Limits().Inputs
	s := &report.Snapshot{
		Cores: min(runtime.GOMAXPROCS(0), runtime.NumCPU()), Concurrent: p.concurrent, Sampled: p.sampled, PeakHeap: p.peakHeap,
		Groups: r.readGroups(want), Tree: r.tree(p, v, want), InputLimit: limit,
	}
	peaks := map[*stacks.Timer][]snapshot.Cost{}
	for _, c := range p.peak {
		peaks[c.node.Timer] = append(peaks[c.node.Timer], c.Cost)
	}
	// Merge puts everything in its documented order. It gets one row for each vector, since
	// it would copy a million runs.
	vectors, rows := map[snapshot.Key]*timerVector{}, 0
	for t, vector := range p.vectors {
		info := t.Info()
		if !want(info.Group) {
			continue
		}
		rows++
		if v != timersView {
			vector.sortRuns()
			rows += len(vector.runs)
		}
		names := report.Row{Group: r.shownGroup(info.Group), Name: info.Name, Label: info.Title, Instance: instanceOf(t, v), Max: vector.whole().slowest.Length}
		for _, c := range peaks[t] {
			names.Peak += c.Peak
		}
		vector.appendTo(s, &names, peaks[t], limit)
		s.Rows = append(s.Rows, names)
		vectors[snapshot.Key{Group: names.Group, Name: names.Name, Instance: names.Instance}] = vector
	}
	if len(groups) == 0 {
		r.addRest(s, p, v, b)
	} else if v == printView {
		r.addNotes(s, b, want)
	}
	s = report.Merge(s)
	timers := s.Rows
	s.Rows = make([]report.Row, 0, rows)
	for i := range timers {
		t := &timers[i]
		s.Rows = vectors[snapshot.Key{Group: t.Group, Name: t.Name, Instance: t.Instance}].appendRows(s.Rows, v, t)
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
			groups = append(groups, report.Group{Name: r.shownGroup(g.name), Title: g.title})
		}
	}
	return groups
}

// addRest adds what belongs to no group.
func (r *Registry) addRest(s *report.Snapshot, p *period, v view, b *stacks.Batch) {
	s.Stats = r.readStats(v)
	for key, sum := range p.problems {
		s.Problems = append(s.Problems, problem(key, sum))
	}
	if r.start.IsZero() {
		return
	}
	s.Processes = []report.Process{r.process(v, b)}
	r.setInterval(s, p.since)
	// Rows that have been drained would seem to be time outside any span.
	if r.nowCPU > 0 && !p.partial {
		// Until the first span, each Enable starts the interval afresh, but not the profile.
		s.ProcessCPU = max(r.nowCPU-p.sinceCPU, p.sampledCPU)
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
func (r *Registry) tree(p *period, v view, want func(string) bool) (out []report.Node) {
	var root *stacks.Node
	children, listed := map[*stacks.Node][]*stacks.Node{}, map[*stacks.Node]bool{}
	for n := range p.nodes {
		for wanted := want(n.Group()); wanted && n != nil && !listed[n]; n = n.Parent {
			listed[n] = true
			children[n.Parent] = append(children[n.Parent], n)
			if n.Parent == nil {
				root = n
			}
		}
	}
	if root == nil {
		return nil
	}
	peaks := map[*stacks.Node]int64{}
	for _, c := range p.peak {
		peaks[c.inTree] += c.Peak
	}
	for depth, n := range snapshot.Preorder(root, func(n *stacks.Node) []*stacks.Node { return children[n] }) {
		var s treeSums
		if own := p.nodes[n]; own != nil && want(n.Group()) {
			s = *own
			s.Sums[snapshot.Peak] = peaks[n]
		}
		if n != root {
			info := n.Timer.Info()
			node := report.Node{Depth: depth - 1, Group: r.shownGroup(info.Group), Name: info.Name, Instance: instanceOf(n.Timer, v)}
			node.Label = snapshot.Label(info.Title, node.Instance, 0)
			nodeFields.Set(&node, s.Sums)
			out = append(out, node)
		}
		if s.overflow != 0 {
			out = append(out, report.Node{Depth: depth, Name: snapshot.Other, Label: snapshot.Other, Self: s.overflow, Total: s.overflow})
		}
	}
	return out
}
