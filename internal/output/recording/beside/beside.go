// Package beside takes the place of package alone in a program that imports passtime, which records the process
// already. The command adds it to the program's own module, so it can import only public packages.
package beside

import (
	_ "unsafe" // for go:linkname

	"github.com/passtime/passtime"
	"github.com/passtime/passtime/stack"
)

//go:linkname syncRun github.com/passtime/passtime/internal/output/global.SyncRun
func syncRun()

// Record returns what to call as the process exits.
func Record(int) (atExit func()) { return syncRun }

// Text is string, under a name that the program cannot hide.
type Text = string

// Prefix comes before a name that is given to Start.
const Prefix = ""

// Start starts the span of a call.
func Start(name, input string) stack.Span {
	span := passtime.Start(name)
	if input != "" {
		span = span.Detail(input)
	}
	return span
}
