package registry_test

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/passtime/passtime/internal/faketime"
	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
	"github.com/passtime/passtime/stack"
)

const workers = 3

// A worker is a goroutine that runs one step at a time, perhaps inside Wait.
type worker struct {
	steps chan func() // nil leaves the innermost Wait
	done  chan struct{}
}

func newWorker() *worker {
	// The buffer lets a worker that is stopped inside Wait finish its steps unheard.
	w := &worker{make(chan func()), make(chan struct{}, 1000)}
	go w.serve()
	return w
}

func (w *worker) serve() {
	for step := range w.steps {
		if step == nil {
			return
		}
		step()
		w.done <- struct{}{}
	}
}

func (w *worker) do(step func()) {
	w.steps <- step
	<-w.done
}

// A program drives a registry and the model in step.
type program struct {
	r       *registry.Registry
	clock   faketime.Clock
	opts    registry.Options
	m       *model
	workers [workers]*worker
	waiting [workers][][]*modelSpan // the spans that each open Wait covers
	spans   []handle
	scopes  []stack.Span
	drains  []*report.Snapshot
	// A mixed tree folds plain and numbered recursion apart, and a spilled one
	// cannot follow Attach, so the model is compared less strictly then.
	mixed, usedAttach bool
}

type handle struct {
	real  stack.Span
	model *modelSpan
}

var (
	anyTimer  = rapid.SampledFrom([]timerName{{"pass", "a"}, {"pass", "b"}, {"pass", "c"}, {"extra", "a"}})
	anyDetail = rapid.SampledFrom([]string{"x", "y", "z"})
)

func (p *program) pick(t *rapid.T) handle {
	if len(p.spans) == 0 {
		return handle{}
	}
	return p.spans[len(p.spans)-1-rapid.IntRange(0, len(p.spans)-1).Draw(t, "span")]
}

func (p *program) timer(n timerName) *registry.Timer {
	return p.r.Group(n.group, n.group).Timer(n.name)
}

// on makes an action that runs on a random goroutine.
func (p *program) on(action func(t *rapid.T, w int) func()) func(*rapid.T) {
	return func(t *rapid.T) {
		w := rapid.IntRange(0, workers-1).Draw(t, "worker")
		p.workers[w].do(action(t, w))
	}
}

func (p *program) actions() map[string]func(*rapid.T) {
	m := p.m
	start := p.on(func(t *rapid.T, w int) func() {
		n := anyTimer.Draw(t, "timer")
		return func() { p.spans = append(p.spans, handle{p.timer(n).Start(), m.start(w, n)}) }
	})
	advance := func(t *rapid.T) {
		d := time.Duration(rapid.IntRange(1, 3).Draw(t, "ticks"))
		p.clock.Advance(d)
		m.advance(d)
	}
	return map[string]func(*rapid.T){
		"start": start, "start again": start, "advance": advance, "advance again": advance,
		"end innermost": p.on(func(_ *rapid.T, w int) func() {
			return func() { p.r.Current().End(); m.end(m.top(w)) }
		}),
		"end any": p.on(func(t *rapid.T, _ int) func() {
			h := p.pick(t)
			return func() { h.real.End(); m.end(h.model) }
		}),
		"end with": p.on(func(t *rapid.T, w int) func() {
			detail := anyDetail.Draw(t, "detail")
			return func() {
				p.r.Current().EndWith(func() string { return detail })
				if s := m.top(w); s != nil {
					s.detail = detail
					m.end(s)
				}
			}
		}),
		"start after": p.on(func(t *rapid.T, w int) func() {
			h, n := p.pick(t), anyTimer.Draw(t, "timer")
			return func() {
				m.end(h.model)
				p.spans = append(p.spans, handle{p.timer(n).StartAfter(h.real), m.start(w, n)})
			}
		}),
		"detail": func(t *rapid.T) {
			h, detail := p.pick(t), anyDetail.Draw(t, "detail")
			if h.real.Detail(detail); h.model != nil && !h.model.ended {
				h.model.detail = detail
			}
		},
		"attach": p.on(func(t *rapid.T, w int) func() {
			h := p.pick(t)
			return func() {
				if s := h.real.Attach(); h.model != nil {
					p.spans, p.usedAttach = append(p.spans, handle{s, m.push(w, h.model.run, true)}), true
				}
			}
		}),
		"wait": p.on(func(_ *rapid.T, w int) func() {
			if n := len(p.waiting[w]); n > 0 && m.now%3 != 0 {
				for _, s := range p.waiting[w][n-1] {
					s.waits--
				}
				p.waiting[w] = p.waiting[w][:n-1]
				return nil
			}
			for _, s := range m.stacks[w] {
				s.waits++
			}
			p.waiting[w] = append(p.waiting[w], slices.Clone(m.stacks[w]))
			return func() {
				p.r.Current().Wait(func() { p.workers[w].done <- struct{}{}; p.workers[w].serve() })
			}
		}),
		"scope": p.on(func(*rapid.T, int) func() { // the model has none, as they change no row
			return func() {
				if n := len(p.scopes); n > 0 && m.now%2 == 0 {
					p.scopes[int(m.now)%n].End()
				} else {
					p.scopes = append(p.scopes, p.r.Trace("scope"))
				}
			}
		}),
		"drain": func(t *rapid.T) {
			groups := rapid.SampledFrom([][]string{nil, {"pass"}, {"extra"}}).Draw(t, "groups")
			p.drains = append(p.drains, p.r.Drain(groups...))
		},
		"toggle": func(t *rapid.T) {
			if m.on = rapid.IntRange(0, 3).Draw(t, "on") > 0; !m.on {
				p.r.Disable()
			} else if p.opts.Trace = rapid.Bool().Draw(t, "trace"); len(p.spans) > 0 && p.spans[0].model != nil {
				p.opts.PerRun = p.opts.PerRun != (p.mixed && rapid.Bool().Draw(t, "per run"))
				m.perRun, m.tracing = p.opts.PerRun, p.opts.Trace
				p.r.Enable(p.opts)
			} else {
				m.on = p.r.Enabled() // before the first span, Enable would restart the interval
			}
		},
		"check": p.check,
	}
}

func (p *program) check(t *rapid.T) {
	s := report.Merge(append(slices.Clone(p.drains), p.r.Snapshot())...)
	if s.Elapsed != p.m.now {
		t.Fatalf("Elapsed = %d, want %d", s.Elapsed, p.m.now)
	}
	p.checkRows(t, s)
	if !p.mixed && p.opts.Limits.Nodes == 0 {
		p.checkTree(t, s)
	}
	p.checkTimeline(t, &s.Processes[0])
	if len(p.scopes) == 0 {
		got := map[report.Problem]int64{}
		for _, pr := range s.Problems {
			if pr.Kind != report.LimitNodes {
				got[report.Problem{Kind: pr.Kind, Group: pr.Group, Name: pr.Name}] = pr.Count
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

func (p *program) checkTree(t *rapid.T, s *report.Snapshot) {
	got, want := map[string]report.Node{}, map[string]report.Node{}
	add := func(to map[string]report.Node, path string, n report.Node) {
		if n.Count != 0 || n.Total+n.Wait != 0 {
			to[path] = n
		}
	}
	var path []string
	for _, n := range s.Tree {
		path = append(path[:n.Depth], "/"+n.Group+"."+n.Name)
		add(got, strings.Join(path, ""), n)
	}
	for path, n := range p.m.nodes {
		add(want, path, *n)
	}
	equalMaps(t, "tree", got, want)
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

// TestRandomPrograms has a fixed seed. To explore, pass -rapid.seed and -rapid.checks.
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
	rapid.Check(t, func(t *rapid.T) {
		p := &program{m: newModel(), mixed: rapid.Bool().Draw(t, "mixed")}
		p.opts = registry.Options{Clock: p.clock.Now, PerRun: rapid.Bool().Draw(t, "per run"), Trace: rapid.Bool().Draw(t, "trace")}
		p.opts.Limits.Nodes = rapid.SampledFrom([]int{0, 0, 1, 4}).Draw(t, "nodes")
		p.r, p.m.perRun, p.m.tracing = registry.New(p.opts), p.opts.PerRun, p.opts.Trace
		for i := range p.workers {
			p.workers[i] = newWorker()
			defer close(p.workers[i].steps)
		}
		t.Repeat(p.actions())
		p.check(t)
	})
}
