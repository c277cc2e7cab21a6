//go:build !purego

package goroutine

import (
	_ "unsafe" // for linkname

	"github.com/petermattis/goid"
)

const haveQuickID = true

// QuickID is ID for a caller that has checked Quick. Unlike ID, it is inlined.
func QuickID() int64 { return goid.Get() }

// Processor returns the number of the P that the caller was just running on.
func Processor() int {
	p := procPin()
	procUnpin()
	return p
}

// The runtime keeps these two available on purpose.

//go:linkname procPin runtime.procPin
func procPin() int

//go:linkname procUnpin runtime.procUnpin
func procUnpin()
