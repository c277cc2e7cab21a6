package diff

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/analyze/timeline"
	"github.com/passtime/passtime/internal/rules"
)

// InputChanges pairs the inputs of two builds by timer and detail.
type InputChanges struct {
	// Figure is the best that every run has. All are times.
	Figure Figure
	// Changes has those that got slower first, then the faster, and then noise.
	Changes []Change
	// More is how many were left out.
	More int
}

// A Figure is one of the times of an input.
type Figure string

// The figures.
const (
	CPU     Figure = "cpu"
	Self    Figure = "self" // from a timeline
	Longest Figure = "max"  // its longest run
)

func (f Figure) of(in *analyze.Input) time.Duration {
	switch {
	case f == CPU:
		return in.CPU
	case f == Self:
		return in.Self
	case in.Count == 1:
		return in.Elapsed
	}
	return in.Max
}

func figureOf(runs []*analyze.Summary, metric rules.Metric) Figure {
	switch {
	case metric == rules.CPU && !slices.ContainsFunc(runs, func(s *analyze.Summary) bool { return !s.InputsHaveCPU() }):
		return CPU
	case !slices.ContainsFunc(runs, func(s *analyze.Summary) bool { return len(s.Details) == 0 }):
		return Self
	}
	return Longest
}

// A listing is what one run says of one timer's inputs.
type listing struct {
	inputs map[string]*analyze.Input
	// complete says that an input which it lacks did not run. Otherwise that is
	// unknown, and is taken to have cost as much as bound.
	complete bool
	bound    time.Duration
}

// listings returns a function that lists a timer's inputs in one run.
func listings(s *analyze.Summary, f Figure) func(timeline.Timer) listing {
	rows, missing, inputsOf := analyze.ByTimer(s.Snapshot.Rows, analyze.TimerOf), s.MissingRuns(), s.KnownInputs()
	return func(timer timeline.Timer) listing {
		row := rows[timer]
		if row == nil { // text has labels for names, so the timer may yet be there
			return listing{complete: missing[timer] == 0 && len(s.Printed) == 0}
		}
		inputs, runs := inputsOf(row).Inputs, int64(0)
		l := listing{inputs: make(map[string]*analyze.Input, len(inputs))}
		for i := range inputs {
			in := &inputs[i]
			if cost := f.of(in); cost > 0 || f == Self && in.Count > 0 {
				l.inputs[in.Detail], l.bound, runs = in, min(cost, cmp.Or(l.bound, cost)), runs+in.Count
			}
		}
		if f == Self {
			l.complete, l.bound = runs >= row.Count && missing[timer] == 0, 0
		}
		return l
	}
}

// compareInputs goes timer by timer, as a build may have millions of pairs.
func compareInputs(sides [2][]*analyze.Summary, c *Comparison, opts Options) *InputChanges {
	out := &InputChanges{Figure: figureOf(slices.Concat(sides[:]...), c.Metric)}
	var (
		list   [2][]func(timeline.Timer) listing
		timers = map[timeline.Timer]bool{}
		known  [2]bool
	)
	for side, runs := range sides {
		for _, s := range runs {
			list[side] = append(list[side], listings(s, out.Figure))
			for i := range s.Snapshot.Rows {
				if r := &s.Snapshot.Rows[i]; opts.matches(r.Name) {
					timers[analyze.TimerOf(r)] = true
				}
			}
		}
	}
	for timer := range timers {
		var runs [2][]listing
		details := map[string]*analyze.Input{}
		for side := range list {
			for _, of := range list[side] {
				l := of(timer)
				runs[side], known[side] = append(runs[side], l), known[side] || len(l.inputs) > 0
				maps.Copy(details, l.inputs)
			}
		}
		s := newSeries(key{group: timer.Group}, timer.Name, c.OldRuns, c.NewRuns)
		for detail := range details {
			if ch := out.Figure.compare(s, runs, detail, c.Tested); !ch.Old.Unknown || !ch.New.Unknown {
				out.Changes = append(out.Changes, ch)
			}
		}
		slices.SortFunc(out.Changes, slowerFirst)
		kept := min(len(out.Changes), opts.Inputs)
		out.Changes, out.More = out.Changes[:kept], out.More+len(out.Changes)-kept
	}
	if !known[0] || !known[1] {
		out.Changes = nil
	}
	return out
}

// compare compares one input, with s for room. It is unknown on a side unless most of
// the runs there know it: one that leads a list now and then was merely preempted.
func (f Figure) compare(s *series, runs [2][]listing, detail string, tested bool) Change {
	var unknown [2]bool
	for side := range runs {
		s.present[side] = false
		known := 0
		for run, l := range runs[side] {
			in, cost, count := l.inputs[detail], l.bound, int64(0)
			if in != nil {
				s.present[side], cost = true, f.of(in)
				if f == Self {
					count = in.Count
				}
			}
			if s.cost[side][run], s.count[side][run] = float64(cost), float64(count); in != nil || l.complete {
				known++
			}
		}
		unknown[side] = 2*known <= len(runs[side])
	}
	s.sort()
	ch := s.compare(rules.Wall, tested, false)
	ch.Detail, ch.Old.Unknown, ch.New.Unknown = detail, unknown[0], unknown[1]
	return ch
}

func slowerFirst(a, b Change) int {
	rank := func(c *Change) (kind int, size int64) {
		switch delta := c.Delta(); {
		case c.Noise, c.Old.Unknown && delta <= 0, c.New.Unknown && delta >= 0:
			return 2, abs(delta)
		case delta > 0:
			return 0, delta
		default:
			return 1, -delta
		}
	}
	kindA, sizeA := rank(&a)
	kindB, sizeB := rank(&b)
	if kindA != kindB || sizeA != sizeB {
		return cmp.Or(cmp.Compare(kindA, kindB), cmp.Compare(sizeB, sizeA))
	}
	return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Detail, b.Detail))
}
