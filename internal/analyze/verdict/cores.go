package verdict

import (
	"slices"
	"time"

	"github.com/passtime/passtime/internal/analyze/schedule"
)

// Cores says whether more of them would help.
type Cores struct {
	Help Help
	// Next is the forecast for twice as many, and Most that for the most. They may be the same.
	Next, Most schedule.Forecast
	// SameWorkers says that the forecasts keep the program's number of workers.
	SameWorkers bool
}

// Help is what more cores would do.
type Help int

// The answers.
const (
	NoHelp Help = iota
	// Helps means that the run would be at least a tenth shorter.
	Helps
	// NeedsWorkers means that the program keeps its cores busy, but has no workers for more.
	NeedsWorkers
)

func (e Evidence) cores() *Cores {
	s := e.Schedule
	if s == nil || len(s.Forecast) == 0 {
		return nil
	}
	most := s.Forecast[len(s.Forecast)-1]
	if most.Cores <= s.Cores {
		return nil
	}
	next := slices.IndexFunc(s.Forecast, func(f schedule.Forecast) bool { return f.Cores >= min(2*s.Cores, most.Cores) })
	c := &Cores{Next: s.Forecast[next], Most: most, SameWorkers: s.SameWorkers}
	switch {
	case 10*most.Elapsed <= 9*s.Elapsed:
		c.Help = Helps
	case s.SameWorkers && 10*s.Running >= 8*time.Duration(s.Cores)*s.Elapsed:
		c.Help = NeedsWorkers
	}
	return c
}
