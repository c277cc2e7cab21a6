package inject

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/child"
	"github.com/passtime/passtime/internal/child/gocmd"
)

const noteFile = "studied.json"

// A note is what the hook tells the run of one go command.
type note struct {
	// LeftAlone says that it could not be studied, and then nothing else is set.
	LeftAlone bool
	// The building took from Start to End, and this much CPU time.
	Start, End time.Time
	CPU        time.Duration
	// HasTests says that those include test binaries, which go test runs while it builds.
	HasTests bool
	// Program is how that of a go run went, once it has ended.
	Program *child.Result
	Matches []match
}

// An Account is what the hook did during one run.
type Account struct {
	opts  Options
	notes []note
	// tried says that there was a go command to study, even if it was left alone.
	tried bool
}

// Account reads that of a run that is over.
func (o Options) Account(shim *gocmd.Shim) *Account {
	a := &Account{opts: o}
	folders, _ := os.ReadDir(shim.Records()) // collecting the other records reports that
	for _, folder := range folders {
		var n note
		data, err := os.ReadFile(filepath.Join(shim.Records(), folder.Name(), noteFile))
		if err != nil || json.Unmarshal(data, &n) != nil {
			continue
		}
		a.tried = true
		if !n.LeftAlone {
			a.notes = append(a.notes, n)
		}
	}
	return a
}

// NothingRan reports whether the command was a go command that ended before it had started any program.
func (a *Account) NothingRan() bool {
	return a.opts.Direct && len(a.notes) == 1 && a.notes[0].Program == nil && !a.notes[0].HasTests
}

// Unmatched returns an error if a pass matched no function in any go command. There is none if those could not even look.
func (a *Account) Unmatched() error {
	var matches []match
	for _, n := range a.notes {
		matches = append(matches, n.Matches...)
	}
	if a.tried && len(matches) == 0 {
		return nil
	}
	return unmatched(a.opts.Passes, matches)
}

// WithoutBuilding returns how the command went apart from its building, given how its recorded processes did.
// Building that went on beside a program took no time of its own.
func (a *Account) WithoutBuilding(whole child.Result, recorded []child.Result) child.Result {
	if len(a.notes) == 0 {
		return whole
	}
	if program := a.notes[0].Program; a.opts.Direct && program != nil {
		return *program
	}
	var building, running []interval
	for _, r := range recorded {
		running = append(running, intervalOf(r))
	}
	for _, n := range a.notes {
		building = append(building, interval{n.Start, n.End})
		whole.CPU -= n.CPU
		if n.Program != nil {
			running = append(running, intervalOf(*n.Program))
		}
	}
	for _, r := range recorded {
		if slices.ContainsFunc(a.notes, func(n note) bool { return n.HasTests && r.Start.After(n.Start) && r.Start.Before(n.End) }) {
			whole.CPU += r.CPU
		}
	}
	whole.CPU = max(0, whole.CPU)
	whole.Elapsed = max(0, whole.Elapsed-(length(slices.Concat(building, running))-length(running)))
	// The largest process may have been the linker.
	if !slices.ContainsFunc(a.notes, func(n note) bool { return n.Program != nil && n.Program.Resident == whole.Resident }) {
		whole.Resident = 0
	}
	return whole
}

type interval struct{ start, end time.Time }

func intervalOf(r child.Result) interval { return interval{r.Start, r.Start.Add(r.Elapsed)} }

// length returns the time that is in any of the intervals.
func length(intervals []interval) (total time.Duration) {
	slices.SortFunc(intervals, func(a, b interval) int { return a.start.Compare(b.start) })
	var reached time.Time
	for _, next := range intervals {
		if next.start.After(reached) {
			reached = next.start
		}
		if next.end.After(reached) {
			total += next.end.Sub(reached)
			reached = next.end
		}
	}
	return total
}
