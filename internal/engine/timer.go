package engine

import (
	"strings"
	"sync/atomic"

	"github.com/passtime/passtime/internal/text"
	"github.com/passtime/passtime/report"
)

// Info names a timer. A timeline scope's name is a timer with no Group.
type Info struct {
	Group, Name string
	Title       string // the label, before any " #N"
	Instance    int
	Manager     bool // its name is that of a pass that only runs other passes
	CatchAll    bool // it stands in for the names past the limit
}

// A Timer is what spans are started on. Stacks know it by its key.
type Timer struct {
	e    *Engine
	key  uint32 // even and not zero; the low bit is for numbered runs
	info Info
	// bars holds the best score since the last drain, for plain runs and for
	// numbered ones. It is never above the truth, and so can filter claims.
	bars [2]atomic.Int64
	runs atomic.Int64 // the last run number given out
}

// NewTimer returns a new timer. The caller owns the strings and bounds their number.
func (e *Engine) NewTimer(info Info) *Timer {
	return &Timer{e: e, key: uint32(e.timers.Add(1)) << 1, info: info}
}

// Info returns the timer's names, which the caller must not change.
func (t *Timer) Info() *Info { return &t.info }

// answersTo reports whether looking name up could have given t.
func (t *Timer) answersTo(name string) bool {
	return t.info.Name == name || t.info.CatchAll || t.info.Name == text.Cut(name, t.e.Limits().NameLength)
}

// scope returns the timeline's name for name.
func (e *Engine) scope(name string) *Timer {
	if t, ok := e.scopes.Load(name); ok {
		return t
	}
	limits := e.Limits()
	if len(name) > limits.NameLength {
		t := e.scope(text.Cut(name, limits.NameLength))
		e.Problem(report.LimitNameLength, t)
		return t
	}
	if !take(&e.scopeNames, limits.Names) {
		t := e.scope(Other)
		e.Problem(report.LimitNames, t)
		return t
	}
	name = strings.Clone(name)
	t, lost := e.scopes.LoadOrStore(name, e.NewTimer(Info{Name: name, Title: name}))
	if lost {
		e.scopeNames.Add(-1)
	}
	return t
}
