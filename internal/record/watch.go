package record

import (
	"slices"

	"github.com/passtime/passtime/internal/record/stacks"
	"github.com/passtime/passtime/report"
)

// A Watch is what a registry records from some instant on, which no drain disturbs. Numbered runs are
// folded as in a lifetime.
type Watch struct {
	registry *Registry
	period
	stats map[report.Stat]int64 // the lifetime's values at its start
}

// Watch begins one.
func (r *Registry) Watch() *Watch { return r.watch(Runs) }

// WatchTimes begins one that has no samples, and leaves any sampler undisturbed.
func (r *Registry) WatchTimes() *Watch { return r.watch(Arrived) }

func (r *Registry) watch(extent Extent) *Watch {
	r.recorder.Lock(&r.readMu)
	defer r.readMu.Unlock()
	// What it takes to be a timer's slowest run, or among its inputs, starts afresh.
	r.recorder.Draining(func() {
		r.collect(extent)
		for t := range r.lifetime.vectors {
			t.Reset()
		}
	})
	w := &Watch{registry: r, period: r.newPeriod(), stats: map[report.Stat]int64{}}
	w.timesOnly = extent == Arrived
	for _, st := range r.readStats(ever) {
		w.stats[statIdentity(st)] = st.Value
	}
	r.periods = append(r.periods, &w.period)
	return w
}

func statIdentity(st report.Stat) report.Stat {
	return report.Stat{Group: st.Group, Name: st.Name, Maximum: st.Maximum}
}

// Snapshot has a maximum only if it has risen.
func (w *Watch) Snapshot() *report.Snapshot {
	r := w.registry
	r.recorder.Lock(&r.readMu)
	defer r.readMu.Unlock()
	return w.snapshot(r.collect(Runs))
}

// Times is Snapshot for a watch that [Registry.WatchTimes] began. Unless it waits, it takes only what is ready.
func (w *Watch) Times(waits bool) *report.Snapshot {
	r := w.registry
	r.recorder.Lock(&r.readMu)
	defer r.readMu.Unlock()
	return w.snapshot(r.collectTimes(waits))
}

func (w *Watch) snapshot(b *stacks.Batch) *report.Snapshot {
	s := w.registry.snapshot(&reading{extent: Runs, period: &w.period}, b)
	changed := s.Stats[:0]
	for _, st := range s.Stats {
		before, known := w.stats[statIdentity(st)]
		if known && st.Value == before {
			continue
		}
		if !st.Maximum {
			st.Value -= before
		}
		changed = append(changed, st)
	}
	s.Stats = changed
	return s
}

// Close ends the watch.
func (w *Watch) Close() {
	r := w.registry
	r.recorder.Lock(&r.readMu)
	defer r.readMu.Unlock()
	r.periods = slices.DeleteFunc(r.periods, func(p *period) bool { return p == &w.period })
}
