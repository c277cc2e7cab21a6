package htmlreport

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/passtime/passtime/report"
)

// maxEvents keeps the page of a whole build small enough for a browser.
const maxEvents = 1_000_000

// timeline holds the events of all lanes, by lane and start.
type timeline struct {
	// Processes names those that have events.
	Processes []ref  `json:"processes"`
	Lanes     []lane `json:"lanes"`
	// Omitted counts the shortest events, which were beyond the limit.
	Omitted int `json:"omitted"`
	// Limited says that this limit or a recorder's left some out.
	Limited bool `json:"limited"`

	names
	Kind   []ref `json:"kind"`
	Detail []ref `json:"detail"`
	// Depth places the events of a lane so that none overlap at one depth.
	Depth []int `json:"depth"`
	// Start is counted from the start of the schedule, or else of the earliest process.
	Start    []time.Duration `json:"start"`
	Duration []time.Duration `json:"duration"`
	// Unfinished lists the indices of the events that were still open.
	Unfinished []int `json:"unfinished,omitempty"`
}

type lane struct {
	Process int `json:"process"` // in timeline.Processes
	Name    ref `json:"name"`
	Events  int `json:"events"`
	// Input is that of the spans with no detail in or around them.
	Input ref `json:"input"`
}

// addTimeline adds the longest events, up to limit. They are counted from origin, unless that is the zero Time.
func (d *data) addTimeline(processes []report.Process, origin time.Time, limit int) {
	if origin.IsZero() {
		origin = earliest(processes)
	}
	keep := longest(processes, limit)
	for i, name := range processNames(processes) {
		p := &processes[i]
		var events []*report.Event
		for j := range p.Events {
			if keep(p.Events[j].Duration) {
				events = append(events, &p.Events[j])
			}
		}
		d.Timeline.Omitted += len(p.Events) - len(events)
		d.Timeline.Limited = d.Timeline.Omitted > 0
		if len(events) == 0 {
			continue
		}
		d.Timeline.Processes = append(d.Timeline.Processes, d.ref(name))
		slices.SortStableFunc(events, func(a, b *report.Event) int {
			return cmp.Or(cmp.Compare(a.Lane, b.Lane), cmp.Compare(a.Start, b.Start), cmp.Compare(b.Duration, a.Duration))
		})
		var shift time.Duration
		if !p.Start.IsZero() {
			shift = p.Start.Sub(origin)
		}
		d.addLanes(p, events, shift)
	}
}

// earliest returns the start of the first process that has events, or the zero Time.
func earliest(processes []report.Process) (start time.Time) {
	for i := range processes {
		p := &processes[i]
		if len(p.Events) > 0 && !p.Start.IsZero() && (start.IsZero() || p.Start.Before(start)) {
			start = p.Start
		}
	}
	return start
}

// longest returns a filter to call once for each event. It passes the longest,
// up to limit, so that no event is kept without the one that encloses it.
func longest(processes []report.Process, limit int) func(time.Duration) bool {
	var all []time.Duration
	for i := range processes {
		for j := range processes[i].Events {
			all = append(all, processes[i].Events[j].Duration)
		}
	}
	if len(all) <= limit {
		return func(time.Duration) bool { return true }
	}
	slices.Sort(all)
	kept := all[len(all)-limit:]
	shortest := kept[0]
	ties := 0
	for ties < len(kept) && kept[ties] == shortest {
		ties++
	}
	return func(d time.Duration) bool {
		if d == shortest {
			ties--
			return ties >= 0
		}
		return d > shortest
	}
}

func (d *data) addLanes(p *report.Process, events []*report.Event, shift time.Duration) {
	laneNames := map[int]string{}
	for _, l := range p.Lanes {
		laneNames[l.Number] = l.Name
	}
	t := &d.Timeline
	var ends []time.Duration // of the last event at each depth
	for i, e := range events {
		if i == 0 || e.Lane != events[i-1].Lane {
			name := cmp.Or(laneNames[e.Lane], "lane "+strconv.Itoa(e.Lane))
			t.Lanes = append(t.Lanes, lane{Process: len(t.Processes) - 1, Name: d.ref(name), Input: d.fileOf(p)})
			ends = ends[:0]
		}
		t.Lanes[len(t.Lanes)-1].Events++
		for len(ends) > 0 && ends[len(ends)-1] <= e.Start {
			ends = ends[:len(ends)-1]
		}
		if e.Unfinished {
			t.Unfinished = append(t.Unfinished, len(t.Start))
		}
		t.Kind = append(t.Kind, d.ref(string(e.Kind)))
		d.addName(&t.names, e.Group, e.Name)
		t.Detail = append(t.Detail, d.ref(e.Detail))
		t.Depth = append(t.Depth, len(ends))
		t.Start = append(t.Start, shift+e.Start)
		t.Duration = append(t.Duration, e.Duration)
		ends = append(ends, e.Start+e.Duration)
	}
}

// fileOf returns the file that a process was read from, if that is an input. Among several
// traces, a file stands in for a missing detail, and the process is "name (file)".
func (d *data) fileOf(p *report.Process) ref {
	_, file, _ := strings.Cut(p.Name, " (")
	return d.refs[strings.TrimSuffix(file, ")")]
}
