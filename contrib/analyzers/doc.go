// Package analyzers times the analyzers of [golang.org/x/tools/go/analysis],
// with one row for each analyzer and the package as the detail of each run.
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
// # Why the times add up
//
// The drivers start a goroutine for every analyzer and package at once, so an
// analyzer's wall time is mostly spent waiting for a core. While timing is on,
// only GOMAXPROCS analyzers are let into Run at a time, and a run starts when it
// is let in. [Options.Concurrency] changes the limit or removes it.
//
// The limit cannot cause a deadlock. An analyzer may call another's Run, and if
// no run ends for a second, some of those that are queueing are let in anyway.
package analyzers
