package analyze

import (
	"github.com/passtime/passtime/internal/analyze/timeline"
	"github.com/passtime/passtime/internal/tracefmt"
)

// MissingRuns returns how many runs of each timer are only in the totals of
// traces, and in no row.
func (s *Summary) MissingRuns() map[timeline.Timer]int64 {
	runs := map[timeline.Timer]int64{}
	for _, p := range s.Snapshot.Problems {
		if p.Kind == tracefmt.MissingRuns {
			runs[timeline.Timer{Group: p.Group, Name: p.Name}] += p.Count
		}
	}
	return runs
}
