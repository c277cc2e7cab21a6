// Package analyzers times the analyzers of [golang.org/x/tools/go/analysis],
// with one row for each analyzer and the package as the detail of each run.
// The rows are in the group "analyzer", and a run's size is the bytes in the
// package's Go files.
//
// # In a program that has its own driver
//
// [Instrument] is the only call needed. The analyzers then record whenever
// timing is on, and report the same diagnostics as before:
//
//	graph, err := checker.Analyze(analyzers.Instrument(list...), pkgs, nil)
//
// # With singlechecker, multichecker or unitchecker
//
// These end in [os.Exit], so a deferred Flush never runs, and go vet starts one
// process for each package. [Main] and [MainSingle] get one report from them:
//
//	func main() { analyzers.Main(multichecker.Main, list...) }
//
// The tool gains passtime's flags, except for any name that it or an analyzer already uses, and its exit
// status is the driver's. When a report is asked for, it runs again as a child, and the parent merges what
// the child processes saved in a temporary folder. So:
//
//   - A signal reaches the child once, and the parent lives on to write the report.
//   - A process saves whenever no analyzer is running or queueing, on a panic, and at Ctrl-C. One that is
//     killed, or whose analyzer calls os.Exit, loses the runs since then.
//   - The driver's -json and -diff keep standard output. A report aimed there goes to standard error with
//     a warning, and a timeline is not written.
//   - With "go vet", -C works as it does for the go command, and the report's own paths stay relative to
//     where the tool started.
//
// # Why the times add up
//
// The drivers start a goroutine for every analyzer and package at once, so an
// analyzer's wall time is mostly spent waiting for a core. While timing is on,
// only GOMAXPROCS analyzers are let into Run at a time, and a run starts when it
// is let in. [Options.Concurrency] changes the limit or removes it.
//
// The limit cannot cause a deadlock. An analyzer may call another's Run, and if
// no run ends for a second, some of those that are queueing are let in anyway.
// Analyzers with the same registry and the same limit share that limit, so give a
// test in a testing/synctest bubble a registry of its own.
package analyzers
