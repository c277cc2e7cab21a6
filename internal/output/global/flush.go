package global

import (
	"errors"
	"os"
	"sync"

	"github.com/passtime/passtime/internal/output/flush"
	"github.com/passtime/passtime/internal/record"
)

var (
	flushMu sync.Mutex
	flushed flush.Series
)

// Flush is passtime.Flush.
func Flush() error {
	flushMu.Lock()
	defer flushMu.Unlock()
	return drain(true)
}

// drain is told whether the program considers itself done. Only then is an open span a problem.
func drain(done bool) error {
	v, probes := Current()
	err := probes.Sync(os.Stderr) // first, so that the schedule ends where the program's work does
	if !v.Wanted() {
		return err
	}
	r := engine()
	s := r.Drain(record.Complete)
	if done {
		flush.AddNeverEnded(s)
	}
	err = errors.Join(err,
		flushed.Write(v, s, r.Recorder().Limits().Events, os.Stdout, os.Stderr),
		flushed.WriteProfile(v, probes.Profile(), os.Stdout, os.Stderr))
	if v.Run != "" { // so that a reader can tell that the run's snapshot has all that these outputs have
		err = errors.Join(err, probes.Sync(os.Stderr))
	}
	return err
}
