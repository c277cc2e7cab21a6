package registry_test

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/passtime/passtime/internal/read"
	"github.com/passtime/passtime/internal/record/goroutine"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

func (p *program) check(t *rapid.T) {
	s := report.Merge(append(slices.Clone(p.drains), p.r.Snapshot())...)
	if s.Elapsed != p.m.now {
		t.Fatalf("Elapsed = %d, want %d", s.Elapsed, p.m.now)
	}
	p.checkRows(t, s)
	for _, s := range []*report.Snapshot{s, p.r.Lifetime()} {
		p.checkDistributions(t, s)
		if !p.lostInput {
			p.checkInputs(t, s)
		}
	}
	if !p.mixed && p.opts.Limits.Nodes == 0 {
		p.checkTree(t, s)
	}
	p.checkTimeline(t, &s.Processes[0])
	if !p.mixed && p.opts.Limits.Nodes == 0 && !p.untraced {
		p.checkTrace(t, s)
	}
	if len(p.scopes) == 0 {
		got := map[report.Problem]int64{}
		for _, pr := range s.Problems {
			if pr.Kind == report.EndedByOuter && pr.Name == manager.name {
				pr.Group = "" // a scope has none
			}
			if pr.Kind != report.LimitNodes {
				got[report.Problem{Kind: pr.Kind, Group: pr.Group, Name: pr.Name}] += pr.Count
			}
		}
		equalMaps(t, "problems", got, p.m.problems)
	}
	var self, lifetimeSelf time.Duration
	for _, r := range s.Rows {
		self += r.Self
	}
	for _, n := range p.r.Lifetime().Tree {
		lifetimeSelf += n.Self
	}
	if self != lifetimeSelf {
		t.Fatalf("the lifetime tree holds %d of work, and the rows %d", lifetimeSelf, self)
	}
}

func equalMaps[K, V comparable](t *rapid.T, what string, got, want map[K]V) {
	if !maps.Equal(got, want) {
		t.Fatalf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func (p *program) checkRows(t *rapid.T, s *report.Snapshot) {
	got, want := map[rowKey]report.Row{}, map[rowKey]report.Row{}
	add := func(to map[rowKey]report.Row, r report.Row) {
		if p.opts.Limits.Nodes > 0 && p.usedAttach {
			r.Total, r.Elapsed = 0, 0
		}
		if r.Count != 0 || r.Self+r.Total+r.Wait != 0 {
			to[rowKey{timerName{r.Group, r.Name}, r.Run}] = r
		}
	}
	for _, r := range s.Rows {
		add(got, r)
	}
	for _, r := range p.m.rows {
		add(want, *r)
	}
	equalMaps(t, "rows", got, want)
}

func (p *program) checkDistributions(t *rapid.T, s *report.Snapshot) {
	got, want := map[timerName]string{}, map[timerName]string{}
	for _, d := range s.Distributions {
		got[timerName{d.Group, d.Name}] = fmt.Sprint(d.Buckets, d.Sizes)
	}
	for name, lengths := range p.m.lengths {
		want[name] = fmt.Sprint(lengths.Pairs(), *p.m.sizes[name])
	}
	equalMaps(t, "distributions", got, want)
}

func (p *program) checkInputs(t *rapid.T, s *report.Snapshot) {
	limit := p.opts.Limits.Inputs
	all := slices.SortedFunc(maps.Values(p.m.inputs), func(a, b report.Input) int {
		return cmp.Or(cmp.Compare(b.CPU, a.CPU), cmp.Compare(b.Max, a.Max), cmp.Compare(a.Detail, b.Detail))
	})
	list := func(inputs []report.Input, limit int) map[timerName]string {
		lists, n := map[timerName]string{}, map[timerName]int{}
		for _, in := range inputs {
			name := timerName{in.Group, in.Name}
			if p.opts.Limits.Inputs > 0 { // EndWith is not called for a tie with the last
				in.Detail, in.Size = "", 0
			}
			n[name]++
			if limit == 0 || n[name] <= limit {
				lists[name] += fmt.Sprintf("%+v", in)
			}
		}
		return lists
	}
	equalMaps(t, "inputs", list(s.Inputs, 0), list(all, limit))
}

func (p *program) checkLabels(t *rapid.T, w int) {
	if p.workers[w].stale || p.lostInput {
		return
	}
	var got, want [2]string
	p.workers[w].do(func() {
		if l := goroutine.CurrentLabels(); l != nil {
			got = [2]string{l.Value("pass"), l.Value("input")}
		}
	})
	if top := p.m.top(w); top != nil && p.opts.Labels {
		want = [2]string{top.run.name, top.input()}
	}
	if got != want {
		t.Fatalf("labels = %q, want %q", got, want)
	}
}

// byPath returns the nodes that have a run or some time.
func byPath(tree []report.Node) map[string]report.Node {
	nodes := map[string]report.Node{}
	var path []string
	for _, n := range tree {
		path = append(path[:n.Depth], "/"+n.Group+"."+n.Name)
		if n.Count != 0 || n.Total+n.Wait != 0 {
			nodes[strings.Join(path, "")] = n
		}
	}
	return nodes
}

func (p *program) checkTree(t *rapid.T, s *report.Snapshot) {
	want := map[string]report.Node{}
	for path, n := range p.m.nodes {
		if n := *n; n.Count != 0 || n.Total+n.Wait != 0 {
			want[path] = n
		}
	}
	equalMaps(t, "tree", byPath(s.Tree), want)
}

// checkTrace requires the events of a trace to give the rows and the tree again.
// They have no numbers for runs.
func (p *program) checkTrace(t *rapid.T, s *report.Snapshot) {
	if len(s.Processes[0].Events) == 0 {
		return
	}
	var file bytes.Buffer
	if err := report.WriteTrace(&file, &report.Snapshot{Processes: s.Processes}); err != nil {
		t.Fatal(err)
	}
	var back *report.Snapshot
	read.Read([]read.File{{Path: read.Stdin}}, read.Options{Needs: snapshot.Needs{Tree: true}, Stdin: bytes.NewReader(file.Bytes())},
		func(r *read.Result) {
			if r.Err != nil || len(r.Warnings) > 0 || len(r.Parts) != 1 {
				t.Fatalf("reading the trace: %+v\n%s", r, &file)
			}
			back = r.Parts[0].Snapshot
		})
	rows := func(s *report.Snapshot) map[timerName]report.Row {
		rows := map[timerName]report.Row{}
		for _, r := range s.Rows {
			if r.Count != 0 || r.Total+r.Wait != 0 {
				r.Slowest = p.m.anySlowest(r)
				rows[timerName{r.Group, r.Name}] = r
			}
		}
		return rows
	}
	want := p.r.Lifetime()
	equalMaps(t, "rows of the trace", rows(back), rows(want))
	equalMaps(t, "tree of the trace", byPath(back.Tree), byPath(want.Tree))
}

// anySlowest makes equally right answers equal, as a trace cannot tell which of two
// runs with the same times ended first.
func (m *model) anySlowest(r report.Row) string {
	for e := range m.events {
		if e.Kind == report.EventRun && e.Group == r.Group && e.Name == r.Name && e.Duration == r.Max && e.Detail == r.Slowest &&
			e.Detail != "" {
			return "one of the slowest"
		}
	}
	return r.Slowest
}

func (p *program) checkTimeline(t *rapid.T, proc *report.Process) {
	gotOpen, wantOpen, gotEvents, wantEvents := map[string]int{}, map[string]int{}, map[report.Event]int{}, maps.Clone(p.m.events)
	for _, o := range proc.Open {
		gotOpen[fmt.Sprint(o.Depth, o.Group, o.Name, o.Detail, o.Age, o.Attached, o.Waiting)]++
	}
	for _, spans := range p.m.stacks {
		for depth, s := range spans {
			wantOpen[fmt.Sprint(depth, s.run.group, s.run.name, s.detail, p.m.now-s.start, s.attached, s.waits > 0)]++
			if s.traced {
				wantEvents[s.event(p.m.now)]++
			}
		}
	}
	equalMaps(t, "open spans", gotOpen, wantOpen)

	for i, e := range proc.Events {
		for _, o := range proc.Events[:i] {
			if end := o.Start + o.Duration; o.Lane == e.Lane && e.Start < end && e.Start+e.Duration > end {
				t.Fatalf("%+v overlaps %+v", e, o)
			}
		}
		if e.Group != "" {
			e.ID, e.Parent, e.Lane = 0, 0, 0
			gotEvents[e]++
		}
	}
	equalMaps(t, "events", gotEvents, wantEvents)
}

// TestRandomPrograms has a fixed seed, so both paths get the same programs. To
// explore, pass -rapid.seed and -rapid.checks.
func TestRandomPrograms(t *testing.T) {
	given := map[string]bool{}
	flag.Visit(func(f *flag.Flag) { given[f.Name] = true })
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "400", "rapid.steps": "80", "rapid.nofailfile": "true"} {
		if !given[name] {
			if err := flag.Set(name, value); err != nil {
				t.Fatal(err)
			}
		}
	}
	run := func(t *testing.T) {
		rapid.Check(t, func(t *rapid.T) {
			p := newProgram(t)
			p.start()
			defer p.stop()
			t.Repeat(p.actions())
			p.check(t)
		})
	}
	t.Run("fast path", run)
	if goroutine.Quick() { // without quick ids, every transition takes the general path
		defer goroutine.Recheck(func() int64 { return 1 })()
		t.Run("general path", run)
	}
}
