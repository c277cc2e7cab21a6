package otel

import (
	"errors"

	"go.opentelemetry.io/otel/metric"
)

// A builder makes instruments, and keeps them and their errors for one check
// and one registration at the end.
type builder struct {
	meter metric.Meter
	made  []metric.Observable
	err   error
}

func (b *builder) keep(instrument metric.Observable, err error) {
	b.made, b.err = append(b.made, instrument), errors.Join(b.err, err)
}

// count makes a counter of things.
func (b *builder) count(name, unit, description string) metric.Int64Observable {
	instrument, err := b.meter.Int64ObservableCounter(name, metric.WithUnit(unit), metric.WithDescription(description))
	b.keep(instrument, err)
	return instrument
}

// seconds makes a counter of time.
func (b *builder) seconds(name, description string) metric.Float64Observable {
	instrument, err := b.meter.Float64ObservableCounter(name, metric.WithUnit("s"), metric.WithDescription(description))
	b.keep(instrument, err)
	return instrument
}

// level makes a gauge of things.
func (b *builder) level(name, description string) metric.Int64Observable {
	instrument, err := b.meter.Int64ObservableGauge(name, metric.WithDescription(description))
	b.keep(instrument, err)
	return instrument
}

// age makes a gauge of time.
func (b *builder) age(name, description string) metric.Float64Observable {
	instrument, err := b.meter.Float64ObservableGauge(name, metric.WithUnit("s"), metric.WithDescription(description))
	b.keep(instrument, err)
	return instrument
}
