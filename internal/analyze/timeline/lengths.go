package timeline

import (
	"slices"
	"time"

	"github.com/passtime/passtime/internal/snapshot/logscale"
	"github.com/passtime/passtime/report"
)

func (a *Analyzer) resetLengths() {
	n := len(a.trace.Timers)
	if a.opts.Flat {
		n = 0
	}
	a.lengths = slices.Grow(a.lengths[:0], n)[:n]
	for i := range a.lengths {
		a.lengths[i].Counts = a.lengths[i].Counts[:0]
	}
}

func (a *Analyzer) countLength(timer int32, length time.Duration) {
	h := &a.lengths[timer]
	bucket := logscale.Bucket(float64(length))
	if i := uint(bucket - h.First); i < uint(len(h.Counts)) {
		h.Counts[i]++ // nearly always, and without a call
	} else {
		h.Add(bucket, 1)
	}
}

func (a *Analyzer) distributions() []report.Distribution {
	all := make([]report.Distribution, 0, len(a.lengths))
	for i := range a.lengths {
		if h := &a.lengths[i]; len(h.Counts) > 0 {
			timer := a.trace.Timers[i]
			all = append(all, report.Distribution{Group: timer.Group, Name: timer.Name, Buckets: h.Pairs()})
		}
	}
	return all
}
