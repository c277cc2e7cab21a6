package record

import (
	"cmp"
	"maps"
	"os"
	"slices"

	"github.com/passtime/passtime/internal/output"
	"github.com/passtime/passtime/internal/record/events"
	"github.com/passtime/passtime/internal/record/stacks"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

func (h *history) process(v *reading, b *stacks.Batch) report.Process {
	p := report.Process{ID: h.id, Name: output.Program(), PID: os.Getpid(), Start: h.start, Taken: h.now}
	p.Open = h.openSpans(v.period, b)
	if v.extent >= Timeline {
		p.Totals = slices.Collect(maps.Values(h.totals))
		p.Events = h.timeline(b)
	}
	return p
}

func (h *history) openSpans(p *period, b *stacks.Batch) (open []report.OpenSpan) {
	for _, o := range b.Open {
		info := o.Node.Timer.Info()
		open = append(open, report.OpenSpan{
			Goroutine: o.Goroutine, Lane: o.Lane, Depth: o.Depth, Group: info.Group, Name: info.Name,
			Label: snapshot.Label(info.Title, h.instanceOf(o.Node.Timer, p), o.Run), Detail: o.Detail, Input: o.Input,
			Age: b.Rate.Duration(o.Age), Self: b.Rate.Duration(o.Self), Attached: o.Attached, Waiting: o.Waiting,
		})
	}
	return open
}

var eventKinds = [...]report.EventKind{
	events.Run: report.EventRun, events.Attach: report.EventAttach, events.Scope: report.EventScope, events.Wait: report.EventWait,
}

// timeline returns the events by lane and ID, which is the order that they
// started in. Sorting small keys here leaves Merge next to nothing to move.
func (h *history) timeline(b *stacks.Batch) []report.Event {
	total := len(b.Unfinished)
	for i := range h.events {
		total += int(h.events[i].Shown)
	}
	all := make([]events.Event, 0, total)
	for i := range h.events {
		all = slices.AppendSeq(all, h.events[i].All())
	}
	finished := len(all)
	all = append(all, b.Unfinished...)

	type key struct {
		id       uint64
		lane, at int32
	}
	keys := make([]key, 0, len(all))
	for i := range all {
		if !all[i].Hidden {
			keys = append(keys, key{all[i].ID, int32(all[i].Lane()), int32(i)})
		}
	}
	slices.SortFunc(keys, func(a, b key) int {
		return cmp.Or(cmp.Compare(a.lane, b.lane), cmp.Compare(a.id, b.id), cmp.Compare(a.at, b.at))
	})
	// A span may end, and be handed over, just after it was seen open.
	keys = slices.CompactFunc(keys, func(a, b key) bool { return a.id == b.id })

	shown := make([]report.Event, len(keys))
	for i, k := range keys {
		ev := &all[k.at]
		info := b.Nodes[ev.Node].Timer.Info()
		start := b.Rate.Duration(ev.Start - b.Origin)
		if ev.Inherited {
			ev.Detail = ""
		}
		shown[i] = report.Event{
			ID: ev.ID, Parent: ev.Parent, Kind: eventKinds[ev.Kind], Lane: int(k.lane),
			Group: info.Group, Name: info.Title, Detail: ev.Detail,
			Start: start, Duration: b.Rate.Duration(ev.End-b.Origin) - start, Unfinished: int(k.at) >= finished,
		}
	}
	return shown
}
