package labels

import (
	"sync/atomic"

	"github.com/passtime/passtime/internal/record/goroutine"
)

// A Life says what became of a span after its labels were made, since a goroutine that it started
// keeps them for ever. Only a dated one says when the span ended.
//
// Making a set takes an allocation, so the runs at one place that start within a millisecond share a
// dated life. That is a tenth of the time between two CPU samples.
type Life struct {
	// The lock of the span's stack guards these three.
	dated bool
	open  int32 // how many spans have it
	began int64 // a tick

	ended atomic.Int64           // by goroutine.Now; 0 while it is open
	input atomic.Pointer[string] // a detail that came after the start
	stale atomic.Pointer[staleLabels]
}

// staleLabels says which labels a goroutine should have had, once another has ended its span.
type staleLabels struct {
	owner           int64
	around, outside *goroutine.Labels // at once, and when it has no span left
}

// An Instant is a reading of the recorder's clock, with the length of a millisecond on that.
type Instant struct{ Tick, Millisecond int64 }

func (l *Life) begin(at *Instant) {
	if at != nil {
		l.dated = true
		l.began = at.Tick
	}
}

// admits reports whether a span that starts now may share the life.
func (l *Life) admits(at *Instant) bool {
	if l.dated != (at != nil) || l.stale.Load() != nil {
		return false
	}
	return at == nil || l.open > 0 || at.Tick-l.began < at.Millisecond
}

func (l *Life) enter() {
	l.open++
	if l.ended.Load() != 0 {
		l.input.Store(nil)
		l.ended.Store(0)
	}
}

// Leave follows the end of a span, once its goroutine has other labels: a later sample with these is taken
// for that of a goroutine left behind. It reports whether a detail given to Describe would be the span's alone.
func (l *Life) Leave(at Instant) bool {
	if !l.dated {
		return false
	}
	l.open--
	if l.open > 0 {
		return false
	}
	l.ended.Store(goroutine.Now())
	return at.Tick-l.began >= at.Millisecond
}

// Describe gives the span a detail after it has ended.
func (l *Life) Describe(detail string) { l.input.Store(&detail) }

// Input returns the detail that came after the start, or "".
func (l *Life) Input() string {
	if late := l.input.Load(); late != nil {
		return *late
	}
	return ""
}

// Ended returns when the span ended, by goroutine.Now, or 0.
func (l *Life) Ended() int64 { return l.ended.Load() }

// Instead returns the labels that the span's goroutine should have had since, if another goroutine ended it.
func (l *Life) Instead() (_ *goroutine.Labels, stale bool) {
	if s := l.stale.Load(); s != nil {
		return s.around, true
	}
	return nil, false
}
