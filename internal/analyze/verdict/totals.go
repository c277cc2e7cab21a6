package verdict

import (
	"time"

	"github.com/passtime/passtime/internal/sampler/evidence"
)

// Totals is the cost of the whole run. A figure that is unknown is 0.
type Totals struct {
	Elapsed, CPU time.Duration
	// Busy is the mean number of cores that were, out of Cores.
	Busy  float64
	Cores int
	// Resident is given only where PeakHeap is unknown.
	PeakHeap, Resident int64
	// Runs and Among are those of the [Command].
	Runs  int
	Among string
}

func (e Evidence) totals() *Totals {
	if e.Rows.Len == 0 && e.Command == nil {
		return nil
	}
	t := &Totals{Elapsed: e.Elapsed, CPU: e.ProcessCPU, PeakHeap: e.PeakHeap, Runs: 1}
	if t.CPU == 0 && e.Sampled && !e.Partial {
		t.CPU = e.Sum.CPU()
	}
	if c := e.Command; c != nil {
		t.Elapsed = c.Elapsed
		t.CPU = c.CPU
		t.Runs = c.Runs
		t.Among = c.Among
		if t.PeakHeap <= 0 {
			t.Resident = c.Resident
		}
	}
	if s := e.Schedule; s != nil && s.Others == 0 { // the shares and the forecasts start from it
		t.Elapsed = s.Elapsed
	}
	if t.Elapsed <= 0 && t.CPU <= 0 && t.PeakHeap <= 0 && t.Resident <= 0 {
		return nil
	}
	if t.Elapsed >= evidence.SamplePeriod { // the two clocks are not read at one instant
		t.Busy = float64(t.CPU) / float64(t.Elapsed)
	}
	if cores := e.coresOfRun(); t.Busy < float64(cores)+0.05 {
		t.Cores = cores
	}
	return t
}

func (e Evidence) coresOfRun() int {
	switch {
	case e.Processes > 1 && e.Command == nil: // they may have run on several machines
		return 0
	case e.Schedule != nil && e.Schedule.Others == 0:
		return e.Schedule.Cores
	}
	return e.Cores
}

// Unseen is the time of a command that the rest of the report says nothing of. A part too small to matter is 0.
type Unseen struct {
	// Unrecorded is the part of Elapsed that no recording covers.
	Unrecorded, Elapsed time.Duration
	// Own is passtime's, and comes on top of Elapsed.
	Own time.Duration
}

func (e Evidence) unseen() *Unseen {
	const least = 20 * time.Millisecond // about what it takes to start and end a process
	var u Unseen
	if c := e.Command; c != nil && c.Own >= max(5*least, c.Elapsed/10) {
		u.Own = c.Own
	}
	if s := e.Schedule; s != nil && s.Unseen() >= max(least, s.Elapsed/20) {
		u.Unrecorded = s.Unseen()
		u.Elapsed = s.Elapsed
	}
	if u == (Unseen{}) {
		return nil
	}
	return &u
}
