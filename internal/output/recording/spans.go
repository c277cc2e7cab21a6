package recording

import "github.com/passtime/passtime/internal/sampler/evidence"

// Spans is what times a process's spans. Pause may be called at any time, and Collect beside any other method, even after End.
// The rest are called by the recording's own goroutine.
type Spans interface {
	// ID returns that of the process.
	ID() string
	// Pause keeps the calling goroutine's time from its span, until resume is called.
	Pause() (resume func())
	// SetTraced says whether there is a trace to write the spans into.
	SetTraced(traced bool)
	// Sampled reports whether it has Go's CPU profiler.
	Sampled() bool
	// Collect writes a block of what is new into the trace, and returns all that it has timed as a snapshot in JSON.
	// That is nil if no sums are kept or, unless the files are to be complete, if it is too soon for another.
	Collect(complete bool) (times []byte, err error)
	// Evidence returns what is new of that.
	Evidence() evidence.Evidence
	// Synced follows each write to the trace under passtime run, with its path.
	Synced(trace string) error
	// End says that nothing more will be asked.
	End()
}
