//go:build purego

package goroutine

const haveQuickID = false

func quickID() int64 { return tracebackID() }
