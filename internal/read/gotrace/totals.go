package gotrace

import (
	"time"
)

// A nesting lists the timers whose Total some work counts in, each once and the innermost first. A span keeps the one
// that it began with, so it does not matter which of them ends first. Equal lists have one pointer, and nil is the empty one.
type nesting struct {
	nestingKey
	work time.Duration
}

type nestingKey struct {
	timer *timer
	outer *nesting
}

// upTo returns the part of the list that begins with a timer, or nil.
func (n *nesting) upTo(t *timer) *nesting {
	for n != nil && n.timer != t {
		n = n.outer
	}
	return n
}

// nest gives a new span its nesting. Its parent is the span that its goroutine was in, or nil.
func (b *builder) nest(s, parent *span) {
	t := s.timer
	var outer *nesting
	if parent != nil {
		outer = parent.within
	}
	if s.attached {
		// The mark does not say which run it continues. Unless the goroutine is in that one, only what holds of all is known.
		if outer = outer.upTo(t); outer == nil {
			outer = t.common
		}
	}
	s.nested = outer.upTo(t) != nil
	s.within = outer
	if !s.nested {
		key := nestingKey{t, outer}
		if s.within = b.distinct[key]; s.within == nil {
			s.within = &nesting{nestingKey: key}
			b.distinct[key] = s.within
		}
	}
	if s.attached {
		return
	}
	if !t.started {
		t.started = true
		t.common = outer
	}
	for t.common != nil && outer.upTo(t.common.timer) != t.common {
		t.common = t.common.outer
	}
}

// addTotal takes a stretch of work.
func (b *builder) addTotal(within *nesting, from, to time.Duration) {
	within.work += to - from
	if b.flushed && to > b.flushedAt {
		b.afterFlush[within] += to - max(from, b.flushedAt)
	}
}

// sumTotals gives each timer the running time beneath it.
func (b *builder) sumTotals() {
	for _, within := range b.distinct {
		if b.flushed {
			within.work -= b.afterFlush[within]
		}
		for n := within; n != nil; n = n.outer {
			n.timer.total += within.work
		}
	}
}
