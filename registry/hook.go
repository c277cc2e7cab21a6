package registry

import (
	"io"
	"os"

	"github.com/passtime/passtime/internal"
	"github.com/passtime/passtime/internal/output"
	"github.com/passtime/passtime/internal/stacks"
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

func (r private) Enable(change func(*stacks.Settings)) {
	r.optionsMu.Lock()
	defer r.optionsMu.Unlock()
	change(&r.settings)
	r.recorder.Enable(r.settings)
}

func (r private) SetDefaultOutput(w io.Writer) {
	r.optionsMu.Lock()
	defer r.optionsMu.Unlock()
	r.defaultOutput = w
}

func (r private) Read(e internal.Extent) *report.Snapshot {
	views := [...]view{internal.NoRows: restView, internal.Timers: timersView, internal.Runs: runsView, internal.Timeline: snapshotView}
	return r.read(views[e], nil)
}

func (r private) Flush() *report.Snapshot { return r.read(flushView, nil) }

func (r private) Print(w io.Writer, groups ...string) error {
	s := r.read(printView, groups)
	if len(s.Rows)+len(s.Problems) == 0 {
		return nil
	}
	return r.Write(w, func(w io.Writer) error { return report.WriteText(w, s) })
}

func (r private) Write(w io.Writer, report func(io.Writer) error) error {
	r.optionsMu.Lock()
	for _, fallback := range []io.Writer{r.output, r.defaultOutput, os.Stderr} {
		if w == nil {
			w = fallback
		}
	}
	r.optionsMu.Unlock()
	r.printMu.Lock()
	defer r.printMu.Unlock()
	return output.Deliver(w, os.Stderr, report)
}
