// Package actiongraph reads what the go command's -debug-actiongraph writes: every action of a build,
// with its times and its exact dependencies. From those it works out the schedule, and what an
// import, a flag or the order of packages costs.
//
// The actions, and the tests inside them, become tasks. Each forecast is a replay of the tasks with
// one thing changed. Unlike goroutines they need two things, a worker and a core, so the replay is this package's own.
//
// Forecasts for -p and -parallel keep the cores that the run had. The forecast for other numbers of cores lets -p follow them, unless
// it was given. A graph on its own does not say how many cores there were, so its forecast for N cores is that for N cores and -p=N.
// The user's module is then taken to be that of the packages which nothing imports.
//
// When an action has to wait for a worker, the critical path goes through the action that held the worker. An import has a price if it
// leads from the user's modules into another module or the standard library. The link would be a little shorter without it too, which
// the price leaves out. A tool's peak resident memory is unknown if it stayed smaller than passtime itself.
package actiongraph

import (
	"errors"
	"fmt"
	"time"

	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/analyze/verdict"
	"github.com/passtime/passtime/report"
)

// Kept is the JSON in which a run keeps a record.
type Kept struct {
	Record Record `json:"go_command"`
}

// RecordKey is its one key.
const RecordKey = "go_command"

// A Record is what is known of one go command. For a graph that comes alone, that is only Actions.
type Record struct {
	PID   int       `json:"pid"`
	Start time.Time `json:"start"`
	// Flags has those that it takes to run one of its tests again.
	Flags []string `json:"flags,omitempty"`
	Cores int      `json:"cores"`
	// Workers is the value of -p. Unless that was given, it follows the number of cores.
	Workers      int      `json:"workers"`
	FixedWorkers bool     `json:"fixed_workers,omitempty"`
	Modules      []Module `json:"modules,omitempty"`
	Actions      []Action `json:"actions"`
}

// A Module is the user's Own, or one that those require.
type Module struct {
	Path string `json:"path"`
	Own  bool   `json:"own,omitempty"`
	// Fetched is when its download ended, if that was after the command began.
	Fetched time.Time `json:"fetched,omitzero"`
}

// An Action is an element of the graph.
type Action struct {
	ID                  int
	Mode, Package       string
	Deps                []int `json:",omitempty"`
	Priority            int
	ActionID            string `json:",omitempty"`
	TimeStart, TimeDone time.Time
	Cmd                 []string      `json:",omitempty"`
	CmdUser, CmdSys     time.Duration `json:",omitempty"`

	// The rest is not the go command's, and only a [Record] has it.

	// Peak is the most bytes that its tool held.
	Peak int64 `json:",omitempty"`
	// Tests is the probe's log. NotStarted says that the binary had a probe, and never ran.
	Tests      string `json:",omitempty"`
	NotStarted bool   `json:",omitempty"`
}

// ran is false if the build failed or was stopped before it came to the action.
func (a *Action) ran() bool { return !a.TimeStart.IsZero() && !a.TimeDone.IsZero() }

// A Build is what a record or a log of tests shows.
type Build struct {
	// Snapshot has a group for each kind of action, and a row for each package or test. Its process has their timeline.
	Snapshot *report.Snapshot
	// Schedule is nil for a log.
	Schedule *schedule.Schedule
	Findings *verdict.GoRun
}

// ErrNotRun is the error for the graph that the go command writes before it starts.
var ErrNotRun = errors.New("no action in the graph has run: the go command was stopped, or was given -n")

// Analyze returns the build of a go command.
func Analyze(r *Record) (*Build, error) {
	if min(r.Cores, r.Workers) < 0 {
		return nil, errors.New("the go command has a negative number of cores or workers")
	}
	order, err := sorted(r.Actions)
	if err != nil {
		return nil, err
	}
	p, err := planOf(r, order)
	if err != nil {
		return nil, err
	}
	p.countBuilds()
	return &Build{Snapshot: p.snapshot(), Schedule: p.schedule(), Findings: p.findings}, nil
}

// sorted returns the actions, each after those that it depends on.
func sorted(actions []Action) ([]*Action, error) {
	index := map[int]int{}
	users := make([][]int, len(actions))
	waitsFor := make([]int, len(actions))
	for i := range actions {
		a := &actions[i]
		if _, ok := index[a.ID]; ok {
			return nil, fmt.Errorf("two actions have the ID %d", a.ID)
		}
		if a.ran() && a.TimeDone.Before(a.TimeStart) {
			return nil, fmt.Errorf("action %d ends before it starts", a.ID)
		}
		if min(a.CmdUser, a.CmdSys, time.Duration(a.Peak)) < 0 {
			return nil, fmt.Errorf("action %d has a negative time or size", a.ID)
		}
		index[a.ID] = i
	}
	var order []*Action
	for i := range actions {
		for _, id := range actions[i].Deps {
			dep, ok := index[id]
			if !ok {
				return nil, fmt.Errorf("action %d depends on %d, which is not in the graph", actions[i].ID, id)
			}
			users[dep] = append(users[dep], i)
			waitsFor[i]++
		}
		if waitsFor[i] == 0 {
			order = append(order, &actions[i])
		}
	}
	for at := 0; at < len(order); at++ {
		for _, user := range users[index[order[at].ID]] {
			waitsFor[user]--
			if waitsFor[user] == 0 {
				order = append(order, &actions[user])
			}
		}
	}
	if len(order) < len(actions) {
		return nil, errors.New("the actions depend on each other in a cycle")
	}
	return order, nil
}
