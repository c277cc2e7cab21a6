package gotrace

import (
	"cmp"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/internal/snapshot/logscale"
	"github.com/passtime/passtime/report"
)

// A timer is what the schedule does not say of a row that is a span's.
type timer struct {
	row int32
	// plain is the label of a run that had no detail, or 0.
	plain          int32
	count          int64
	total, elapsed time.Duration
	slowest        snapshot.Slowest
	lengths        logscale.Histogram
	inputs         snapshot.Costs
	outlasted      time.Duration // a shorter run cannot be among the inputs
	// common is the nesting that all its runs so far were in, once one has started.
	started bool
	common  *nesting
}

// A timeline keeps the longest spans.
type timeline struct {
	events    []report.Event
	shortest  time.Duration // of those worth keeping
	lanes     int
	freeLanes []int
}

// mostEvents keeps a web page small.
const mostEvents = 20_000

func (t *timeline) takeLane() (lane int) {
	if n := len(t.freeLanes) - 1; n >= 0 {
		lane = t.freeLanes[n]
		t.freeLanes = t.freeLanes[:n]
		return lane
	}
	t.lanes++
	return t.lanes
}

func (t *timeline) add(e report.Event) {
	t.events = append(t.events, e)
	if len(t.events) == 2*mostEvents {
		t.trim()
	}
}

func (t *timeline) trim() {
	if len(t.events) > mostEvents {
		slices.SortFunc(t.events, func(a, b report.Event) int { return cmp.Compare(b.Duration, a.Duration) })
		t.events = t.events[:mostEvents]
		t.shortest = t.events[mostEvents-1].Duration
	}
}

// noteRun follows the end of a span.
func (b *builder) noteRun(g *goroutine, s *span) {
	t := s.timer
	length := b.now - s.start
	if !s.attached {
		t.count++
		t.lengths.Add(logscale.Bucket(float64(length)), 1)
		if !s.nested {
			t.elapsed += length
		}
	}
	b.noteInput(s, length)
	if b.opts.Events && length >= b.shortest {
		key := b.graph.Rows[t.row].Key()
		kind := report.EventRun
		if s.attached {
			kind = report.EventAttach
		}
		b.timeline.add(report.Event{
			Kind: kind, Lane: g.lane, Group: key.Group, Name: key.Name,
			Detail: b.graph.Details[b.graph.Labels[s.label].Detail], Start: s.start, Duration: length,
		})
	}
}

func (b *builder) noteInput(s *span, length time.Duration) {
	const keep = 2 * snapshot.DefaultCosts
	if s.attached {
		return
	}
	input := b.graph.Details[b.inputOf(s)]
	t := s.timer
	t.slowest.Observe(length, input)
	if input != "" && length >= t.outlasted {
		t.inputs.Add(snapshot.Cost{Name: input, Max: length}, keep)
	}
	if t.count&(t.count-1) == 0 { // at each power of two
		if top := t.inputs.Top(keep); len(top) == keep {
			t.outlasted = top[keep-1].Max
		}
	}
}

// snapshot returns the schedule's rows as timers. Time queued for a core counts as waiting, or a
// pass whose many goroutines do little but wake would lead the table.
func (b *builder) snapshot(s *schedule.Schedule) *report.Snapshot {
	out := &report.Snapshot{Start: b.start, Elapsed: s.Elapsed, Cores: s.Cores, Concurrent: true}
	if cpu := b.graph.CPU(); cpu.Worked > 0 && 10*cpu.Worked >= 9*s.Running { // so the marks span the run
		out.ProcessCPU = cpu.Used
	}
	b.sumTotals()
	timers := map[schedule.Name]*timer{}
	for _, t := range b.timers {
		timers[b.graph.Rows[t.row]] = t
	}
	for _, r := range s.Rows {
		key := r.Key()
		if !slices.ContainsFunc(out.Groups, func(g report.Group) bool { return g.Name == key.Group }) {
			out.Groups = append(out.Groups, report.Group{Name: key.Group, Title: snapshot.GroupTitle(key.Group)})
		}
		row := report.Row{Group: key.Group, Name: key.Name, Label: key.Name, Self: r.Running, Wait: r.Queued + r.Blocked}
		row.Total = row.Self
		row.Builtin = r.Name.Name == unknownGoroutine && timers[r.Name] == nil
		if t := timers[r.Name]; t != nil && t.count > 0 {
			row.Count = t.count
			row.Total = max(row.Self, t.total)
			row.Elapsed = t.elapsed
			row.Max = t.slowest.Length
			row.Slowest = t.slowest.Detail
			out.Distributions = append(out.Distributions, report.Distribution{Group: key.Group, Name: key.Name, Buckets: t.lengths.Pairs()})
			for _, c := range t.inputs.Top(snapshot.DefaultCosts) {
				out.Inputs = append(out.Inputs, report.Input{Group: key.Group, Name: key.Name, Detail: c.Name, Max: c.Max})
			}
		}
		out.Rows = append(out.Rows, row)
	}
	b.trim()
	events := slices.DeleteFunc(b.events, func(e report.Event) bool { return e.Start >= s.Elapsed })
	out.Processes = []report.Process{{ID: b.id, Name: b.opts.Name, Start: b.start, Taken: s.Elapsed, Events: events}}
	return report.Merge(out)
}
