package htmlreport

import (
	"cmp"
	"time"

	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/render/units"
)

// scheduleData is a [schedule.Schedule], with its text in Strings. Its instants are also the timeline's.
type scheduleData struct {
	Elapsed  time.Duration       `json:"elapsed"`
	Cores    int                 `json:"cores"`
	Rows     []scheduleRow       `json:"rows"`
	Forecast []schedule.Forecast `json:"forecast"`
	Waits    []scheduleWait      `json:"waits"`
	Path     []step              `json:"path"`
	Idle     []stretch           `json:"idle"`
	Slices   []schedule.Slice    `json:"slices"`
}

type timerName struct {
	Group ref `json:"group"`
	Name  ref `json:"name"`
	// Label is how the text reports spell the two.
	Label ref `json:"label"`
}

type scheduleRow struct {
	timerName
	Running time.Duration `json:"running"`
	Queued  time.Duration `json:"queued"`
	Blocked time.Duration `json:"blocked"`
	OnPath  time.Duration `json:"onPath"`
	Detail  ref           `json:"detail"`
	Saving  *saving       `json:"saving"`
}

// A saving has the words of the text reports, since it may be a range.
type saving struct {
	Rank  time.Duration `json:"rank"`
	Text  string        `json:"text"`
	Share string        `json:"share"`
	Range bool          `json:"range,omitempty"`
}

type scheduleWait struct {
	timerName
	Reason  ref           `json:"reason"`
	Behind  ref           `json:"behind"`
	At      ref           `json:"at"`
	Blocked time.Duration `json:"blocked"`
	Cost    time.Duration `json:"cost"`
}

type step struct {
	timerName
	Detail   ref           `json:"detail"`
	Start    time.Duration `json:"start"`
	Duration time.Duration `json:"duration"`
}

type stretch struct {
	step
	Busy float64 `json:"busy"`
}

func (d *data) addSchedule(s *schedule.Schedule) {
	name := func(n schedule.Name) timerName {
		return timerName{d.ref(n.Key().Group), d.ref(n.Name), d.ref(n.Label())}
	}
	out := &scheduleData{Elapsed: s.Elapsed, Cores: s.Cores, Forecast: s.Forecast, Slices: s.Slices}
	for i := range s.Rows {
		r := &s.Rows[i]
		row := scheduleRow{name(r.Name), r.Running, r.Queued, r.Blocked, r.OnPath, d.ref(r.Detail), savingOf(r, s.Elapsed)}
		out.Rows = append(out.Rows, row)
	}
	for _, w := range s.Waits {
		reason := d.ref(string(w.Reason))
		out.Waits = append(out.Waits, scheduleWait{name(w.Name), reason, d.ref(w.BehindLabel()), d.ref(w.At), w.Blocked, w.Cost})
	}
	var end time.Duration
	for _, own := range s.Path {
		// The time that a preempted step was queued begins within that step, and is drawn after it.
		start := max(end, *cmp.Or(own.Start, &end))
		out.Path = append(out.Path, step{name(own.Name), d.ref(own.Detail), start, own.Duration})
		end = start + own.Duration
	}
	for _, idle := range s.Idle {
		out.Idle = append(out.Idle, stretch{step{name(idle.Name), d.ref(idle.Detail), idle.Start, idle.Duration}, idle.Busy})
	}
	d.Schedule = out
}

func savingOf(r *schedule.Row, elapsed time.Duration) *saving {
	rank, ok := r.Rank()
	switch {
	case !ok:
		return nil
	case r.Range != nil:
		return &saving{Rank: rank, Text: r.SavingText(), Share: "?", Range: true}
	}
	return &saving{Rank: rank, Text: r.SavingText(), Share: units.Share(rank, elapsed)}
}
