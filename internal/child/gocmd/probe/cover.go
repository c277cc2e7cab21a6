//go:build ignore

package main

import "internal/coverage/cfile"

// Under -cover, the go command has the compiler add this call to the main package.
func init() { cfile.InitHook(true) }
