package diff

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/snapshot"
)

// InputChanges pairs the inputs of two builds by timer and detail, or their functions by name.
type InputChanges struct {
	// Figure is the best that every run has.
	Figure    Figure
	Functions bool
	// Changes has those that got slower first, then the faster, and then noise.
	Changes []Change
	// More is how many were left out.
	More int
}

// A Figure is one of the costs of an input or a function.
type Figure string

// The figures.
const (
	CPU       Figure = "cpu"
	Self      Figure = "self" // from a timeline
	Longest   Figure = "max"  // its longest run
	Allocated Figure = "alloc"
	Peak      Figure = "peak"
	// Own is the time in a function of the program's own, with its sleeps, its I/O and the libraries that
	// it calls. It comes from the schedule, and so is of the whole run and no one timer.
	Own Figure = "time"
	// within is Own with all that the function calls.
	within Figure = "within"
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

func figureOf(runs []*analyze.Summary, metric snapshot.Metric) Figure {
	switch {
	case metric == snapshot.CPU && !slices.ContainsFunc(runs, func(s *analyze.Summary) bool { return !s.InputsHaveCPU() }):
		return CPU
	case !slices.ContainsFunc(runs, func(s *analyze.Summary) bool { return len(s.Details) == 0 }):
		return Self
	}
	return Longest
}

func functionFigure(metric snapshot.Metric) Figure {
	return cmp.Or(map[snapshot.Metric]Figure{snapshot.Memory: Allocated, snapshot.PeakMemory: Peak}[metric], CPU)
}

// A listing is what one run says of one timer's inputs.
type listing struct {
	inputs map[string]listed
	// complete says that an input which it lacks did not run. Otherwise that is
	// unknown, and is taken to have cost as much as bound. If bounded is set, it cost no more.
	complete, bounded bool
	bound             int64
}

type listed struct{ cost, count int64 }

// rank completes the listing of a timer that keeps the first limit by this figure.
func (l *listing) rank(limit int) {
	costs := make([]int64, 0, len(l.inputs))
	for _, in := range l.inputs {
		costs = append(costs, in.cost)
	}
	slices.Sort(costs)
	l.bounded = true
	l.bound = 0
	if len(costs) >= limit {
		l.bound = costs[len(costs)-limit]
	}
}

// listings returns a function that lists a timer's inputs in one run.
func listings(s *analyze.Summary, f Figure) func(snapshot.Key) listing {
	rows := map[snapshot.Key]*snapshot.Row{}
	for _, r := range s.Timers() {
		rows[r.Key] = r
	}
	missing := s.MissingRuns()
	inputsOf := s.KnownInputs()
	ranked := len(s.Snapshot.Inputs) > 0 && (f == CPU) == s.InputsHaveCPU()
	return func(timer snapshot.Key) listing {
		row := rows[timer]
		if row == nil { // text has labels for names, so the timer may yet be there
			return listing{complete: missing[timer] == 0 && len(s.Printed) == 0}
		}
		inputs := inputsOf(row).Inputs
		runs := int64(0)
		l := listing{inputs: make(map[string]listed, len(inputs))}
		for i := range inputs {
			in := &inputs[i]
			cost := int64(f.of(in))
			if cost > 0 || f == Self && in.Count > 0 {
				l.inputs[in.Detail] = listed{cost: cost}
				l.bound = min(cost, cmp.Or(l.bound, cost))
			}
			if f == Self && in.Count > 0 {
				l.inputs[in.Detail] = listed{cost, in.Count}
				runs += in.Count
			}
		}
		if f == Self {
			l.complete = runs >= row.Sums[snapshot.Count] && missing[timer] == 0
			l.bound = 0
		} else if ranked && len(l.inputs) > 0 {
			l.rank(cmp.Or(s.Snapshot.InputLimit, snapshot.DefaultCosts))
		}
		return l
	}
}

// functionListings is listings for functions.
func functionListings(s *analyze.Summary, f Figure) func(snapshot.Key) listing {
	lists := s.KnownFunctions()
	return func(timer snapshot.Key) listing {
		l := listing{inputs: map[string]listed{}}
		for _, c := range lists.First(timer, snapshot.Unbounded, "") {
			if cost := map[Figure]int64{CPU: int64(c.CPU), Allocated: c.Allocated, Peak: c.Peak}[f]; cost > 0 {
				l.inputs[c.Name] = listed{cost: cost}
			}
		}
		l.rank(cmp.Or(s.Snapshot.InputLimit, snapshot.DefaultCosts))
		l.complete = l.bound == 0
		return l
	}
}

// ownListings is listings for the functions of a schedule. It leaves out those under a hundredth of the run.
func ownListings(s *analyze.Summary, f Figure) func(snapshot.Key) listing {
	l := listing{inputs: map[string]listed{}, bounded: true, bound: int64(s.Schedule.Elapsed / 100)}
	for _, function := range s.Schedule.Functions {
		cost := function.Self
		if f == within {
			cost = function.Time
		}
		if function.IsOwn() {
			l.inputs[function.Name] = listed{cost: int64(cost)}
		}
	}
	return func(snapshot.Key) listing { return l }
}

// withOwnFunctions narrows a comparison to the runs that know their functions, or to such pairs of runs.
// On a busy machine a run may get too few samples for that.
func (c Comparison) withOwnFunctions(all [2][]*analyze.Summary, allPer divisors) (
	_ *Comparison, sides [2][]*analyze.Summary, per divisors,
) {
	knows := func(s *analyze.Summary) bool {
		return s.Schedule != nil && slices.ContainsFunc(s.Schedule.Functions, func(f schedule.Function) bool { return f.IsOwn() })
	}
	for side, runs := range all {
		for run, s := range runs {
			if knows(s) && (c.Design == Unpaired || knows(all[1-side][run])) {
				sides[side] = append(sides[side], s)
				per[side] = append(per[side], allPer.of(side, run))
			}
		}
	}
	c.OldRuns = len(sides[0])
	c.NewRuns = len(sides[1])
	if c.Tested && !c.testable(c.OldRuns, c.NewRuns) {
		c.OldRuns = 0 // rather than take noise for change
	}
	return &c, sides, per
}

// A query asks for the first few changes, by one figure, among the inputs or functions of some timers.
type query struct {
	figure    Figure
	functions bool
	matches   func(timer snapshot.Key) bool
	limit     int
}

// compareInputs goes timer by timer, as a build may have millions of pairs.
func (c *Comparison) compareInputs(sides [2][]*analyze.Summary, q query, per divisors) *InputChanges {
	out := &InputChanges{Figure: q.figure, Functions: q.functions}
	listingsOf := listings
	metric := snapshot.Wall
	if q.functions {
		listingsOf = functionListings
		if c.Metric.InBytes() {
			metric = c.Metric
		}
	}
	isOfRun := q.figure == Own || q.figure == within
	if isOfRun {
		listingsOf = ownListings
		if c, sides, per = c.withOwnFunctions(sides, per); min(c.OldRuns, c.NewRuns) == 0 {
			return out
		}
	}
	var (
		list   [2][]func(snapshot.Key) listing
		timers = map[snapshot.Key]bool{} // whether each is built in
		known  [2]bool
	)
	for side, runs := range sides {
		for _, s := range runs {
			list[side] = append(list[side], listingsOf(s, out.Figure))
			for i := range s.Snapshot.Rows {
				if r := &s.Snapshot.Rows[i]; q.matches(analyze.TimerOf(r)) {
					timers[analyze.TimerOf(r)] = r.Builtin
				}
			}
		}
	}
	if isOfRun {
		timers = map[snapshot.Key]bool{{}: false}
	}
	for timer, builtin := range timers {
		var runs [2][]listing
		details := map[string]listed{}
		for side := range list {
			for _, of := range list[side] {
				l := of(timer)
				runs[side] = append(runs[side], l)
				known[side] = known[side] || len(l.inputs) > 0
				maps.Copy(details, l.inputs)
			}
		}
		s := c.newSeries(key{Key: timer}, timer.Name)
		s.builtin = builtin
		for detail := range details {
			if change := c.compareListed(s, runs, detail, metric, per); !change.Old.Unknown || !change.New.Unknown {
				out.Changes = append(out.Changes, change)
			}
		}
		slices.SortFunc(out.Changes, slowerFirst)
		kept := min(len(out.Changes), q.limit)
		out.More += len(out.Changes) - kept
		out.Changes = out.Changes[:kept]
	}
	if !known[0] || !known[1] {
		out.Changes = nil
	}
	return out
}

// compareListed compares one input, with s for room. It is unknown on a side unless most of
// the runs there know it: one that leads a list now and then was merely preempted.
func (c *Comparison) compareListed(s *series, runs [2][]listing, detail string, metric snapshot.Metric, per divisors) Change {
	var unknown, unbounded [2]bool
	for side := range runs {
		s.present[side] = false
		known := 0
		for run, l := range runs[side] {
			in, ok := l.inputs[detail]
			switch {
			case ok:
				s.present[side] = true
				known++
			case l.complete:
				known++
			default:
				in.cost = l.bound
				unbounded[side] = unbounded[side] || !l.bounded
			}
			s.cost[side][run] = float64(in.cost) / per.of(side, run)
			s.count[side][run] = float64(in.count) / per.of(side, run)
		}
		unknown[side] = 2*known <= len(runs[side])
	}
	role := smallRow
	if c.Design != Unpaired { // which is for a handful of pairs, too few to be surer with
		role = largeRow
	}
	change := c.compare(s, metric, role)
	change.Detail = detail
	change.Old.Unknown = unknown[0]
	change.New.Unknown = unknown[1]
	change.Old.Bounded = unknown[0] && !unbounded[0]
	change.New.Bounded = unknown[1] && !unbounded[1]
	return change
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
