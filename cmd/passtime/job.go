package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"slices"

	"github.com/passtime/passtime/internal/child"
	"github.com/passtime/passtime/internal/child/gocmd"
	"github.com/passtime/passtime/internal/child/inject"
	"github.com/passtime/passtime/internal/config"
)

// A job is a command to record, and how. Run has one, and compare one for each side.
type job struct {
	command []string
	// prepare, unless it is empty, is a command that runs before each run.
	prepare []string
	// dir is the folder to run in, or "" for this process's.
	dir string
	// output, unless it is nil, takes the place of standard output and standard error.
	output *os.File
	// events gives the traces timelines.
	events bool
	// peaks asks for the memory of each compile and link.
	peaks bool
	// repeated says that the command runs more than once.
	repeated bool
	// study says what to add to the programs that go commands build.
	study inject.Options
	// buildsOnce has the first run of a go run put its program in the place of the command, and env its environment.
	buildsOnce bool
	env        []string
	// advised says that a run has recorded nothing, and the user has had any advice on that.
	advised bool
}

// register defines the flags that run and compare share.
func (j *job) register(flags *flag.FlagSet) {
	flags.Func("prepare", "run this `command` before each run, untimed", func(text string) (err error) {
		j.prepare, err = splitCommand(text)
		return err
	})
	flags.BoolVar(&j.study.Functions, "functions", false, "study the functions of go test's binaries, as those of go run always are")
	registerPass(flags, &j.study.Passes)
}

func splitCommand(text string) ([]string, error) {
	words, err := config.SplitEnv(text)
	if err != nil {
		return nil, fmt.Errorf("in the command %s: %w", text, err)
	}
	if len(words) == 0 {
		return nil, errors.New("a command is empty")
	}
	return words, nil
}

// cmd returns a command with the job's folder and output, and no input.
func (j *job) cmd(words []string, c console) *exec.Cmd {
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir = j.dir
	cmd.Stdout = c.stdout
	cmd.Stderr = c.stderr
	if j.output != nil {
		cmd.Stdout = j.output
		cmd.Stderr = j.output
	}
	return cmd
}

// statusInterrupted is what a shell gives for Ctrl-C.
const statusInterrupted = 130

// An interruption is the error of a command that a signal asked to stop.
type interruption struct{ status int }

func (interruption) Error() string { return "interrupted" }

// getReady does what comes before a run, untimed.
func (j *job) getReady(supervisor *child.Supervisor, c console) (result child.Result, err error) {
	if len(j.prepare) > 0 {
		result, err = supervisor.Run(j.cmd(j.prepare, c))
	}
	switch {
	case err != nil:
		return result, fmt.Errorf("-prepare: %w", err)
	case result.Interrupted:
		result.Status = max(result.Status, statusInterrupted)
		return result, interruption{result.Status}
	case result.Status != 0:
		return result, fmt.Errorf("-prepare ended with status %d", result.Status)
	case j.buildsOnce:
		return j.build(supervisor, c)
	}
	return result, nil
}

// build replaces a plain go run with its program. Any other command is left to the hook, which builds for each run.
func (j *job) build(supervisor *child.Supervisor, c console) (child.Result, error) {
	j.buildsOnce = false
	cmd := j.cmd(j.command, c)
	if !gocmd.IsGo(j.command[0]) || cmd.Err != nil || child.GoFlagsAt(j.command[1:], "run") != 1 {
		return child.Result{}, nil
	}
	folder, err := supervisor.TempDir("passtime-build-")
	if err != nil {
		return child.Result{}, err
	}
	builder := inject.Builder{Supervisor: supervisor, Passes: j.study.Passes, Stdout: cmd.Stdout, Stderr: cmd.Stderr}
	args := slices.Concat([]string{"-C", cmp.Or(j.dir, ".")}, j.command[1:])
	program, status, err := builder.Program(&gocmd.Command{Go: cmd.Path, Args: args, Folder: folder})
	if supervisor.Interrupted() {
		return child.Result{Status: statusInterrupted}, interruption{statusInterrupted}
	}
	if program == nil {
		return child.Result{Status: status}, cmp.Or(err, errNotBuilt)
	}
	if err != nil {
		c.logf("%v", err)
	}
	j.command = program.Args
	j.env = append(program.Env, "PWD="+program.Dir)
	j.study = inject.Options{}
	j.advised = true
	return child.Result{}, nil
}

// repeatedKey is among the settings of go commands that run more than once.
const repeatedKey = "repeated"

// settings returns what the go commands beneath the job are told.
func (j *job) settings() gocmd.Settings {
	s := gocmd.Settings{Peaks: j.peaks, Values: map[string][]string{}}
	if j.repeated {
		s.Values[repeatedKey] = []string{"true"}
	}
	j.study.Direct = gocmd.IsGo(j.command[0])
	j.study.AddTo(&s)
	return s
}

// reallyTest keeps repeated tests from the test cache, which any -count does.
var reallyTest = gocmd.Hook{Command: func(c *gocmd.Command) error {
	if c.Verb() != "test" || c.Settings.Values[repeatedKey] == nil {
		return nil
	}
	if _, given := c.Flag("count"); !given {
		c.SetFlag("count", "1")
	}
	return nil
}}
