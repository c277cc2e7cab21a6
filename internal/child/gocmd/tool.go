package gocmd

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/passtime/passtime/internal/child"
)

// A Tool is a run of the compiler, the linker or another tool, which the go command has asked for.
type Tool struct {
	// Of is the go command, as the hooks left it.
	Of *Command
	// Path is the tool's, and Args are its arguments.
	Path string
	Args []string

	mainArchive string // the last of Args, before any hook
	result      child.Result
}

// Name returns the tool's name, such as "link".
func (t *Tool) Name() string { return strings.TrimSuffix(filepath.Base(t.Path), ".exe") }

// Package returns the package that the tool works on, as in "m/p", "m/p [m/p.test]" or "m/p.test".
func (t *Tool) Package() string { return os.Getenv("TOOLEXEC_IMPORTPATH") }

// AsksVersion reports whether the go command only wants the line from which it makes cache keys.
func (t *Tool) AsksVersion() bool { return slices.Equal(t.Args, []string{"-V=full"}) }

// Flag returns the argument that follows a flag such as "-o", or "".
func (t *Tool) Flag(flag string) string {
	if at := slices.Index(t.Args, flag); at >= 0 && at+1 < len(t.Args) {
		return t.Args[at+1]
	}
	return ""
}

// Sibling returns the path of another tool of the same toolchain.
func (t *Tool) Sibling(name string) string {
	return filepath.Join(filepath.Dir(t.Path), name+filepath.Ext(t.Path))
}

// Cmd returns a command that runs a tool through the user's own -toolexec, if there is one.
func (t *Tool) Cmd(path string, args ...string) *exec.Cmd {
	words := slices.Concat(t.Of.Wrapper, []string{path}, args)
	return exec.Command(words[0], words[1:]...)
}

func serveTool(folder string, words []string, hooks []Hook) int {
	t := &Tool{Of: new(Command), Path: words[0], Args: words[1:]}
	t.mainArchive = words[len(words)-1]
	if err := readJSON(commandPath(folder), t.Of); err != nil {
		// Without the user's own wrapper, the tool could put a wrong result in the cache.
		warn(err)
		return child.StatusCannotRun
	}
	run := func() int {
		t.result = runToEnd(t.Cmd(t.Path, t.Args...))
		return t.result.Status
	}
	for _, hook := range slices.Backward(hooks) {
		if next := run; hook.Tool != nil {
			run = func() int { return hook.Tool(t, next) }
		}
	}
	return run()
}
