package engine

import (
	"math"

	"github.com/passtime/passtime/report"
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
	Extra          *RunExtra // nil if all zero
}

// RunExtra holds the times that most runs don't have.
type RunExtra struct{ Wait, CPU, System int64 }

// A RunPart is a run's time from Attach, from before it ended, or from the
// spans beneath it that have no number.
type RunPart struct {
	Self, Beneath int64
	RunExtra
}

// newRun numbers a run of t, or returns nil past the limit. The depth is
// bounded too, since a chain of Attach calls has no stack to bound it.
func (t *Timer) newRun(parent *Run, limits *Limits) *Run {
	var depth int32
	if parent != nil {
		depth = parent.Depth + 1
	}
	// Half the range leaves room for the starts that race past this check.
	if int(depth) >= limits.Depth || t.runs.Load() >= math.MaxInt32/2 || !take(&t.e.runs, limits.Runs) {
		t.e.Problem(report.LimitRuns, t)
		return nil
	}
	return &Run{Parent: parent, Timer: t, Number: int32(t.runs.Add(1)), Depth: depth}
}

func (f *frame) extra() RunExtra {
	if f.flags&metered == 0 {
		return RunExtra{Wait: f.wait}
	}
	return RunExtra{f.wait, f.cpu, f.system}
}

func (s *stack) endRun(f *frame, late *ending) {
	r := EndedRun{Run: f.run, Self: f.self, Duration: s.last - f.start}
	if extra := f.extra(); extra != (RunExtra{}) {
		r.Extra = new(extra)
	}
	if late != nil {
		late.run = r
		return
	}
	r.Detail = s.sink.text.keep(f.detail)
	s.sink.runs.add(r)
}

// addToRun gives the frame's run, if it has one, the time gathered so far.
func (s *stack) addToRun(f *frame) {
	switch {
	case f.flags&numbered != 0:
		s.sink.addPart(f.run, RunPart{Self: f.self, RunExtra: f.extra()})
	case f.flags&inRun != 0:
		s.sink.addPart(f.run, RunPart{Beneath: f.self})
	}
}

func (k *sink) addPart(r *Run, p RunPart) {
	if k.parts == nil {
		k.parts = map[*Run]RunPart{}
	}
	old := k.parts[r]
	k.parts[r] = RunPart{old.Self + p.Self, old.Beneath + p.Beneath, RunExtra{old.Wait + p.Wait, old.CPU + p.CPU, old.System + p.System}}
}
