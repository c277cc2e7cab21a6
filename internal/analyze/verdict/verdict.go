// Package verdict decides what a report says first: what the run cost, and what to fix. A verdict
// is data, and package view puts it into words.
//
// To add a finding, give it a type, a field in [Verdict] and a line in [Of], and then a sentence in
// package view. A finding that cannot be made, or is not worth making, is nil.
package verdict

import (
	"time"

	"github.com/passtime/passtime/internal/analyze/figures"
	"github.com/passtime/passtime/internal/analyze/schedule"
)

// Evidence is all that a verdict is worked out from.
type Evidence struct {
	*figures.Figures
	// Partial says that rows were left out.
	Partial bool
	// Live says that the process is still running.
	Live bool
	// These may be nil.
	Schedule *schedule.Schedule
	Command  *Command
	Go       *GoRun
}

// A Command is what the system measured of a command and all its processes. A figure that is unknown is 0.
type Command struct {
	Elapsed time.Duration `json:"elapsed_ns"`
	CPU     time.Duration `json:"cpu_ns"`
	// Resident is the most memory of any one process.
	Resident int64 `json:"resident_bytes"`
	// Own is the time that passtime took as processes ended. It is not in Elapsed, nor is any of passtime's in CPU.
	Own time.Duration `json:"own_ns,omitempty"`
	// Runs is how many the times are the sum of.
	Runs int `json:"runs"`
	// Endings has the different ways in which those ended. It is empty in an older file.
	Endings []Ending `json:"endings,omitempty"`
	// Among says which of several runs this is.
	Among string `json:"-"`
}

// A Verdict is the findings on a run.
type Verdict struct {
	Totals  *Totals
	Unseen  *Unseen
	Overdue *Overdue
	// Fix comes from the schedule. Only without it is there a Leader.
	Fix    *Fix
	Leader *Leader
	Cores  *Cores
	// Holder is the pass that holds much of the peak heap, unless the Leader is chosen by that.
	Holder *Leader
	Go     *Go
}

// Of returns the verdict.
func Of(e Evidence) Verdict {
	v := Verdict{Totals: e.totals(), Unseen: e.unseen(), Overdue: e.overdue(), Fix: e.fix(), Cores: e.cores(), Holder: e.holder()}
	if v.Fix == nil {
		v.Leader = e.leader()
	}
	e.addGo(&v)
	return v
}
