package inject

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"github.com/passtime/passtime/internal/child"
	"github.com/passtime/passtime/internal/child/gocmd"
	"github.com/passtime/passtime/internal/output"
	"github.com/passtime/passtime/internal/record/clock"
)

// Hook studies each go run beneath a run and, if the [Options] say so, each go test.
var Hook = gocmd.Hook{Instead: instead}

// Options are the flags of a run.
type Options struct {
	// Functions says to study go test too, which any of Passes implies.
	Functions bool
	Passes    []string
	// Direct says that the run's command is itself a go command, and so the only one.
	Direct bool
}

const optionsKey = "inject"

// statusUsage is that for a pass that matches nothing.
const statusUsage = 2

// AddTo puts the options where the hook finds them.
func (o Options) AddTo(settings *gocmd.Settings) {
	text, _ := json.Marshal(o) // it has only strings and booleans
	if settings.Values == nil {
		settings.Values = map[string][]string{}
	}
	settings.Values[optionsKey] = []string{string(text)}
}

func optionsOf(c *gocmd.Command) (o Options, given bool) {
	values := c.Settings.Values[optionsKey]
	return o, len(values) == 1 && json.Unmarshal([]byte(values[0]), &o) == nil
}

func (o Options) studies(c *gocmd.Command) bool {
	switch c.Verb() {
	case "run":
		return !c.Is("n")
	case "test":
		_, keepsBinary := c.Flag("o")
		return (o.Functions || len(o.Passes) > 0) && !c.Is("n") && !c.Is("c") && !keepsBinary
	}
	return false
}

func instead(c *gocmd.Command) (status int, done bool) {
	start := time.Now()
	opts, given := optionsOf(c)
	if !given || !opts.studies(c) {
		return 0, false
	}
	switch system := c.GoEnv().GOOS; system {
	case runtime.GOOS:
	case "":
		return leaveAlone(c, errBroken)
	default:
		return leaveAlone(c, &Refusal{fmt.Errorf("it is built for %s. Make it with passtime build, and use passtime run there", system)})
	}
	b := &Builder{Supervisor: child.Supervise(), Passes: opts.Passes, Lenient: !opts.Direct, Stdout: os.Stdout, Stderr: os.Stderr}
	defer b.Supervisor.Close()
	s := &study{Builder: b, command: c, note: note{Start: start}}
	if c.Verb() == "run" {
		return s.goRun(), true
	}
	return s.goTest()
}

// leaveAlone lets a command run as it is, and says why unless that will itself.
func leaveAlone(c *gocmd.Command, why error) (status int, done bool) {
	if !errors.Is(why, errBroken) {
		warn(why)
	}
	save(c, note{LeftAlone: true})
	return 0, false
}

// A study is that of one go command.
type study struct {
	*Builder
	command *gocmd.Command
	note    note
}

func (s *study) goRun() (status int) {
	p, status, err := s.Program(s.command)
	s.noteBuilt(err)
	if errors.Is(err, ErrNoMatch) {
		return statusUsage
	}
	if p == nil {
		return max(status, 1)
	}
	cmd := p.Cmd()
	result := s.runOnOwnFiles(cmd)
	s.note.Program = &result
	save(s.command, s.note)
	if result.Status == 0 {
		return 0
	}
	if cmd.ProcessState != nil {
		_, _ = fmt.Fprintln(os.Stderr, cmd.ProcessState) // as go run does
	}
	return 1
}

func (s *study) goTest() (status int, done bool) {
	c, err := s.tests(s.command)
	switch {
	case errors.Is(err, ErrNoMatch):
		s.noteBuilt(err)
		return statusUsage, true
	case err != nil:
		return leaveAlone(s.command, err)
	}
	result := s.runOnOwnFiles(exec.Command(c.Go, c.Args...))
	s.note.HasTests = true
	s.noteBuilt(nil)
	return result.Status, true
}

func (s *study) runOnOwnFiles(cmd *exec.Cmd) child.Result {
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	result, err := s.Supervisor.Run(cmd)
	if err != nil {
		warn(err)
	}
	return result
}

// noteBuilt takes all that this process has done so far for building.
func (s *study) noteBuilt(err error) {
	if err != nil && !errors.Is(err, ErrNoMatch) { // which the run itself reports
		warn(err)
	}
	s.note.End = time.Now()
	s.note.CPU = clock.ProcessCPU() + clock.ChildrenCPU()
	s.note.Matches = s.matches
	save(s.command, s.note)
}

func save(c *gocmd.Command, n note) {
	data, err := json.Marshal(n)
	if err == nil {
		err = os.WriteFile(filepath.Join(c.Folder, noteFile), data, 0o666)
	}
	if err != nil && !errors.Is(err, os.ErrNotExist) { // or the run is over
		warn(err)
	}
}

func warn(err error) { output.Warn(os.Stderr, fmt.Errorf("passtime: %w", err)) }
