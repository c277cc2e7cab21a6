package verdict

import (
	"slices"
	"time"

	"github.com/passtime/passtime/internal/analyze/figures"
	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/snapshot"
)

// A Fix is the pass or function that would save the most elapsed time if it took half as long.
type Fix struct {
	Pass schedule.Name
	// Culprit stands for Pass, unless it is nil.
	Culprit *schedule.Function
	// Unclear says that no function stands out, and that the first row is only the program's main goroutine.
	Unclear bool
	// Blind says that no recording covers most of the run.
	Blind bool
	// Saving is a part of Elapsed. If it is Negligible, no one pass decides the elapsed time.
	Saving, Elapsed time.Duration
	Negligible      bool
	// Range is nil if Saving is known. Otherwise that is only the likely one, and if it is Negligible, what to fix cannot be told.
	Range *schedule.Range
	// Input is its costliest on the critical path.
	Within
}

// A Leader is the pass that has the most of a metric.
type Leader struct {
	Pass snapshot.Row
	// Culprit stands for Pass in a program that has none, and is otherwise nil.
	Culprit *snapshot.Cost
	By      snapshot.Metric
	// Cost is a part of Whole, which is known unless the report is Partial.
	Cost, Whole int64
	Partial     bool
	Within
}

// Within says where in a pass its cost is. What is unknown, or does not stand out, is empty.
type Within struct {
	Input string
	// Own is the deepest of the program's own functions that has most of the time, and Function has the most by itself.
	Own, Function *snapshot.Cost
}

// Negligible reports whether a saving is under 0.5% of the elapsed time.
func Negligible(saving, elapsed time.Duration) bool { return 200*saving < elapsed }

// InputOnPath returns the input that has a telling part of a row's time on the critical path, or "".
func InputOnPath(r *schedule.Row) string {
	if 10*r.DetailOnPath < r.OnPath {
		return ""
	}
	return r.Detail
}

func (e Evidence) fix() *Fix {
	s := e.Schedule
	if s == nil || e.By.InBytes() || len(s.Rows) == 0 {
		return nil
	}
	r := &s.Rows[0]
	saving, ok := r.Rank()
	if !ok {
		return nil
	}
	if fix := e.fixFunction(); fix != nil {
		// Goroutines are first, but what they run may be so varied that a pass saves more.
		at := slices.IndexFunc(s.Rows, func(r schedule.Row) bool { return !r.Goroutine })
		if at < 0 {
			return fix
		}
		r = &s.Rows[at]
		if saving, _ = r.Rank(); saving < fix.Saving {
			return fix
		}
	}
	fix := &Fix{Pass: r.Name, Saving: saving, Elapsed: s.Elapsed, Negligible: Negligible(saving, s.Elapsed), Range: r.Range}
	for i := 0; fix.Negligible && fix.Range == nil && i < len(s.Rows); i++ {
		fix.Range = s.Rows[i].Range
	}
	fix.Unclear = r.Goroutine && r.Name.Name == "main.main" && (e.Sampled || len(s.Functions) > 0)
	fix.Blind = 2*s.Unseen() > s.Elapsed
	fix.Input = InputOnPath(r)
	// A row that mostly sleeps is not explained by where its CPU time went.
	if 2*r.Running >= r.OnPath {
		fix.Own = e.deepest(r.Key())
		fix.Function = e.hottest(r.Key(), snapshot.CPU)
	}
	return fix
}

func (e Evidence) leader() *Leader {
	l := e.costliest(e.By)
	if l == nil || e.By == snapshot.CPU && e.Sampled && l.Pass.Sums.CPU() < figures.LeastTelling {
		return nil
	}
	l.Whole = e.Sum.Cost(e.By)
	l.Partial = e.Partial
	if l.Culprit != nil {
		return l
	}
	if e.By == snapshot.CPU {
		l.Own = e.deepest(l.Pass.Key)
		l.Input = e.Line(l.Pass).Costliest
	}
	if e.By != snapshot.Wall {
		l.Function = e.hottest(l.Pass.Key, e.By)
	}
	return l
}

func (e Evidence) holder() *Leader {
	const worthSaying = 16 << 20
	if e.By == snapshot.PeakMemory || e.PeakHeap < worthSaying {
		return nil
	}
	l := e.costliest(snapshot.PeakMemory)
	if l == nil || l.Culprit == nil && 4*l.Cost < e.PeakHeap {
		return nil
	}
	l.Whole = e.PeakHeap
	return l
}

// costliest returns the first pass by a metric, or nil if none has any of it. A built-in row is no pass.
func (e Evidence) costliest(by snapshot.Metric) *Leader {
	for _, r := range e.Timers(by).All() {
		if cost := r.Sums.Cost(by); cost > 0 && !r.Builtin {
			return &Leader{Pass: r, By: by, Cost: cost}
		}
	}
	return e.costliestFunction(by)
}

// deepest returns the deepest of the program's own functions that has most of a timer's CPU time, or nil.
func (e Evidence) deepest(k snapshot.Key) *snapshot.Cost {
	var whole time.Duration
	for _, r := range e.Rows.All() {
		if r.Group == k.Group && r.Name == k.Name && r.Instance == k.Instance {
			whole += r.Sums.CPU()
		}
	}
	if e.Functions[k] == nil || whole < figures.LeastTelling {
		return nil
	}
	return e.Functions[k].Deepest(whole)
}

// hottest returns the first function of a timer, or nil if it has none that stands out.
func (e Evidence) hottest(k snapshot.Key, by snapshot.Metric) *snapshot.Cost {
	first := e.Functions.First(k, 1, by)
	if len(first) == 0 || !by.InBytes() && first[0].CPU < figures.LeastTelling {
		return nil
	}
	return &first[0]
}
