package book

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/passtime/passtime/internal/engine"
	"github.com/passtime/passtime/report"
)

// Program returns the name of the running program.
func Program() string {
	if len(os.Args) == 0 || os.Args[0] == "" {
		return "program"
	}
	return strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe")
}

func (l *ledger) process(v view, h *engine.Harvest) report.Process {
	if l.id == "" {
		l.id = fmt.Sprintf("%016x", rand.Uint64())
	}
	p := report.Process{ID: l.id, Name: Program(), PID: os.Getpid(), Start: l.start, Taken: l.now}
	for _, o := range h.Open {
		var run int32
		if o.Run != nil {
			run = o.Run.Number
		}
		t := o.Node.Timer
		p.Open = append(p.Open, report.OpenSpan{
			Goroutine: o.Goroutine, Lane: o.Lane, Depth: o.Depth, Group: t.Info().Group, Name: t.Info().Name, Label: label(t, run),
			Detail: o.Detail, Age: h.Rate.Duration(o.Age), Attached: o.Attached, Waiting: o.Waiting,
		})
	}
	if v != lifetimeView {
		p.Totals = slices.Collect(maps.Values(l.totals))
		p.Events = l.timeline(h)
	}
	return p
}

// timeline returns the events by lane and ID, which is the order that they
// started in. Sorting small keys here leaves Merge next to nothing to move.
func (l *ledger) timeline(h *engine.Harvest) []report.Event {
	type entry struct {
		id         uint64
		event      *engine.Event
		lane       int32
		unfinished bool
	}
	var entries []entry
	for c, chunk := range append(slices.Clip(l.events), h.Unfinished) {
		for i := range chunk {
			ev := &chunk[i]
			entries = append(entries, entry{ev.ID, ev, int32(ev.Lane()), c == len(l.events)})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.lane, b.lane), cmp.Compare(a.id, b.id), -cmp.Compare(a.event.End, b.event.End))
	})
	events := make([]report.Event, 0, len(entries))
	for _, e := range entries {
		// A span may end, and be handed over, just after it was seen open.
		if n := len(events); n > 0 && events[n-1].ID == e.id {
			continue
		}
		ev, info := e.event, e.event.Name.Info()
		start := h.Rate.Duration(ev.Start - h.Origin)
		events = append(events, report.Event{
			ID: ev.ID, Parent: ev.Parent, Kind: ev.Kind(), Lane: int(e.lane), Group: info.Group, Name: info.Title, Detail: ev.Detail,
			Start: start, Duration: h.Rate.Duration(ev.End-h.Origin) - start, Unfinished: e.unfinished,
		})
	}
	return events
}
