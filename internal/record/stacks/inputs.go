package stacks

import (
	"bytes"
	"cmp"
	stdatomic "sync/atomic"

	"go.uber.org/atomic"

	"github.com/passtime/passtime/internal/snapshot"
)

// An Input is what some runs of a timer worked on.
type Input struct {
	Detail []byte
	Max    int64
	Size   int // of the run that took Max
}

// compare puts the costlier first, as snapshot.Cost does.
func (in *Input) compare(o *Input) int {
	if in.Max != o.Max {
		return cmp.Compare(o.Max, in.Max)
	}
	return bytes.Compare(in.Detail, o.Detail)
}

// candidatesPerInput is how many more inputs than are reported a breakdown keeps when they are
// chosen by CPU time, which comes later from samples.
const candidatesPerInput = 4

// addInput adds a run, or another breakdown's input, to a dirty breakdown.
func (r *breakdown) addInput(in *Input) {
	for i := range r.Inputs {
		own := &r.Inputs[i]
		if len(own.Detail) != len(in.Detail) || string(own.Detail) != string(in.Detail) {
			continue
		}
		if snapshot.Outlasts(in.Max, in.Size, own.Max, own.Size) {
			own.Max = in.Max
			own.Size = in.Size
		}
		r.recent = int32(i)
		if r.recent == r.weakest && len(r.Inputs) >= r.Timer.rec.inputsKept() {
			r.findWeakest()
		}
		return
	}
	at := len(r.Inputs)
	switch {
	case at < r.Timer.rec.inputsKept() && at < cap(r.Inputs):
		r.Inputs = r.Inputs[:at+1] // and its buffer is used again
	case at < r.Timer.rec.inputsKept():
		r.Inputs = append(r.Inputs, Input{})
	case in.compare(&r.Inputs[r.weakest]) < 0:
		at = int(r.weakest)
	default:
		return
	}
	own := &r.Inputs[at]
	*own = Input{append(own.Detail[:0], in.Detail...), in.Max, in.Size}
	r.findWeakest()
}

func (r *Recorder) inputsKept() int { return int(r.inputs.Load()) }

// findWeakest follows a change to the inputs. If there is no room for more, it tells
// every stack what a run must reach.
func (r *breakdown) findWeakest() {
	r.weakest = 0
	for i := range r.Inputs {
		if r.Inputs[i].compare(&r.Inputs[r.weakest]) > 0 {
			r.weakest = int32(i)
		}
	}
	if len(r.Inputs) >= r.Timer.rec.inputsKept() {
		raise(&r.Timer.weakestInput, r.Inputs[r.weakest].Max)
	}
}

// weakestInput returns a cost that a new input of t is known to need. During a drain it
// may be the old interval's, and is not consulted.
func (r *Recorder) weakestInput(t *Timer) int64 {
	if r.draining.Load() {
		return 0
	}
	return t.weakestInput.Load()
}

// ignores reports whether a run is known to change none of the inputs.
// It is too short for them, or its input has just had a longer one.
func (r *breakdown) ignores(input *[]byte, duration int64) bool {
	if duration < r.least {
		return true
	}
	return int(r.recent) < len(r.Inputs) && duration < r.Inputs[r.recent].Max && string(r.Inputs[r.recent].Detail) == string(*input)
}

// noteRun adds an ended run to its timer's inputs and sizes.
func (s *stack) noteRun(f *frame, duration int64, late *ending) {
	r := f.cell.breakdown
	in := Input{Max: duration}
	if f.flags&sized != 0 {
		in.Size = f.size
		r.Sizes.Add(f.size, float64(duration)*r.nanosPerTick)
	}
	weakest := s.rec.weakestInput(r.Timer)
	r.least = weakest
	in.Detail = f.inputText()
	if late != nil && (duration > weakest || weakest == 0) {
		late.timer = r.Timer
		late.max = in.Max
		late.size = in.Size
		late.input = append(s.scratch[:0], in.Detail...)
		s.scratch = nil
	} else if late == nil && len(in.Detail) > 0 && duration >= weakest {
		r.addInput(&in)
	}
}

// passInputOn follows a change to f's detail. That is now the input of the frames above it that took
// theirs from beneath it.
func (s *stack) passInputOn(f *frame) {
	s.shared.forget()
	f.flags |= inputChanged
	for above := f; above != s.top; {
		above = above.next
		if above.flags&scope != 0 {
			continue
		}
		if above.flags&(described|attached) != 0 {
			break
		}
		above.input = &f.detail
		above.flags |= hasInput | inputChanged
	}
	if top := s.top.timed; top.flags&labelled != 0 && s.calledByOwner() {
		s.relabel(top, top)
	}
}

// sharedInputs lets Attach read the input of a span with no lock, as thousands of
// goroutines may at once. The first to need one takes the lock and puts a copy here.
type sharedInputs struct {
	used  atomic.Bool // a frame of the stack has had an input
	slots [3]struct {
		id    stdatomic.Uint64 // of the span; 0 while input is being changed
		input atomic.Pointer[[]byte]
	}
}

func (sh *sharedInputs) use() {
	if !sh.used.Load() {
		sh.used.Store(true)
	}
}

func (sh *sharedInputs) forget() {
	for i := range sh.slots {
		if id := &sh.slots[i].id; id.Load() != 0 {
			id.Store(0)
		}
	}
}

// input returns the span's input, which is never changed, or nil. That of a span that has
// ended is known until its goroutine starts another in its place.
func (sp Span) input() *[]byte {
	s := sp.stack
	id := sp.id &^ idBorrowed
	if !s.shared.used.Load() {
		return nil
	}
	slot := &s.shared.slots[int(sp.node.ID)%len(s.shared.slots)]
	if slot.id.Load() == id {
		if input := slot.input.Load(); slot.id.Load() == id {
			return input
		}
	}
	s.lock()
	defer s.release()
	var input *[]byte
	for f := s.root.next; f != nil && f.id <= id && f.id > f.parent.id; f = f.next {
		if f.flags&scope == 0 && (f.id == id || id&idScope != 0 && f.cell.node == sp.node) {
			input = nil
			if f.flags&hasInput != 0 {
				input = f.input
			}
		}
	}
	if old := slot.input.Load(); input != nil && old != nil && bytes.Equal(*old, *input) {
		input = old
	} else if input != nil {
		input = new(bytes.Clone(*input))
	}
	slot.id.Store(0)
	slot.input.Store(input)
	slot.id.Store(id)
	return input
}

func raise(v *stdatomic.Int64, to int64) {
	for old := v.Load(); to > old && !v.CompareAndSwap(old, to); {
		old = v.Load()
	}
}
