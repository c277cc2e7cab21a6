package otel

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
)

// A series is the attributes of one time series.
type series struct{ group, name string }

// wholeProcess is the series with no attributes. No other has text that is not valid.
var wholeProcess = series{group: "\xff"}

func seriesOf(group, name string) series { return series{validText(group), validText(name)} }

// byName yields m in order, so that series that appear in the same collection
// get the same places in every instrument and on every machine.
func byName[V any](m map[series]V) iter.Seq2[series, V] {
	compare := func(a, b series) int { return cmp.Or(cmp.Compare(a.group, b.group), cmp.Compare(a.name, b.name)) }
	return func(yield func(series, V) bool) {
		for _, key := range slices.SortedFunc(maps.Keys(m), compare) {
			if !yield(key, m[key]) {
				return
			}
		}
	}
}

// An attributeCache makes each series' attribute set once, for all instruments.
type attributeCache map[series]metric.ObserveOption

func (c attributeCache) of(s series) metric.ObserveOption {
	if s == wholeProcess {
		return metric.WithAttributes()
	}
	if c[s] == nil {
		c[s] = metric.WithAttributeSet(attribute.NewSet(attribute.String("passtime.group", s.group),
			attribute.String("passtime.name", s.name)))
	}
	return c[s]
}
