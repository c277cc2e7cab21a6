package registry_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/passtime/passtime/internal/snapshot/logscale"
	"github.com/passtime/passtime/report"
)

// A model computes what a registry should report, straight from the definitions:
// every tick is charged as it passes, by walking each goroutine's ancestors.
type model struct {
	now                 time.Duration
	on, perRun, tracing bool
	stacks              [workers + 1][]*modelSpan
	hooks               [workers + 1][]modelHook
	serial              int // orders spans and hooks
	runNumbers          map[timerName]int
	rows                map[rowKey]*report.Row
	nodes               map[string]*report.Node // by path
	problems            map[report.Problem]int64
	events              map[report.Event]int // of timers, without IDs and lanes
	inputs              map[inputKey]report.Input
	lengths             map[timerName]*logscale.Histogram
	sizes               map[timerName]*logscale.Classes
}

type timerName struct{ group, name string }

type inputKey struct {
	timerName
	detail string
}

type rowKey struct {
	timerName
	run int
}

// A modelRun is a run of a timer, and a modelSpan one goroutine's share of it.
type modelRun struct {
	rowKey
	parent *modelRun
}

type modelSpan struct {
	run                     *modelRun
	worker, serial          int
	start                   time.Duration
	detail                  string
	attached, traced, ended bool
	waits, size             int
	outer                   *modelSpan // whose input it has, failing a detail
	outerInput              string     // failing that too: as it was when the span was attached or inherited
}

// A modelHook is a Before callback that awaits its After.
type modelHook struct {
	timerName
	serial  int
	span    *modelSpan // nil for a manager, and while timing is off
	manager bool       // and timing was on
}

func newModel() *model {
	return &model{
		on: true, runNumbers: map[timerName]int{}, rows: map[rowKey]*report.Row{}, nodes: map[string]*report.Node{},
		problems: map[report.Problem]int64{}, events: map[report.Event]int{},
		inputs: map[inputKey]report.Input{}, lengths: map[timerName]*logscale.Histogram{}, sizes: map[timerName]*logscale.Classes{},
	}
}

func (m *model) row(k rowKey) *report.Row {
	if m.rows[k] == nil {
		m.rows[k] = &report.Row{Group: k.group, Name: k.name, Label: k.name, Run: k.run}
		if k.run > 0 {
			m.rows[k].Label += fmt.Sprint(" #", k.run)
		}
	}
	return m.rows[k]
}

// path is the run's place in the tree, with recursion folded.
func (r *modelRun) path() (path []timerName, repeat bool) {
	if r.parent == nil {
		return []timerName{r.timerName}, false
	}
	path, parentRepeats := r.parent.path()
	repeat = slices.Contains(path, r.timerName)
	if repeat && parentRepeats {
		path = path[:len(path)-1]
	}
	return append(path, r.timerName), repeat
}

func (m *model) node(path []timerName) *report.Node {
	var key strings.Builder
	for _, t := range path {
		key.WriteString("/" + t.group + "." + t.name)
	}
	if m.nodes[key.String()] == nil {
		t := path[len(path)-1]
		m.nodes[key.String()] = &report.Node{Depth: len(path) - 1, Group: t.group, Name: t.name, Label: t.name}
	}
	return m.nodes[key.String()]
}

func (m *model) top(worker int) *modelSpan {
	if s := m.stacks[worker]; len(s) > 0 {
		return s[len(s)-1]
	}
	return nil
}

// advance lets d pass.
func (m *model) advance(d time.Duration) {
	m.now += d
	for w := range m.stacks {
		top := m.top(w)
		if top == nil {
			continue
		}
		path, _ := top.run.path()
		if top.waits > 0 {
			m.row(top.run.rowKey).Wait += d
			m.node(path).Wait += d
			continue
		}
		m.row(top.run.rowKey).Self += d
		m.node(path).Self += d
		for i := range path {
			m.node(path[:i+1]).Total += d
		}
		seen := map[rowKey]bool{}
		for r := top.run; r != nil; r = r.parent {
			if !seen[r.rowKey] {
				seen[r.rowKey] = true
				m.row(r.rowKey).Total += d
			}
		}
	}
}

func (m *model) start(worker int, t timerName) *modelSpan {
	run := &modelRun{rowKey: rowKey{timerName: t}}
	if top := m.top(worker); top != nil {
		run.parent = top.run
	}
	if m.on && m.perRun {
		m.runNumbers[t]++
		run.run = m.runNumbers[t]
	}
	return m.push(worker, run, false)
}

func (m *model) push(worker int, run *modelRun, attached bool) *modelSpan {
	if !m.on {
		return nil
	}
	m.serial++
	s := &modelSpan{run: run, worker: worker, serial: m.serial, start: m.now, attached: attached, traced: m.tracing}
	if !attached {
		s.outer = m.top(worker)
	}
	m.stacks[worker] = append(m.stacks[worker], s)
	return s
}

func (m *model) problem(kind report.ProblemKind, t timerName) {
	m.problems[report.Problem{Kind: kind, Group: t.group, Name: t.name}]++
}

func (m *model) end(s *modelSpan) {
	switch {
	case s == nil:
	case s.ended:
		m.problem(report.EndedTwice, s.run.timerName)
	default:
		m.unwind(s.worker, s.serial)
		m.pop(s.worker)
	}
}

// unwind ends the spans that started after serial, and drops the hooks from it on.
func (m *model) unwind(worker, serial int) {
	for top := m.top(worker); top != nil && top.serial > serial; top = m.top(worker) {
		m.problem(report.EndedByOuter, top.run.timerName)
		m.pop(worker)
	}
	m.hooks[worker] = slices.DeleteFunc(m.hooks[worker], func(h modelHook) bool {
		if h.manager && h.serial > serial {
			m.problem(report.EndedByOuter, timerName{name: h.name})
		}
		return h.serial >= serial
	})
}

func (m *model) before(worker int, t timerName, unit string) {
	h := modelHook{timerName: t, manager: m.on && t == manager}
	if m.on && !h.manager {
		h.span = m.start(worker, t)
		h.span.detail = unit
	} else {
		m.serial++
	}
	h.serial = m.serial
	m.hooks[worker] = append(m.hooks[worker], h)
}

// untimed reports whether h came while timing was off. Its name is then not kept.
func (h modelHook) untimed() bool { return h.span == nil && !h.manager }

func (m *model) after(worker int, t timerName) {
	for _, h := range slices.Backward(m.hooks[worker]) {
		if h.timerName == t || h.untimed() && h.group == t.group {
			m.unwind(worker, h.serial)
			if h.span != nil {
				m.pop(worker)
			}
			return
		}
	}
	m.problem(report.UnmatchedAfter, t)
}

func (s *modelSpan) event(now time.Duration) report.Event {
	e := report.Event{Kind: report.EventRun, Group: s.run.group, Name: s.run.name, Detail: s.detail, Start: s.start,
		Duration: now - s.start, Unfinished: !s.ended}
	if s.attached {
		e.Kind = report.EventAttach
	}
	return e
}

func (s *modelSpan) input() string {
	if s.detail == "" && s.outer != nil {
		return s.outer.input()
	}
	return cmp.Or(s.detail, s.outerInput)
}

// addInput gives the span's input its run, which has ended.
func (m *model) addInput(s *modelSpan) {
	key := inputKey{s.run.timerName, s.input()}
	if key.detail == "" {
		return
	}
	in := m.inputs[key]
	if d := m.now - s.start; d > in.Max || d == in.Max && s.size > in.Size {
		in.Max, in.Size = d, s.size
	}
	in.Group, in.Name, in.Detail = key.group, key.name, key.detail
	m.inputs[key] = in
}

func (m *model) pop(worker int) {
	s := m.top(worker)
	m.stacks[worker], s.ended = m.stacks[worker][:len(m.stacks[worker])-1], true
	if s.traced {
		m.events[s.event(m.now)]++
	}
	if s.attached {
		return
	}
	m.addInput(s)
	d, row, t := m.now-s.start, m.row(s.run.rowKey), s.run.timerName
	if m.lengths[t] == nil {
		m.lengths[t], m.sizes[t] = new(logscale.Histogram), new(logscale.Classes)
	}
	m.lengths[t].Add(logscale.Bucket(float64(d)), 1)
	if s.size > 0 {
		m.sizes[t].Add(s.size, float64(d))
	}
	row.Count++
	if d > row.Max || d == row.Max && row.Slowest == "" {
		row.Max, row.Slowest = d, s.detail
	}
	outermost := true
	for r := s.run.parent; r != nil; r = r.parent {
		outermost = outermost && r.rowKey != s.run.rowKey
	}
	if outermost {
		row.Elapsed += d
	}
	path, repeat := s.run.path()
	for i := range path {
		m.node(path[:i+1])
	}
	m.node(path).Count++
	if !repeat {
		m.node(path).Elapsed += d
	}
}
