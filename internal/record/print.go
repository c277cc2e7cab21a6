package record

import (
	"io"
	"os"

	"github.com/passtime/passtime/internal/output"
	"github.com/passtime/passtime/report"
)

// Print drains the groups, and writes their tables, open spans and problems as Write does.
func (r *Registry) Print(w io.Writer, groups ...string) error {
	if r.recorder.Enabled() && !r.Wanted() {
		return nil
	}
	s := r.drain(&reading{extent: Runs, groups: groups, notes: true})
	if len(s.Rows)+len(s.Problems) == 0 {
		return nil
	}
	return r.Write(w, func(w io.Writer) error { return report.WriteText(w, s) })
}

// Write delivers a report to w, or to the registry's output if w is nil.
func (r *Registry) Write(w io.Writer, write func(io.Writer) error) error {
	r.settingsMu.Lock()
	for _, fallback := range []io.Writer{r.settings.Output, r.settings.defaultOutput, os.Stderr} {
		if w == nil {
			w = fallback
		}
	}
	r.settingsMu.Unlock()
	r.printMu.Lock()
	defer r.printMu.Unlock()
	return output.Deliver(w, os.Stderr, write)
}
