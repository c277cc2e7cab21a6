//go:build unix

package child

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

const roleVariable = "CHILD_TEST_ROLE"

// TestMain lets the test binary stand in for a parent and for its command.
func TestMain(m *testing.M) {
	if os.Getenv(roleVariable) == "" {
		os.Exit(m.Run())
	}
	switch role, args := os.Args[1], os.Args[2:]; role {
	case "supervise":
		supervise(args)
	case "listen-apart":
		_ = syscall.Setpgid(0, 0)
		listen()
	case "listen":
		listen()
	case "hold":
		memory := make([]byte, heldBytes)
		for i := 0; i < len(memory); i += 4096 {
			memory[i] = 1
		}
	}
}

const heldBytes = 100 << 20

// supervise runs the command and prints its result. It then waits for the end of its input, as if it were reporting.
func supervise(command []string) {
	s := Supervise()
	defer s.Close()
	if _, err := s.TempDir("run-"); err != nil {
		panic(err)
	}
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdin, cmd.Stdout = os.Stdin, os.Stdout
	result, err := s.Run(cmd)
	if err != nil {
		panic(err)
	}
	s.ExitOnSignal()
	fmt.Printf("status %d, interrupted %t\n%d\n", result.Status, result.Interrupted, result.Resident)
	_, _ = io.Copy(io.Discard, os.Stdin)
	fmt.Println("report")
}

// listen prints each signal, until the end of its input.
func listen() {
	signals := make(chan os.Signal, 16)
	signal.Notify(signals, relayedSignals...)
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		signal.Stop(signals)
		close(signals)
	}()
	fmt.Println("ready")
	for sig := range signals {
		fmt.Println(sig)
	}
}

// A job is a process group, as a shell starts it.
type job struct {
	*testing.T
	cmd       *exec.Cmd
	input     io.Closer
	output    io.Closer
	lines     *bufio.Scanner
	temporary string
}

// startJob runs a script, in which $0 is the test binary.
func startJob(t *testing.T, script string) *job {
	t.Helper()
	// Whatever this process was started to ignore, the job is not.
	caught := make(chan os.Signal, 1)
	signal.Notify(caught, syscall.SIGINT, syscall.SIGHUP)
	defer signal.Stop(caught)

	self, err := os.Executable()
	must(t, err)
	j := &job{T: t, cmd: exec.Command("sh", "-c", script, self), temporary: t.TempDir()}
	j.cmd.Env = append(os.Environ(), roleVariable+"=1", "TMPDIR="+j.temporary, "GORACE=atexit_sleep_ms=0")
	j.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	j.input, err = j.cmd.StdinPipe()
	must(t, err)
	output, err := j.cmd.StdoutPipe()
	must(t, err)
	j.output = output
	j.lines = bufio.NewScanner(output)
	must(t, j.cmd.Start())
	watchdog := time.AfterFunc(30*time.Second, func() { _ = output.Close() })
	t.Cleanup(func() {
		watchdog.Stop()
		if j.cmd.ProcessState == nil {
			_ = syscall.Kill(-j.cmd.Process.Pid, syscall.SIGKILL)
			_ = j.cmd.Wait()
		}
	})
	return j
}

func (j *job) signalParent(sig os.Signal) { must(j.T, j.cmd.Process.Signal(sig)) }

func (j *job) signalGroup(sig os.Signal) {
	must(j.T, syscall.Kill(-j.cmd.Process.Pid, sig.(syscall.Signal)))
}

func (j *job) expect(want string) {
	j.Helper()
	if j.lines.Scan(); j.lines.Text() != want {
		j.Fatalf("got the line %q, want %q", j.lines.Text(), want)
	}
}

func (j *job) expectExit(status int) {
	j.Helper()
	_ = j.cmd.Wait()
	if got := j.cmd.ProcessState.ExitCode(); got != status {
		j.Errorf("it ended with %v, want status %d", j.cmd.ProcessState, status)
	}
	if left, _ := os.ReadDir(j.temporary); len(left) > 0 {
		j.Errorf("left behind: %v", left)
	}
}

func (j *job) finish() {
	j.Helper()
	must(j.T, j.input.Close())
	j.expectExit(0)
}

func TestSignalArrivesOnce(t *testing.T) {
	for _, role := range []string{"listen", "listen-apart"} {
		t.Run(role, func(t *testing.T) {
			j := startJob(t, `exec "$0" supervise "$0" `+role)
			j.expect("ready")
			for _, sig := range relayedSignals[:len(relayedSignals)-1] {
				for _, send := range []func(os.Signal){j.signalGroup, j.signalParent, j.signalGroup, j.signalGroup} {
					send(sig)
					j.expect(sig.String())
					// After two round trips the parent has dealt with sig, and any echo has come.
					// One is not enough, since pending signals are delivered in order of number.
					for range 2 {
						j.signalParent(syscall.SIGUSR2)
						j.expect(syscall.SIGUSR2.String())
					}
				}
			}
			must(t, j.input.Close())
			j.expect("status 0, interrupted true")
			j.expectExit(0)
		})
	}
}

func TestUserSignalDoesNotInterrupt(t *testing.T) {
	j := startJob(t, `exec "$0" supervise "$0" listen`)
	j.expect("ready")
	j.signalParent(syscall.SIGUSR1)
	j.expect(syscall.SIGUSR1.String())
	must(t, j.input.Close())
	j.expect("status 0, interrupted false")
	j.expectExit(0)
}

func TestParentOutlivesTheSignalThatEndsTheChild(t *testing.T) {
	for range 20 { // the child's end races with the parent's own copy of the signal
		j := startJob(t, `exec "$0" supervise sh -c 'echo ready; exec cat'`)
		j.expect("ready")
		j.signalGroup(syscall.SIGTERM)
		j.expect("status 143, interrupted true")
		j.finish()
	}
}

func TestSignalsAfterStopAndContinue(t *testing.T) {
	j := startJob(t, `exec "$0" supervise "$0" listen`)
	j.expect("ready")
	j.signalGroup(syscall.SIGSTOP)
	j.signalGroup(syscall.SIGCONT)
	j.signalGroup(syscall.SIGINT)
	j.expect(syscall.SIGINT.String())
	j.signalParent(syscall.SIGTERM)
	j.expect(syscall.SIGTERM.String())
	j.finish()
}

func TestSignalAfterTheRunEndsTheParent(t *testing.T) {
	for _, sig := range stopSignals {
		j := startJob(t, `exec "$0" supervise true`)
		j.expect("status 0, interrupted false")
		j.signalParent(sig)
		j.expectExit(128 + int(sig.(syscall.Signal)))
	}
}

func TestClosedOutputLeavesNoFolder(t *testing.T) {
	j := startJob(t, `exec "$0" supervise true`)
	must(t, j.output.Close())
	j.finish()
}

func TestChildInheritsDispositions(t *testing.T) {
	for script, want := range map[string]string{
		`trap '' INT HUP; exec "$0" supervise sh -c 'kill -INT $$; kill -HUP $$'`: "status 0, interrupted false",
		`exec "$0" supervise sh -c 'kill -PIPE $$'`:                               "status 141, interrupted false",
	} {
		j := startJob(t, script)
		j.expect(want)
		j.finish()
	}
}

func TestResidentIsTheCommands(t *testing.T) {
	residentOf := func(command string) int {
		j := startJob(t, `exec "$0" supervise `+command)
		defer j.finish()
		j.expect("status 0, interrupted false")
		j.lines.Scan()
		bytes, err := strconv.Atoi(j.lines.Text())
		must(t, err)
		return bytes
	}
	if got := residentOf(`"$0" hold`); got < heldBytes {
		t.Errorf("got %d bytes for a command that holds %d", got, heldBytes)
	}
	if got := residentOf("true"); got != 0 && runtime.GOOS == "linux" {
		t.Errorf("got %d bytes for a command that is smaller than its parent, want none", got)
	}
}

func TestRunWithFolderAndCapturedOutput(t *testing.T) {
	s := newSupervisor(t)
	cmd := exec.Command("sh", "-c", "cat file; exit 3")
	cmd.Dir = t.TempDir()
	must(t, os.WriteFile(filepath.Join(cmd.Dir, "file"), []byte("content"), 0o666))
	var output strings.Builder
	cmd.Stdout = &output
	result, err := s.Run(cmd)
	if err != nil || result.Status != 3 || result.Interrupted || result.Elapsed <= 0 || output.String() != "content" {
		t.Errorf("got %+v, %v and the output %q", result, err, &output)
	}
}

func TestCommandThatCannotStart(t *testing.T) {
	s := newSupervisor(t)
	missing := filepath.Join(t.TempDir(), "missing")
	for _, test := range []struct {
		name, dir, message string
		status             int
	}{
		{"no-such-command", "", "no-such-command: command not found", StatusNotFound},
		{missing, "", missing + ": command not found", StatusNotFound},
		{os.DevNull, "", "cannot run /dev/null: permission denied", StatusCannotRun},
		{"true", missing, "cannot run true: chdir " + missing + ": no such file or directory", StatusCannotRun},
	} {
		cmd := exec.Command(test.name)
		cmd.Dir = test.dir
		if result, err := s.Run(cmd); result.Status != test.status || fmt.Sprint(err) != test.message {
			t.Errorf("got status %d and %v, want %d and %s", result.Status, err, test.status, test.message)
		}
	}
}

func TestWitnessCountsSignals(t *testing.T) {
	w := startWitness()
	defer w.stop()
	hear := func() {
		must(t, w.shell.Process.Signal(syscall.SIGTERM))
		if w.received(syscall.SIGUSR1) {
			t.Fatal("it took one signal for another")
		}
	}
	hear()
	hear()
	for n, want := range []bool{true, true, false} {
		if got := w.received(syscall.SIGTERM); got != want {
			t.Errorf("after two signals, answer %d is %t", n+1, got)
		}
	}
	hear()
	w.unclaimed[signalNumber(syscall.SIGTERM)][0] = time.Now().Add(-deliveryTime)
	if w.received(syscall.SIGTERM) {
		t.Error("an old signal was taken for a new one")
	}
	must(t, w.shell.Process.Kill())
	if w.received(syscall.SIGTERM) || !w.isAbsent() {
		t.Error("a dead witness is still believed")
	}
}
