//go:build !unix && !windows

package clock

import "time"

// ProcessCPU returns 0, for unknown.
func ProcessCPU() time.Duration { return 0 }

// ChildrenCPU returns 0, since this system keeps no such sum.
func ChildrenCPU() time.Duration { return 0 }
