// Gopt runs a parallel compiler pipeline over real Go packages, in the manner of
// LLVM's opt, to show passtime at work.
//
// Usage:
//
//	gopt [flags] PACKAGES
//
// It lists the packages and their dependencies, parses and type-checks them,
// builds SSA, runs the pipeline given by -passes over every function, and
// prints what the passes found. It writes no code. For example:
//
//	gopt -time-passes net/http
//	gopt -stats -passes='cgscc(count-visits,devirt)' ./...
//
// Run gopt -help for the flags and the passes.
//
// The summary goes to standard output, and reports go to standard error. The summary, the run counts and the shape of
// the tree are the same for any -j. Each count in the summary is also a statistic for -stats.
//
// # Stages
//
// These are the timers of the group "stage". The size of a package's run is the bytes of its source.
//
//	load        encloses the next five, and indexes the functions
//	list        go list, which also runs cgo, in a child process
//	parse       each package, in parallel
//	typecheck   each package, in parallel, imports first
//	create-ssa  declares the members of one package at a time
//	build-ssa   each package, in parallel
//	optimize    encloses the pipeline; its own time is the adaptors' and the cache's
//
// # Passes
//
// A run's size is the instructions of its function or loop, or the functions of its module.
//
//	constprop     ConstPropPass         folds constants and branches in one sweep; a second run may find more
//	dce           DCEPass               removes values that have no effect, cannot panic and are not needed
//	cleanup       CleanupPass           removes phis with one value, and then runs dce from inside itself
//	cse           CSEPass               finds values that were already computed on every path
//	devirt        DevirtPass            resolves an interface call whose receiver has one type on every path
//	liveness      RegisterPressurePass  finds the most values that are live at once
//	count-visits  CountVisitsPass       counts the visits to each function
//	invariants    LoopInvariantsPass    finds the values that could be computed before a loop
//	attributor    AttributorPass        infers attributes over the whole call graph
//
// The adaptors are function(...), loop(...) and cgscc(...), and cgscc<N>(...) visits a function at most N times.
// The pipelines default<O1> to default<O3> have more and more of the passes.
//
// Package ssa has no way to edit a function, so gopt keeps its edits beside the SSA. Later passes see them, and they
// invalidate analyses as real edits would. The facts are about the Go source: a function in assembly is unknown, a generic
// function is analyzed once for all its instances, and one that the compiler replaces with an intrinsic is taken at its word.
//
// # The attributor
//
// It infers AANoWrite, for a function that writes no memory which existed before the call, and AANoReturn, after which the
// code that follows a call is deleted. It is one row. Its phases, such as Attributor::run, are scopes on the timeline, and so
// are NAME::initialize and NAME::updateAA for each attribute and function. Those two need -time-trace-granularity=0.
//
// # Legacy mode
//
// The flag -legacy flattens the pipeline into a list with one instance for each occurrence of a pass, so constprop,constprop
// gives the rows ConstPropPass and ConstPropPass #2. Neighbouring function passes go over each function together, in parallel.
// The list has no call graph order and no revisits. The dce inside cleanup is not an instance, so its time is cleanup's.
package main
