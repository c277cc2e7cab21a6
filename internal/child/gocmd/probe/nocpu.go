//go:build ignore

package main

// probeCPU returns 0, which is unknown.
func probeCPU() int64 { return 0 }
