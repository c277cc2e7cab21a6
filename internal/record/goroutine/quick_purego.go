//go:build purego

package goroutine

const haveQuickID = false

// QuickID is ID.
func QuickID() int64 { return tracebackID() }

// Processor returns 0, since this build cannot tell processors apart.
func Processor() int { return 0 }
