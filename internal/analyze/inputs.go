package analyze

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/analyze/timeline"
	"github.com/passtime/passtime/internal/rules"
	"github.com/passtime/passtime/report"
)

// ShortList is the length of a list of inputs or functions, unless another is asked for.
const ShortList = 10

// Inputs says which inputs the time of a whole build went to.
type Inputs struct {
	// Timers has those with any detail, costliest first.
	Timers []TimerInputs `json:"-"`
	// Overall has the costliest inputs over all timers, first to last.
	Overall []OverallInput `json:"inputs"`
	// ByCPU says that Overall is in CPU time, and not in wall time.
	ByCPU bool `json:"by_cpu,omitempty"`
	// TopFew says that Overall counts only what each timer's top few hold, so its times
	// are lower bounds.
	TopFew bool `json:"top_few,omitempty"`
}

// TimerInputs is the costliest inputs of one timer, first to last.
type TimerInputs struct {
	// Row sums the timer's instances and runs. It has no Label.
	Row    *report.Row
	Inputs []Input
	// TopFew says that the timer is on no timeline, so only the few inputs that its
	// snapshots kept are known.
	TopFew bool
	// Unlisted counts the runs that a snapshot has and the timeline does not list, if it
	// lists any. They were too short or too many to keep, or had no detail.
	Unlisted int64
}

// An Input is what one timer spent on one detail. A figure that is unknown is 0.
type Input struct {
	Detail string
	// These are those of a [timeline.Detail].
	Count         int64
	Self, Elapsed time.Duration
	// These are those of a [report.Input].
	Max, CPU time.Duration
	Size     int
}

// An OverallInput is what all timers spent on one detail, with no instant counted twice.
type OverallInput struct {
	Detail string        `json:"detail"`
	Time   time.Duration `json:"time_ns"`
	// Timer is the one that has the largest Part of that time.
	timeline.Timer
	Part time.Duration `json:"part_ns"`
}

// Inputs returns the first [Summary.Shown] inputs of each timer and of all, from the
// timelines where there are any, and otherwise from the snapshot. Inputs have no
// allocation, so by that metric only the timers are ranked.
func (s *Summary) Inputs() *Inputs {
	if s.inputs == nil {
		s.inputs = s.FirstInputs(cmp.Or(s.Shown, ShortList))
	}
	return s.inputs
}

// FirstInputs is Inputs for lists of length n.
func (s *Summary) FirstInputs(n int) *Inputs {
	all := &Inputs{ByCPU: s.Ranking() != rules.Wall && s.InputsHaveCPU()}
	inputsOf, sums := s.KnownInputs(), overall{}
	for _, r := range s.Timers() {
		t := inputsOf(r)
		if len(t.Inputs) == 0 {
			continue
		}
		for i := range t.Inputs {
			sums.add(r, &t.Inputs[i], all.ByCPU)
		}
		t.Inputs = first(t.Inputs, n, func(a, b Input) int {
			if all.ByCPU && a.CPU != b.CPU {
				return cmp.Compare(b.CPU, a.CPU)
			}
			return cmp.Or(cmp.Compare(max(b.Elapsed, b.Max), max(a.Elapsed, a.Max)), cmp.Compare(b.Self, a.Self), cmp.Compare(a.Detail, b.Detail))
		})
		all.Timers, all.TopFew = append(all.Timers, t), all.TopFew || t.TopFew || t.Unlisted > 0 || all.ByCPU
	}
	all.Overall = sums.first(n)
	return all
}

// InputsHaveCPU reports whether the snapshot has the CPU time of any input.
func (s *Summary) InputsHaveCPU() bool {
	return slices.ContainsFunc(s.Snapshot.Inputs, func(in report.Input) bool { return in.CPU > 0 })
}

// KnownInputs returns a function that gives all the known inputs of one of the
// [Summary.Timers], in no order.
func (s *Summary) KnownInputs() func(*report.Row) TimerInputs {
	details, kept := map[timeline.Timer][]timeline.Detail{}, map[timeline.Timer][]report.Input{}
	for own := range runsOf(s.Details, detailTimer) {
		details[own[0].Timer] = own
	}
	for _, in := range s.Snapshot.Inputs {
		timer := timeline.Timer{Group: in.Group, Name: in.Name}
		kept[timer] = append(kept[timer], in)
	}
	return func(r *report.Row) TimerInputs {
		timer := TimerOf(r)
		t := TimerInputs{Row: r, Inputs: join(r, details[timer], kept[timer]), TopFew: len(details[timer]) == 0}
		if !t.TopFew && len(kept[timer]) > 0 {
			t.Unlisted = r.Count
			for _, d := range details[timer] {
				t.Unlisted = max(0, t.Unlisted-d.Count)
			}
		}
		return t
	}
}

// Timers returns a row for each timer, over all its instances and runs, costliest first.
func (s *Summary) Timers() []*report.Row {
	by := s.Ranking()
	return slices.SortedFunc(maps.Values(ByTimer(s.Snapshot.Rows, TimerOf)), func(a, b *report.Row) int {
		return cmp.Or(cmp.Compare(OfRow(b).Cost(by), OfRow(a).Cost(by)), cmp.Compare(b.Self, a.Self), TimerOf(a).Compare(TimerOf(b)))
	})
}

// join returns all that is known of a timer's inputs.
func join(r *report.Row, details []timeline.Detail, kept []report.Input) []Input {
	if len(details)+len(kept) == 0 && r.Slowest != "" { // all that an older snapshot has
		return []Input{{Detail: r.Slowest, Max: r.Max}}
	}
	inputs, index := make([]Input, 0, len(details)+len(kept)), map[string]int{}
	for _, k := range kept {
		at, ok := index[k.Detail]
		if !ok {
			at, index[k.Detail], inputs = len(inputs), len(inputs), append(inputs, Input{Detail: k.Detail})
		}
		in := &inputs[at]
		if in.CPU += k.CPU; k.Max >= in.Max {
			in.Max, in.Size = k.Max, k.Size
		}
	}
	for _, d := range details {
		at, ok := index[d.Detail]
		if !ok {
			at, inputs = len(inputs), append(inputs, Input{Detail: d.Detail})
		}
		inputs[at].Count, inputs[at].Self, inputs[at].Elapsed = d.Count, d.Self, d.Elapsed
	}
	return inputs
}

// first sorts items, and returns a copy of the first n.
func first[T any](items []T, n int, compare func(a, b T) int) []T {
	slices.SortFunc(items, compare)
	return slices.Clone(items[:min(n, len(items))])
}

// An overall adds up inputs by their detail.
type overall map[string]*overallSum

type overallSum struct {
	OverallInput
	// apart sums the times that cannot overlap.
	apart time.Duration
}

func (o overall) add(r *report.Row, in *Input, byCPU bool) {
	sum := o[in.Detail]
	if sum == nil {
		sum = &overallSum{OverallInput: OverallInput{Detail: in.Detail}}
		o[in.Detail] = sum
	}
	part, own := in.Self, true
	if byCPU {
		part = in.CPU
	} else if in.Count == 0 && in.Self == 0 {
		// A whole run holds those of the timers beneath it, if there are any.
		part, own = in.Max, r.Total == r.Self && r.Wait == 0
	}
	if own {
		sum.apart += part
	}
	if part > sum.Part {
		sum.Timer, sum.Part = TimerOf(r), part
	}
	sum.Time = max(sum.apart, sum.Part)
}

func (o overall) first(n int) []OverallInput {
	var inputs []OverallInput
	for _, sum := range o {
		if sum.Time > 0 {
			inputs = append(inputs, sum.OverallInput)
		}
	}
	return first(inputs, n, func(a, b OverallInput) int {
		return cmp.Or(cmp.Compare(b.Time, a.Time), cmp.Compare(a.Detail, b.Detail))
	})
}

// EachDetail calls respell with every detail that a writer may show.
func (s *Summary) EachDetail(respell func(*string)) {
	for i := range s.Details {
		respell(&s.Details[i].Detail)
	}
	for i := range s.Snapshot.Rows {
		respell(&s.Snapshot.Rows[i].Slowest)
	}
	for i := range s.Snapshot.Inputs {
		respell(&s.Snapshot.Inputs[i].Detail)
	}
	for _, p := range s.Snapshot.Processes {
		for i := range p.Events {
			respell(&p.Events[i].Detail)
		}
	}
	if s.inputs == nil {
		return
	}
	for _, t := range s.inputs.Timers {
		for i := range t.Inputs {
			respell(&t.Inputs[i].Detail)
		}
	}
	for i := range s.inputs.Overall {
		respell(&s.inputs.Overall[i].Detail)
	}
}
