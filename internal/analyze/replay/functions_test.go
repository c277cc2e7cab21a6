package replay

import (
	"slices"
	"strings"
	"testing"

	"github.com/passtime/passtime/internal/analyze/schedule"
)

// in gives a task its call stacks, each outermost first. A function whose name has a dot is a library's.
func (r *run) in(id TaskID, evidence Evidence, stacks ...string) TaskID {
	if r.Calls == nil {
		r.Calls = new(Calls)
	}
	c := r.Calls
	from := len(c.Stacks)
	for _, stack := range stacks {
		frame := int32(None)
		for name := range strings.FieldsSeq(stack) {
			at := slices.IndexFunc(c.Functions, func(f schedule.Function) bool { return f.Name == name })
			if at < 0 {
				at = len(c.Functions)
				c.Functions = append(c.Functions, schedule.Function{Name: name})
			}
			if !strings.Contains(name, ".") {
				c.Functions[at].Source = "main.go:1"
			}
			c.Frames = append(c.Frames, Frame{int32(at), frame})
			frame = int32(len(c.Frames) - 1)
		}
		c.Stacks = append(c.Stacks, frame)
	}
	c.Mixes = append(c.Mixes, Mix{int32(from), int32(len(c.Stacks)), evidence})
	c.MixOf = append(c.MixOf, int32(len(c.Mixes)-1))
	return id
}

func TestSavingsOfFunctions(t *testing.T) {
	times := func(n int, stack string) []string { return slices.Repeat([]string{stack}, n) }
	r := newRun(2)
	load := r.in(r.add(Pause, "main", 0, 100), Blocked, "main load os.Read")
	checks := slices.Concat(times(16, "check walk walk sort.Sort"), times(4, "check rare"))
	long := r.in(r.work("worker", 100, 300, load), Sampled, checks...)
	short := r.in(r.work("worker", 100, 240, load), Sampled, times(14, "lint")...)
	stretched := r.in(r.work("main", 300, 700, short, long), Sampled, times(5, "main emit")...)
	s := r.Analyze(stretched)

	got := map[string]string{}
	for _, f := range s.Functions {
		got[f.Name] = f.SavingText()
		if f.Name == "walk" && (f.Time != 160*ms || f.Self != f.Time || f.Caller != "check") {
			t.Errorf("recursion and libraries count once, for the caller, but got %+v", f)
		}
	}
	for name, want := range map[string]string{
		"load": "50.0ms", "os.Read": "50.0ms", // a pause needs no samples
		"check": "60.0ms", "walk": "60.0ms", "lint": "0", // then the other worker decides
		"rare": "?", "emit": "?", // too few samples, and too few for its time
	} {
		if got[name] != want {
			t.Errorf("%s saves %q, want %s", name, got[name], want)
		}
	}
}
