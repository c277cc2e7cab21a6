package gocmd

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/child"
)

// First arguments that give this program a role.
const (
	asGo     = "-passtime-go"   // the real go command follows, and then its arguments
	asTool   = "-passtime-tool" // the folder of a Command follows, and then a tool and its arguments
	asKeeper = "-passtime-keep" // a folder follows, and then the program of a go run and its arguments
)

// A Hook changes go commands. Any function may be nil.
type Hook struct {
	// Instead is called before any Command function, and may do the command's work itself. Then it returns the exit status.
	Instead func(*Command) (status int, done bool)
	// Command is called before each go build, install, run, test, tool and vet. If it returns an
	// error, that is printed as one line, its changes are dropped, and the command still runs.
	Command func(*Command) error
	// Tool is called for each compile, link and so on, if any hook called [Command.WrapTools]. It
	// calls next to have the tool run, and may change it first. It returns the tool's exit status.
	//
	// A hook that changes what a tool writes must see that the go command does not cache that
	// under the key of a plain command, for one by changing the tool's answer to -V=full.
	Tool func(t *Tool, next func() int) int
}

// Serve returns at once unless this process was started by way of a [Shim]. Then it does the work
// of the go command or of a tool, and exits.
func Serve(hooks ...Hook) {
	hooks = append(slices.Clone(hooks), ownHooks...)
	switch args := os.Args[1:]; {
	case len(args) > 2 && args[0] == asTool:
		os.Exit(serveTool(args[1], args[2:], hooks))
	case len(args) > 2 && args[0] == asKeeper:
		os.Exit(serveKeeper(args[1], args[2:]))
	case len(args) > 1 && args[0] == asGo:
		os.Exit(serveGo(args[1], args[2:], hooks))
	case IsGo(os.Args[0]):
		os.Exit(serveGo("go", args, hooks))
	}
}

func serveGo(name string, args []string, hooks []Hook) int {
	start := time.Now()
	shim, err := leaveShim()
	if err != nil {
		warn(err)
		return child.StatusNotFound
	}
	path, err := exec.LookPath(name)
	if err != nil {
		warn(err)
		return child.StatusNotFound
	}
	c := &Command{Settings: shim.settings, Go: path, Args: args, start: start}
	if c.Verb() != "" {
		c.Folder, _ = os.MkdirTemp(c.Settings.Records, "") // if it fails, the run is over, and this command was left behind
	}
	if c.Folder != "" {
		for _, hook := range hooks {
			if hook.Instead == nil {
				continue
			}
			if status, done := hook.Instead(c); done {
				return status
			}
		}
		c.prepare(hooks)
	}
	return become(path, slices.Concat([]string{name}, c.Args), append(os.Environ(), c.Env...))
}

// prepare applies the hooks. Whatever goes wrong, it leaves a command that can run.
func (c *Command) prepare(hooks []Hook) {
	c.given = slices.Clone(c.Args)
	for _, hook := range hooks {
		if hook.Command == nil {
			continue
		}
		before := *c
		c.Args = slices.Clone(c.Args)
		if err := hook.Command(c); err != nil {
			warn(err)
			*c = before
		}
	}
	if err := writeJSON(commandPath(c.Folder), c); err != nil {
		warn(err)
		c.Args = c.given
	}
}

// runToEnd runs a program on this process's own files, and returns how it went.
func runToEnd(cmd *exec.Cmd) child.Result {
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	result, err := child.RunBriefly(cmd)
	if err != nil {
		warn(err)
	}
	return result
}

func warn(err error) { _, _ = fmt.Fprintf(os.Stderr, "passtime: %v\n", err) }
