//go:build ignore

package main

import "syscall"

// probeCPU returns the nanoseconds that the process has used, with the children that it has waited for.
func probeCPU() int64 {
	var own, children syscall.Rusage
	if syscall.Getrusage(syscall.RUSAGE_SELF, &own) != nil || syscall.Getrusage(syscall.RUSAGE_CHILDREN, &children) != nil {
		return 0
	}
	return own.Utime.Nano() + own.Stime.Nano() + children.Utime.Nano() + children.Stime.Nano()
}
