// Package goroutine identifies the calling goroutine. The runtime never gives
// one id to two goroutines, and never uses 0.
package goroutine

import (
	"bytes"
	"runtime"
	"sync"
)

// trusted reports whether QuickID agrees with the runtime. It reads a private
// field, and on a Go release that it has not seen may read the wrong one.
var trusted = haveQuickID && agrees(QuickID)

// ID returns the id of the calling goroutine.
func ID() int64 {
	if trusted {
		return QuickID()
	}
	return tracebackID()
}

// Quick reports whether ID takes nanoseconds rather than microseconds.
func Quick() bool { return trusted }

// Recheck repeats the start-up check as if the quick way were candidate, and
// returns a function that undoes it. It is for tests, while no span is recorded.
func Recheck(candidate func() int64) (restore func()) {
	was := trusted
	trusted = was && agrees(candidate)
	return func() { trusted = was }
}

// agrees tries a second goroutine too, since the first has id 1 and many a
// wrong field holds that.
func agrees(candidate func() int64) bool {
	other := make(chan bool)
	go func() { other <- candidate() == tracebackID() }()
	return <-other && candidate() == tracebackID()
}

var buffers = sync.Pool{New: func() any { return new([32]byte) }}

const header = "goroutine "

func tracebackID() int64 {
	buf := buffers.Get().(*[32]byte)
	defer buffers.Put(buf)
	return parseID(buf[:runtime.Stack(buf[:], false)])
}

// parseID parses the "goroutine 123 [" that starts a traceback.
func parseID(traceback []byte) (id int64) {
	for _, c := range traceback[len(header):] {
		if c < '0' || c > '9' {
			break
		}
		id = id*10 + int64(c-'0')
	}
	return id
}

// Alive returns the ids of the program's goroutines, from their tracebacks.
func Alive() map[int64]bool {
	ids := map[int64]bool{}
	for line := range bytes.Lines(Tracebacks()) {
		if bytes.HasPrefix(line, []byte(header)) {
			ids[parseID(line)] = true
		}
	}
	return ids
}
