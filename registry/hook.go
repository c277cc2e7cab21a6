package registry

import (
	"io"
	"os"

	"github.com/passtime/passtime/internal"
	"github.com/passtime/passtime/internal/output"
	"github.com/passtime/passtime/internal/record/stacks"
	"github.com/passtime/passtime/report"
)

// These implement the interfaces of package internal, which documents them.
type (
	private      struct{ *Registry }
	privateGroup struct{ *Group }
)

func init() {
	internal.Open = func(r interface{ Enabled() bool }) internal.Registry {
		if own := r.(*Registry); !own.missing() {
			return private{own}
		}
		return private{newRegistry()}
	}
}

func (r private) Recorder() *stacks.Recorder { return r.recorder }

func (r private) Group(name, title string) internal.Group {
	r.namesMu.Lock()
	defer r.namesMu.Unlock()
	g := r.builtinGroup(name, title)
	if g.instances == nil {
		g.instances = newInstances()
	}
	return privateGroup{g}
}

func (g privateGroup) Timer(name string) *stacks.Timer { return &g.Group.Timer(name).spans }

func (r private) Configure(change func(*internal.Settings)) {
	r.recorder.Lock(&r.readMu)
	defer r.readMu.Unlock()
	r.optionsMu.Lock()
	defer r.optionsMu.Unlock()
	r.settings.On = r.Enabled()
	next := r.settings
	change(&next)
	resampled := next.Sampler != r.settings.Sampler
	if resampled {
		r.takeSamples(internal.Last)
	}
	next.Sampled = next.Sampler != nil
	r.settings = next
	if !next.On {
		r.recorder.Disable()
		return
	}
	r.recorder.Enable(next.Settings)
	if resampled && next.Sampled {
		r.recorder.BeginSampling()
	}
}

func (r private) Read(e internal.Extent) *report.Snapshot {
	if e == internal.Nothing {
		r.recorder.Lock(&r.readMu)
		defer r.readMu.Unlock()
		r.takeSamples(internal.Arrived)
		return nil
	}
	views := [...]view{
		internal.NoRows: restView, internal.Timers: timersView, internal.Runs: runsView, internal.Timeline: snapshotView, internal.Flush: flushView,
	}
	return r.read(views[e], nil)
}

func (r private) Print(w io.Writer, groups ...string) error {
	s := r.read(printView, groups)
	if len(s.Rows)+len(s.Problems) == 0 {
		return nil
	}
	return r.Write(w, func(w io.Writer) error { return report.WriteText(w, s) })
}

func (r private) Write(w io.Writer, report func(io.Writer) error) error {
	r.optionsMu.Lock()
	for _, fallback := range []io.Writer{r.output, r.settings.DefaultOutput, os.Stderr} {
		if w == nil {
			w = fallback
		}
	}
	r.optionsMu.Unlock()
	r.printMu.Lock()
	defer r.printMu.Unlock()
	return output.Deliver(w, os.Stderr, report)
}
