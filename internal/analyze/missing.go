package analyze

import (
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/internal/snapshot/tracefmt"
)

// MissingRuns returns how many runs of each timer are only in the totals of
// traces, and in no row.
func (s *Summary) MissingRuns() map[snapshot.Key]int64 {
	runs := map[snapshot.Key]int64{}
	for _, p := range s.Snapshot.Problems {
		if p.Kind == tracefmt.MissingRuns {
			runs[snapshot.Key{Group: p.Group, Name: p.Name}] += p.Count
		}
	}
	return runs
}
