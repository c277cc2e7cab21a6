package gotrace

import (
	"bufio"
	"io"

	"github.com/passtime/passtime/internal/output/tracer"
	"golang.org/x/exp/trace"
)

// An unpairer keeps package trace from refusing all that follows a region which ends out of order.
//
// That package checks each region's end against the regions that it has seen begin, and takes any end if there are none.
// The two events have the same arguments. So each beginning is passed on as an end, and the lowest bit of the task's
// number, which is of no use here, says which it was. Nothing changes its length.
type unpairer struct {
	src *bufio.Reader
	// left is how much of what src has buffered is rewritten already. It is negative once the trace made no sense.
	left int
}

// These are facts of the format, from Go 1.22 on.
const (
	firstWithBatches = 22

	eventRegionBegin = 42
	eventRegionEnd   = 43
)

// arguments has how many numbers follow the type of each event, or 0 for what is no event of a thread's.
var arguments = [256]byte{
	9: 3, 3, 1, 4, 3, // processors
	14: 4, 2, 3, 1, 1, 3, 3, 4, 3, 1, 1, 4, // goroutines
	26: 3, 1, 2, 3, 2, 2, 2, 3, 2, 2, 1, 2, 2, // the collector
	39: 2, 5, 3, 4, 4, 5, // annotations
	45: 3, 3, 4, 5, // coroutines, and a status with a stack
	128: 4, 4, 2, 3, 3, 2, 3, 3, 2, // GODEBUG=traceallocfree=1
}

func newUnpairer(src io.Reader) *unpairer {
	return &unpairer{src: bufio.NewReaderSize(src, 4*tracer.LargestBatch), left: HeadSize}
}

func (u *unpairer) Read(p []byte) (int, error) {
	if u.left == 0 {
		u.left = u.nextBatch()
	}
	if u.left < 0 { // package trace will say what is wrong
		return u.src.Read(p)
	}
	n, err := u.src.Read(p[:min(len(p), u.left)])
	u.left -= n
	return n, err
}

// nextBatch rewrites one in the buffer, and returns its length or -1.
func (u *unpairer) nextBatch() int {
	start, _ := u.src.Peek(tracer.BatchHead)
	head, size := tracer.MeasureBatch(start)
	batch, err := u.src.Peek(size)
	if size == 0 || err != nil {
		return -1
	}
	if batch[0] == tracer.EventBatch {
		unpair(batch[head:])
	}
	return len(batch)
}

func unpair(events []byte) {
	for at := 0; at < len(events) && arguments[events[at]] > 0; {
		kind := events[at]
		if kind == eventRegionBegin || kind == eventRegionEnd {
			if task := skipNumbers(events, at+1, 1); task < len(events) {
				events[at] = eventRegionEnd
				events[task] = events[task]&^1 | (eventRegionEnd - kind)
			}
		}
		at = skipNumbers(events, at+1, int(arguments[kind]))
	}
}

// skipNumbers returns where n varints end.
func skipNumbers(data []byte, at, n int) int {
	for ; n > 0 && at < len(data); at++ {
		if data[at] < 0x80 {
			n--
		}
	}
	return at
}

// beginsRegion reports whether the event of a region is its beginning.
func (b *builder) beginsRegion(ev *trace.Event) bool {
	return ev.Kind() == trace.EventRegionBegin || b.unpaired && ev.Region().Task&1 == 1
}
