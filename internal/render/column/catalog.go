package column

import (
	"time"

	"github.com/passtime/passtime/internal/analyze/figures"
	"github.com/passtime/passtime/internal/snapshot"
)

// The columns of a row's quantities.
var (
	Count = Column{
		Name: "count", Hint: "Runs that ended",
		Bench: "runs/op", Profile: "runs", Unit: Number, AddsUp: true, Value: quantity(snapshot.Count),
	}
	Self = Column{
		Name: "self", Hint: "Wall time as the innermost timer, summed over its runs", Metric: snapshot.Wall,
		Bench: "ns/op", Profile: "work", Unit: Nanoseconds, AddsUp: true, Value: quantity(snapshot.Self),
	}
	Wait = Column{
		Name: "wait", Hint: "Time as the innermost timer that was spent waiting, and is not work",
		Profile: "wait", Unit: Nanoseconds, AddsUp: true, Value: quantity(snapshot.Wait),
	}
	Total = Column{
		Name: "total", Hint: "Its own wall time, and that of everything beneath",
		Bench: "total-ns/op", Unit: Nanoseconds, Value: quantity(snapshot.Total),
	}
	Elapsed = Column{Name: "elapsed", Unit: Nanoseconds, Value: quantity(snapshot.Elapsed)}
	CPU     = Column{
		Name: "cpu", Hint: "CPU time as the innermost timer", Metric: snapshot.CPU,
		Bench: "cpu-ns/op", Profile: "cpu", Unit: Nanoseconds, AddsUp: true,
		Value: func(l *figures.Line) (int64, bool) { return int64(l.Sums.CPU()), true },
	}
	Alloc = Column{
		Name: "alloc", Hint: "Bytes allocated as the innermost timer, estimated", Metric: snapshot.Memory,
		Bench: "B/op", Profile: "alloc_space", Unit: Bytes, AddsUp: true, Value: quantity(snapshot.Allocated),
	}
	Peak = Column{
		Name: "peak", Hint: "Of the live heap at its largest, the bytes that it allocated, estimated", Metric: snapshot.PeakMemory,
		Bench: "peak-B/op", Profile: "peak_space", Unit: Bytes, AddsUp: true, Value: quantity(snapshot.Peak),
	}
)

// The columns of the lengths of runs.
var (
	Mean = Column{
		Name: "mean", Hint: "Its own wall time for each run that ended", Unit: Nanoseconds,
		Value: func(l *figures.Line) (int64, bool) { return int64(l.Mean), l.Sums[snapshot.Count] > 0 },
	}
	P50 = Column{Name: "p50", Unit: Nanoseconds, Value: length(func(l *figures.Line) time.Duration { return l.P50 })}
	P90 = Column{Name: "p90", Unit: Nanoseconds, Value: length(func(l *figures.Line) time.Duration { return l.P90 })}
	P99 = Column{Name: "p99", Unit: Nanoseconds, Value: length(func(l *figures.Line) time.Duration { return l.P99 })}
	Max = Column{
		Name: "max", Hint: "The longest run, from start to end", Unit: Nanoseconds,
		Value: length(func(l *figures.Line) time.Duration { return l.Longest.Length }),
	}
	OpenFor = Column{Name: "open for", Unit: Nanoseconds, Value: length(func(l *figures.Line) time.Duration { return l.Running })}
)

// The columns that only a node, a function or an input has.
var (
	SelfCPU    = Column{Name: "self cpu", Unit: Nanoseconds, Value: func(l *figures.Line) (int64, bool) { return int64(l.SelfCPU), true }}
	Cumulative = Column{Name: "cum", Unit: Nanoseconds, Value: length(func(l *figures.Line) time.Duration { return l.Cumulative })}
	Size       = Column{Name: "size", Unit: Number, Value: func(l *figures.Line) (int64, bool) { return int64(l.Size), l.Size != 0 }}
)

func quantity(q snapshot.Quantity) func(*figures.Line) (int64, bool) {
	return func(l *figures.Line) (int64, bool) { return l.Sums[q], true }
}

// length is for a time that is 0 if it is unknown.
func length(of func(*figures.Line) time.Duration) func(*figures.Line) (int64, bool) {
	return func(l *figures.Line) (int64, bool) {
		d := of(l)
		return int64(d), d > 0
	}
}

// Of returns the column that shows a metric.
func Of(m snapshot.Metric) Column {
	for _, c := range []Column{CPU, Alloc, Peak} {
		if c.Metric == m {
			return c
		}
	}
	return Self
}

// ForRows returns the columns that are worth showing for some rows, given their sum.
func ForRows(sum snapshot.Sums, sampled, percentiles bool) (columns []Column) {
	add := func(c Column, wanted bool) {
		if wanted {
			columns = append(columns, c)
		}
	}
	// Samples bring more columns, and take the lead.
	minorIfSampled := func(c Column) Column {
		c.Minor = sampled
		return c
	}
	add(Count, !sampled)
	add(Self, !sampled)
	add(CPU, sampled || sum.CPU() != 0)
	add(Alloc, sum[snapshot.Allocated] != 0)
	add(Peak, sum[snapshot.Peak] != 0)
	if sampled && sum[snapshot.Self]+sum[snapshot.Count]+sum[snapshot.Wait] == 0 { // no timer ran
		return columns
	}
	add(Count, sampled)
	add(Self.As("wall"), sampled)
	add(Wait, sum[snapshot.Wait] != 0)
	columns = append(columns, minorIfSampled(Total), minorIfSampled(Mean))
	if percentiles {
		columns = append(columns, P50, minorIfSampled(P90), P99)
	}
	return append(columns, Max)
}
