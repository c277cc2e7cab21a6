package schedule

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// A Change is something that the user of the go command could do, other than halving one row.
type Change struct {
	Kind ChangeKind `json:"kind"`
	// Name is the import, module, package or test that it is about, if any.
	Name string `json:"name,omitempty"`
	// By has the user's packages that import Name, and Packages counts those that only they bring in.
	By       []string `json:"by,omitempty"`
	Packages int      `json:"packages,omitempty"`
	// From and To are the values of a flag.
	From int `json:"from,omitempty"`
	To   int `json:"to,omitempty"`
	// Work is the time of all that would be dropped or halved, summed over workers.
	Work time.Duration `json:"work_ns,omitempty"`
	// Saving is how much sooner the run would end.
	Saving time.Duration `json:"saving_ns"`
}

// A ChangeKind says what a change is.
type ChangeKind string

// The kinds of change.
const (
	DropImport    ChangeKind = "import"
	HalveTest     ChangeKind = "test"    // with its subtests
	HalvePackage  ChangeKind = "package" // all its tests
	StartFirst    ChangeKind = "first"
	RaiseWorkers  ChangeKind = "p"
	RaiseParallel ChangeKind = "parallel"
)

// SortChanges puts the largest saving first.
func SortChanges(changes []Change) {
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Or(cmp.Compare(b.Saving, a.Saving), cmp.Compare(b.Work, a.Work)) })
}

// saveChanges gives the command each change of its parts, made in all of them at once.
func (c *composition) saveChanges() {
	type key struct {
		kind     ChangeKind
		name, by string
		to       int
	}
	index := map[key]int{}
	var savings []map[*part]time.Duration
	for _, p := range c.all {
		for _, change := range p.Changes {
			k := key{change.Kind, change.Name, strings.Join(change.By, " "), change.To}
			at, ok := index[k]
			if ok {
				c.Changes[at].Work += change.Work
				c.Changes[at].Packages = max(c.Changes[at].Packages, change.Packages)
			} else {
				at = len(c.Changes)
				index[k] = at
				c.Changes = append(c.Changes, change)
				savings = append(savings, map[*part]time.Duration{})
			}
			savings[at][p] = change.Saving
		}
	}
	for i := range c.Changes {
		c.Changes[i].Saving = saving(c.roots, func(p *part) time.Duration { return savings[i][p] })
	}
	SortChanges(c.Changes)
}
