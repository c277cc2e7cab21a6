package stacks

import (
	"math"
	"strings"
)

// A Run is the identity of a numbered run. It is immutable. The chain of parents
// lets work be added to every enclosing run's Total, even after those have ended
// and been drained.
type Run struct {
	Parent *Run
	Timer  *Timer
	Number int32
	Depth  int32
}

// An EndedRun is the last of a run's time. It is small, as there are millions.
type EndedRun struct {
	Run            *Run
	Self, Duration int64
	Detail         string
	Extra          *Tally // the other times, or nil if they are all zero
}

// Tally returns all its times.
func (r *EndedRun) Tally() Tally {
	t := Tally{Count: 1, Self: r.Self, Elapsed: r.Duration}
	if r.Extra != nil {
		t.add(r.Extra)
	}
	return t
}

const mostSiblings = 16

// newRun numbers a run of t, or returns nil past the limit. The depth is
// bounded too, since a chain of Attach calls has no stack to bound it.
func (s *stack) newRun(t *Timer, parent *Run) *Run {
	var depth int32
	if parent != nil {
		depth = parent.Depth + 1
	}
	// Half the range leaves room for the starts that race past this check.
	if limits := s.rec.Limits(); int(depth) >= limits.Depth || t.runs.Load() >= math.MaxInt32/2 || !take(&s.rec.runs, limits.Runs) {
		s.problem(LimitRuns, t)
		return nil
	}
	// Only runs with one parent share an allocation. Others would keep each other's
	// parents alive, and those theirs, without end.
	if n := len(s.siblings); n == 0 || s.siblings[0].Parent != parent {
		s.siblings = make([]Run, 0, 1)
	} else if n == cap(s.siblings) {
		s.siblings = make([]Run, 0, min(2*n, mostSiblings))
	}
	s.siblings = append(s.siblings, Run{Parent: parent, Timer: t, Number: t.runs.Inc(), Depth: depth})
	return &s.siblings[len(s.siblings)-1]
}

// addToRun gives f's run the time that f has gathered.
func (s *stack) addToRun(f *frame) {
	t := Tally{Beneath: f.self}
	if f.flags&numbered != 0 {
		t = f.gathered()
	}
	s.addPart(f.run, &t)
}

// endInRun is addToRun for a frame that ends. If it is the run itself, that is logged.
func (s *stack) endInRun(f *frame, duration int64, late *ending) {
	if f.flags&(numbered|attached) != numbered {
		s.addToRun(f)
		return
	}
	r := EndedRun{Run: f.run, Self: f.self, Duration: duration}
	if f.wait != 0 {
		r.Extra = new(f.gathered())
		r.Extra.Self = 0
	}
	if late != nil {
		late.run = r
	} else {
		s.runs.add(r, f.ownDetail())
	}
}

// addPart adds a run's time from Attach, from before it ended, or from beneath it.
func (st *store) addPart(r *Run, t *Tally) {
	if st.parts == nil {
		st.parts = map[*Run]*Tally{}
	}
	if st.parts[r] == nil {
		st.parts[r] = new(Tally)
	}
	st.parts[r].add(t)
}

const chunkLen = 512

// A runLog grows in chunks, so that it is never copied whole and never holds much
// more memory than it uses.
type runLog struct {
	full [][]EndedRun
	tail []EndedRun
	text *arena
}

func (l *runLog) add(r EndedRun, detail []byte) {
	if len(detail) > 0 {
		if l.text == nil {
			l.text = new(arena)
		}
		r.Detail = l.text.keep(detail)
	}
	if len(l.tail) == cap(l.tail) && len(l.tail) >= chunkLen {
		l.full = append(l.full, l.tail)
		l.tail = make([]EndedRun, 0, chunkLen)
	}
	l.tail = append(l.tail, r)
}

func (l *runLog) moveTo(to *runLog) {
	if len(l.tail) == 0 {
		return
	}
	to.full = append(to.full, l.full...)
	l.full = nil
	for _, r := range l.tail {
		to.add(r, nil)
	}
	clear(l.tail)
	l.tail = l.tail[:0]
}

// An arena copies many small strings into few allocations.
type arena struct {
	chunk strings.Builder
	last  string // pass after pass works on the same unit
}

func (a *arena) keep(b []byte) string {
	if string(b) == a.last {
		return a.last
	}
	if size := a.chunk.Cap(); size-a.chunk.Len() < len(b) {
		a.chunk.Reset()
		a.chunk.Grow(max(min(2*size, 16<<10), 128, len(b)))
	}
	from := a.chunk.Len()
	a.chunk.Write(b)
	a.last = a.chunk.String()[from:]
	return a.last
}
