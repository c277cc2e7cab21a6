// Package internal holds the source that the command adds to a program. It is here because a package can embed only
// the files beneath its own folder.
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
