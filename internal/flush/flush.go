// Package flush drains the global registry, and writes a snapshot in the ways that the flags ask for.
package flush

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/passtime/passtime/internal"
	"github.com/passtime/passtime/internal/flags"
	"github.com/passtime/passtime/internal/output"
	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
)

var (
	flushMu sync.Mutex
	flushed Series

	// interrupts is not nil while -time-on-interrupt is set. Only updateInterrupts uses it.
	interrupts chan os.Signal
	// interrupted takes the place of Global at a signal, unless it is nil. It is guarded by flushMu.
	interrupted func()
)

func init() { flags.ProvideListener(updateInterrupts) }

// OnInterrupt has -time-on-interrupt call f rather than [Global], for a program that reports
// in a way of its own. Nil undoes that. It does not return once a signal has come.
func OnInterrupt(f func()) {
	flushMu.Lock()
	defer flushMu.Unlock()
	interrupted = f
}

// Global is passtime.Flush.
func Global() error {
	flushMu.Lock()
	defer flushMu.Unlock()
	return flush(true)
}

// flush is told whether the program considers itself done. Only then is an open span a problem.
func flush(done bool) error {
	v, p := flags.Current(), flags.CurrentProfiler()
	if !v.Wanted() {
		return nil
	}
	if v.Profiling() && p == nil && flushed.last != v { // it was PASSTIME that asked
		output.Warn(os.Stderr, fmt.Errorf("passtime: PASSTIME: %w", flags.ErrNoProfiler))
	}
	r := internal.Open(registry.Default())
	r.Recorder().FindExited()
	s := r.Flush()
	if done {
		addNeverEnded(s)
	}
	err := flushed.Write(v, s, r.Recorder().Limits().Events, os.Stdout, os.Stderr)
	if p != nil {
		err = errors.Join(err, output.Profile(v.ProfileFile, p.WriteProfile, os.Stdout, os.Stderr))
	}
	return err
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

// updateInterrupts starts or stops listening for the signals. One that the program was
// started to ignore, as a background job ignores SIGINT, stays ignored.
func updateInterrupts(listen bool) {
	switch {
	case listen && interrupts == nil:
		interrupts = make(chan os.Signal, 1)
		for _, sig := range slices.DeleteFunc([]os.Signal{os.Interrupt, syscall.SIGTERM}, signal.Ignored) {
			signal.Notify(interrupts, sig)
		}
		go flushOnInterrupt(interrupts)
	case !listen && interrupts != nil:
		signal.Stop(interrupts)
		close(interrupts)
		interrupts = nil
	}
}

func flushOnInterrupt(signals chan os.Signal) {
	sig, ok := <-signals
	if !ok {
		return
	}
	signal.Reset(os.Interrupt, syscall.SIGTERM) // a second one ends the program at once
	flushMu.Lock()                              // for good, so that no second report is begun
	if interrupted != nil {
		interrupted()
	} else {
		_ = flush(false) // it has printed any error
	}
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(sig) == nil {
		time.Sleep(time.Second) // for it to arrive
	}
	// Windows cannot send it, and the first process of a container is immune.
	if sig == os.Interrupt {
		os.Exit(128 + 2)
	}
	os.Exit(128 + 15)
}
