// Package marks writes what passtime adds to the runtime's execution trace, and parses it when the trace is read.
//
// A mark is a log event, not a region: spans may end on another goroutine and overlap the program's own regions, and
// one region that ends out of order makes Go's tools refuse the whole trace. The event's category is "passtime/" and
// the version of the format. Its message is a letter for the kind of mark, then numbers and text:
//
//	p CPUS ID       the process, and how many cores it may use
//	c NANOSECONDS   the process's CPU time so far
//	f               the program called Flush, and may be done
//	g               in some files, passtime has done what that asked for; readers pass over it
//	x               the trace ends here, at its limit, and the process runs on
//	)               the goroutine's innermost call has returned
//
// A process with no registry marks a call of a function that is a pass with the category "passtime/2(" and the name, and the
// input as the message.
//
// A registry's spans are in a [Block] from time to time, cut into the messages [BYTES, +BYTES and so on, and a last ]BYTES.
// Version 1 had a mark for each start and end instead:
//
//	s DEPTH LEN GROUPNAME     the goroutine started a span; LEN is the length of the group
//	a DEPTH LEN GROUPNAME     the goroutine attached to a span
//	d GOROUTINE DEPTH DETAIL  an open span has an input
//	e GOROUTINE DEPTH         a span ended
//	l GOROUTINE DEPTH DETAIL  the span that ended last had an input
//
// Nothing is written while the runtime is not tracing.
package marks

import (
	"context"
	"runtime/trace"
	"strconv"
	"time"
)

const (
	prefix   = "passtime/"
	version  = 2
	category = prefix + "2"
)

// CallPrefix comes before the name that is given to [Call].
const CallPrefix = category + string(KindCall)

// Kind says what a mark records.
type Kind byte

// The kinds of mark, as the package comment lists them.
const (
	KindProcess Kind = 'p'
	KindCPU     Kind = 'c'
	KindFlush   Kind = 'f'
	kindFlushed Kind = 'g'
	KindLimit   Kind = 'x'

	KindCall   Kind = '('
	KindReturn Kind = ')'

	KindFirstPiece Kind = '['
	KindPiece      Kind = '+'
	KindLastPiece  Kind = ']'

	KindStart      Kind = 's'
	KindAttach     Kind = 'a'
	KindDetail     Kind = 'd'
	KindEnd        Kind = 'e'
	KindLateDetail Kind = 'l'
)

// Process marks which process is traced, and how many cores the operating system lets it use.
func Process(id string, cpus int) { log(KindProcess, " "+strconv.Itoa(cpus)+" "+id) }

// CPU marks the CPU time that the process has used so far.
func CPU(used time.Duration) { log(KindCPU, " "+strconv.FormatInt(int64(used), 10)) }

// Flush marks that the calling goroutine is about to write the reports.
func Flush() { log(KindFlush, "") }

// Limit marks that the trace is about to be stopped for its size, while the process runs on.
func Limit() { log(KindLimit, "") }

// Call marks that the calling goroutine has entered a function that is a pass. The name has [CallPrefix].
func Call(name, input string) { trace.Log(context.Background(), name, input) }

// Return marks the end of its innermost one.
func Return() { trace.Log(context.Background(), category, string(KindReturn)) }

func log(kind Kind, rest string) { trace.Log(context.Background(), category, string(kind)+rest) }
