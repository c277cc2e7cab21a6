// Package flush writes a drain in the ways that the flags ask for.
package flush

import "github.com/passtime/passtime/report"

// AddNeverEnded makes a problem of each open span, for a program that considers itself done.
func AddNeverEnded(s *report.Snapshot) {
	open := &report.Snapshot{Problems: s.Problems}
	for _, p := range s.Processes {
		for _, o := range p.Open {
			open.Problems = append(open.Problems, report.Problem{Kind: report.NeverEnded, Group: o.Group, Name: o.Name, Count: 1})
		}
	}
	s.Problems = report.Merge(open).Problems
}
