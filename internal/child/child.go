// Package child runs a command so that it behaves as it does alone, and tells how it ended and what it cost.
//
// The child stays in this process's group, so that a terminal, a pipeline and a shell's job control
// treat it as they would without a parent in between. This process outlives the signals that are
// meant for the child, and passes on those that the child has not had already.
//
// Only programs that start others import this package. The library does not.
package child

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"
)

// Exit statuses, as a shell gives them.
const (
	StatusCannotRun  = 126
	StatusNotFound   = 127
	StatusBrokenPipe = statusSignal + 13

	statusSignal = 128 // plus the signal's number
)

// A Result is how one run of a command went.
type Result struct {
	// Status is the exit status, as a shell would give it.
	Status int
	// Signal names the one that ended the command, or else the one that asked it to stop, if any.
	Signal string
	// Interrupted says that a signal asked the command to stop, whatever it then did.
	Interrupted bool

	Start   time.Time
	Elapsed time.Duration
	// CPU is that of the command and of the processes that it waited for.
	CPU time.Duration
	// Resident is the most bytes that any one of those held in memory, or 0 if that is unknown.
	Resident int64
}

func (r *Result) finish(state *os.ProcessState, end time.Time, inherited int64) {
	r.Status = state.ExitCode()
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		r.Status = statusSignal + int(status.Signal())
		r.Signal = status.Signal().String()
	}
	r.Elapsed = end.Sub(r.Start)
	r.CPU = state.UserTime() + state.SystemTime()
	if peak := resident(state); peak > inherited {
		r.Resident = peak
	}
}

// A Supervisor runs commands one at a time, and removes their temporary folders however this process ends.
type Supervisor struct {
	signals chan os.Signal
	// brokenPipes is never read. While it is registered, a write to a closed standard output fails
	// rather than ending this process. Ignoring SIGPIPE would do that too, but children would inherit it.
	brokenPipes chan os.Signal
	interrupted bool

	mu      sync.Mutex // held for good once a signal is ending this process
	folders []string
}

// Supervise starts to catch signals. One that comes while no command runs is kept for the next.
// The caller must call Close.
func Supervise() *Supervisor {
	s := &Supervisor{signals: make(chan os.Signal, 16), brokenPipes: make(chan os.Signal, 1)}
	notify(s.signals, relayedSignals)
	notify(s.brokenPipes, pipeSignals)
	return s
}

// notify leaves out the signals that are ignored, since a child inherits that only while there is no handler.
func notify(c chan<- os.Signal, signals []os.Signal) {
	for _, sig := range signals {
		if !signal.Ignored(sig) {
			signal.Notify(c, sig)
		}
	}
}

// TempDir makes a folder as [os.MkdirTemp] does. Its path is absolute, as a command may run in another folder.
func (s *Supervisor) TempDir(pattern string) (string, error) {
	parent, err := filepath.Abs(os.TempDir())
	if err != nil {
		return "", err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	dir, err := os.MkdirTemp(parent, pattern)
	if err != nil {
		return "", err
	}
	s.folders = append(s.folders, dir)
	return dir, nil
}

// Run runs cmd to its end. It returns an error only if cmd could not be started, and then still gives a status.
//
// To measure a command whose output is captured, give it files. With any other writer, the run
// lasts until every process that the command left behind has closed its output.
func (s *Supervisor) Run(cmd *exec.Cmd) (Result, error) {
	group := startWitness()
	defer group.stop()

	result := Result{Start: time.Now()}
	if err := cmd.Start(); err != nil {
		return startFailure(cmd, err)
	}
	ended := make(chan time.Time, 1)
	go func() {
		_ = cmd.Wait() // its state says how it went
		ended <- time.Now()
	}()
	inherited := inheritedResident()
	for {
		select {
		case sig := <-s.signals:
			if asksToStop(sig) {
				result.Interrupted = true
				result.Signal = sig.String()
			}
			relay(sig, cmd.Process, group.received(sig))
		case end := <-ended:
			state := cmd.ProcessState
			result.finish(state, end, inherited)
			late := s.takeLateSignals(group, state)
			result.Interrupted = result.Interrupted || late
			s.interrupted = s.interrupted || result.Interrupted
			return result, nil
		}
	}
}

// Interrupted reports whether any run so far was.
func (s *Supervisor) Interrupted() bool { return s.interrupted }

// takeLateSignals reports whether a signal to stop came as the child ended. Ctrl-C can end the child
// before this process hears of it, and must not then pass for a second one.
func (s *Supervisor) takeLateSignals(group *witness, state *os.ProcessState) (interrupted bool) {
	var patience time.Duration
	switch {
	case slices.ContainsFunc(stopSignals, group.received):
		patience = deliveryTime // it is on its way
	case group.isAbsent() && !state.Success():
		patience = 50 * time.Millisecond // it may be
	}
	if patience > 0 {
		select {
		case sig := <-s.signals:
			interrupted = asksToStop(sig)
		case <-time.After(patience):
		}
	}
	for len(s.signals) > 0 {
		sig := <-s.signals
		interrupted = interrupted || asksToStop(sig)
	}
	return interrupted
}

func asksToStop(sig os.Signal) bool { return slices.Contains(stopSignals, sig) }

func startFailure(cmd *exec.Cmd, err error) (Result, error) {
	name := cmd.Args[0]
	pathError, hasPath := errors.AsType[*fs.PathError](err)
	switch {
	case hasPath && pathError.Op == "chdir": // the folder is at fault, and the error names it
	case errors.Is(err, exec.ErrNotFound), errors.Is(err, fs.ErrNotExist):
		return Result{Status: StatusNotFound}, fmt.Errorf("%s: command not found", name)
	case errors.Unwrap(err) != nil:
		err = errors.Unwrap(err) // the rest repeats the name
	}
	return Result{Status: StatusCannotRun}, fmt.Errorf("cannot run %s: %w", name, err)
}

// ExitOnSignal is for when the last command has ended. From then on, a signal to stop removes
// the temporary folders and ends this process at once, with the status that a shell would give.
func (s *Supervisor) ExitOnSignal() {
	go func() {
		for sig := range s.signals {
			if number, ok := sig.(syscall.Signal); ok && asksToStop(sig) {
				s.mu.Lock()
				s.removeFolders()
				os.Exit(statusSignal + int(number))
			}
		}
	}()
}

// Close removes the temporary folders, and stops catching signals.
func (s *Supervisor) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.removeFolders()
	signal.Stop(s.brokenPipes)
	signal.Stop(s.signals)
	close(s.signals)
}

func (s *Supervisor) removeFolders() {
	for _, dir := range s.folders {
		_ = os.RemoveAll(dir) // the system clears what cannot be removed
	}
}
