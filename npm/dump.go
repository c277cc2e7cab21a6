package npm

import (
	"bytes"
	"fmt"
	"io"

	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/internal/render/units"
	"github.com/passtime/passtime/internal/snapshot"
)

// Dump lists the running pass and analysis timers of each goroutine, outermost
// first, and then those that have run. It resets nothing. If w is nil, it writes
// where Print does.
func (h *Handler) Dump(w io.Writer) error {
	if h.missing() {
		return nil
	}
	own := func(group string) bool { return group == snapshot.PassGroup || group == snapshot.AnalysisGroup }
	s := h.registry.Snapshot()
	var b bytes.Buffer
	b.WriteString("Running:\n")
	var goroutine int64
	for _, p := range s.Processes {
		for _, o := range p.Open {
			if !own(o.Group) {
				continue
			}
			if o.Goroutine != goroutine {
				goroutine = o.Goroutine
				fmt.Fprintf(&b, "  goroutine %d\n", goroutine)
			}
			fmt.Fprintf(&b, "    %s, for %s\n", describe(o.Group, o.Label, o.Detail), units.Duration(o.Age))
		}
	}
	b.WriteString("Triggered:\n")
	for _, r := range s.Rows {
		if own(r.Group) && r.Count > 0 {
			fmt.Fprintf(&b, "  %s: count %d, self %s\n", describe(r.Group, r.Label, ""), r.Count, units.Duration(r.Self))
		}
	}
	if w == nil {
		w = h.writer()
	}
	return h.engine.Write(w, func(w io.Writer) error {
		_, err := w.Write(b.Bytes())
		return err
	})
}

func describe(group, label, detail string) string {
	if detail != "" {
		label += " on " + detail
	}
	return group + " " + clean.Printable(label)
}
