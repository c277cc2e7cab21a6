// Package events is the log of spans that the timeline and the schedule are both written from.
//
// Touching fresh memory costs more than the rest of a span, so an event is stored in about nine
// bytes, with no pointers. After a byte of flags, these are varints:
//
//	node
//	depth
//	serial, less the previous event's
//	end, less the previous event's
//	duration
//	parent: for an attach its ID, and otherwise how many serials back, or 0
//	the goroutine, if it is new
//	the detail's length and bytes, if it is new
//
// Schedules hold chunks as they are, so a change here is a new version of that format.
package events

import (
	"bytes"
	"encoding/binary"
	"iter"
	"slices"
)

// LaneBits is how many low bits of an event's ID are its lane. The others are its serial.
const LaneBits = 20

// An Event is a span that has ended, or the part so far of one that is open. Times are in ticks.
type Event struct {
	ID, Parent uint64
	Start, End int64
	Goroutine  int64
	Detail     string
	Node       uint32 // whose timer names it
	Depth      int32  // how many timer spans of its goroutine are around it
	Kind       Kind
	// Hidden says that it is not on the timeline, and Inherited that its detail is another span's.
	Hidden, Inherited bool
}

// A Kind says what an event stands for.
type Kind uint8

// The kinds of event.
const (
	Run Kind = iota
	Attach
	Scope
	Wait
)

// Lane returns the lane of the stack that the span was on.
func (e *Event) Lane() int { return int(e.ID & (1<<LaneBits - 1)) }

// The bits of an event's first byte, above its kind.
const (
	sameDetail = 4 << iota
	newDetail
	newGoroutine
	hidden
	inherited

	kindMask = 3
)

const (
	longestHeader = 1 + 8*binary.MaxVarintLen64
	smallestChunk = 256
	largestChunk  = 16 << 10
)

// A Chunk is some events of one lane, and can be decoded by itself.
type Chunk struct {
	Data []byte
	Lane int32
	// Shown counts the events that are not hidden.
	Shown int32
	hides bool
}

// A Log holds events in chunks, so that it is never copied. The zero value is empty.
type Log struct {
	full []Chunk
	tail Chunk

	// These are of the previous event in the tail, and the last detail there.
	serial, end, goroutine int64
	detail                 []byte
}

// Empty reports whether the log has no event.
func (l *Log) Empty() bool { return len(l.tail.Data) == 0 && l.full == nil }

// Add appends an event with the given detail. All events in a log's tail are of one lane.
func (l *Log) Add(e *Event, detail []byte) {
	if need := longestHeader + len(detail); cap(l.tail.Data)-len(l.tail.Data) < need {
		size := max(min(2*cap(l.tail.Data), largestChunk), smallestChunk, need)
		l.turn(l.tail.Data, make([]byte, 0, size))
	}
	flags := byte(e.Kind)
	switch {
	case len(detail) == 0:
	case bytes.Equal(detail, l.detail):
		flags |= sameDetail
	default:
		flags |= newDetail
	}
	if e.Goroutine != l.goroutine {
		flags |= newGoroutine
	}
	if e.Inherited {
		flags |= inherited
	}
	if e.Hidden {
		flags |= hidden
		l.tail.hides = true
	} else {
		l.tail.Shown++
	}
	parent := e.Parent
	if e.Kind != Attach && parent != 0 {
		parent = (e.ID - parent) >> LaneBits
	}
	serial := int64(e.ID >> LaneBits)

	b := append(l.tail.Data, flags)
	b = binary.AppendUvarint(b, uint64(e.Node))
	b = binary.AppendUvarint(b, uint64(e.Depth))
	b = binary.AppendUvarint(b, zigzag(serial-l.serial))
	b = binary.AppendUvarint(b, zigzag(e.End-l.end))
	b = binary.AppendUvarint(b, uint64(e.End-e.Start))
	b = binary.AppendUvarint(b, parent)
	if flags&newGoroutine != 0 {
		b = binary.AppendUvarint(b, uint64(e.Goroutine))
		l.goroutine = e.Goroutine
	}
	if flags&newDetail != 0 {
		b = binary.AppendUvarint(b, uint64(len(detail)))
		b = append(b, detail...)
		l.detail = b[len(b)-len(detail):]
	}
	l.tail.Data = b
	l.tail.Lane = int32(e.Lane())
	l.serial = serial
	l.end = e.End
}

// turn closes the tail, with its bytes in done, and starts another in next.
func (l *Log) turn(done, next []byte) {
	if len(done) > 0 {
		l.tail.Data = done
		l.full = append(l.full, l.tail)
	}
	*l = Log{full: l.full, tail: Chunk{Data: next}}
}

// Take empties the log, and returns its chunks. It keeps its buffer for the next events.
func (l *Log) Take() []Chunk {
	if len(l.tail.Data) > 0 {
		l.turn(slices.Clone(l.tail.Data), l.tail.Data[:0])
	}
	chunks := l.full
	l.full = nil
	return chunks
}

// MoveTo empties the log into another.
func (l *Log) MoveTo(to *Log) { to.full = append(to.full, l.Take()...) }

// zigzag is that of [binary.AppendVarint], which is too large to be inlined.
func zigzag(n int64) uint64   { return uint64(n<<1 ^ n>>63) }
func unzigzag(n uint64) int64 { return int64(n>>1) ^ -int64(n&1) }

// All yields the events. A chunk may come from a file, so it stops at any damage.
func (c *Chunk) All() iter.Seq[Event] {
	return func(yield func(Event) bool) {
		var (
			rest                   = c.Data
			serial, end, goroutine int64
			detail                 string
			damaged                bool
		)
		number := func() uint64 {
			value, size := binary.Uvarint(rest)
			damaged = damaged || size <= 0
			rest = rest[max(size, 0):]
			return value
		}
		for len(rest) > 0 {
			flags := rest[0]
			rest = rest[1:]
			e := Event{Kind: Kind(flags & kindMask), Hidden: flags&hidden != 0, Inherited: flags&inherited != 0}
			e.Node = uint32(number())
			e.Depth = int32(number())
			serial += unzigzag(number())
			e.ID = uint64(serial)<<LaneBits | uint64(c.Lane)
			end += unzigzag(number())
			e.End = end
			e.Start = end - int64(number())
			e.Parent = number()
			if e.Kind != Attach && e.Parent != 0 {
				e.Parent = e.ID - e.Parent<<LaneBits
			}
			if flags&newGoroutine != 0 {
				goroutine = int64(number())
			}
			e.Goroutine = goroutine
			if flags&newDetail != 0 {
				size := number()
				if size > uint64(len(rest)) {
					return
				}
				detail = string(rest[:size])
				rest = rest[size:]
			}
			if flags&(sameDetail|newDetail) != 0 {
				e.Detail = detail
			}
			if damaged || !yield(e) {
				return
			}
		}
	}
}

// WithoutHidden returns the events of a chunk that are on the timeline.
func (c *Chunk) WithoutHidden() []Chunk {
	if c.Shown == 0 {
		return nil
	}
	if !c.hides {
		return []Chunk{*c}
	}
	var shown Log
	for e := range c.All() {
		if !e.Hidden {
			shown.Add(&e, []byte(e.Detail))
		}
	}
	return shown.Take()
}
