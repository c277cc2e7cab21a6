// Package pipeline is a small pass manager, generic over the unit of IR. It
// announces every pass and analysis to [npm.Callbacks], so an [npm.Handler]
// can time them, on any number of goroutines.
//
// # Passes
//
// A [Pass] runs on one [Unit], such as a module, a function or a loop, and
// returns a [Result] that says which analyses still hold. [Sequence] runs
// passes in turn. An adaptor turns a pass over parts into a pass over the
// whole: [Serial] takes the parts in order, [Parallel] shares them among
// workers, and [BottomUp] takes callees before their callers. [Run] starts a
// pipeline, and [RunPass] lets one pass run another.
//
// # Analyses
//
// An [Analysis] is computed when it is first asked for, and cached until a
// pass fails to preserve it or an analysis that it used.
//
// A pass's result applies to its unit and to that unit's parts, so a module pass
// that returns Changed() discards the function and loop analyses too. A function
// pass's result reaches the module's analyses when the adaptor ends.
//
// In the call tree, an analysis that workers share sits under whichever pass
// asked first. Compute it before the adaptor if the tree must be reproducible.
//
// # Pipeline text
//
// A [Parser] builds a pipeline from text such as
//
//	cleanup,function(constprop,constprop,loop(invariants))
//
// # Workers
//
// Workers attach to the timer that is open where the adaptor starts, and the
// goroutine that started them waits without being charged for work. One worker
// and sixteen therefore give the same call tree. An adaptor's own time, such as
// scheduling, goes to that timer too. With -time-trace it is a scope on the timeline.
//
// An error, a panic, [runtime.Goexit] or a cancelled context stops the workers
// before their next pass, and cancels the [Context] of those that are running. The
// adaptor waits for all of them, and every Before callback gets its After. The
// first failure then continues on the adaptor's own goroutine; a panic does so
// as a [*PanicError].
//
// A nil or zero pass, function, Analysis, CallGraph, Context or Parser gives an
// error when it is run or parsed.
package pipeline
