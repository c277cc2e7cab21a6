package analyzers

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/passtime/passtime/internal/child"
	"github.com/passtime/passtime/internal/config"
	"github.com/passtime/passtime/internal/output"
	"github.com/passtime/passtime/internal/output/flush"
	"github.com/passtime/passtime/internal/output/global"
)

// supervise runs the tool or go vet as a child, writes one report from what its
// processes saved, and returns the child's exit status.
func supervise(line commandLine, v config.Values) (status int) {
	// This process has nothing to sample, and must outlive a signal to write the report.
	global.Reset()
	self, err := os.Executable()
	if err != nil {
		warn(fmt.Errorf("finding this program to run it again: %w", err))
		return 1
	}
	command := func(timing ...string) *exec.Cmd {
		cmd := exec.Command(self, slices.Concat(timing, line.rest)...)
		cmd.Args[0] = os.Args[0] // the driver names itself after it
		if before, after, ok := line.cutGoVet(); ok {
			cmd = exec.Command("go", slices.Concat(before, []string{"-vettool=" + self}, timing, after)...)
		}
		cmd.Stdin = os.Stdin
		cmd.Stdout = os.Stdout
		cmd.Stderr = os.Stderr
		return cmd
	}
	// A signal to stop is passed on rather than obeyed, until the report is written.
	supervisor := child.Supervise()
	defer supervisor.Close()
	if !v.Wanted() {
		return await(supervisor, command(line.timing...))
	}

	dir, err := supervisor.TempDir("passtime-")
	if err != nil {
		warn(fmt.Errorf("making a folder for the times: %w", err))
		return 1
	}
	scheduled := v.Schedule.Given != ""
	v = redirect(v, line)
	// go vet starts a process for each package, in its folder. One file can hold only one of them.
	schedule := v.Schedule.String()
	gathers := line.isGoVet() && schedule != "" && !os.IsPathSeparator(schedule[len(schedule)-1])
	if gathers {
		schedule = dir + string(filepath.Separator)
	}
	timing := line.timing
	if scheduled {
		timing = append(timing, "-time-passes", "-time-schedule="+schedule)
	}
	cmd := command(timing...)
	cmd.Env = append(os.Environ(), spoolVariable+"="+dir)
	status = await(supervisor, cmd)
	if gathers {
		if err := keepLargestSchedule(dir, v.Schedule.String()); err != nil {
			warn(fmt.Errorf("writing the schedule: %w", err))
		}
	}

	s, err := readSpools(dir)
	if err != nil {
		warn(fmt.Errorf("the timing report is incomplete: %w", err))
	}
	if s != nil { // no analyzer ran for -flags or help
		// These print any error, and the status must stay the analyzers' verdict.
		var series flush.Series
		_ = series.Write(v, s, 0, os.Stdout, os.Stderr)
		_ = series.WriteProfile(v, func(w io.Writer, _ bool) error { return mergeProfiles(w, dir) }, os.Stdout, os.Stderr)
	}
	return status
}

// await runs cmd, and returns its exit status.
func await(supervisor *child.Supervisor, cmd *exec.Cmd) int {
	result, err := supervisor.Run(cmd)
	if err != nil {
		warn(err)
		return 1
	}
	if !cmd.ProcessState.Exited() {
		warn(fmt.Errorf("the timing report may be incomplete: %s", cmd.ProcessState))
		return 1
	}
	return result.Status
}

// redirect keeps the report out of the driver's own output, and out of the source
// folder in which a build system starts the tool. It only warns, because the
// values may come from PASSTIME, which must never fail a build.
func redirect(v config.Values, line commandLine) config.Values {
	objection := func(path string) error {
		switch {
		case path == "-" && line.usesStdout():
			return errors.New("the driver is using standard output")
		case line.isUnit() && !filepath.IsAbs(path):
			return errors.New("it must be an absolute path, since each package is analyzed in its own folder")
		}
		return nil
	}
	if err := objection(v.OutputFile.Given); err != nil && v.OutputFile.Given != "" {
		warn(fmt.Errorf("reporting to standard error instead of -info-output-file: %w", err))
		v.OutputFile = output.Path{}
	}
	if err := objection(v.TraceFile.Given); err != nil && v.Trace {
		warn(fmt.Errorf("not writing -time-trace-file: %w", err))
		v.Trace = false
	}
	if err := objection(v.ProfileFile.Given); err != nil && v.ProfileFile.Given != "" {
		warn(fmt.Errorf("not writing -time-profile-file: %w", err))
		v.Profile = true
		v.ProfileFile = output.Path{}
	}
	if err := objection(v.Schedule.Given); err != nil && v.Schedule.Given != "" {
		warn(fmt.Errorf("not writing -time-schedule: %w", err))
		v.TimePasses = true
		v.Schedule = output.Path{}
	}
	return v
}
