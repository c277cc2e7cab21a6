package analyze

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/analyze/timeline"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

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
	// ByGroup has Overall for the timers of each group alone.
	ByGroup map[string][]OverallInput `json:"-"`
	// Known is how many inputs there were to choose from, in each group and under "" in all.
	Known map[string]int `json:"-"`
}

// TimerInputs is the costliest inputs of one timer, first to last.
type TimerInputs struct {
	// Row sums the timer's instances and runs.
	Row    *snapshot.Row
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
	// Open is the age of a run on it that has not ended.
	Open time.Duration
}

// overdue returns Open if that is longer than any run of the timer that ended.
func (in *Input) overdue(r *snapshot.Row) time.Duration {
	if in.Open > r.Longest.Length {
		return in.Open
	}
	return 0
}

// An OverallInput is what all timers spent on one detail, with no instant counted twice.
type OverallInput struct {
	Detail string `json:"detail"`
	// Whole is its cost with all that ran inside it, as the headers that a header includes do. It is the larger of
	// Time and the most that one timer's runs on it took, since those of two timers may overlap. It is 0 by CPU time.
	Whole time.Duration `json:"whole_ns,omitempty"`
	// Time sums what is its own.
	Time time.Duration `json:"time_ns"`
	// Key is of the timer that has the largest Part of that time.
	snapshot.Key
	Part time.Duration `json:"part_ns"`
}

// Inputs returns the first [Summary.Shown] inputs of each timer and of all, from the
// timelines where there are any, and otherwise from the snapshot. Inputs have no
// allocation, so by that metric only the timers are ranked.
func (s *Summary) Inputs() *Inputs {
	if s.inputs == nil {
		s.inputs = s.FirstInputs(cmp.Or(s.Shown, snapshot.DefaultCosts))
	}
	return s.inputs
}

// FirstInputs is Inputs for lists of length n.
func (s *Summary) FirstInputs(n int) *Inputs {
	all := &Inputs{ByCPU: s.Ranking() != snapshot.Wall && s.InputsHaveCPU()}
	inputsOf := s.KnownInputs()
	sums := overall{}
	waiting := waitingTimers(s.Snapshot.Rows)
	groups := map[string]overall{}
	several := slices.ContainsFunc(s.Snapshot.Rows, func(r report.Row) bool { return r.Group != s.Snapshot.Rows[0].Group })
	for _, r := range s.Timers() {
		t := inputsOf(r)
		if len(t.Inputs) == 0 {
			continue
		}
		if several && groups[r.Group] == nil {
			groups[r.Group] = overall{}
		}
		for i := range t.Inputs {
			sums.add(r, &t.Inputs[i], all.ByCPU, waiting[r.Key])
			if several {
				groups[r.Group].add(r, &t.Inputs[i], all.ByCPU, waiting[r.Key])
			}
		}
		t.Inputs = first(t.Inputs, n, func(a, b Input) int {
			if hung := cmp.Compare(b.overdue(r), a.overdue(r)); hung != 0 {
				return hung
			}
			if all.ByCPU && a.CPU != b.CPU {
				return cmp.Compare(b.CPU, a.CPU)
			}
			return cmp.Or(cmp.Compare(max(b.Elapsed, b.Max), max(a.Elapsed, a.Max)),
				cmp.Compare(b.Self, a.Self), cmp.Compare(a.Detail, b.Detail))
		})
		all.Timers = append(all.Timers, t)
		all.TopFew = all.TopFew || t.TopFew || t.Unlisted > 0 || all.ByCPU
	}
	all.ByGroup = map[string][]OverallInput{}
	all.Known = map[string]int{}
	all.Overall, all.Known[""] = sums.first(n)
	for group, own := range groups {
		all.ByGroup[group], all.Known[group] = own.first(n)
	}
	for group := range all.Known {
		if !all.ByCPU {
			all.Known[group] = max(all.Known[group], s.known[group])
		}
	}
	return all
}

// Nested reports whether the whole cost of any of the overall inputs is more than its own.
func Nested(inputs []OverallInput) bool {
	return slices.ContainsFunc(inputs, func(in OverallInput) bool { return in.Whole > in.Time })
}

// InputsHaveCPU reports whether the snapshot has the CPU time of any input.
func (s *Summary) InputsHaveCPU() bool {
	return slices.ContainsFunc(s.Snapshot.Inputs, func(in report.Input) bool { return in.CPU > 0 })
}

// KnownInputs returns a function that gives all the known inputs of one of the
// [Summary.Timers], in no order.
func (s *Summary) KnownInputs() func(*snapshot.Row) TimerInputs {
	details := map[snapshot.Key][]timeline.Detail{}
	kept := snapshot.Lists{}
	open := snapshot.Lists{}
	for own := range runsOf(s.Details, detailTimer) {
		details[own[0].Key] = own
	}
	for _, in := range s.Snapshot.Inputs {
		kept.Add(snapshot.Key{Group: in.Group, Name: in.Name}, snapshot.Cost{Name: in.Detail, CPU: in.CPU, Max: in.Max, Size: in.Size})
	}
	for _, p := range s.Snapshot.Processes {
		for o, input := range OpenInputs(p.Open) {
			if input != "" {
				open.Add(snapshot.Key{Group: o.Group, Name: o.Name}, snapshot.Cost{Name: input, Max: o.Age})
			}
		}
	}
	return func(r *snapshot.Row) TimerInputs {
		timer := r.Key
		inputs := join(r, details[timer], kept.First(timer, snapshot.Unbounded, ""), open.First(timer, snapshot.Unbounded, ""))
		t := TimerInputs{Row: r, Inputs: inputs, TopFew: len(details[timer]) == 0}
		if !t.TopFew && kept[timer] != nil {
			t.Unlisted = r.Sums[snapshot.Count]
			for _, d := range details[timer] {
				t.Unlisted = max(0, t.Unlisted-d.Count)
			}
		}
		return t
	}
}

// OpenInputs yields each open span with its input, which may be that of a span around it.
func OpenInputs(open []report.OpenSpan) iter.Seq2[*report.OpenSpan, string] {
	return func(yield func(*report.OpenSpan, string) bool) {
		var input string
		for i := range open {
			o := &open[i]
			input = snapshot.OpenInput(input, o.Detail, o.Input, o.Depth == 0 || o.Attached)
			if !yield(o, input) {
				return
			}
		}
	}
}

// Timers returns a row for each timer, over all its instances and runs, costliest first.
func (s *Summary) Timers() (timers []*snapshot.Row) {
	sums := Describe(s.Snapshot.Rows).SumRuns(snapshot.ByName)
	for i := range sums {
		timers = append(timers, &sums[i])
	}
	by := s.Ranking()
	slices.SortFunc(timers, func(a, b *snapshot.Row) int {
		byCost := cmp.Compare(b.Sums.Cost(by), a.Sums.Cost(by))
		return cmp.Or(byCost, cmp.Compare(b.Sums[snapshot.Self], a.Sums[snapshot.Self]), a.Compare(b.Key))
	})
	return timers
}

// join returns all that is known of a timer's inputs.
func join(r *snapshot.Row, details []timeline.Detail, kept, open []snapshot.Cost) []Input {
	if len(details)+len(kept) == 0 && r.Longest.Detail != "" { // all that an older snapshot has
		kept = []snapshot.Cost{{Name: r.Longest.Detail, Max: r.Longest.Length}}
	}
	inputs := make([]Input, 0, len(details)+len(kept))
	index := map[string]int{}
	for _, k := range kept {
		index[k.Name] = len(inputs)
		inputs = append(inputs, Input{Detail: k.Name, Max: k.Max, CPU: k.CPU, Size: k.Size})
	}
	for _, o := range open {
		if _, ok := index[o.Name]; !ok {
			index[o.Name] = len(inputs)
			inputs = append(inputs, Input{Detail: o.Name})
		}
		inputs[index[o.Name]].Open = o.Max
	}
	for _, d := range details {
		at, ok := index[d.Detail]
		if !ok {
			at = len(inputs)
			inputs = append(inputs, Input{Detail: d.Detail})
		}
		inputs[at].Count = d.Count
		inputs[at].Self = d.Self
		inputs[at].Elapsed = d.Elapsed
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

// waitingTimers returns those whose runs have waits in them, so that a run's length is not its cost.
func waitingTimers(rows []report.Row) map[snapshot.Key]bool {
	waiting := map[snapshot.Key]bool{}
	for i := range rows {
		if r := &rows[i]; r.Wait > 0 {
			waiting[snapshot.Key{Group: r.Group, Name: r.Name}] = true
		}
	}
	return waiting
}

func (o overall) add(r *snapshot.Row, in *Input, byCPU, waits bool) {
	sum := o[in.Detail]
	if sum == nil {
		sum = &overallSum{OverallInput: OverallInput{Detail: in.Detail}}
		o[in.Detail] = sum
	}
	part := in.Self
	own := true
	if byCPU {
		part = in.CPU
	} else if in.Count == 0 && in.Self == 0 {
		// A whole run holds those of the timers beneath it, if there are any.
		part = in.Max
		own = r.Sums[snapshot.Total] == r.Sums[snapshot.Self] && r.Sums[snapshot.Wait] == 0
	}
	if own {
		sum.apart += part
	}
	if part > sum.Part || sum.Name == "" {
		sum.Key = r.Key
		sum.Part = part
	}
	sum.Time = max(sum.apart, sum.Part)
	if byCPU {
		return
	}
	sum.Whole = max(sum.Whole, sum.Time)
	if !waits {
		sum.Whole = max(sum.Whole, in.Elapsed)
	}
}

func (o overall) first(n int) (_ []OverallInput, known int) {
	var inputs []OverallInput
	for _, sum := range o {
		if max(sum.Whole, sum.Time) > 0 {
			inputs = append(inputs, sum.OverallInput)
		}
	}
	return first(inputs, n, func(a, b OverallInput) int {
		return cmp.Or(cmp.Compare(b.Whole, a.Whole), cmp.Compare(b.Time, a.Time), cmp.Compare(a.Detail, b.Detail))
	}), len(inputs)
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
	for _, own := range s.inputs.ByGroup {
		for i := range own {
			respell(&own[i].Detail)
		}
	}
}
