// Package debughttp serves the timings of a running process over HTTP, in the
// manner of net/http/pprof. It registers nothing and opens no port. The program
// mounts the handler at any path that ends in a slash:
//
//	mux.Handle("/debug/passtime/", debughttp.Handler(registry.Default()))
//
// The handler has no access control, and names and details may tell what is
// being compiled. Serve it on loopback, or behind your own authentication.
//
// # Pages
//
// The path itself lists the pages beneath it:
//
//	html     the HTML report
//	summary  the verdict, and the passes that matter
//	workers  what each goroutine is in right now, and for how long
//	text     LLVM's -time-passes layout
//	table    a table with the slowest input of each row
//	tree     the call tree
//	stats    the statistics
//	json     the snapshot
//	pprof    a profile for go tool pprof
//	trace    the timeline, as Chrome trace JSON
//
// Reading never resets anything. A page copies only what it shows, and requests for
// pages that have the timeline, or a row for each run, take turns. A client waits for its
// turn up to the server's WriteTimeout, or else for two minutes.
//
// Two parameters work as the passtime command's flags do:
//
//	?metric=cpu|wall|memory|peak  the number to rank by
//	?by=detail|function           each row's inputs or functions, in table and json
//
// # Periods
//
// A page covers the time since the registry was last drained, unless it is
// given one of these parameters, which workers and trace do not take:
//
//	?lifetime=1  the time since the registry was created, whatever was drained
//	?seconds=N   the next N seconds, at most 300, even if the program drains meanwhile
//
// The index takes seconds and metric too, and passes them on in its links.
//
// N may have a fraction. The wait ends when the client leaves, and does not count against the server's WriteTimeout.
// Requests that come within a twentieth of N share one recording.
//
// Neither period has a timeline or a row for each run. An interval is recorded afresh, so it has its own inputs, functions and
// peak heap. Self, Total, Wait and CPU time are those within it, spans that are still open included. Count, Elapsed, Max,
// percentiles and growth are of the runs that ended in it, each with its whole length. A counter or a problem has its change.
// A maximum statistic has its new value if it rose, and is otherwise left out. The open spans are those at the end.
package debughttp
