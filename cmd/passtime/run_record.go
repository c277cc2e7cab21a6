package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/config"
	"github.com/passtime/passtime/internal/output/flush"
	"github.com/passtime/passtime/internal/render/view"
	"github.com/passtime/passtime/internal/render/write"
	"github.com/passtime/passtime/report"
)

// A shell gives these for a command that it cannot start, and adds a signal's number to the third.
const (
	exitCannotRun = 126
	exitNotFound  = 127
	exitSignal    = 128
)

// An ending is how one run of the command went.
type ending struct {
	view.Command
	status      int
	interrupted bool
}

func notifyAll() chan os.Signal {
	signals := make(chan os.Signal, 4)
	flush.NotifyStop(signals)
	for _, sig := range otherSignals {
		if !signal.Ignored(sig) {
			signal.Notify(signals, sig)
		}
	}
	return signals
}

// record runs the command once, with its files in dir, which it makes.
func record(command []string, dir string, signals <-chan os.Signal, c console) (ending, error) {
	if err := os.Mkdir(dir, 0o777); err != nil {
		return ending{}, err
	}
	cmd := exec.Command(command[0], withActionGraph(command, filepath.Join(dir, "actions.json"))...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = c.stdin, c.stdout, c.stderr
	cmd.Env = append(os.Environ(), "PASSTIME="+recordingFlags(os.Getenv("PASSTIME"), dir))
	start := time.Now()
	if err := cmd.Start(); err != nil {
		_ = os.Remove(dir) // it is empty, and would be taken for a run
		if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
			return ending{status: exitNotFound}, fmt.Errorf("%s: command not found", command[0])
		}
		return ending{status: exitCannotRun}, fmt.Errorf("cannot run %s: %w", command[0], errors.Unwrap(err))
	}
	interrupted := await(cmd, signals)
	state := cmd.ProcessState
	out := ending{view.Command{Elapsed: time.Since(start), CPU: state.UserTime() + state.SystemTime(), Resident: resident(state), Runs: 1}, exitStatus(state), interrupted}
	// With this, the run's elapsed time is the command's, and diff knows the folder for one run.
	own := &analyze.Summary{Snapshot: &report.Snapshot{Start: start.Round(0).UTC(), Elapsed: out.Elapsed}}
	own.Command = &out.Command
	return out, create(filepath.Join(dir, "command.json"), nil, func(w io.Writer) error { return write.Named("json").Write(w, own) })
}

// exitStatus is as a shell would give it.
func exitStatus(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return exitSignal + int(status.Signal())
	}
	return state.ExitCode()
}

// await waits for the command, and reports whether a signal came meanwhile.
//
// A terminal sends its signals to the command as well, and a second would cut short one that is
// cleaning up. So those are passed on only where there is no terminal, and if it does not end soon.
func await(cmd *exec.Cmd, signals <-chan os.Signal) (interrupted bool) {
	const patience = time.Second
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // its state says how it went
		close(ended)
	}()
	for {
		select {
		case <-ended:
			return interrupted || len(signals) > 0
		case sig := <-signals:
			interrupted = true
			pass := func() { _ = cmd.Process.Signal(sig) } // it may have gone already
			if sig == syscall.SIGTERM {
				pass()
			} else if !inForeground() {
				defer time.AfterFunc(patience, pass).Stop()
			}
		}
	}
}

// recordingFlags returns PASSTIME for the command. Of two flags the later wins, so the user's own
// come after the one that they may change, and before those that they may not.
func recordingFlags(own, dir string) string {
	user, _ := config.SplitEnv(own) // it has warned at start-up of what is wrong
	return config.JoinEnv(slices.Concat([]string{"-time-on-interrupt=" + string(config.OnlyFlush)}, user, []string{
		"-time-profile", "-time-format=json", "-info-output-file=" + filepath.Join(dir, "times.json"), "-time-schedule=" + dir + string(filepath.Separator),
	})...)
}

// withActionGraph returns the command's arguments. If it is a build by the go command, they have that write its graph to path.
func withActionGraph(command []string, path string) []string {
	args := command[1:]
	if strings.TrimSuffix(filepath.Base(command[0]), ".exe") != "go" {
		return args
	}
	at := config.GoFlagsAt(args, "build", "install", "test", "vet")
	if at < 0 || slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(strings.TrimLeft(arg, "-"), "debug-actiongraph") }) {
		return args
	}
	return slices.Insert(slices.Clone(args), at, "-debug-actiongraph="+path)
}
