// Package actiongraph reads what the go command's -debug-actiongraph writes: every action of a build,
// with its times and its exact dependencies.
package actiongraph

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/passtime/passtime/internal/analyze/replay"
	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

// An Action is an element of the file.
type Action struct {
	ID                  int
	Mode, Package       string
	Deps                []int
	TimeStart, TimeDone time.Time
	Cmd                 []string
}

// Cached is the name of the time that the go command took to find that a result was in its cache.
const Cached = "(cache lookups)"

// ran is false if the build failed or was stopped before it came to the action.
func (a *Action) ran() bool { return !a.TimeStart.IsZero() && !a.TimeDone.IsZero() }

// cached reports whether the action only looked in the cache. Those of these modes otherwise run a command.
func (a *Action) cached() bool {
	return a.Mode == "build check cache" || len(a.Cmd) == 0 && slices.Contains([]string{"build", "link", "vet"}, a.Mode)
}

// A Build is what a file held.
type Build struct {
	// Snapshot has a row for each mode, whose inputs are the packages. Runs lists them all.
	Snapshot *report.Snapshot
	Runs     []report.Event
	Schedule *schedule.Schedule
}

// ErrNotRun is the error for the graph that the go command writes before it starts.
var ErrNotRun = errors.New("no action in the graph has run: the go command was stopped, or was given -n")

// Analyze returns the build of some actions.
func Analyze(actions []Action) (*Build, error) {
	for i := range actions {
		// Each C file has a mode of its own, which would make a row of it.
		if file, ok := strings.CutPrefix(actions[i].Mode, "cgo compile "); ok {
			actions[i].Mode = "cgo compile"
			actions[i].Package = actions[i].Package + "/" + file[strings.LastIndexAny(file, `/\`)+1:]
		}
	}
	order, err := sorted(actions)
	if err != nil {
		return nil, err
	}
	ran := slices.DeleteFunc(slices.Clone(order), func(a *Action) bool { return !a.ran() })
	if len(ran) == 0 {
		return nil, ErrNotRun
	}
	start := slices.MinFunc(ran, func(a, b *Action) int { return a.TimeStart.Compare(b.TimeStart) }).TimeStart
	b := &Build{}
	var lanes int
	b.Runs, lanes = runsOf(ran, start)
	g, last := graphOf(ran, start)
	g.Cores = lanes
	b.Schedule = g.Analyze(last)
	b.Schedule.Process = "go"
	b.Schedule.Start = start.UTC()
	b.Schedule.Filter(func(name string) bool { return name != Cached })
	if !slices.ContainsFunc(ran, func(a *Action) bool { return len(a.Cmd) > 0 || a.Mode == "test run" }) {
		b.Schedule.Notes = append(b.Schedule.Notes, "Everything came from the build cache. To time a whole build, add -a.")
	}
	b.Snapshot = snapshotOf(ran, start, b.Schedule)
	return b, nil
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

func graphOf(actions []*Action, start time.Time) (g *replay.Graph, last replay.TaskID) {
	g = &replay.Graph{Exclusive: true, Details: []string{""}}
	tasks := map[int]replay.TaskID{}
	for i, a := range actions {
		name := schedule.Name{Name: a.Mode}
		detail := a.Package
		if a.cached() {
			name.Name = Cached
			detail = ""
		}
		label := replay.Label{Row: int32(i), Parent: replay.None}
		if detail != "" {
			label.Detail = int32(len(g.Details))
			g.Details = append(g.Details, detail)
		}
		g.Rows = append(g.Rows, name)
		g.Labels = append(g.Labels, label)
		id := g.Add(replay.Task{Begin: a.TimeStart.Sub(start), Length: a.TimeDone.Sub(a.TimeStart), Label: int32(i), Cause: replay.None})
		t := g.Task(id)
		for _, dep := range a.Deps {
			if on, ok := tasks[dep]; ok {
				g.Depend(id, on)
				if t.Cause == replay.None || g.Task(on).End() > g.Task(t.Cause).End() {
					t.Cause = on
				}
			}
		}
		tasks[a.ID] = id
		g.Need(id)
		if t.End() >= g.Task(last).End() {
			last = id
		}
	}
	return g, last
}

// runsOf puts the actions that did work on lanes, and returns how many the go command's workers needed for all.
func runsOf(actions []*Action, start time.Time) (runs []report.Event, lanes int) {
	var free []time.Time // when each lane is
	for _, a := range slices.SortedStableFunc(slices.Values(actions), func(a, b *Action) int {
		return cmp.Or(a.TimeStart.Compare(b.TimeStart), a.TimeDone.Compare(b.TimeDone))
	}) {
		lane := slices.IndexFunc(free, func(at time.Time) bool { return !at.After(a.TimeStart) })
		if lane < 0 {
			lane = len(free)
			free = append(free, a.TimeDone)
		}
		free[lane] = a.TimeDone
		if !a.cached() {
			runs = append(runs, report.Event{
				Kind: report.EventRun, Lane: lane + 1, Group: snapshot.PassGroup, Name: a.Mode, Detail: a.Package,
				Start: a.TimeStart.Sub(start), Duration: a.TimeDone.Sub(a.TimeStart),
			})
		}
	}
	return runs, len(free)
}

func snapshotOf(actions []*Action, start time.Time, s *schedule.Schedule) *report.Snapshot {
	out := &report.Snapshot{
		Start: start.UTC(), Elapsed: s.Elapsed, Concurrent: s.Cores > 1,
		Groups:    []report.Group{{Name: snapshot.PassGroup, Title: "Actions of the go command"}},
		Processes: []report.Process{{Name: "go", Start: start.UTC(), Taken: s.Elapsed}},
	}
	for _, a := range actions {
		if a.cached() {
			continue
		}
		length := a.TimeDone.Sub(a.TimeStart)
		out.Rows = append(out.Rows, report.Row{
			Group: snapshot.PassGroup, Name: a.Mode, Label: a.Mode, Count: 1,
			Self: length, Total: length, Elapsed: length, Max: length, Slowest: a.Package,
		})
		out.Distributions = append(out.Distributions, report.Distribution{
			Group: snapshot.PassGroup, Name: a.Mode, Buckets: [][2]int64{{int64(length), 1}},
		})
		if a.Package != "" {
			out.Inputs = append(out.Inputs, report.Input{Group: snapshot.PassGroup, Name: a.Mode, Detail: a.Package, Max: length})
		}
	}
	return report.Merge(out)
}
