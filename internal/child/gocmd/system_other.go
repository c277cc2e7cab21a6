//go:build !unix

package gocmd

import (
	"os"
	"os/exec"
	"os/signal"
)

const (
	shellPath      = ""
	probeCPUSource = "nocpu.go"
)

// link makes a copy, since a symbolic link needs a privilege, and a hard link to a running program cannot be removed.
func link(program, name string) error {
	data, err := os.ReadFile(program)
	if err != nil {
		return err
	}
	return os.WriteFile(name, data, 0o777)
}

// become runs a program and returns its status, as a process cannot be replaced here.
func become(path string, args, env []string) int {
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // the console sends it to the program too
	return runToEnd(&exec.Cmd{Path: path, Args: args, Env: env}).Status
}
