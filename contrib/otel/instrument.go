package otel

import (
	"errors"

	"go.opentelemetry.io/otel/metric"
)

// An instrument is one metric, with every series that it has ever had.
//
// At each collection, the SDK keeps the first series that it is given, up to its
// limit, and puts the rest in one overflow series. Giving them in the order in
// which they first appeared leaves each on the same side of that limit for good.
// The order is per instrument, since a timer may gain CPU time long after it
// first ran.
type instrument[N int64 | float64] struct {
	observe func(metric.Observer, N, metric.ObserveOption)
	counter bool
	order   []series
	values  map[series]N
}

// set gives a series its value. A counter keeps its highest: a backend takes any
// drop, as after a negative Add, for a restart, and counts the whole value again.
func (m *instrument[N]) set(key series, value N) {
	last, known := m.values[key]
	if !known {
		m.order = append(m.order, key)
	}
	if m.counter {
		value = max(value, last)
	}
	m.values[key] = value
}

func (m *instrument[N]) observeAll(o metric.Observer, cache attributeCache) {
	for _, key := range m.order {
		m.observe(o, m.values[key], cache.of(key))
	}
}

// A builder makes instruments, and keeps them and their errors for one check
// and one registration at the end.
type builder struct {
	meter     metric.Meter
	made      []metric.Observable
	observers []func(metric.Observer, attributeCache)
	err       error
}

func keep[N int64 | float64](
	b *builder, made metric.Observable, err error, observe func(metric.Observer, N, metric.ObserveOption),
) *instrument[N] {
	m := &instrument[N]{observe: observe, values: map[series]N{}}
	b.made = append(b.made, made)
	b.observers = append(b.observers, m.observeAll)
	b.err = errors.Join(b.err, err)
	return m
}

func (b *builder) ints(made metric.Int64Observable, err error) *instrument[int64] {
	return keep(b, made, err, func(o metric.Observer, n int64, of metric.ObserveOption) { o.ObserveInt64(made, n, of) })
}

func (b *builder) floats(made metric.Float64Observable, err error) *instrument[float64] {
	return keep(b, made, err, func(o metric.Observer, n float64, of metric.ObserveOption) { o.ObserveFloat64(made, n, of) })
}

// count makes a counter of things.
func (b *builder) count(name, unit, description string) *instrument[int64] {
	m := b.ints(b.meter.Int64ObservableCounter(name, metric.WithUnit(unit), metric.WithDescription(description)))
	m.counter = true
	return m
}

// seconds makes a counter of time.
func (b *builder) seconds(name, description string) *instrument[float64] {
	m := b.floats(b.meter.Float64ObservableCounter(name, metric.WithUnit("s"), metric.WithDescription(description)))
	m.counter = true
	return m
}

// level makes a gauge of things.
func (b *builder) level(name, description string) *instrument[int64] {
	return b.ints(b.meter.Int64ObservableGauge(name, metric.WithDescription(description)))
}

// bytes makes a gauge of memory.
func (b *builder) bytes(name, description string) *instrument[int64] {
	return b.ints(b.meter.Int64ObservableGauge(name, metric.WithUnit("By"), metric.WithDescription(description)))
}

// age makes a gauge of time.
func (b *builder) age(name, description string) *instrument[float64] {
	return b.floats(b.meter.Float64ObservableGauge(name, metric.WithUnit("s"), metric.WithDescription(description)))
}
