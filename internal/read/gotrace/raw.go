package gotrace

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"io"
	"slices"

	"golang.org/x/exp/trace"

	"github.com/passtime/passtime/internal/output/tracer"
	"github.com/passtime/passtime/internal/record/marks"
)

// A rawTrace is the bytes of a trace on their way to package trace. It does the two things that the package cannot.
//
// It looks ahead for passtime's marks. A block of spans comes after the events that it lies among,
// and those take twenty times the memory once they are decoded.
//
// It keeps the package from refusing all that follows a region which ends out of order. The package checks each region's
// end against the regions that it has seen begin, and takes any end if there are none. The two events have the same
// arguments. So each beginning is passed on as an end, and the lowest bit of the task's number, which is of no use here,
// says which it was.
type rawTrace struct {
	src *bufio.Reader
	// ahead has the batches that have been read and not yet passed on.
	ahead [][]byte
	// stopped says that no batch follows those. Package trace gets what does follow, and says what is wrong.
	stopped bool
	// mayHaveBlocks says that passtime builds with the trace's version of Go.
	mayHaveBlocks bool

	// These are of the generation that is being read.
	tables [][]byte
	logs   []rawLog
	// unit is that of its times, in nanoseconds.
	unit float64

	// inBlocks says that the trace has its spans in blocks, and limited that it ends at its limit on size.
	inBlocks, limited bool
	// pieces has those of the blocks that have not been taken.
	pieces []piece
}

// A piece is a part of a block.
type piece struct {
	kind    marks.Kind
	data    []byte
	written trace.Time
}

// A rawLog is a log event's time, and the numbers of its strings.
type rawLog struct{ at, category, message uint64 }

// These are facts of the format, from Go 1.22 on.
const (
	firstWithBatches = 22
	firstWithBlocks  = 26 // which marks the end of each generation
	eventStrings     = 4
	eventFrequency   = 8
	eventRegionBegin = 42
	eventRegionEnd   = 43
	eventLog         = 44
	eventSync        = 50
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

func newRawTrace(src io.Reader, version int) *rawTrace {
	r := &rawTrace{src: bufio.NewReaderSize(src, 4*tracer.LargestBatch)}
	r.stopped = version < firstWithBatches
	r.mayHaveBlocks = version >= firstWithBlocks
	r.take(HeadSize)
	return r
}

func (r *rawTrace) Read(p []byte) (int, error) {
	if len(r.ahead) == 0 && !r.readBatch() {
		return r.src.Read(p)
	}
	n := copy(p, r.ahead[0])
	r.ahead[0] = r.ahead[0][n:]
	if len(r.ahead[0]) == 0 {
		r.ahead[0] = nil
		r.ahead = r.ahead[1:]
	}
	return n, nil
}

// nextPiece returns that of a block, if the trace has another.
func (r *rawTrace) nextPiece() (next piece, ok bool) {
	for len(r.pieces) == 0 {
		if !r.readBatch() {
			return next, false
		}
	}
	next = r.pieces[0]
	r.pieces[0] = piece{}
	r.pieces = r.pieces[1:]
	return next, true
}

// take moves some bytes into ahead, and returns them. It returns nil if there are not so many.
func (r *rawTrace) take(size int) []byte {
	buffered, err := r.src.Peek(size)
	if r.stopped = r.stopped || size == 0 || err != nil; r.stopped {
		return nil
	}
	data := slices.Clone(buffered)
	r.ahead = append(r.ahead, data)
	_, _ = r.src.Discard(size) // they are buffered
	return data
}

func (r *rawTrace) readBatch() (ok bool) {
	start, _ := r.src.Peek(tracer.BatchHead)
	head, size := tracer.MeasureBatch(start)
	switch batch := r.take(size); {
	case batch == nil:
		return false
	case batch[0] == tracer.EndOfGeneration:
		r.findMarks()
	case batch[0] != tracer.EventBatch || head == size:
	case batch[head] == eventStrings && r.mayHaveBlocks:
		r.tables = append(r.tables, batch[head+1:])
	case bytes.HasPrefix(batch[head:], []byte{eventSync, eventFrequency}):
		frequency, _ := cutNumber(batch[head+2:])
		r.unit = 1e9 / float64(max(1, frequency))
	default:
		start, _ := cutNumber(batch[skipNumbers(batch, 1, 2):])
		r.scanEvents(start, batch[head:])
	}
	return true
}

// scanEvents takes those of a batch, and its time. Each starts with its type, and the time since the one before.
func (r *rawTrace) scanEvents(now uint64, events []byte) {
	for at := 0; at < len(events) && arguments[events[at]] > 0; {
		kind := events[at]
		passed, _ := binary.Uvarint(events[at+1:])
		now += passed
		switch {
		case kind == eventRegionBegin, kind == eventRegionEnd:
			if task := skipNumbers(events, at+1, 1); task < len(events) {
				events[at] = eventRegionEnd
				events[task] = events[task]&^1 | (eventRegionEnd - kind)
			}
		case kind == eventLog && r.mayHaveBlocks:
			category, rest := cutNumber(events[skipNumbers(events, at+1, 2):])
			message, _ := cutNumber(rest)
			r.logs = append(r.logs, rawLog{now, category, message})
		}
		at = skipNumbers(events, at+1, int(arguments[kind]))
	}
}

// findMarks follows the end of a generation.
func (r *rawTrace) findMarks() {
	tables := r.tables
	r.tables = nil
	if len(r.logs) == 0 {
		return
	}
	texts := map[uint64][]byte{}
	for _, table := range tables {
		for len(table) > 0 {
			id, rest := cutNumber(table[1:])
			length, rest := cutNumber(rest)
			length = min(length, uint64(len(rest)))
			texts[id] = rest[:length]
			table = rest[length:]
		}
	}
	slices.SortStableFunc(r.logs, func(x, y rawLog) int { return cmp.Compare(x.at, y.at) })
	for _, log := range r.logs {
		mark, _ := marks.Parse(string(texts[log.category]), string(texts[log.message])) // any fault shows when its event is read
		r.inBlocks = r.inBlocks || mark.InBlocks
		r.limited = r.limited || mark.Kind == marks.KindLimit
		if mark.IsPiece() {
			r.pieces = append(r.pieces, piece{mark.Kind, texts[log.message][1:], trace.Time(float64(log.at) * r.unit)})
		}
	}
	r.logs = nil
}

// cutNumber returns the varint that data starts with, and what follows it.
func cutNumber(data []byte) (n uint64, rest []byte) {
	n, _ = binary.Uvarint(data)
	return n, data[skipNumbers(data, 0, 1):]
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
