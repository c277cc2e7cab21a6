//go:build unix

package main

import (
	"os"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// otherSignals are those besides SIGINT and SIGTERM that would end this process before it had cleaned up.
var otherSignals = []os.Signal{syscall.SIGHUP, syscall.SIGQUIT}

// resident returns the most memory that the process, or any that it waited for, had at once.
func resident(state *os.ProcessState) int64 {
	usage, ok := state.SysUsage().(*syscall.Rusage)
	switch {
	case !ok:
		return 0
	case runtime.GOOS == "darwin":
		return int64(usage.Maxrss) //nolint:unconvert // it is narrower on some systems
	}
	return int64(usage.Maxrss) << 10 //nolint:unconvert // likewise
}

// inForeground reports whether this process, and so the command, gets a terminal's signals.
func inForeground() bool {
	tty, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer tty.Close() //nolint:errcheck // nothing was written
	foreground, err := unix.IoctlGetInt(int(tty.Fd()), unix.TIOCGPGRP)
	own, _ := unix.Getpgid(0) // it cannot fail for the caller
	return err == nil && foreground == own
}
