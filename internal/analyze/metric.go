package analyze

import (
	"errors"
	"io"
	"strings"

	"github.com/passtime/passtime/internal/rules"
	"github.com/passtime/passtime/report"
)

// Ranking returns what the summary is ranked by: its Metric, or else CPU time if there
// is any, or else wall time.
func (s *Summary) Ranking() rules.Metric { return s.rankingOf(s.Snapshot.Rows) }

func (s *Summary) rankingOf(rows []report.Row) rules.Metric {
	switch {
	case s.Metric != "":
		return s.Metric
	case s.Snapshot.Sampled || Measured(rows, rules.CPU):
		return rules.CPU
	}
	return rules.Wall
}

// Measured reports whether any row has some of a metric.
func Measured(rows []report.Row, m rules.Metric) bool {
	for i := range rows {
		if OfRow(&rows[i]).Cost(m) > 0 {
			return true
		}
	}
	return false
}

// CheckMetric says how to record a metric that s lacks.
func CheckMetric(s *report.Snapshot, m rules.Metric) error {
	switch {
	case m == "" || m == rules.Wall || s.Sampled || Measured(s.Rows, m):
		return nil
	case m == rules.CPU:
		return errors.New("-metric=cpu needs CPU time, and no input has any: record with -time-profile or -time-cpu")
	}
	return errors.New("-metric=memory needs allocation, and no input has any: record with -time-profile")
}

// Caution returns a line on why the rows may mislead as a whole, or "". Filtering does
// not change it.
func (s *Summary) Caution() string {
	var b strings.Builder
	view := s.View(&b)
	view.OnlyCautions = true
	_ = report.WriteTable(view, s.Snapshot) // a Builder does not fail
	return b.String()
}

// View returns w with what package report's writers need to know besides the snapshot.
func (s *Summary) View(w io.Writer) rules.View {
	return rules.View{Writer: w, Metric: s.Metric, Caution: s.caution}
}
