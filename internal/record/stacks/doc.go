// Package stacks records spans, on one nesting stack for each goroutine. It is the
// hot path behind package stack, and knows nothing of reports.
//
//	goroutine id ─ table ─▶ stack                            tree (shared)
//	                        ├ frame "regalloc" ─▶ cell ────▶ codegen/regalloc
//	                        ├ frame "codegen"  ─▶ cell ────▶ codegen
//	                        └ root frame           │
//	                                               ▼ in the stack's own store
//	                        a processor's store ◀──┴──▶ Collect ─▶ Batch
//
// At every transition the time since the last goes to the innermost timer's frame, which is why
// no instant is counted twice. A frame that ends adds its time to a cell. Tallies then
// move in one direction only, so each tick is handed over exactly once.
//
// There is one start, [stack.push], and one end, [stack.pop], both in frame.go. plain.go is the one
// shortcut past them. The event log (log.go), the profiler's labels (labels.go) and an [Observer]
// hear of each frame through [stack.tellStart] and [stack.tellEnd], and have no way of their own.
//
// # Glossary
//
//	transition  a start or an end, at one reading of the clock
//	tick        the clock's unit; nothing here is in nanoseconds unless it says so
//	frame       an entry of a stack: a timer's open span, or a scope
//	scope       a frame that takes no time: a name on the timeline, or an untimed callback
//	node        a place in the call tree, shared by all stacks
//	cell        one store's tally for one node
//	store       all that was recorded in one place and has not been collected
//	owner       the goroutine that a stack belongs to for now
//	lane        a stack's track on the timeline
//	spare       a stack that went idle, kept for the next goroutine on that processor
//	input       a span's detail, or else that of the span around it
//	breakdown   a store's histogram, sizes and costliest inputs for one timer
//	stall       a wait of passtime's own, which is charged to no timer
//
// # Locks
//
// A stack has a lock so that Collect, or an End from another goroutine, can reach it.
// In steady state only its owner takes it, and all else that a span touches belongs to
// the stack or to its processor, or is only read. The order of locks is pool.mu, a
// stack, then tree.mu, the Observer's own or a processor's store.
//
// The program's own functions (Clock, EndWith's, Wait's) are never called under a
// lock. So the clock is read first, and a reading older than the stack's last
// transition counts as that transition's. If the transition then had to wait or
// allocate, it reads the clock again and skips the time in between.
//
// # Atomics
//
// They are go.uber.org/atomic's, with two exceptions. Of 64-bit ones, only the standard
// library's stay aligned inside a struct on 32-bit systems. And for those that every
// span reads, the wrapper costs an instruction.
package stacks
