package otel

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"go.opentelemetry.io/otel/metric"

	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
)

// RegisterMetrics offers the timers and statistics of reg as observable
// metrics, until the result's Unregister is called. A nil reg means the global
// registry. It does not switch the registry on.
//
// The values are totals since the registry was made: a Drain or Flush does not
// reset them, and collecting them takes nothing from a report. The only
// attributes are "passtime.group" and "passtime.name", so a timer's instances and
// runs add up to one series. Times are in seconds, and mean what they do in a [report.Row].
//
//	passtime.timer.runs         counter  Count
//	passtime.timer.self         counter  Self
//	passtime.timer.inclusive    counter  Total
//	passtime.timer.elapsed      counter  Elapsed
//	passtime.timer.wait         counter  Wait
//	passtime.timer.user         counter  User, if CPU time was measured or sampled
//	passtime.timer.allocated    counter  Allocated, in bytes, if sampled
//	passtime.timer.peak         gauge    Peak, in bytes, if sampled
//	passtime.heap.peak          gauge    the snapshot's PeakHeap, with no attributes
//	passtime.timer.max          gauge    Max
//	passtime.timer.oldest_open  gauge    age of the oldest open span, or 0
//	passtime.stat.counter       counter  a registry.Counter's highest total
//	passtime.stat.maximum       gauge    a registry.Maximum
//	passtime.problems           counter  misuse and limits reached
//
// Past the SDK's limit on series, the oldest keep theirs, and the rest stay in
// its overflow series. For a counter that is their sum, and for a gauge only the
// last one's value.
//
// Give each registry its own provider. Two on one would share series.
func RegisterMetrics(provider metric.MeterProvider, reg *registry.Registry) (metric.Registration, error) {
	if isNil(provider) {
		return nil, errors.New("registering passtime metrics: the MeterProvider is nil")
	}
	if reg == nil {
		reg = registry.Default()
	}
	b := builder{meter: provider.Meter(scope)}
	c := &collector{
		reg:        reg,
		attributes: attributeCache{},
		runs:       b.count("passtime.timer.runs", "{run}", "Runs of the timer that ended."),
		self:       b.seconds("passtime.timer.self", "Time as the innermost timer, outside Wait, summed over goroutines."),
		inclusive:  b.seconds("passtime.timer.inclusive", "Self time of the timer and of everything beneath it."),
		elapsed:    b.seconds("passtime.timer.elapsed", "Time from start to end of the outermost runs that ended."),
		wait:       b.seconds("passtime.timer.wait", "Time as the innermost timer, inside Wait."),
		user:       b.seconds("passtime.timer.user", "User CPU time within self time."),
		allocated:  b.count("passtime.timer.allocated", "By", "Estimate of the bytes allocated within self time."),
		peak:       b.bytes("passtime.timer.peak", "Estimate of the timer's part of the live heap at its largest."),
		peakHeap:   b.bytes("passtime.heap.peak", "Largest live heap that a garbage collection has found."),
		longest:    b.age("passtime.timer.max", "Longest run that ended."),
		oldestOpen: b.age("passtime.timer.oldest_open", "Age of the timer's oldest open span."),
		counter:    b.count("passtime.stat.counter", "", "Value of a counter."),
		maximum:    b.level("passtime.stat.maximum", "Value of a maximum."),
		problems:   b.count("passtime.problems", "{problem}", "Misuse of the timing API, and limits reached."),
	}
	if b.err != nil {
		return nil, fmt.Errorf("registering passtime metrics: %w", b.err)
	}
	c.observers = b.observers
	return b.meter.RegisterCallback(c.collect, b.made...)
}

type collector struct {
	reg       *registry.Registry
	observers []func(metric.Observer, attributeCache)

	mu sync.Mutex // each of a provider's readers collects on its own goroutine

	attributes                                  attributeCache
	runs, allocated, counter, maximum, problems *instrument[int64]
	self, inclusive, elapsed, wait, user        *instrument[float64]
	peak, peakHeap                              *instrument[int64]
	longest, oldestOpen                         *instrument[float64]
}

func (c *collector) collect(_ context.Context, o metric.Observer) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.reg.Lifetime()
	c.setTimers(s)
	if s.PeakHeap > 0 {
		c.peakHeap.set(wholeProcess, s.PeakHeap)
	}
	c.setStats(s.Stats)
	c.setProblems(s.Problems)
	for _, observe := range c.observers {
		observe(o, c.attributes)
	}
	return nil
}

func (c *collector) setTimers(s *report.Snapshot) {
	oldest := map[series]time.Duration{}
	for _, p := range s.Processes {
		for _, open := range p.Open {
			key := seriesOf(open.Group, open.Name)
			oldest[key] = max(oldest[key], open.Age)
		}
	}
	// Names that differ only in bytes that are not UTF-8 share a series.
	valid := func(k snapshot.Key) snapshot.Key {
		return snapshot.Key{Group: validText(k.Group), Name: validText(k.Name)}
	}
	timers := report.Describe(&report.Snapshot{Rows: s.Rows}).Rows.SumRuns(valid)
	slices.SortFunc(timers, func(a, b snapshot.Row) int { return a.Compare(b.Key) }) // in the order of byName
	for _, r := range timers {
		key := series{r.Group, r.Name}
		c.runs.set(key, r.Sums[snapshot.Count])
		c.self.set(key, r.Sums.Time(snapshot.Self).Seconds())
		c.inclusive.set(key, r.Sums.Time(snapshot.Total).Seconds())
		c.elapsed.set(key, r.Sums.Time(snapshot.Elapsed).Seconds())
		c.wait.set(key, r.Sums.Time(snapshot.Wait).Seconds())
		c.longest.set(key, r.Longest.Length.Seconds())
		c.oldestOpen.set(key, oldest[key].Seconds())
		if s.PeakHeap > 0 || r.Sums[snapshot.Allocated] > 0 {
			c.allocated.set(key, r.Sums[snapshot.Allocated])
		}
		if s.PeakHeap > 0 {
			c.peak.set(key, r.Sums[snapshot.Peak])
		}
		if s.Sampled || r.Sums.CPU() > 0 {
			c.user.set(key, r.Sums.Time(snapshot.User).Seconds())
		}
	}
}

func (c *collector) setStats(stats []report.Stat) {
	counters := map[series]int64{}
	maxima := map[series]int64{}
	for _, stat := range stats {
		key := seriesOf(stat.Group, stat.Name)
		if !stat.Maximum {
			counters[key] += stat.Value
		} else if other, ok := maxima[key]; !ok || stat.Value > other {
			maxima[key] = stat.Value
		}
	}
	for key, n := range byName(maxima) {
		c.maximum.set(key, n)
	}
	for key, n := range byName(counters) {
		c.counter.set(key, n)
	}
}

func (c *collector) setProblems(problems []report.Problem) {
	counts := map[series]int64{}
	for _, p := range problems {
		counts[seriesOf(p.Group, p.Name)] += p.Count
	}
	for key, n := range byName(counts) {
		c.problems.set(key, n)
	}
}
