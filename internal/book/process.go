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
	total := len(h.Unfinished)
	for i := range l.events {
		total += l.events[i].Len()
	}
	all := make([]engine.Event, 0, total)
	for i := range l.events {
		all = slices.AppendSeq(all, l.events[i].All(h.Nodes))
	}
	finished := len(all)
	all = append(all, h.Unfinished...)

	type key struct {
		id       uint64
		lane, at int32
	}
	keys := make([]key, len(all))
	for i := range all {
		keys[i] = key{all[i].ID, int32(all[i].Lane()), int32(i)}
	}
	slices.SortFunc(keys, func(a, b key) int {
		return cmp.Or(cmp.Compare(a.lane, b.lane), cmp.Compare(a.id, b.id), cmp.Compare(a.at, b.at))
	})
	// A span may end, and be handed over, just after it was seen open.
	keys = slices.CompactFunc(keys, func(a, b key) bool { return a.id == b.id })

	events := make([]report.Event, len(keys))
	for i, k := range keys {
		ev := &all[k.at]
		info, start := ev.Node.Timer.Info(), h.Rate.Duration(ev.Start-h.Origin)
		events[i] = report.Event{
			ID: ev.ID, Parent: ev.Parent, Kind: ev.Kind(), Lane: int(k.lane), Group: info.Group, Name: info.Title, Detail: ev.Detail,
			Start: start, Duration: h.Rate.Duration(ev.End-h.Origin) - start, Unfinished: int(k.at) >= finished,
		}
	}
	return events
}
