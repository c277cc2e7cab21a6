package global

import "io"

// SyncRun brings the files of passtime run up to now, and writes no report. It is for a process that is about to exit.
//
// Package beside calls it by name, from a command that may be of another version. So the name and the type must stay,
// and so must the name of this file, by which the command knows that it is here.
func SyncRun() {
	if v, probes := Current(); v.Run != "" {
		_ = probes.Sync(io.Discard) // under passtime run, a fault is told by a notice
	}
}
