package htmlreport

import (
	"time"

	"github.com/passtime/passtime/internal/analyze/schedule"
)

// scheduleData is a [schedule.Schedule], with its text in Strings.
type scheduleData struct {
	Elapsed time.Duration `json:"elapsed"`
	Cores   int           `json:"cores"`
	// Offset is where it starts on the timeline.
	Offset   time.Duration       `json:"offset"`
	Rows     []scheduleRow       `json:"rows"`
	Forecast []schedule.Forecast `json:"forecast"`
	Waits    []scheduleWait      `json:"waits"`
	Path     path                `json:"path"`
	Idle     []stretch           `json:"idle"`
	Slices   []schedule.Slice    `json:"slices"`
}

type timerName struct {
	Group ref `json:"group"`
	Name  ref `json:"name"`
}

type scheduleRow struct {
	timerName
	Running time.Duration  `json:"running"`
	Queued  time.Duration  `json:"queued"`
	Blocked time.Duration  `json:"blocked"`
	Saving  *time.Duration `json:"saving"`
	OnPath  time.Duration  `json:"onPath"`
	Detail  ref            `json:"detail"`
	// With a Range, Saving only puts the row in order.
	Range []time.Duration `json:"range,omitempty"`
}

type scheduleWait struct {
	timerName
	Reason  ref           `json:"reason"`
	Behind  ref           `json:"behind"`
	At      ref           `json:"at"`
	Blocked time.Duration `json:"blocked"`
}

type path struct {
	names
	Detail   []ref           `json:"detail"`
	Duration []time.Duration `json:"duration"`
}

type stretch struct {
	timerName
	Detail   ref           `json:"detail"`
	Start    time.Duration `json:"start"`
	Duration time.Duration `json:"duration"`
	Busy     float64       `json:"busy"`
}

// addSchedule is given the instant at which the timeline starts, or the zero Time.
func (d *data) addSchedule(s *schedule.Schedule, origin time.Time) {
	name := func(n schedule.Name) timerName { return timerName{d.ref(n.Key().Group), d.ref(n.Name)} }
	out := &scheduleData{Elapsed: s.Elapsed, Cores: s.Cores, Forecast: s.Forecast, Slices: s.Slices}
	if !origin.IsZero() && !s.Start.IsZero() {
		out.Offset = s.Start.Sub(origin)
	}
	for _, r := range s.Rows {
		row := scheduleRow{name(r.Name), r.Running, r.Queued, r.Blocked, r.Saving, r.OnPath, d.ref(r.Detail), nil}
		if r.Range != nil {
			row.Saving = &r.Range.Likely
			row.Range = []time.Duration{r.Range.Least, r.Range.Most}
		}
		out.Rows = append(out.Rows, row)
	}
	for _, w := range s.Waits {
		out.Waits = append(out.Waits, scheduleWait{name(w.Name), d.ref(string(w.Reason)), d.ref(w.BehindLabel()), d.ref(w.At), w.Blocked})
	}
	for _, step := range s.Path {
		d.addName(&out.Path.names, step.Key().Group, step.Name.Name)
		out.Path.Detail = append(out.Path.Detail, d.ref(step.Detail))
		out.Path.Duration = append(out.Path.Duration, step.Duration)
	}
	for _, idle := range s.Idle {
		out.Idle = append(out.Idle, stretch{name(idle.Name), d.ref(idle.Detail), idle.Start, idle.Duration, idle.Busy})
	}
	d.Schedule = out
}
