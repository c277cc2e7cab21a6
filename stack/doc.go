// Package stack is what a program holds while something is being timed: a [Span].
// Spans come from package registry, or from the root package.
//
// # One stack per goroutine
//
// A span goes on the stack of the goroutine that starts it. Starting it pauses
// the span beneath, and ending it resumes that one, so each instant is charged
// to exactly one timer:
//
//	A ██████████                          ██    Self 17 ms, Total 38 ms
//	B           ████████████████████     █      Self 21 ms, Total 26 ms
//	A                               █████
//
// # Other goroutines
//
// A new goroutine starts with an empty stack. [Span.Attach] puts its work beneath
// a span of another goroutine, and [Span.Wait] keeps that one's blocked time out
// of the work. A context can carry the place to attach at; see [NewContext].
//
// # Misuse
//
// No method panics, unless the registry is strict. Ending a span twice does
// nothing more, and ending an outer span ends the spans inside it. Both are
// listed among the snapshot's problems.
package stack
