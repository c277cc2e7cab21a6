// Package flush drains the global registry, and writes a snapshot in the ways that the flags ask for.
package flush

import (
	"errors"
	"os"
	"sync"

	"github.com/passtime/passtime/internal"
	"github.com/passtime/passtime/internal/config"
	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
)

var (
	flushMu sync.Mutex
	flushed Series
)

// Global is passtime.Flush.
func Global() error {
	flushMu.Lock()
	defer flushMu.Unlock()
	return flush(true)
}

// flush is told whether the program considers itself done. Only then is an open span a problem.
func flush(done bool) error {
	v, probes := config.Current(), config.CurrentProbes()
	if !v.Wanted() {
		return nil
	}
	r := internal.Open(registry.Default())
	err := probes.SyncSchedule(os.Stderr) // first, so that it ends where the program's work does
	s := r.Read(internal.Flush)
	if done {
		addNeverEnded(s)
	}
	return errors.Join(err, flushed.Write(v, s, r.Recorder().Limits().Events, os.Stdout, os.Stderr), flushed.WriteProfile(v, probes.Profile(), os.Stdout, os.Stderr))
}

func addNeverEnded(s *report.Snapshot) {
	open := &report.Snapshot{Problems: s.Problems}
	for _, p := range s.Processes {
		for _, o := range p.Open {
			open.Problems = append(open.Problems, report.Problem{Kind: report.NeverEnded, Group: o.Group, Name: o.Name, Count: 1})
		}
	}
	s.Problems = report.Merge(open).Problems
}
