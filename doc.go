// Package passtime tells the author of a parallel compiler, linter or build tool
// what to fix: which pass, on which input, with no instant counted twice.
// It gives what LLVM's -time-passes, -time-trace and -stats give, from any number
// of goroutines.
//
// # Timing
//
// The common use is one line:
//
//	defer passtime.Start("regalloc").Detail(fn.Name).End()
//
// No handle is threaded through the program: a span goes on the stack of the
// goroutine that starts it, and pauses the one beneath. Package stack shows how
// a span continues on other goroutines.
//
// # Reporting
//
// Call [Flush] before the program ends, and run it as
//
//	passtime run -- PROGRAM ARGUMENTS
//
// That says which pass decides the elapsed time or holds the memory, and what a
// fix would save.
//
// Timing is off until a flag turns it on. [RegisterFlags] adds the flags to a
// program, [Configure] sets them from code, and the environment variable PASSTIME
// sets them for any program that imports this package. [Flush] writes what they
// asked for.
//
//	-time-passes               print the time of each pass
//	-time-passes-per-run       the same, with a row for each run
//	-time-profile              the same, with CPU time, memory and functions
//	-time-profile-file=F       the same, and write the CPU profile to F
//	-time-schedule=F           like -time-passes, and write the schedule to F
//	-time-format=F             llvm, summary, table, tree or json
//	-time-labels               set profiler labels; see registry.Options.Labels
//	-time-on-interrupt         on SIGINT or SIGTERM, Flush before ending
//	-time-cpu                  also measure CPU time, from samples
//	-stats, -stats-json        print statistics
//	-info-output-file=F        append the above to F; - is stdout
//	-time-trace                write a timeline
//	-time-trace-file=F         to F; by default PROGRAM.time-trace.json
//	-time-trace-granularity=N  leave out spans under N µs; by default 500
//
// # Further packages
//
// This package is the front door to the global registry. Package registry has
// groups, snapshots and independent registries, and package report the writers.
// Packages npm and legacy fit the two styles of LLVM's pass managers.
package passtime
