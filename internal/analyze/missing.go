package analyze

import (
	"github.com/passtime/passtime/internal/rules"
	"github.com/passtime/passtime/internal/tracefmt"
)

// MissingRuns returns how many runs of each timer are only in the totals of
// traces, and in no row.
func (s *Summary) MissingRuns() map[rules.Key]int64 {
	runs := map[rules.Key]int64{}
	for _, p := range s.Snapshot.Problems {
		if p.Kind == tracefmt.MissingRuns {
			runs[rules.Key{Group: p.Group, Name: p.Name}] += p.Count
		}
	}
	return runs
}
