package stacks

import (
	stdatomic "sync/atomic"

	"go.uber.org/atomic"

	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/snapshot"
)

// Info names a timer. A timeline scope's name is a timer with no Group.
type Info struct {
	Group, Name string
	Title       string // the label, before any " #N"
	Instance    int    // that of the first legacy instance to have it, or 0
	CatchAll    bool   // it stands in for the names past the limit
	Builtin     bool   // it is no timer of the program's
}

// A Timer is what spans are started on. Stacks know it by its key.
type Timer struct {
	mode *uint32 // its recorder's
	rec  *Recorder
	key  uint64 // even and not zero; the low bit is for numbered runs
	info Info
	// records holds the best rank since the last drain, for plain runs and for
	// numbered ones. It is never above the truth, and so can filter claims.
	records [2]stdatomic.Int64
	// weakestInput is in the same way what a new input must reach.
	weakestInput stdatomic.Int64
	instance     atomic.Int32
	runs         atomic.Int32 // the last run number given out
}

// InitTimer makes t a new timer. The caller owns the strings and bounds their number.
func (r *Recorder) InitTimer(t *Timer, info Info) {
	t.mode = &r.mode
	t.rec = r
	t.key = uint64(r.timers.Inc()) << 1
	t.info = info
	t.SetInstance(info.Instance)
}

func (r *Recorder) newScope(info Info) *Timer {
	t := new(Timer)
	info.Title = info.Name
	r.InitTimer(t, info)
	return t
}

// Instance returns the number of the legacy instance that has the timer now, or 0.
func (t *Timer) Instance() int { return int(t.instance.Load()) }

// SetInstance passes the timer on to another instance.
func (t *Timer) SetInstance(n int) { t.instance.Store(int32(n)) }

// Info returns the timer's names, which the caller must not change.
func (t *Timer) Info() *Info { return &t.info }

// answersTo reports whether looking name up could have given t.
func (t *Timer) answersTo(name string) bool {
	return t.info.Name == name || t.standsFor(name)
}

func (t *Timer) standsFor(name string) bool {
	return t.info.CatchAll || t.info.Name == clean.Cut(name, t.rec.Limits().NameLength)
}

// Scope returns the timeline's name for name.
func (r *Recorder) Scope(name string) *Timer {
	t, ok := r.scopes.Load(name)
	if !ok {
		defer r.Pause().Resume()
		t = r.addScope(name)
	}
	return t
}

func (r *Recorder) addScope(name string) (t *Timer) {
	cut := r.Keep(&name)
	t, _ = r.scopes.Compute(name, func(t *Timer, ok bool) (_ *Timer, remove bool) {
		if !ok && take(&r.scopeNames, r.Limits().Names) {
			t = r.newScope(Info{Name: name})
		}
		return t, t == nil
	})
	if t == nil {
		t, _ = r.scopes.Load(snapshot.Other)
		r.Problem(LimitNames, t)
	}
	if cut {
		r.Problem(LimitNameLength, t)
	}
	return t
}
