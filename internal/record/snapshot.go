package record

import (
	"runtime"
	"slices"

	"github.com/passtime/passtime/internal/record/stacks"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

func (r *Registry) snapshot(v *reading, b *stacks.Batch) *report.Snapshot {
	p := v.period
	want := r.wanted(v)
	limit := r.recorder.Limits().Inputs
	s := &report.Snapshot{
		Cores: min(runtime.GOMAXPROCS(0), runtime.NumCPU()), Concurrent: p.concurrent, Sampled: p.sampled, PeakHeap: p.programsPeak(),

		Groups: r.readGroups(want), Tree: r.tree(p, want), InputLimit: limit,
	}
	peaks := map[*stacks.Timer][]snapshot.Cost{}
	for _, c := range p.programsParts() {
		peaks[c.node.Timer] = append(peaks[c.node.Timer], c.Cost)
	}
	// Merge puts everything in its documented order. It gets one row for each vector, since
	// it would copy a million runs.
	vectors := make(map[snapshot.Key]*timerVector, len(p.vectors))
	s.Rows = make([]report.Row, 0, len(p.vectors))
	s.Inputs = make([]report.Input, 0, len(p.vectors))
	s.Distributions = make([]report.Distribution, 0, len(p.vectors))
	rows := 0
	for t, vector := range p.vectors {
		info := t.Info()
		if !want(info.Group) {
			continue
		}
		rows++
		if v.extent > Timers {
			vector.sortRuns()
			rows += len(vector.runs)
		}
		names := report.Row{Group: r.shownGroup(info.Group), Name: info.Name, Label: info.Title, Instance: r.instanceOf(t, p)}
		names.Builtin = info.Builtin
		names.Max = vector.whole().slowest.Length
		for _, c := range peaks[t] {
			names.Peak += c.Peak
		}
		vector.appendTo(s, &names, peaks[t], limit)
		s.Rows = append(s.Rows, names)
		vectors[snapshot.Key{Group: names.Group, Name: names.Name, Instance: names.Instance}] = vector
	}
	if len(v.groups) == 0 {
		r.addRest(s, v, b)
	} else if v.notes {
		r.addNotes(s, b, want)
	}
	s = report.Merge(s)
	timers := s.Rows
	s.Rows = make([]report.Row, 0, rows)
	for i := range timers {
		t := &timers[i]
		s.Rows = vectors[snapshot.Key{Group: t.Group, Name: t.Name, Instance: t.Instance}].appendRows(s.Rows, v.extent, t)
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
func (r *Registry) addRest(s *report.Snapshot, v *reading, b *stacks.Batch) {
	p := v.period
	s.Stats = r.readStats(r.statsOf(v))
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
	open := slices.DeleteFunc(r.openSpans(&r.interval, b), func(o report.OpenSpan) bool { return !want(o.Group) })
	s.Processes = []report.Process{{Open: open}}
}

func problem(key stacks.Problem, sum problemSums) report.Problem {
	p := report.Problem{Kind: report.ProblemKind(key.Kind), Count: sum.count, Duration: sum.duration}
	if key.Timer != nil {
		p.Group = key.Timer.Info().Group
		p.Name = key.Timer.Info().Name
	}
	return p
}

// tree returns in preorder the wanted nodes that have time, and their ancestors.
func (r *Registry) tree(p *period, want func(string) bool) (out []report.Node) {
	var root *stacks.Node
	children := map[*stacks.Node][]*stacks.Node{}
	listed := make(map[*stacks.Node]bool, len(p.nodes))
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
	out = make([]report.Node, 0, len(listed))
	peaks := map[*stacks.Node]int64{}
	for _, c := range p.programsParts() {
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
			node := report.Node{Depth: depth - 1, Group: r.shownGroup(info.Group), Name: info.Name, Instance: r.instanceOf(n.Timer, p)}
			node.Builtin = info.Builtin
			node.Label = snapshot.Label(info.Title, node.Instance, 0)
			nodeFields.Set(&node, s.Sums)
			out = append(out, node)
		}
		if s.overflow != 0 {
			out = append(out, report.Node{
				Depth: depth, Name: snapshot.Other, Label: snapshot.Other, Builtin: true,
				Self: s.overflow, Total: s.overflow,
			})
		}
	}
	return out
}
