// Package figures works out what is shown of a snapshot: the line of each row, the sums, the
// rankings and how timers grow. Every report and the verdict take their numbers from it.
package figures

import (
	"cmp"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/sampler/evidence"
	"github.com/passtime/passtime/internal/snapshot"
)

const (
	// LeastTelling is the least sampled CPU time that marks anything out. Among thousands of short
	// runs, some get up to four samples by chance.
	LeastTelling = 9 * evidence.SamplePeriod / 2
)

// Figures is a snapshot with what follows from it.
type Figures struct {
	*snapshot.Description
	// Sum is that of all rows, and Unplaced that of the samples which may be any timer's.
	Sum, Unplaced snapshot.Sums
	// By is what timers are ranked by.
	By snapshot.Metric

	longest       map[snapshot.Key]time.Duration
	distributions map[snapshot.Key]*snapshot.Distribution
	open          map[rowTitle]*openRun
	// These two are made when they are first needed.
	timers     []snapshot.Row
	timerIndex map[snapshot.Key]int
}

// New returns the figures by a metric, which may be empty. longest has the longest runs from
// before the snapshot, which an open one must outlast to be pointed out. It may be nil.
func New(d *snapshot.Description, metric snapshot.Metric, longest map[snapshot.Key]time.Duration) *Figures {
	f := &Figures{
		Description:   d,
		longest:       longest,
		distributions: make(map[snapshot.Key]*snapshot.Distribution, len(d.Distributions)),
		open:          openRuns(d),
	}
	for _, r := range d.Rows.All() {
		f.Sum.Add(r.Sums)
		if r.Builtin && r.Name == snapshot.Unplaced {
			f.Unplaced.Add(r.Sums)
		}
	}
	f.By = metric.Or(f.HasCPU())
	for i := range d.Distributions {
		f.distributions[d.Distributions[i].Key] = &d.Distributions[i]
	}
	return f
}

// HasCPU reports whether CPU time was measured.
func (f *Figures) HasCPU() bool { return f.Sampled || f.Sum.CPU() > 0 }

// Capacity returns the most work that the cores can have done, or 0 if that is unknown.
// Merged processes may have run on several machines, so their cores say nothing.
func (f *Figures) Capacity() time.Duration {
	if !f.Concurrent || f.Cores <= 0 || f.Elapsed <= 0 || f.Processes > 1 {
		return 0
	}
	return time.Duration(f.Cores) * f.Elapsed
}

func (f *Figures) sumTimers() {
	if f.timers == nil {
		f.timers = f.Rows.SumRuns(snapshot.ByInstance)
	}
}

// timer returns the sum of a timer's runs, or nil.
func (f *Figures) timer(k snapshot.Key) *snapshot.Row {
	if f.timerIndex == nil {
		f.sumTimers()
		f.timerIndex = make(map[snapshot.Key]int, len(f.timers))
		for i := range f.timers {
			f.timerIndex[f.timers[i].Key] = i
		}
	}
	if i, ok := f.timerIndex[k]; ok {
		return &f.timers[i]
	}
	return nil
}

// Timers returns a row for each timer, over all its runs, with the costliest by a metric first.
func (f *Figures) Timers(by snapshot.Metric) snapshot.Rows {
	f.sumTimers()
	order := make([]int, len(f.timers))
	for i := range order {
		order[i] = i
	}
	all := snapshot.ListOf(f.timers)
	all.Rank(order, by)
	return all.Pick(order)
}

// A Section is the rows of one group, costliest first.
type Section struct {
	Title string
	Rows  snapshot.Rows
	Sum   snapshot.Sums
	By    snapshot.Metric
	// Outside says that it has only the rows that are no timer's.
	Outside bool

	indices []int
}

// Sections sorts the rows into their groups, and ranks them by a metric, which may be empty.
// A group that the snapshot does not declare comes last, under its name.
func (f *Figures) Sections(metric snapshot.Metric) []*Section {
	var all []*Section
	byName := map[string]*Section{}
	declare := func(name, title string) *Section {
		section := byName[name]
		if section == nil {
			section = &Section{Title: cmp.Or(title, name), Outside: true}
			byName[name] = section
			all = append(all, section)
		}
		return section
	}
	for _, g := range f.Groups {
		declare(g.Name, g.Title)
	}
	for i, r := range f.Rows.All() {
		section := declare(r.Group, "")
		section.indices = append(section.indices, i)
		section.Sum.Add(r.Sums)
		section.Outside = section.Outside && r.IsOutside()
	}
	for _, section := range all {
		section.By = metric.Or(f.Sampled || section.Sum.CPU() > 0)
		f.Rows.Rank(section.indices, section.By)
		section.Rows = f.Rows.Pick(section.indices)
	}
	return slices.DeleteFunc(all, func(section *Section) bool { return section.Rows.Len == 0 })
}
