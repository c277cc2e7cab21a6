package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/child"
	"github.com/passtime/passtime/internal/config"
	"github.com/passtime/passtime/internal/render/view"
	"github.com/passtime/passtime/internal/render/write"
	"github.com/passtime/passtime/report"
)

// A finished is one run of the command.
type finished struct {
	dir string
	view.Command
}

// recordRuns runs the command the given number of times, or until it is interrupted. Each run has
// a folder in dir. The status is the first that was not 0.
func recordRuns(supervisor *child.Supervisor, command []string, times int, dir string, c console) (runs []finished, status int, err error) {
	input, err := supervisor.Input(c.stdin, times)
	if err != nil {
		return nil, 0, err
	}
	defer func() { err = cmp.Or(err, input.Close()) }()
	for n := 1; n <= times; n++ {
		if c.stdin, err = input.Next(); err != nil {
			return nil, status, err
		}
		own := filepath.Join(dir, fmt.Sprintf("run-%0*d", len(strconv.Itoa(times)), n))
		result, err := record(supervisor, command, own, c)
		status = cmp.Or(status, result.Status)
		if err != nil {
			return nil, status, err
		}
		// A run that was cut short would pull the median down.
		if !result.Interrupted || len(runs) == 0 {
			runs = append(runs, finished{own, costOf(result)})
		}
		if result.Interrupted {
			break
		}
	}
	return runs, status, nil
}

// record runs the command once, with its files in dir, which it makes.
func record(supervisor *child.Supervisor, command []string, dir string, c console) (child.Result, error) {
	if err := os.Mkdir(dir, 0o777); err != nil {
		return child.Result{}, err
	}
	cmd := exec.Command(command[0], withActionGraph(command, filepath.Join(dir, "actions.json"))...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = c.stdin, c.stdout, c.stderr
	cmd.Env = append(os.Environ(), "PASSTIME="+recordingFlags(os.Getenv("PASSTIME"), dir))
	result, err := supervisor.Run(cmd)
	if err != nil {
		_ = os.Remove(dir) // it is empty, and would be taken for a run
		return result, err
	}
	// With this, the run's elapsed time is the command's, and diff knows the folder for one run.
	own := &analyze.Summary{Snapshot: &report.Snapshot{Start: result.Start.Round(0).UTC(), Elapsed: result.Elapsed}}
	own.Command = new(costOf(result))
	return result, create(filepath.Join(dir, "command.json"), nil, func(w io.Writer) error { return write.Named("json").Write(w, own) })
}

func costOf(result child.Result) view.Command {
	return view.Command{Elapsed: result.Elapsed, CPU: result.CPU, Resident: result.Resident, Runs: 1}
}

// recordingFlags returns PASSTIME for the command. Of two flags the later wins, so the user's own
// come after the one that they may change, and before those that they may not.
func recordingFlags(own, dir string) string {
	user, _ := config.SplitEnv(own) // it has warned at start-up of what is wrong
	return config.JoinEnv(slices.Concat([]string{"-time-on-interrupt=" + string(config.OnlyFlush)}, user, []string{
		"-time-profile", "-time-format=json", "-info-output-file=" + filepath.Join(dir, "times.json"),
		"-time-schedule=" + dir + string(filepath.Separator),
	})...)
}

// withActionGraph returns the command's arguments. If it is a build by the go command, they have that write its graph to path.
func withActionGraph(command []string, path string) []string {
	args := command[1:]
	if strings.TrimSuffix(filepath.Base(command[0]), ".exe") != "go" {
		return args
	}
	at := child.GoFlagsAt(args, "build", "install", "test", "vet")
	namesGraph := func(arg string) bool { return strings.HasPrefix(strings.TrimLeft(arg, "-"), "debug-actiongraph") }
	if at < 0 || slices.ContainsFunc(args, namesGraph) {
		return args
	}
	return slices.Insert(slices.Clone(args), at, "-debug-actiongraph="+path)
}
