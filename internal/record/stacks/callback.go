package stacks

import (
	"go.uber.org/atomic"

	"github.com/passtime/passtime/internal/record/goroutine"
)

// Callbacks come in Before and After pairs with no handle between them, so the stack
// remembers every Before: as a timer's frame if it is timed, and otherwise as a scope. That holds
// even while the recorder is off, or an After would end the wrong span.

// Enter starts a run of t for a Before callback.
func (t *Timer) Enter(unit string) {
	r := t.rec
	mode := r.begin()
	if mode == 0 {
		r.EnterUntimed(t.info.Group)
		return
	}
	s, now := r.lockAt(true)
	if s == nil {
		r.refuse(t, 1)
		r.untimed.enter(r)
		return
	}
	s.advance(now)
	if s.excessHooks > 0 || !s.push(&entry{timer: t, flags: hooked, detail: unit}, nil, mode) {
		s.pushHook(t.info.Group, t, "", 0)
	}
	s.release()
}

// Leave ends the calling goroutine's innermost Before of the group and name, with all
// inside it. It reports whether there was one.
func (r *Recorder) Leave(group, name string) bool {
	// Until a span is recorded there may be no clock to read.
	if r.loadMode()&(modeOn|modeUnsealed) != modeOn && r.table.Load().find(goroutine.ID()) == nil {
		return r.untimed.leave()
	}
	s, now := r.lockAt(false)
	if s == nil {
		return r.untimed.leave()
	}
	found := s.excessHooks > 0
	if found {
		s.excessHooks--
	}
	for f := s.top; !found && !f.isRoot(); f = f.parent {
		found = f.flags&hooked != 0 && f.answersTo(group, name)
		if found {
			s.advance(now)
			s.endThrough(f, nil)
		}
	}
	s.release()
	return found || r.untimed.leave()
}

// EnterScope notes a Before callback that belongs on the timeline only. t is a scope.
func (t *Timer) EnterScope(group, unit string) {
	r := t.rec
	mode := r.begin()
	if mode == 0 {
		r.EnterUntimed(group)
		return
	}
	var now int64
	if mode&modeTrace != 0 {
		now = r.now()
	}
	s := r.lock(goroutine.ID(), true)
	if s == nil {
		r.untimed.enter(r)
		return
	}
	if mode&modeTrace != 0 {
		s.advance(now)
	} else {
		unit = ""
	}
	s.pushHook(group, t, unit, mode)
	s.release()
}

// EnterUntimed notes a Before callback made while the recorder is off. Any After of the
// same group matches it.
func (r *Recorder) EnterUntimed(group string) {
	s := r.lock(goroutine.ID(), false)
	if s != nil && s.busy() {
		s.pushHook(group, nil, "", 0)
	} else {
		r.untimed.enter(r)
	}
	if s != nil {
		s.release()
	}
}

// untimed counts the open Before callbacks that are on no stack. They lie beneath every
// frame, so they need no place there: an After that finds no match is theirs.
//
// The count serves only to report an After that has no Before. That is not worth a
// shared write in each callback of a program that leaves timing off, so the counting
// stops after a while, and such an After then goes unreported.
type untimed struct {
	open, seen atomic.Int32
	ignored    atomic.Bool // counting has stopped, timing is off, and no stack exists
}

const mostUntimed = 1000

func (u *untimed) enter(r *Recorder) {
	if u.seen.Load() < mostUntimed {
		u.seen.Inc()
		u.open.Inc()
	} else if !r.sealed.Load() {
		r.configMu.Lock()
		defer r.configMu.Unlock()
		u.ignored.Store(!r.sealed.Load() && !r.Enabled())
	}
}

func (u *untimed) leave() bool {
	if u.seen.Load() >= mostUntimed || u.open.Dec() >= 0 {
		return true
	}
	u.open.Inc()
	return false
}

// IgnoresCallbacks returns a switch that is on while they need not be made.
func (r *Recorder) IgnoresCallbacks() *atomic.Bool { return &r.untimed.ignored }

// pushHook opens a scope for a Before callback, or past the limit on depth only counts it.
func (s *stack) pushHook(group string, name *Timer, unit string, mode uint32) {
	if s.excessHooks > 0 || !s.push(&entry{timer: name, flags: scope | hooked, detail: unit, group: group}, nil, mode) {
		s.excessHooks++
	}
}

// answersTo reports whether an After callback may be that of f, which a Before started.
func (f *frame) answersTo(group, name string) bool {
	if f.flags&scope != 0 {
		return f.group == group && (f.name == nil || f.name.answersTo(name))
	}
	t := f.cell.node.Timer
	return t.info.Group == group && t.answersTo(name)
}
