//go:build !unix

package child

import (
	"os"
	"syscall"
)

const shellPath = ""

var (
	stopSignals    = []os.Signal{os.Interrupt, syscall.SIGTERM}
	relayedSignals = stopSignals
	pipeSignals    []os.Signal
)

// relay does nothing, as a console sends its events to all its processes.
func relay(os.Signal, *os.Process, bool) {}

// resident returns 0: the system does not tell it of a process that has ended.
func resident(*os.ProcessState) int64 { return 0 }

func inheritedResident() int64 { return 0 }
