package analyzers

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/passtime/passtime/internal/flags"
	"github.com/passtime/passtime/internal/flush"
	"github.com/passtime/passtime/internal/output"
)

// supervise runs the tool or go vet as a child, writes one report from what its
// processes saved, and returns the child's exit status.
func supervise(line commandLine, v flags.Values) (status int) {
	// This process has nothing to sample, and must outlive a signal to write the report.
	_ = flags.Update(func(own *flags.Values) error { *own = flags.Defaults(); return nil })
	self, err := os.Executable()
	if err != nil {
		warn(fmt.Errorf("finding this program to run it again: %w", err))
		return 1
	}
	cmd := exec.Command(self, slices.Concat(line.timing, line.rest)...)
	cmd.Args[0] = os.Args[0] // the driver names itself after it
	if before, after, ok := line.cutGoVet(); ok {
		cmd = exec.Command("go", slices.Concat(before, []string{"-vettool=" + self}, line.timing, after)...)
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if !v.Wanted() {
		return await(cmd)
	}

	dir, err := makeSpoolDir()
	if err != nil {
		warn(fmt.Errorf("making a folder for the times: %w", err))
		return 1
	}
	defer func() { _ = os.RemoveAll(dir) }()
	cmd.Env = append(os.Environ(), spoolVariable+"="+dir)
	status = await(cmd)

	s, err := readSpools(dir)
	if err != nil {
		warn(fmt.Errorf("the timing report is incomplete: %w", err))
	}
	if s != nil { // no analyzer ran for -flags or help
		// These print any error, and the status must stay the analyzers' verdict.
		v = redirect(v, line)
		_ = flush.Write(v, s, os.Stdout, os.Stderr)
		_ = output.Profile(v.ProfileFile, func(w io.Writer) error { return mergeProfiles(w, dir) }, os.Stdout, os.Stderr)
	}
	return status
}

// makeSpoolDir returns an absolute path, since go vet changes folder for each package.
func makeSpoolDir() (string, error) {
	parent, err := filepath.Abs(os.TempDir())
	if err != nil {
		return "", err
	}
	return os.MkdirTemp(parent, "passtime-")
}

// await runs cmd and returns its exit status. It passes on a signal to stop
// rather than obeying it, so an interrupted run still reports and cleans up.
func await(cmd *exec.Cmd) int {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	defer close(signals)
	defer signal.Stop(signals)
	if err := cmd.Start(); err != nil {
		warn(err)
		return 1
	}
	go func() {
		for s := range signals {
			_ = cmd.Process.Signal(s) // it may have gone already
		}
	}()
	err := cmd.Wait()
	if cmd.ProcessState != nil && cmd.ProcessState.Exited() {
		return cmd.ProcessState.ExitCode()
	}
	warn(fmt.Errorf("the timing report may be incomplete: %w", err))
	return 1
}

// redirect keeps the report out of the driver's own output, and out of the source
// folder in which a build system starts the tool. It only warns, because the
// values may come from PASSTIME, which must never fail a build.
func redirect(v flags.Values, line commandLine) flags.Values {
	objection := func(path string) error {
		switch {
		case path == "-" && line.usesStdout():
			return errors.New("the driver is using standard output")
		case line.isUnit() && !filepath.IsAbs(path):
			return errors.New("it must be an absolute path, since each package is analyzed in its own folder")
		}
		return nil
	}
	if err := objection(v.OutputFile); err != nil && v.OutputFile != "" {
		warn(fmt.Errorf("reporting to standard error instead of -info-output-file: %w", err))
		v.OutputFile = ""
	}
	if err := objection(v.TraceFile); err != nil && v.Trace {
		warn(fmt.Errorf("not writing -time-trace-file: %w", err))
		v.Trace = false
	}
	if err := objection(v.ProfileFile); err != nil && v.ProfileFile != "" {
		warn(fmt.Errorf("not writing -time-profile-file: %w", err))
		v.Profile, v.ProfileFile = true, ""
	}
	return v
}
