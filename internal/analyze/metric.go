package analyze

import (
	"errors"

	"github.com/passtime/passtime/internal/render/view"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

// Ranking returns what the summary is ranked by: its Metric, or else CPU time if there
// is any, or else wall time. The go command goes by wall time, since a slow test may only wait.
func (s *Summary) Ranking() snapshot.Metric { return s.rankingOf(s.Snapshot.Rows) }

func (s *Summary) rankingOf(rows []report.Row) snapshot.Metric {
	return s.Metric.Or(s.Snapshot.Sampled || s.Go == nil && Measured(rows, snapshot.CPU))
}

// Measured reports whether any row has some of a metric.
func Measured(rows []report.Row, m snapshot.Metric) bool {
	for i := range rows {
		if Rows.Get(&rows[i]).Cost(m) > 0 {
			return true
		}
	}
	return false
}

// CheckMetric says how to record a metric that s lacks.
func CheckMetric(s *report.Snapshot, m snapshot.Metric) error {
	switch {
	case m == "" || m == snapshot.Wall || m == snapshot.CPU && s.Sampled || m == snapshot.Memory && s.PeakHeap > 0 || Measured(s.Rows, m):
		return nil
	case m == snapshot.CPU:
		return errors.New("-metric=cpu needs CPU time, and no input has any: record with -time-profile or -time-cpu")
	case m == snapshot.PeakMemory && Measured(s.Rows, snapshot.Memory):
		return errors.New("-metric=peak needs the peak heap, and that was too small to tell from passtime's own")
	case m == snapshot.PeakMemory:
		return errors.New("-metric=peak needs the peak heap, and no input has one: record with -time-profile, " +
			"or with passtime run -metric=peak")
	}
	return errors.New("-metric=memory needs allocation, and no input has any: record with -time-profile")
}

// View returns the summary as people read it.
func (s *Summary) View() *view.View { return view.Of(report.Describe(s.Snapshot), s.Options) }

// Caution returns a line on why the rows may mislead as a whole, or "". Filtering does
// not change it.
func (s *Summary) Caution() string { return s.View().Caution() }

// restorePeaks gives the go command's rows the memory of their tools. Each was a process of its
// own, but merging keeps only the peaks of the snapshot with the largest heap.
func (s *Summary) restorePeaks() {
	if s.Go == nil || len(s.Go.Peaks) == 0 || s.Snapshot.PeakHeap > 0 {
		return
	}
	peaks := map[snapshot.Key]int64{}
	for _, p := range s.Go.Peaks {
		peaks[p.Key()] = max(peaks[p.Key()], p.Bytes)
	}
	for i := range s.Snapshot.Rows {
		r := &s.Snapshot.Rows[i]
		r.Peak = peaks[snapshot.Key{Group: r.Group, Name: r.Name}]
	}
}
