// Package alone records a program that does not import passtime. The command adds it to the program, along with
// a file that calls Record. Package beside takes its place in a program that does.
//
// There is no registry. The calls that are spans go straight into the trace, and the command adds them up.
package alone

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/passtime/passtime/internal/output/recording"
	"github.com/passtime/passtime/internal/record/clock"
	"github.com/passtime/passtime/internal/record/marks"
	"github.com/passtime/passtime/internal/sampler/evidence"
)

var current *recording.Recording // nil unless this is under passtime run

// Record starts to record if this is under passtime run, and then returns what to call as the process exits.
// unused is a [recording.Tools].
func Record(unused int) (atExit func()) {
	opts := recording.Options{Run: recording.RunFolder(), Unused: recording.Tools(unused)}
	if opts.Run == "" {
		return nil
	}
	spans := &noRegistry{id: fmt.Sprintf("%016x", rand.Uint64()), children: clock.ChildrenCPU()}
	current = recording.Start(spans, opts)
	return func() { _ = current.Sync() } // under passtime run, a fault is told by a notice
}

// Text is string, under a name that the program cannot hide.
type Text = string

// Prefix comes before a name that is given to Start. The compiler joins the two, so that a call allocates nothing.
const Prefix = marks.CallPrefix

// A Call is one of a function that is a pass.
type Call struct{}

// Start starts one on the calling goroutine, which must be the one to end it.
func Start(name, input string) Call {
	if current != nil {
		current.NeedTrace()
		marks.Call(name, input)
	}
	return Call{}
}

// End ends it.
func (Call) End() {
	if current != nil {
		marks.Return()
	}
}

// noRegistry is the [recording.Spans] of such a process.
type noRegistry struct {
	id       string
	children time.Duration // their CPU time, at the last reading
}

func (r *noRegistry) ID() string           { return r.id }
func (*noRegistry) Pause() (resume func()) { return func() {} }
func (*noRegistry) SetTraced(bool)         {}
func (*noRegistry) Sampled() bool          { return false }
func (*noRegistry) Synced(string) error    { return nil }
func (*noRegistry) End()                   {}

// Collect writes an empty block, which tells a reader that no span is still to come for the events so far.
func (*noRegistry) Collect(bool) (times []byte, err error) {
	tick := int64(clock.Steady())
	block := marks.Block{Before: tick, Tick: tick, Wall: clock.Wall(), NanosPerTick: 1}
	block.Write()
	return nil, nil
}

func (r *noRegistry) Evidence() (seen evidence.Evidence) {
	if used := clock.ChildrenCPU(); used > r.children {
		seen.Children = map[uint32]time.Duration{0: used - r.children}
		r.children = used
	}
	return seen
}
