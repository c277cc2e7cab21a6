package stacks

import (
	"cmp"
	"time"
)

// An Observer hears of the starts and ends of timers' spans, on the goroutines that make them. Their
// stack is locked, so it must not block or start a span.
type Observer interface {
	// Started may return a function to call if the span's own goroutine ends it. The time that it
	// takes to do so, and that of the function, is charged to no timer.
	Started(*Node) (atEnd func())
	// Charged follows the stretch that a start or an end has ended.
	Charged(Stretch)
}

// Both returns an observer that is two, either of which may be nil.
func Both(a, b Observer) Observer {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	return both{a, b}
}

type both [2]Observer

func (o both) Started(n *Node) func() {
	first := o[0].Started(n)
	second := o[1].Started(n)
	switch {
	case first == nil:
		return second
	case second == nil:
		return first
	}
	return func() {
		first()
		second()
	}
}

func (o both) Charged(st Stretch) {
	o[0].Charged(st)
	o[1].Charged(st)
}

// A Stretch is a time in which one span was its goroutine's innermost. It is valid only during a call.
type Stretch struct {
	stack *stack
	frame *frame
	from  int64
}

func (s *stack) observeStart(f *frame) {
	observer := s.rec.observer.Load()
	if observer == nil {
		return
	}
	s.charged(*observer, f.around())
	f.flags |= observed
	f.atEnd = (*observer).Started(f.cell.node)
	if f.atEnd != nil {
		s.todo |= stalled
	}
}

func (s *stack) observeEnd(f *frame) {
	if observer := s.rec.observer.Load(); observer != nil {
		s.charged(*observer, f)
	}
	if f.atEnd != nil && s.calledByOwner() {
		f.atEnd()
		s.todo |= stalled
	}
	f.atEnd = nil
}

func (s *stack) charged(observer Observer, f *frame) {
	observer.Charged(Stretch{s, f, s.observedAt})
	s.observedAt = s.last
}

// End returns when the stretch ended, since some fixed instant. It is good to a percent.
func (st Stretch) End() time.Duration {
	return time.Duration(float64(st.stack.last) * st.stack.rec.nanosPerTick)
}

// Length is as good as End.
func (st Stretch) Length() time.Duration {
	return time.Duration(float64(st.stack.last-st.from) * st.stack.rec.nanosPerTick)
}

// Alone returns the span's node, if every other stack is idle, in the same timer, or waiting in a timer
// around it. Otherwise, or if the stretch was outside any span, it returns nil.
func (st Stretch) Alone() *Node {
	if st.frame.isRoot() {
		return nil
	}
	n := st.frame.cell.node
	slots := st.stack.rec.table.Load().slots
	for i := range slots {
		other := slots[i].Load()
		if other == nil || other == st.stack {
			continue
		}
		if !other.tryLock() { // two stacks must not wait for each other
			return nil
		}
		top := other.top.timed
		_, around := n.within(top.timer(), false)
		rival := other.hasTimers() && top.timer() != n.Timer && (!around || top.flags&waiting == 0)
		other.unlock()
		if rival {
			return nil
		}
	}
	return n
}
