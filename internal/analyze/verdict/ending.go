package verdict

import (
	"cmp"
	"slices"
)

// An Ending is how a run of a command ended.
type Ending struct {
	// Status is the exit status, as a shell would give it.
	Status int `json:"status"`
	// Signal names the one that ended the command or asked it to stop, if any.
	Signal string `json:"signal,omitempty"`
}

// MergeEndings returns a new list that has each ending of two lists once, by status.
func MergeEndings(a, b []Ending) (all []Ending) {
	for _, e := range slices.Concat(a, b) {
		if !slices.Contains(all, e) {
			all = append(all, e)
		}
	}
	slices.SortStableFunc(all, func(a, b Ending) int { return cmp.Compare(a.Status, b.Status) })
	return all
}
