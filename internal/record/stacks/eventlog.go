package stacks

import (
	"bytes"
	"encoding/binary"
	"iter"
	"slices"
)

// Touching fresh memory costs more than the rest of a span, so events are stored
// as varint differences, in about eight bytes each and with no pointers:
//
//	node<<4 | kind<<2 | how the detail is given
//	serial, less the previous event's
//	end, less the previous event's
//	duration
//	parent: for an attach its ID, and otherwise how many serials back, or 0
//	the detail's length and bytes, if it is new
const (
	noDetail = iota
	sameDetail
	newDetail

	maxEventHeader = 6 * binary.MaxVarintLen64
	eventChunkSize = 16 << 10
)

// An EventChunk is some events of one lane, and can be decoded by itself.
type EventChunk struct {
	data  []byte
	lane  int32
	count int32
}

// Len returns the number of events.
func (c *EventChunk) Len() int { return int(c.count) }

type eventLog struct {
	full []EventChunk
	tail EventChunk
	// The previous event in the tail, and the last detail there.
	serial, end int64
	detail      []byte
}

func (l *eventLog) add(ev *Event, detail []byte) {
	if cap(l.tail.data)-len(l.tail.data) < maxEventHeader+len(detail) {
		size := max(min(2*cap(l.tail.data), eventChunkSize), 256, maxEventHeader+len(detail))
		l.turn(l.tail.data, make([]byte, 0, size))
	}
	head, parent, serial := uint64(ev.Node.ID)<<4|uint64(ev.Kind)<<2, ev.Parent, int64(ev.ID>>laneBits)
	if len(detail) > 0 {
		if bytes.Equal(detail, l.detail) {
			head |= sameDetail
		} else {
			head |= newDetail
		}
	}
	if ev.Kind != AttachEvent && parent != 0 {
		parent = (ev.ID - parent) >> laneBits
	}
	b := binary.AppendUvarint(l.tail.data, head)
	b = binary.AppendUvarint(b, zigzag(serial-l.serial))
	b = binary.AppendUvarint(b, zigzag(ev.End-l.end))
	b = binary.AppendUvarint(b, uint64(ev.End-ev.Start))
	b = binary.AppendUvarint(b, parent)
	if head&newDetail != 0 {
		b = append(binary.AppendUvarint(b, uint64(len(detail))), detail...)
		l.detail = b[len(b)-len(detail):]
	}
	l.tail.data, l.tail.lane, l.serial, l.end = b, int32(ev.Lane()), serial, ev.End
	l.tail.count++
}

// turn closes the tail, with its bytes in done, and starts another in next.
func (l *eventLog) turn(done, next []byte) {
	if l.tail.count > 0 {
		l.full = append(l.full, EventChunk{done, l.tail.lane, l.tail.count})
	}
	*l = eventLog{full: l.full, tail: EventChunk{data: next}}
}

func (l *eventLog) moveTo(to *eventLog) {
	if l.tail.count > 0 {
		l.turn(slices.Clone(l.tail.data), l.tail.data[:0])
	}
	if l.full != nil {
		to.full, l.full = append(to.full, l.full...), nil
	}
}

func zigzag(n int64) uint64   { return uint64(n<<1 ^ n>>63) }
func unzigzag(n uint64) int64 { return int64(n>>1) ^ -int64(n&1) }

// All yields the events, given the nodes by ID.
func (c *EventChunk) All(nodes []*Node) iter.Seq[Event] {
	return func(yield func(Event) bool) {
		var (
			b           = c.data
			serial, end int64
			detail      string
		)
		read := func() uint64 {
			v, n := binary.Uvarint(b)
			b = b[n:]
			return v
		}
		for len(b) > 0 {
			head := read()
			serial += unzigzag(read())
			end += unzigzag(read())
			ev := Event{ID: uint64(serial)<<laneBits | uint64(c.lane), Node: nodes[head>>4], Kind: EventKind(head >> 2 & 3), End: end}
			ev.Start = end - int64(read())
			ev.Parent = read()
			if ev.Kind != AttachEvent && ev.Parent != 0 {
				ev.Parent = ev.ID - ev.Parent<<laneBits
			}
			if head&newDetail != 0 {
				n := read()
				detail, b = string(b[:n]), b[n:]
			}
			if head&3 != noDetail {
				ev.Detail = detail
			}
			if !yield(ev) {
				return
			}
		}
	}
}
