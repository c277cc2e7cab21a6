package analyze

import (
	"slices"

	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

// A measures keeps track of what the snapshots in a sum did not measure, which their
// merge no longer shows. Each Problem holds the runs and the self time concerned.
type measures struct {
	all, unsampled, noCPU, noProcessCPU report.Problem
}

func (m *measures) add(s *report.Snapshot) {
	var (
		sum    report.Problem
		hasCPU = s.Sampled
	)
	for i := range s.Rows {
		r := &s.Rows[i]
		sum.Count += r.Count
		sum.Duration += r.Self
		hasCPU = hasCPU || r.User > 0 || r.System > 0
	}
	add := func(to *report.Problem, lacks bool) {
		if lacks {
			to.Count += sum.Count
			to.Duration += sum.Duration
		}
	}
	add(&m.all, true)
	add(&m.unsampled, !s.Sampled)
	add(&m.noCPU, !hasCPU)
	add(&m.noProcessCPU, s.ProcessCPU == 0 && !s.Sampled) // whose samples may have come with a later drain
}

// mark makes the merged snapshot say what only a part of it has. A tiny part does not
// count: its CPU time may have been rounded to nothing.
func (m *measures) mark(s *report.Snapshot) {
	matters := func(p report.Problem) bool { return p.Duration > m.all.Duration/100 }
	if matters(m.noProcessCPU) {
		s.ProcessCPU = 0
	}
	m.unsampled.Kind = snapshot.Unsampled
	m.noCPU.Kind = snapshot.NoCPU
	var found []report.Problem
	if matters(m.noCPU) && (s.Sampled || Measured(s.Rows, snapshot.CPU)) {
		found = append(found, m.noCPU)
	}
	if matters(m.unsampled) && s.Sampled {
		found = append(found, m.unsampled)
	}
	if len(found) > 0 {
		s.Problems = report.Merge(&report.Snapshot{Problems: append(s.Problems, found...)}).Problems
	}
}

// PartlyTimed reports whether some of the inputs had CPU time, and others none.
func (s *Summary) PartlyTimed() bool {
	return slices.ContainsFunc(s.Snapshot.Problems, func(p report.Problem) bool { return p.Kind == snapshot.NoCPU })
}
