package marks

import (
	"context"
	"encoding/binary"
	"errors"
	"math"
	"runtime/trace"
	"unsafe"

	"github.com/passtime/passtime/internal/record/events"
)

// A Block has the spans of one stretch of time. Its fields are stored in order, each number as a
// varint, and each text or list after its length.
type Block struct {
	// Every span that started before the tick Before is in this block or an earlier one.
	Before int64
	// The recorder's clock read Tick when the wall clock read Wall, in Unix nanoseconds. That was as the block was begun.
	// Of the spans up to then, it lacks only those that were behind the lock of a preempted goroutine.
	Tick, Wall   int64
	NanosPerTick float64
	// Nodes has those that no earlier block had.
	Nodes []Node
	// Open has the spans that had not ended, if they or their details are new.
	Open, Ended []events.Chunk
}

// A Node is a place in the call tree.
type Node struct {
	ID, Parent         uint32 // the parent of one at the top is 0
	Group, Name, Title string
	Instance           uint32
}

// Write logs the block. Calls must not overlap.
func (b *Block) Write() {
	var w pieces
	w.room[0] = byte(KindFirstPiece)
	w.used = 1
	w.number(uint64(b.Before))
	w.number(uint64(b.Tick))
	w.number(uint64(b.Wall))
	w.number(math.Float64bits(b.NanosPerTick))
	w.number(uint64(len(b.Nodes)))
	for _, n := range b.Nodes {
		w.number(uint64(n.ID))
		w.number(uint64(n.Parent))
		w.text([]byte(n.Group))
		w.text([]byte(n.Name))
		w.text([]byte(n.Title))
		w.number(uint64(n.Instance))
	}
	for _, chunks := range [...][]events.Chunk{b.Open, b.Ended} {
		w.number(uint64(len(chunks)))
		for _, c := range chunks {
			w.number(uint64(c.Lane))
			w.text(c.Data)
		}
	}
	w.flush()
	log(KindLastPiece, "")
}

// pieces cuts what it is given into messages.
type pieces struct {
	room [1024]byte // the runtime keeps no longer one
	used int
}

func (w *pieces) number(n uint64) {
	var room [binary.MaxVarintLen64]byte
	w.write(binary.AppendUvarint(room[:0], n))
}

func (w *pieces) text(b []byte) {
	w.number(uint64(len(b)))
	w.write(b)
}

func (w *pieces) write(b []byte) {
	for len(b) > 0 {
		if w.used == len(w.room) {
			w.flush()
		}
		n := copy(w.room[w.used:], b)
		w.used += n
		b = b[n:]
	}
}

func (w *pieces) flush() {
	// The runtime copies a message into the trace before Log returns, so the bytes can be lent as a string.
	trace.Log(context.Background(), category, unsafe.String(&w.room[0], w.used))
	w.room[0] = byte(KindPiece)
	w.used = 1
}

// ParseBlock reads the texts of a block's pieces, joined. The block's chunks are parts of data.
func ParseBlock(data []byte) (*Block, error) {
	r := blockReader{rest: data}
	b := &Block{Before: int64(r.number()), Tick: int64(r.number()), Wall: int64(r.number()), NanosPerTick: math.Float64frombits(r.number())}
	for left := r.number(); left > 0 && !r.damaged; left-- {
		b.Nodes = append(b.Nodes, Node{
			ID: uint32(r.number()), Parent: uint32(r.number()),
			Group: string(r.text()), Name: string(r.text()), Title: string(r.text()), Instance: uint32(r.number()),
		})
	}
	b.Open = r.chunks()
	b.Ended = r.chunks()
	if plausible := b.NanosPerTick > 0 && b.NanosPerTick < 1e9; r.damaged || !plausible {
		return nil, errors.New("a block of spans is damaged")
	}
	return b, nil
}

type blockReader struct {
	rest    []byte
	damaged bool
}

func (r *blockReader) number() uint64 {
	n, size := binary.Uvarint(r.rest)
	r.damaged = r.damaged || size <= 0
	r.rest = r.rest[max(size, 0):]
	return n
}

func (r *blockReader) text() []byte {
	size := r.number()
	if size > uint64(len(r.rest)) {
		r.damaged = true
		return nil
	}
	text := r.rest[:size]
	r.rest = r.rest[size:]
	return text
}

func (r *blockReader) chunks() (chunks []events.Chunk) {
	for left := r.number(); left > 0 && !r.damaged; left-- {
		chunks = append(chunks, events.Chunk{Lane: int32(r.number() % (1 << events.LaneBits)), Data: r.text()})
	}
	return chunks
}
