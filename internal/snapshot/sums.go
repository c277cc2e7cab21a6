package snapshot

import (
	"reflect"
	"slices"
	"time"
)

// A Quantity is a figure of a row or a node that adds up within a snapshot. report.Row defines them.
type Quantity int

// The quantities. Those from Self on are a timer's own: no other row or node holds them too.
const (
	Count Quantity = iota
	Total
	Elapsed
	Self
	Wait
	User
	System
	Allocated
	Peak
	quantities
)

// fieldNames holds the name of each quantity's field in report.Row and report.Node.
var fieldNames = [quantities]string{"Count", "Total", "Elapsed", "Self", "Wait", "User", "System", "Allocated", "Peak"}

// Sums holds each quantity. Times are in nanoseconds.
type Sums [quantities]int64

// Time returns a quantity that is one.
func (s Sums) Time(q Quantity) time.Duration { return time.Duration(s[q]) }

// CPU returns the CPU time of both kinds.
func (s Sums) CPU() time.Duration { return time.Duration(s[User] + s[System]) }

// Add adds o.
func (s *Sums) Add(o Sums) {
	for q := range s {
		s[q] += o[q]
	}
}

// Own returns only the timer's own quantities.
func (s Sums) Own() Sums {
	clear(s[:Self])
	return s
}

// Negative reports whether any is, as after an overflow.
func (s Sums) Negative() bool { return slices.Min(s[:]) < 0 }

// A Metric is a number that timers are ranked by.
type Metric string

// The metrics. The zero value is the default, which [Metric.Or] resolves.
const (
	CPU        Metric = "cpu"
	Wall       Metric = "wall"
	Memory     Metric = "memory"
	PeakMemory Metric = "peak"
)

// Metrics lists their names.
var Metrics = []string{string(CPU), string(Wall), string(Memory), string(PeakMemory)}

// Or returns m, or by default CPU time if there is any and otherwise wall time.
func (m Metric) Or(hasCPU bool) Metric {
	switch {
	case m != "":
		return m
	case hasCPU:
		return CPU
	}
	return Wall
}

// InBytes reports whether m is a size, and not a time.
func (m Metric) InBytes() bool { return m == Memory || m == PeakMemory }

// Cost returns the timer's own amount of a metric.
func (s Sums) Cost(m Metric) int64 {
	switch m {
	case CPU:
		return int64(s.CPU())
	case Memory:
		return s[Allocated]
	case PeakMemory:
		return s[Peak]
	}
	return s[Self]
}

// Fields reads and writes the quantities of a struct that has a field for each. Finding them by
// name is what lets this file be the only one that lists them.
type Fields[T any] [quantities]int

// FieldsOf returns the fields of T. It panics if one is missing.
func FieldsOf[T any]() *Fields[T] {
	var f Fields[T]
	for q, name := range fieldNames {
		field, _ := reflect.TypeFor[T]().FieldByName(name)
		f[q] = field.Index[0]
	}
	return &f
}

// Get returns the quantities of v.
func (f *Fields[T]) Get(v *T) (s Sums) {
	fields := reflect.ValueOf(v).Elem()
	for q, i := range f {
		s[q] = fields.Field(i).Int()
	}
	return s
}

// Set replaces the quantities of v.
func (f *Fields[T]) Set(v *T, s Sums) {
	fields := reflect.ValueOf(v).Elem()
	for q, i := range f {
		fields.Field(i).SetInt(s[q])
	}
}

// Add adds to the quantities of v.
func (f *Fields[T]) Add(v *T, s Sums) {
	s.Add(f.Get(v))
	f.Set(v, s)
}
