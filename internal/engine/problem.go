package engine

import (
	"sync/atomic"

	"github.com/passtime/passtime/report"
)

type problemKey struct {
	kind  report.ProblemKind
	timer *Timer // may be nil
}

type problemCount struct{ count, ticks atomic.Int64 }

// Problem counts one occurrence of kind, for t if that is not nil.
func (e *Engine) Problem(kind report.ProblemKind, t *Timer) { e.addProblem(kind, t, 1, 0) }

func (e *Engine) addProblem(kind report.ProblemKind, t *Timer, count, ticks int64) {
	key := problemKey{kind, t}
	p, ok := e.problems.Load(key)
	if !ok {
		p, _ = e.problems.LoadOrStore(key, new(problemCount))
	}
	p.ticks.Add(ticks)
	p.count.Add(count)
}

// Misuse counts a misuse, and panics in strict mode. No lock may be held.
func (e *Engine) Misuse(kind report.ProblemKind, t *Timer) {
	e.Problem(kind, t)
	e.raise(problemKey{kind, t})
}

// misuse counts a misuse, and leaves the panic until the stack is released.
func (s *stack) misuse(kind report.ProblemKind, t *Timer) {
	s.e.Problem(kind, t)
	if s.alarm == nil && s.e.strict.Load() {
		s.alarm = &problemKey{kind, t}
	}
}

func (e *Engine) raise(key problemKey) {
	if e.strict.Load() {
		panic("passtime: " + key.problem(1).String())
	}
}

func (k problemKey) problem(count int64) report.Problem {
	p := report.Problem{Kind: k.kind, Count: count}
	if k.timer != nil {
		p.Group, p.Name = k.timer.info.Group, k.timer.info.Name
	}
	return p
}
