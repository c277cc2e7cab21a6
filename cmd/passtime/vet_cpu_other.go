//go:build !unix

package main

import "time"

// processCPU returns 0, for unknown.
func processCPU() time.Duration { return 0 }
