package record

import (
	"slices"
	"time"

	"github.com/passtime/passtime/internal/record/stacks"
	"github.com/passtime/passtime/report"
)

// An Extent says how much a reading takes. Each has all that the one before it has. The size of the
// first three follows the program's, and that of the others grows with every run until a drain.
type Extent int

// The extents.
const (
	// Arrived takes only the samples that have arrived, so that they do not pile up. Its snapshot is nil.
	Arrived Extent = iota
	// NoRows has the statistics, problems and open spans. Samples that would be costly to get may come later.
	NoRows
	// Timers adds numbered runs to their timer's row, whose Total and Elapsed then count
	// recursion more than once.
	Timers
	Runs
	Timeline
	// Complete is for a process that may end after it. It may force a collection.
	Complete
	// Last is what a sampler is asked before it stops.
	Last
)

// A reading is one request for a snapshot.
type reading struct {
	extent Extent
	// period is that since the last drain, unless the reading is of a lifetime or a watch.
	period *period
	drains bool
	// groups, unless it is empty, are the only ones read. notes then adds their problems and open spans.
	groups []string
	notes  bool
}

// Read returns what was recorded since the last drain. r may be missing.
func (r *Registry) Read(extent Extent) *report.Snapshot {
	if r.Missing() {
		return new(report.Snapshot)
	}
	return r.read(&reading{extent: extent, period: &r.interval})
}

// Lifetime returns all that was ever recorded. r may be missing.
func (r *Registry) Lifetime() *report.Snapshot {
	if r.Missing() {
		return new(report.Snapshot)
	}
	return r.read(&reading{extent: Runs, period: &r.lifetime})
}

func (r *Registry) read(v *reading) *report.Snapshot {
	r.recorder.Lock(&r.readMu)
	defer r.readMu.Unlock()
	if v.extent == Arrived {
		r.takeSamples(Arrived)
		return nil
	}
	return r.snapshot(v, r.collect(v.extent))
}

// CompleteSamples takes the samples as a [Complete] reading does. The heap profile lags a collection
// behind, so without this the peak of a heap that is growing never has its parts.
func (r *Registry) CompleteSamples() {
	r.recorder.Lock(&r.readMu)
	defer r.readMu.Unlock()
	r.takeSamples(Complete)
}

// Collect takes what the stacks have recorded, for the journals. Unless it waits, it takes only what is ready.
func (r *Registry) Collect(waits bool) {
	r.recorder.Lock(&r.readMu)
	defer r.readMu.Unlock()
	r.collectTimes(waits)
}

// collectTimes is collect for a caller that leaves any sampler undisturbed.
func (r *Registry) collectTimes(waits bool) *stacks.Batch {
	if waits {
		return r.collect(Arrived)
	}
	return r.absorb(r.recorder.CollectReady(), Arrived)
}

// Drain is Read, and resets the groups that are named, or else the whole registry. r may be missing.
func (r *Registry) Drain(extent Extent, groups ...string) *report.Snapshot {
	if r.Missing() {
		return new(report.Snapshot)
	}
	return r.drain(&reading{extent: extent, groups: groups})
}

func (r *Registry) drain(v *reading) (s *report.Snapshot) {
	r.recorder.Lock(&r.readMu)
	defer r.readMu.Unlock()
	v.period = &r.interval
	v.drains = true
	want := r.wanted(v)
	released := r.releasedInstances(want) // before collecting, so that their runs are all in
	r.recorder.Draining(func() {
		b := r.collect(v.extent)
		s = r.snapshot(v, b)
		r.resetGroups(want)
		r.recycle(released, b.Open)
	})
	if len(v.groups) == 0 {
		r.resetRest()
		return s
	}
	since := r.now
	for _, g := range s.Groups {
		since = min(since, max(r.interval.since, r.groupSince[g.Name]))
		r.groupSince[g.Name] = r.now
	}
	r.setInterval(s, since)
	return s
}

// wanted returns a function that says which groups a reading is of.
func (r *Registry) wanted(v *reading) func(string) bool {
	return func(name string) bool {
		return v.extent > NoRows && (len(v.groups) == 0 || slices.Contains(v.groups, r.shownGroup(name)))
	}
}

// collect brings the history up to date.
func (r *Registry) collect(extent Extent) *stacks.Batch {
	if extent >= Complete {
		r.recorder.FindExited()
	}
	return r.absorb(r.recorder.Collect(), extent)
}

func (r *Registry) absorb(b *stacks.Batch, extent Extent) *stacks.Batch {
	for _, journal := range r.journals() {
		journal.Add(b)
	}
	used := r.takeSamples(extent)
	if b.NowCPU > 0 && used > 0 {
		b.NowCPU = used // so that the rows add up to it
	}
	r.fold(b)
	return b
}

func (h *history) setInterval(s *report.Snapshot, since time.Duration) {
	s.Start = h.start.Add(since)
	s.Elapsed = h.now - since
}
