package goroutine

import (
	"context"
	"runtime/pprof"
)

// A Label is a profiler label.
type Label struct{ Key, Value string }

// Labels is a set of profiler labels, laid out as the runtime's. The nil *Labels is
// empty. A set is never changed, because the profiler reads it long afterwards.
type Labels struct{ list []Label }

// Tagged is a set of labels that carries a value of its maker's. It goes wherever the
// runtime takes the set, as to a new goroutine, and is collected with it.
type Tagged[T any] struct {
	Labels
	Tag  T
	room [3]Label // for the list, if it is short
}

// NewLabels returns the labels of base, with those given added or put in their place.
// Those are in order of key, and one with an empty value is left out.
func NewLabels[T any](base *Labels, labels ...Label) *Tagged[T] {
	t := new(Tagged[T])
	list := t.room[:0]
	rest := base.All()
	for _, l := range labels {
		if l.Value == "" {
			continue
		}
		for ; len(rest) > 0 && rest[0].Key <= l.Key; rest = rest[1:] {
			if rest[0].Key != l.Key {
				list = append(list, rest[0])
			}
		}
		list = append(list, l)
	}
	list = append(list, rest...)
	t.list = append(list, t.signature())[:len(list)]
	return t
}

// Value returns the value of a label, or "".
func (l *Labels) Value(key string) string {
	for _, label := range l.list {
		if label.Key == key {
			return label.Value
		}
	}
	return ""
}

// All returns the labels, which the caller must not change.
func (l *Labels) All() []Label {
	if l == nil {
		return nil
	}
	return l.list
}

// setPublicly is SetLabels by the public API, which takes a hundred times as long.
func setPublicly(l *Labels) {
	var pairs []string
	if l != nil {
		for _, label := range l.list {
			pairs = append(pairs, label.Key, label.Value)
		}
	}
	pprof.SetGoroutineLabels(pprof.WithLabels(context.Background(), pprof.Labels(pairs...)))
}
