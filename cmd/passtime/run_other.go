//go:build !unix

package main

import "os"

var otherSignals []os.Signal

// resident returns 0: the system does not tell it of a process that has ended.
func resident(*os.ProcessState) int64 { return 0 }

// inForeground is true, as a console sends Ctrl-C to all its processes.
func inForeground() bool { return true }
