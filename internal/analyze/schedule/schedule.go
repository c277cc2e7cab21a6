// Package schedule holds what decided the elapsed time of a run, as data. Package replay works it out.
package schedule

import (
	"cmp"
	"errors"
	"slices"
	"time"
)

// A Schedule is the analysis of a process, a build, or a command of several. docs/snapshot.md describes its JSON.
type Schedule struct {
	// Process says whose it is, and ID is that of its snapshots, if it is known.
	Process string `json:"process,omitempty"`
	ID      string `json:"id,omitempty"`
	// Others counts the shorter schedules that an older passtime left out of its report.
	Others int `json:"others,omitempty"`
	// Start is the zero Time if it is unknown.
	Start   time.Time     `json:"start,omitzero"`
	Elapsed time.Duration `json:"elapsed_ns"`
	Cores   int           `json:"cores"`
	// Running is that of all rows, and of the collector.
	Running time.Duration `json:"running_ns"`
	// Rows has the largest [Row.Rank] first.
	Rows []Row `json:"rows"`
	// Functions has those that matter, with the largest saving first. It is empty without samples.
	Functions []Function `json:"functions,omitempty"`
	// Changes has what else the user of the go command could do, with the largest saving first.
	Changes []Change `json:"changes,omitempty"`
	// Forecast is by the number of cores. It is empty if it is withheld.
	Forecast []Forecast `json:"forecast,omitempty"`
	// SameWorkers says that the forecast keeps the program's number of workers, as it may not on more cores.
	SameWorkers bool `json:"same_workers,omitempty"`
	// Waits has the longest first.
	Waits []Wait `json:"waits"`
	Path  []Step `json:"path"`
	// Idle has the longest stretches in which cores stood idle, in order of time.
	Idle []Stretch `json:"idle,omitempty"`
	// Slices divides the run into equal parts.
	Slices []Slice `json:"slices,omitempty"`
	// Withheld says why a forecast is missing. Notes say what else a reader could misread.
	Withheld string   `json:"withheld,omitempty"`
	Notes    []string `json:"notes,omitempty"`

	// Awaits has the waits that may be for another process, in order of their ends. They are only for [Compose].
	Awaits []Await `json:"-"`
	// Cut says that the process may have gone on long after the recording ends. It too is only for that.
	Cut bool `json:"-"`
	// parts has the schedules that it was composed of, if any.
	parts []*Schedule
}

// A Name is that of a row. Group is empty for a pass, and for what is no timer.
type Name struct {
	Name  string `json:"name"`
	Group string `json:"group,omitempty"`
}

// A Row is the time of the goroutines that were in one span, region or function.
type Row struct {
	Name
	// Goroutine says that it is named for what some goroutines ran outside any span, and so is no pass.
	Goroutine bool          `json:"goroutine,omitempty"`
	Running   time.Duration `json:"running_ns"`
	Queued    time.Duration `json:"queued_ns"`
	Blocked   time.Duration `json:"blocked_ns"`
	// Saving is how much sooner the run would end if the row took half as long. It is nil if it is unknown.
	// The row then has a Range, unless the schedule's savings are all withheld.
	Saving *time.Duration `json:"saving_ns,omitempty"`
	Range  *Range         `json:"saving_range,omitempty"`
	// OnPath is its part of the critical path.
	OnPath time.Duration `json:"path_ns,omitempty"`
	// Detail is the input that has the most of OnPath, which is DetailOnPath.
	Detail       string        `json:"detail,omitempty"`
	DetailOnPath time.Duration `json:"detail_path_ns,omitempty"`
}

// A Forecast is the elapsed time on a number of cores.
type Forecast struct {
	Cores   int           `json:"cores"`
	Elapsed time.Duration `json:"elapsed_ns"`
}

// A Reason is what a goroutine was blocked on.
type Reason string

// The reasons.
const (
	Lock    Reason = "lock"
	Channel Reason = "channel"
	Group   Reason = "group"
	Sleep   Reason = "sleep"
	IO      Reason = "io"
	GC      Reason = "gc"
	Other   Reason = "other"
)

// A Wait is the time for which one row was blocked, for one reason and behind one row.
type Wait struct {
	Name
	Reason Reason `json:"reason"`
	// Behind is the row that the waker mostly ran meanwhile, or "".
	Behind      string        `json:"behind"`
	BehindGroup string        `json:"behind_group,omitempty"`
	Blocked     time.Duration `json:"blocked_ns"`
	// Cost is how long such waits held up the critical path while a core was free. Waits at one time count once.
	Cost time.Duration `json:"cost_ns,omitempty"`
	// At is the line of the program at which most of that time began.
	At string `json:"at,omitempty"`
}

// A Step is a part of the critical path.
type Step struct {
	Name
	Detail string `json:"detail"`
	// Start is when it first began, or nil in an older file. A step that was preempted is in several pieces, and the one
	// after it is then the time queued between those.
	Start    *time.Duration `json:"start_ns,omitempty"`
	Duration time.Duration  `json:"duration_ns"`
}

// The names of the steps and rows that are no span.
const (
	Queued = "(queued)"
	// Brief stands for many short steps of a path that is too long to list.
	Brief = "(brief steps)"
	// Unrecorded is the time of a command that no recording covers.
	Unrecorded = "(not recorded)"
)

// A Stretch is a time in which cores stood idle, with the row that the run was then waiting for.
type Stretch struct {
	Start    time.Duration `json:"start_ns"`
	Duration time.Duration `json:"duration_ns"`
	// Busy is the mean number of cores that were.
	Busy float64 `json:"busy"`
	Name
	Detail string `json:"detail,omitempty"`
}

// A Slice is a short part of the run.
type Slice struct {
	// Busy holds pairs of an index into Rows and the hundredths of a core that it kept busy.
	// The index is -1 for the collector, and for the rows that had least.
	Busy [][2]int `json:"busy,omitempty"`
	// Heap is the live heap that the latest collection found, or 0.
	Heap int64 `json:"heap,omitempty"`
}

// On returns the forecast for a number of cores, or 0.
func (s *Schedule) On(cores int) time.Duration {
	if i := slices.IndexFunc(s.Forecast, func(f Forecast) bool { return f.Cores == cores }); i >= 0 {
		return s.Forecast[i].Elapsed
	}
	return 0
}

// Unseen returns the part of the elapsed time that no recording covers.
func (s *Schedule) Unseen() (unseen time.Duration) {
	for _, step := range s.Path {
		if step.Name == (Name{Name: Unrecorded}) {
			unseen += step.Duration
		}
	}
	return unseen
}

// LongestSteps returns the indices of the n longest steps of the path that are some row's or unrecorded, in order.
func (s *Schedule) LongestSteps(n int) []int {
	var steps []int
	for i, step := range s.Path {
		if step.Name.Name != Queued && step.Name.Name != Brief {
			steps = append(steps, i)
		}
	}
	slices.SortStableFunc(steps, func(a, b int) int { return cmp.Compare(s.Path[b].Duration, s.Path[a].Duration) })
	steps = steps[:min(n, len(steps))]
	slices.Sort(steps)
	return steps
}

// Filter keeps the rows, functions and waits whose names match. The path stays whole.
func (s *Schedule) Filter(matches func(name string) bool) {
	index := make([]int, len(s.Rows))
	kept := s.Rows[:0]
	for i, r := range s.Rows {
		index[i] = -1
		if matches(r.Name.Name) {
			index[i] = len(kept)
			kept = append(kept, r)
		}
	}
	s.Rows = kept
	s.Functions = slices.DeleteFunc(s.Functions, func(f Function) bool { return !matches(f.Name) })
	s.Waits = slices.DeleteFunc(s.Waits, func(w Wait) bool { return !matches(w.Name.Name) })
	for _, slice := range s.Slices {
		for i, busy := range slice.Busy {
			if busy[0] >= 0 {
				slice.Busy[i][0] = index[busy[0]]
			}
		}
	}
}

// Check reports what no analysis gives, in a schedule that was read back.
func (s *Schedule) Check() error {
	least := min(s.Elapsed, s.Running, time.Duration(s.Cores), time.Duration(s.Others))
	for _, r := range s.Rows {
		least = min(least, r.Running, r.Queued, r.Blocked, r.OnPath, r.DetailOnPath)
		_, ranked := r.Rank()
		if _, firstRanked := s.Rows[0].Rank(); ranked != firstRanked {
			return errors.New("only some of the schedule's rows have a saving")
		}
		if !r.hasSoundRange() {
			return errors.New("a row of the schedule has a range of savings that is out of order, or a saving beside it")
		}
	}
	for _, c := range s.Changes {
		least = min(least, c.Work, c.Saving)
	}
	for _, w := range s.Waits {
		least = min(least, w.Blocked, w.Cost)
	}
	for _, f := range s.Functions {
		least = min(least, f.Time, f.Self, *cmp.Or(f.Saving, new(time.Duration)))
		if !f.row().hasSoundRange() {
			return errors.New("a function of the schedule has a range of savings that is out of order, or a saving beside it")
		}
	}
	for _, step := range s.Path {
		least = min(least, step.Duration)
		if step.Start != nil {
			least = min(least, *step.Start)
		}
	}
	for _, f := range s.Forecast {
		least = min(least, f.Elapsed, time.Duration(f.Cores))
	}
	for _, slice := range s.Slices {
		if slices.ContainsFunc(slice.Busy, func(busy [2]int) bool { return busy[0] >= len(s.Rows) }) {
			return errors.New("a slice of the schedule names a row that it does not have")
		}
	}
	if least < 0 {
		return errors.New("the schedule has a negative duration or count")
	}
	return nil
}
