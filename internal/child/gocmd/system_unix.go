//go:build unix

package gocmd

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"github.com/passtime/passtime/internal/child"
)

const (
	shellPath      = "/bin/sh"
	probeCPUSource = "cpu.go"
)

func link(program, name string) error { return os.Symlink(program, name) }

// become replaces this process, so that no one stands between a program and its signals. It returns only if that fails.
func become(path string, args, env []string) int {
	env = (&exec.Cmd{Env: env}).Environ() // of two values for a name, it keeps the last
	warn(fmt.Errorf("cannot run %s: %w", path, syscall.Exec(path, args, env)))
	return child.StatusCannotRun
}
