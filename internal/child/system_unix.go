//go:build unix

package child

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

const shellPath = "/bin/sh"

var (
	stopSignals    = []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT}
	relayedSignals = slices.Concat(stopSignals, []os.Signal{syscall.SIGUSR1, syscall.SIGUSR2})
	pipeSignals    = []os.Signal{syscall.SIGPIPE}
)

// relay sends sig to the child, unless the child got it along with this process.
func relay(sig os.Signal, child *os.Process, sentToGroup bool) {
	if !sentToGroup {
		_ = child.Signal(sig) // it may have ended already
		return
	}
	// A command such as timeout makes a group of its own. Started by a shell, it would have led the
	// job's group already, and all beneath it would have had the signal.
	if group, err := unix.Getpgid(child.Pid); err == nil && group == child.Pid {
		_ = unix.Kill(-group, sig.(syscall.Signal))
	}
}

// resident returns the most memory that the process, or any that it waited for, had at once.
func resident(state *os.ProcessState) int64 {
	usage, ok := state.SysUsage().(*syscall.Rusage)
	if !ok {
		return 0
	}
	peak := int64(usage.Maxrss) //nolint:unconvert // it is narrower on some systems
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak << 10
}

// inheritedResident returns the most that a child just started may be charged for this process's
// memory. It shares that memory until exec, and Linux carries the high-water mark across.
func inheritedResident() int64 {
	if runtime.GOOS != "linux" {
		return 0
	}
	// Getrusage would also count what this process inherited, which it does not hand on.
	status, _ := os.ReadFile("/proc/self/status")
	_, mark, _ := strings.Cut(string(status), "\nVmHWM:")
	var kilobytes int64
	if _, err := fmt.Sscan(mark, &kilobytes); err != nil {
		return math.MaxInt64
	}
	peak := kilobytes << 10
	return peak + peak/8 // the kernel sums its counts lazily, so two readings differ a little
}
