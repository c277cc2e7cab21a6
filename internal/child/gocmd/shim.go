// Package gocmd reaches the go commands beneath a command, however they are started.
//
// A [Shim] is a folder, first on PATH, in which "go" is this program. Started under that name, the
// program takes the folder off PATH again, lets each [Hook] change the command line, and becomes the
// real go command. So the go command has the user's own environment, GOFLAGS and toolchain switch,
// and whatever it starts, such as a test that calls go, is left alone.
//
// A program that makes a Shim must call [Serve] first thing in main, and in TestMain.
//
// Tests are timed by a probe, a file that is added to each test binary as it is linked. That is one more compile of the generated
// main package, which counts towards the link. It is not added with the user's own -toolexec, with -exec, -fuzz, -buildmode,
// -linkshared or -compiler, for another system, or when the binary is kept, as with -c, -o and the profiling flags.
package gocmd

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// settingsFile marks a shim's folder. The settings are not in the environment, which a script may clear.
const settingsFile = "passtime-shim.json"

// Settings are what a run tells the hooks, which are in other processes.
type Settings struct {
	// Records is the folder in which each go command gets a folder of its own.
	Records string
	// Peaks asks for the peak memory of each tool, which costs a process for each.
	Peaks bool
	// Values are for hooks, under keys of their choice.
	Values map[string][]string
}

// A Shim stands in for the go command during one run.
type Shim struct {
	dir      string
	settings Settings
}

// NewShim makes one in dir, an empty folder with an absolute path.
func NewShim(dir string, settings Settings) (*Shim, error) {
	settings.Records = filepath.Join(dir, "records")
	s := &Shim{dir: filepath.Join(dir, "bin"), settings: settings}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if err := errors.Join(os.Mkdir(s.dir, 0o777), os.Mkdir(settings.Records, 0o777)); err != nil {
		return nil, err
	}
	if err := link(self, s.program()); err != nil {
		return nil, err
	}
	return s, writeJSON(filepath.Join(s.dir, settingsFile), settings)
}

// Records returns the folder in which each go command has one of its own.
func (s *Shim) Records() string { return s.settings.Records }

func (s *Shim) program() string {
	if runtime.GOOS == "windows" {
		return filepath.Join(s.dir, "go.exe")
	}
	return filepath.Join(s.dir, "go")
}

// Reach changes cmd, which has not started, so that it and all beneath it use the shim for go.
// If cmd is itself a go command, it may be called by any path.
func (s *Shim) Reach(cmd *exec.Cmd) {
	if cmd.Err == nil && IsGo(cmd.Path) {
		path := cmd.Path
		if !filepath.IsAbs(path) {
			path = filepath.Join(cmd.Dir, path)
		}
		if _, err := exec.LookPath(path); err == nil {
			cmd.Args = slices.Concat([]string{s.program(), asGo, cmd.Path}, cmd.Args[1:])
			cmd.Path = s.program()
		}
		return
	}
	// A script that asks whether there is a go command must get the true answer.
	if _, err := exec.LookPath("go"); err == nil {
		cmd.Env = append(cmd.Environ(), "PATH="+s.dir+string(filepath.ListSeparator)+os.Getenv("PATH"))
	}
}

// IsGo reports whether a program is named go, or as golang.org/dl names one, such as go1.27.3.
func IsGo(path string) bool {
	name := strings.TrimSuffix(filepath.Base(path), ".exe")
	return name == "go" || name == "gotip" || strings.HasPrefix(name, "go1.")
}

// leaveShim finds the shim under which this process was started, and takes it off PATH.
func leaveShim() (*Shim, error) {
	folders := filepath.SplitList(os.Getenv("PATH"))
	for _, dir := range slices.Concat([]string{filepath.Dir(os.Args[0])}, folders) {
		s := &Shim{dir: dir}
		if readJSON(filepath.Join(dir, settingsFile), &s.settings) != nil {
			continue
		}
		if !slices.Contains(folders, dir) {
			return s, nil
		}
		folders = slices.DeleteFunc(folders, func(folder string) bool { return folder == dir })
		return s, os.Setenv("PATH", strings.Join(folders, string(filepath.ListSeparator)))
	}
	return nil, fmt.Errorf("%s stood in for the go command during a passtime run that is over", os.Args[0])
}

func writeJSON[T any](path string, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o666)
}

func readJSON[T any](path string, value *T) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, value)
}
