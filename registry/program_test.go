package registry_test

import (
	"slices"
	"time"

	"pgregory.net/rapid"

	"github.com/passtime/passtime/internal/record/clock/faketime"
	"github.com/passtime/passtime/internal/record/goroutine"
	"github.com/passtime/passtime/npm"
	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
	"github.com/passtime/passtime/stack"
)

const workers = 3

// A worker is a goroutine that runs one step at a time, perhaps inside Wait.
type worker struct {
	steps chan func() // nil leaves the innermost Wait
	done  chan struct{}
	// stale says that another goroutine has changed its spans since it last set its labels.
	stale bool
	waits [][]*modelSpan // the spans that each open Wait covers
}

func newWorker() *worker {
	w := &worker{steps: make(chan func()), done: make(chan struct{})}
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
	r         *registry.Registry
	callbacks npm.Callbacks
	clock     faketime.Clock
	opts      registry.Options
	m         *model
	workers   [workers]*worker
	spans     []handle
	scopes    []stack.Span
	drains    []*report.Snapshot

	// A mixed tree folds plain and numbered recursion apart, and a spilled one
	// cannot follow Attach, so the model is compared less strictly then.
	mixed, usedAttach bool
	lostInput         bool // a span was attached to after its end
	untraced          bool // the timeline may have gaps
}

type handle struct {
	real  stack.Span
	model *modelSpan
}

var (
	manager   = timerName{"pass", "PassManager"}
	anyTimer  = rapid.SampledFrom([]timerName{{"pass", "a"}, {"pass", "b"}, {"pass", "c"}, {"analysis", "a"}})
	anyHook   = rapid.OneOf(anyTimer, rapid.Just(manager))
	anyDetail = rapid.SampledFrom([]string{"x", "y", "z"})
)

func newProgram(t *rapid.T) *program {
	p := &program{m: newModel(), mixed: rapid.IntRange(0, 3).Draw(t, "mixed") == 0}
	p.opts = registry.Options{
		Clock: p.clock.Now, PerRun: rapid.Bool().Draw(t, "per run"), Trace: rapid.Bool().Draw(t, "trace"),
	}
	p.opts.Labels = rapid.Bool().Draw(t, "labels") && goroutine.ReadsLabels()
	p.opts.Limits.Inputs = rapid.SampledFrom([]int{0, 2}).Draw(t, "inputs")
	p.opts.Limits.Nodes = rapid.SampledFrom([]int{0, 0, 0, 1, 4}).Draw(t, "nodes")
	p.m.perRun, p.m.tracing, p.untraced = p.opts.PerRun, p.opts.Trace, !p.opts.Trace
	for i := range p.workers {
		p.workers[i] = newWorker()
	}
	return p
}

func (p *program) start() {
	p.r = registry.New(p.opts)
	npm.NewHandler(p.r).Register(&p.callbacks)
}

// stop ends everything, so that no worker is left running.
func (p *program) stop() {
	for _, w := range p.workers {
		for range w.waits {
			w.do(nil)
		}
		w.do(func() {
			for p.r.Current() != (stack.Span{}) {
				p.r.Current().End()
			}
		})
		close(w.steps)
	}
}

func (p *program) pick(t *rapid.T) handle {
	if len(p.spans) == 0 {
		return handle{}
	}
	return p.spans[len(p.spans)-1-rapid.IntRange(0, len(p.spans)-1).Draw(t, "span")]
}

// pickToEnd is pick for a span that w will end.
func (p *program) pickToEnd(t *rapid.T, w int) handle {
	h := p.pick(t)
	if s := h.model; s != nil && !s.ended && s.worker != w {
		p.workers[s.worker].stale = true
	}
	return h
}

func (p *program) timer(n timerName) *registry.Timer {
	return p.r.Group(n.group, n.group).Timer(n.name)
}

// on makes an action that runs on a random goroutine.
func (p *program) on(action func(t *rapid.T, w int) func()) func(*rapid.T) {
	return func(t *rapid.T) {
		w := rapid.IntRange(0, workers-1).Draw(t, "worker")
		serial := p.m.serial
		p.workers[w].do(action(t, w))
		if top := p.m.top(w); top != nil && top.serial > serial {
			p.workers[w].stale = false
		}
		p.checkLabels(t, w)
	}
}

func (p *program) advance(t *rapid.T) {
	d := time.Duration(rapid.IntRange(1, 3).Draw(t, "ticks")) * ms
	p.clock.Advance(d)
	p.m.advance(d)
}

func (p *program) wait(_ *rapid.T, w int) func() {
	worker := p.workers[w]
	if n := len(worker.waits); n > 0 && p.m.now/ms%3 != 0 {
		for _, s := range worker.waits[n-1] {
			s.waits--
		}
		worker.waits = worker.waits[:n-1]
		return nil
	}
	for _, s := range p.m.stacks[w] {
		s.waits++
	}
	worker.waits = append(worker.waits, slices.Clone(p.m.stacks[w]))
	return func() {
		p.r.Current().Wait(func() { worker.done <- struct{}{}; worker.serve() })
	}
}

func (p *program) before(t *rapid.T, w int) func() {
	n, unit := anyHook.Draw(t, "hook"), anyDetail.Draw(t, "detail")
	return func() {
		p.m.before(w, n, unit)
		if n.group == "pass" {
			p.callbacks.BeforePass(n.name, unit)
		} else {
			p.callbacks.BeforeAnalysis(n.name, unit)
		}
	}
}

// after ends the innermost callback, or now and then any.
func (p *program) after(t *rapid.T, w int) func() {
	n, hooks := anyHook.Draw(t, "hook"), p.m.hooks[w]
	untimed := slices.ContainsFunc(slices.Concat(p.m.hooks[:]...), modelHook.untimed)
	switch {
	case len(hooks) > 0 && (untimed || rapid.IntRange(0, 3).Draw(t, "in order") > 0):
		n = hooks[len(hooks)-1].timerName
	case untimed: // which goroutine made such a Before is not always kept
		return func() {}
	}
	if untimed && p.m.top(w) != nil && p.m.top(w).serial > hooks[len(hooks)-1].serial && hooks[len(hooks)-1].untimed() {
		return func() {} // nor, then, which spans are inside it
	}
	return func() {
		p.m.after(w, n)
		if n.group == "pass" {
			p.callbacks.AfterPass(n.name)
		} else {
			p.callbacks.AfterAnalysis(n.name)
		}
	}
}

// spawn runs a span on a goroutine that w starts. With labels, it goes beneath w's.
func (p *program) spawn(t *rapid.T, w int) func() {
	n, d := anyTimer.Draw(t, "timer"), ms
	return func() {
		if p.opts.Labels && p.workers[w].stale {
			return
		}
		elsewhere(func() {
			span, s := p.timer(n).Start(), p.m.start(workers, n)
			if top := p.m.top(w); s != nil && top != nil && p.opts.Labels {
				s.run.parent, s.outerInput, p.usedAttach, p.untraced = top.run, top.input(), true, true
			}
			p.clock.Advance(d)
			p.m.advance(d)
			span.End()
			p.m.end(s)
		})
	}
}

// loop starts and ends one timer several times, which reaches the shortcuts of each mode.
func (p *program) loop(t *rapid.T) {
	w, n, described := rapid.IntRange(0, workers-1).Draw(t, "worker"), anyTimer.Draw(t, "timer"), rapid.Bool().Draw(t, "described")
	for range 5 {
		var (
			h      handle
			detail string
		)
		if described {
			detail = anyDetail.Draw(t, "detail")
		}
		p.workers[w].do(func() {
			h = (handle{p.timer(n).Start().Detail(detail), p.m.start(w, n)})
			if h.model != nil {
				h.model.detail, p.workers[w].stale = detail, false
			}
		})
		p.checkLabels(t, w)
		p.advance(t)
		p.workers[w].do(func() { h.real.End(); p.m.end(h.model) })
		p.checkLabels(t, w)
	}
}

func (p *program) toggle(t *rapid.T) {
	m := p.m
	m.on = rapid.IntRange(0, 3).Draw(t, "on") > 0
	if !m.on {
		p.r.Disable()
		p.untraced = true // a Wait is not traced now, though the span around it is
	} else if len(m.runNumbers)+len(m.rows) > 0 {
		p.opts.Trace = p.opts.Trace != (rapid.IntRange(0, 3).Draw(t, "trace") == 0)
		p.opts.PerRun = p.opts.PerRun != (p.mixed && rapid.Bool().Draw(t, "per run"))
		m.perRun, m.tracing, p.untraced = p.opts.PerRun, p.opts.Trace, p.untraced || !p.opts.Trace
		p.r.Enable(p.opts)
	} else {
		m.on = p.r.Enabled() // before the first span, Enable would restart the interval
	}
}

func (p *program) actions() map[string]func(*rapid.T) {
	m := p.m
	start := p.on(func(t *rapid.T, w int) func() {
		n := anyTimer.Draw(t, "timer")
		return func() { p.spans = append(p.spans, handle{p.timer(n).Start(), m.start(w, n)}) }
	})
	return map[string]func(*rapid.T){
		"start": start, "start again": start, "advance": p.advance, "advance again": p.advance,
		"before": p.on(p.before), "after": p.on(p.after), "wait": p.on(p.wait), "spawn": p.on(p.spawn), "toggle": p.toggle,
		"check": p.check,
		"end innermost": p.on(func(_ *rapid.T, w int) func() {
			return func() { p.r.Current().End(); m.end(m.top(w)) }
		}),
		"end any": p.on(func(t *rapid.T, w int) func() {
			h := p.pickToEnd(t, w)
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
			h, n := p.pickToEnd(t, w), anyTimer.Draw(t, "timer")
			return func() {
				m.end(h.model)
				p.spans = append(p.spans, handle{p.timer(n).StartAfter(h.real), m.start(w, n)})
			}
		}),
		// Repeating one transition is what reaches its fast path, with every table warm.
		"repeat": func(t *rapid.T) {
			w, n := rapid.IntRange(0, workers-1).Draw(t, "worker"), anyTimer.Draw(t, "timer")
			hooked := rapid.Bool().Draw(t, "hooked") && n.group == "pass"
			var h handle
			for range 4 {
				detail, size := rapid.OneOf(anyDetail, rapid.Just("")).Draw(t, "detail"), rapid.IntRange(0, 1).Draw(t, "size")
				p.workers[w].do(func() {
					if hooked {
						p.callbacks.BeforePass(n.name, "x")
						m.before(w, n, "x")
					} else {
						m.end(h.model)
						h = (handle{p.timer(n).StartAfter(h.real).Detail(detail).Size(size), m.start(w, n)})
						if h.model != nil {
							h.model.detail, h.model.size = detail, size
						}
					}
				})
				p.advance(t)
				if hooked {
					p.workers[w].do(func() { p.callbacks.AfterPass(n.name); m.after(w, n) })
				}
			}
			p.workers[w].do(func() { h.real.End(); m.end(h.model) })
		},
		"loop": p.loop,
		"detail": p.on(func(t *rapid.T, w int) func() {
			h, detail := p.pick(t), anyDetail.Draw(t, "detail")
			return func() {
				h.real.Detail(detail)
				if h.model != nil && !h.model.ended {
					owner := p.workers[h.model.worker]
					h.model.detail, owner.stale = detail, owner.stale || h.model.worker != w
				}
			}
		}),
		"size": func(t *rapid.T) {
			h, size := p.pick(t), rapid.IntRange(0, 9).Draw(t, "size")
			h.real.Size(size)
			if h.model != nil && !h.model.ended {
				h.model.size = size
			}
		},
		"attach": p.on(func(t *rapid.T, w int) func() {
			h := p.pick(t)
			return func() {
				if s := h.real.Attach(); h.model != nil {
					p.spans, p.usedAttach = append(p.spans, handle{s, m.push(w, h.model.run, true)}), true
					if m.on {
						m.top(w).outerInput, p.lostInput = h.model.input(), p.lostInput || h.model.ended && h.model.input() != ""
					}
				}
			}
		}),
		"scope": p.on(func(*rapid.T, int) func() { // the model has none, as they change no row
			return func() {
				if n, now := len(p.scopes), int(m.now/ms); n > 0 && now%2 == 0 {
					p.scopes[now%n].End()
				} else {
					p.scopes = append(p.scopes, p.r.Trace("scope"))
				}
			}
		}),
		"drain": func(t *rapid.T) {
			groups := rapid.SampledFrom([][]string{nil, {"pass"}, {"analysis"}}).Draw(t, "groups")
			p.drains = append(p.drains, p.r.Drain(groups...))
		},
	}
}
