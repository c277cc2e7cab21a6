// Package marks writes passtime's spans into the runtime's execution trace, and parses them when the trace is read.
//
// A mark is a log event, not a region: spans may end on another goroutine and overlap the program's own regions, and
// one region that ends out of order makes Go's tools refuse the whole trace. The event's category is "passtime/" and
// the version of the format. Its message is a letter for the kind of mark, then numbers and text:
//
//	s DEPTH LEN GROUPNAME     the goroutine started a span; LEN is the length of the group
//	a DEPTH LEN GROUPNAME     the goroutine attached to a span
//	d GOROUTINE DEPTH DETAIL  an open span has an input
//	e GOROUTINE DEPTH         a span ended
//	l GOROUTINE DEPTH DETAIL  the span that ended last had an input
//	p CPUS ID                 the process, and how many cores it may use
//	c NANOSECONDS             the process's CPU time so far
//	f                         the program called Flush, and may be done
//	x                         the trace ends here, at its limit, and the process runs on
//
// No function here allocates, and all do nothing while the runtime is not tracing.
package marks

import (
	"context"
	"runtime/trace"
	"strconv"
	"sync"
	"time"
	"unsafe"
)

const (
	prefix   = "passtime/"
	version  = 1
	category = prefix + "1"

	// The runtime cuts a message at 1,024 bytes. Cutting each text first keeps a group's length true.
	maxText = 480
)

// Kind says what a mark records.
type Kind byte

// The kinds of mark, as the package comment lists them.
const (
	KindStart      Kind = 's'
	KindAttach     Kind = 'a'
	KindDetail     Kind = 'd'
	KindEnd        Kind = 'e'
	KindLateDetail Kind = 'l'
	KindProcess    Kind = 'p'
	KindCPU        Kind = 'c'
	KindFlush      Kind = 'f'
	KindLimit      Kind = 'x'
)

// Start marks that the calling goroutine opened a span at depth, where 0 is outermost. An attached span continues
// another, and is no run of its own.
func Start(depth int, group, name string, attached bool) {
	kind := KindStart
	if attached {
		kind = KindAttach
	}
	group = cut(group)
	log(kind, group, cut(name), int64(depth), int64(len(group)))
}

// Detail marks the input of a goroutine's open span at depth. Any goroutine may call it.
func Detail(goroutine int64, depth int, detail []byte) {
	log(KindDetail, cut(unsafe.String(unsafe.SliceData(detail), len(detail))), "", goroutine, int64(depth))
}

// End marks the end of a goroutine's span at depth, after that of any span inside it. Any goroutine may call it.
func End(goroutine int64, depth int) {
	log(KindEnd, "", "", goroutine, int64(depth))
}

// LateDetail marks the input of the goroutine's span that last ended at depth.
func LateDetail(goroutine int64, depth int, detail string) {
	log(KindLateDetail, cut(detail), "", goroutine, int64(depth))
}

// Process marks which process is traced, and how many cores the operating system lets it use.
func Process(id string, cpus int) {
	log(KindProcess, cut(id), "", int64(cpus))
}

// CPU marks the CPU time that the process has used so far.
func CPU(used time.Duration) {
	log(KindCPU, "", "", int64(used))
}

// Flush marks that the calling goroutine is about to write the reports.
func Flush() { log(KindFlush, "", "") }

// Limit marks that the trace is about to be stopped for its size, while the process runs on.
func Limit() {
	log(KindLimit, "", "")
}

func cut(s string) string {
	return s[:min(len(s), maxText)]
}

type buffer [1024]byte

var buffers = sync.Pool{New: func() any { return new(buffer) }}

func log(kind Kind, text, more string, numbers ...int64) {
	if !trace.IsEnabled() {
		return
	}
	buf := buffers.Get().(*buffer)
	b := format(buf[:0], kind, text, more, numbers)
	// The runtime copies a message into the trace before Log returns, so the bytes can be lent as a string.
	trace.Log(context.Background(), category, unsafe.String(&b[0], len(b)))
	buffers.Put(buf)
}

func format(b []byte, kind Kind, text, more string, numbers []int64) []byte {
	b = append(b, byte(kind))
	for _, n := range numbers {
		b = append(b, ' ')
		b = strconv.AppendInt(b, n, 10)
	}
	if text != "" || more != "" {
		b = append(b, ' ')
		b = append(b, text...)
		b = append(b, more...)
	}
	return b
}
