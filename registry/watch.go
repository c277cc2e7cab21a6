package registry

import (
	"slices"

	"github.com/passtime/passtime/internal"
	"github.com/passtime/passtime/report"
)

// A watch is a period that began on request.
type watch struct {
	registry *Registry
	period
	stats map[report.Stat]int64 // the lifetime's values at its start
}

func (r private) Watch() internal.Watch {
	r.recorder.Lock(&r.readMu)
	defer r.readMu.Unlock()
	// What it takes to be a timer's slowest run, or among its inputs, starts afresh.
	r.recorder.Draining(func() {
		r.collect(lifetimeView)
		for t := range r.lifetime.vectors {
			t.Reset()
		}
	})
	w := &watch{registry: r.Registry, period: r.newPeriod(), stats: map[report.Stat]int64{}}
	for _, st := range r.readStats(lifetimeView) {
		w.stats[statIdentity(st)] = st.Value
	}
	r.periods = append(r.periods, &w.period)
	return w
}

func statIdentity(st report.Stat) report.Stat {
	return report.Stat{Group: st.Group, Name: st.Name, Maximum: st.Maximum}
}

// Snapshot has a maximum only if it has risen.
func (w *watch) Snapshot() *report.Snapshot {
	r := w.registry
	r.recorder.Lock(&r.readMu)
	defer r.readMu.Unlock()
	s := r.snapshot(&w.period, lifetimeView, r.collect(lifetimeView), nil)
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

func (w *watch) Close() {
	r := w.registry
	r.recorder.Lock(&r.readMu)
	defer r.readMu.Unlock()
	r.periods = slices.DeleteFunc(r.periods, func(p *period) bool { return p == &w.period })
}
