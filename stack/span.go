package stack

import "github.com/passtime/passtime/internal/record/stacks"

// A Span is one run of a timer, one scope on the timeline, or one goroutine's
// share of either. It is a small value, to be copied freely, and any goroutine
// may call its methods. The zero Span records nothing.
type Span stacks.Span

// End ends the span and resumes the one beneath it.
func (s Span) End() { stacks.Span(s).End() }

// Detail says what the span works on, such as a function or a file, and returns
// the span. The text is copied. After End it has no effect.
func (s Span) Detail(unit string) Span {
	if stacks.Span(s).Recording() {
		stacks.Span(s).Detail(unit)
	}
	return s
}

// Size says how large the run's input is, in the pass's own unit, and returns the span.
// From many sizes the report tells how the pass grows. One below 1 means none.
func (s Span) Size(n int) Span {
	if stacks.Span(s).Recording() {
		stacks.Span(s).Size(n)
	}
	return s
}

// EndWith is End for a detail that is costly to build. It calls unit, once the
// span has ended, only if the result will be kept: for one of the timer's
// costliest inputs so far, a per-run row, or an event on the timeline.
func (s Span) EndWith(unit func() string) {
	if stacks.Span(s).Recording() {
		stacks.Span(s).EndWith(unit)
	}
}

// Attach continues the span on the calling goroutine, even after it has ended,
// until the returned span ends. The time adds to the timer's Self and Total but
// is not a run, and spans started meanwhile go beneath it in the tree.
func (s Span) Attach() Span { return Span(stacks.Span(s).Attach()) }

// Wait calls block, even on the zero Span. The time that it takes is Wait rather
// than Self for the calling goroutine's innermost timer. Spans started inside
// block count as work as usual.
func (s Span) Wait(block func()) {
	if block != nil {
		stacks.Span(s).Wait(block)
	}
}

// WaitErr is [Span.Wait] for a block that returns an error, such as an errgroup's Wait.
func (s Span) WaitErr(block func() error) (err error) {
	if block != nil {
		s.Wait(func() { err = block() })
	}
	return err
}
