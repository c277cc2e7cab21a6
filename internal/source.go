// Package internal holds the source that the command adds to a program. It is here because a package can embed only
// the files beneath its own folder.
//
// # The folders beneath it
//
// These run inside the user's program:
//
//	record            keeps the names of timers, and folds what the stacks have recorded into a snapshot
//	record/stacks     keeps one nesting stack for each goroutine; start at its package comment
//	record/events     is the log of spans, and record/labels sets profile labels; both observe the stack's push and pop
//	record/marks      writes blocks of that log into the runtime's execution trace, and parses them again
//	record/clock      holds the assembly and runtime tricks, as does record/goroutine, each with a portable twin
//	sampler           gives timers their CPU time and bytes, from Go's own profilers
//	config            parses the library's flags
//	output            delivers reports and traces; output/recording is all that runs under passtime run
//
// These are the command's:
//
//	child             starts a command, relays its signals and gives its status
//	child/gocmd       reaches the go commands beneath a run, through a go of its own on PATH
//	child/inject      adds the recording to a program's build
//	read              lists the input formats, with a file or folder for each
//	analyze           adds up, narrows and compares what was read
//	analyze/replay    works out the critical path, the waits and the forecasts of a graph of work
//	analyze/schedule  holds that result as data, analyze/figures each row's figures, and analyze/verdict what to say first
//	render/column     describes each column once, for every writer
//	render/view       puts the verdict into sentences, and writes the summary, the table and the tree
//	render/format     lists the output formats; render/write has the writers that are too large to link into every program
//
// Both halves use snapshot for the rules that they must agree on, such as a timer's key and how runs add up to a row.
// Folder cmd has the development tools. For tests, record/clock/faketime is the clock, and read/readtest writes and reads files.
package internal

import "embed"

// Source has packages alone and beside, and all that the first needs. Of some packages that is only a few files,
// which therefore must use nothing else but the standard library.
//
//go:embed output/recording/*.go output/recording/alone/*.go output/recording/beside/*.go
//go:embed output/tracer/tracer.go output/program.go render/clean/clean.go
//go:embed record/marks/marks.go record/marks/added.go record/marks/block.go record/events/events.go
//go:embed record/clock/process_*.go record/clock/interval_*.go record/clock/wall.go record/goroutine/tracebacks.go
//go:embed sampler/heap/*.go sampler/evidence/evidence.go sampler/place/frames.go
var Source embed.FS
