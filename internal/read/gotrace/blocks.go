package gotrace

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"time"

	"golang.org/x/exp/trace"

	"github.com/passtime/passtime/internal/record/events"
	"github.com/passtime/passtime/internal/record/marks"
)

// Spans come in blocks, after the events that they lie among. So from passtime's first mark on, events wait
// until a block says that all spans before them are known. This file turns blocks into changes with the
// trace's times, and merge.go puts those among the events.

// A logged is a span from a block.
type logged struct {
	id       uint64 // rises with each start on a goroutine
	node     *marks.Node
	depth    int32
	attached bool

	// These are set as its changes are applied.
	ended  bool
	around *logged // on its goroutine, or else the one that it inherited
	// detail is its first, until a change gives it another.
	detail string
}

// A change is the start or the end of a span, or a new detail of one that is open.
type change struct {
	at        trace.Time
	goroutine trace.GoID
	span      *logged
	detail    *string // with marks.KindDetail
	kind      marks.Kind
	depth     int32
}

// compare puts ends before the starts at the same instant, outer spans before inner ones, and siblings in turn.
func (c change) compare(o change) int {
	switch {
	case c.at != o.at:
		return cmp.Compare(c.at, o.at)
	case c.kind != o.kind:
		return cmp.Compare(c.kind, o.kind)
	}
	return cmp.Or(cmp.Compare(c.depth, o.depth), cmp.Compare(c.span.id, o.span.id))
}

// blocks reads them.
type blocks struct {
	progress
	later []change // those after known

	pieces []byte // nil unless a block has begun
	nodes  map[uint32]*marks.Node
	open   map[uint64]openSpan
	last   reading
}

// An openSpan is one that a block has listed as open, with its latest detail.
type openSpan struct {
	span   *logged
	detail string
}

// A reading is one instant on both the recorder's clock and the trace's.
type reading struct {
	tick int64
	at   trace.Time
}

func newBlocks() blocks { return blocks{nodes: map[uint32]*marks.Node{}, open: map[uint64]openSpan{}} }

func (b *blocks) setClock(clocks *trace.ClockSnapshot) {
	// On most systems the trace's clock is the monotonic one, and the snapshot's own reading of it is less exact.
	at := int64(clocks.Trace)
	if mono := int64(clocks.Mono); time.Duration(at-mono).Abs() < 100*time.Millisecond {
		at = mono
	}
	b.fromWall = at - clocks.Wall.UnixNano()
}

// take takes a mark. If that ends a block, it returns the changes that are now known, in order.
func (b *blocks) take(m *marks.Mark, at trace.Time) ([]change, error) {
	b.inBlocks = b.inBlocks || m.InBlocks
	b.limited = b.limited || m.Kind == marks.KindLimit
	switch {
	case m.Kind == marks.KindFirstPiece:
		b.pieces = []byte(m.Text)
	case b.pieces == nil: // the trace may have begun in the middle of a block
	case m.Kind == marks.KindPiece:
		b.pieces = append(b.pieces, m.Text...)
	case m.Kind == marks.KindLastPiece:
		block, err := marks.ParseBlock(b.pieces)
		b.pieces = nil
		if err != nil {
			return nil, err
		}
		return b.changesOf(block, at)
	}
	return nil, nil
}

func (b *blocks) changesOf(block *marks.Block, written trace.Time) ([]change, error) {
	for i := range block.Nodes {
		n := &block.Nodes[i]
		if n.Parent >= n.ID {
			return nil, errors.New("a block of spans has a damaged call tree")
		}
		b.nodes[n.ID] = n
	}
	timeOf := b.calibrate(block, written)
	b.known = max(b.known, timeOf(block.Before))

	const usualSize = 10 // of an event, which makes two changes
	room := len(b.later)
	for _, c := range block.Ended {
		room += 2 * len(c.Data) / usualSize
	}
	changes := append(make([]change, 0, room), b.later...)
	// A span may have ended just after it was seen open.
	for ended, chunks := range [...][]events.Chunk{block.Open, block.Ended} {
		for i := range chunks {
			for e := range chunks[i].All() {
				changes = b.appendChanges(changes, &e, ended == 1, timeOf)
			}
		}
	}
	slices.SortFunc(changes, change.compare)
	due, _ := slices.BinarySearchFunc(changes, b.known, func(c change, known trace.Time) int { return cmp.Compare(c.at, known) })
	b.later = slices.Clone(changes[due:])
	return changes[:due], nil
}

func (b *blocks) appendChanges(changes []change, e *events.Event, ended bool, timeOf func(int64) trace.Time) []change {
	node := b.nodes[e.Node]
	if node == nil || e.Kind != events.Run && e.Kind != events.Attach || e.Depth < 0 {
		return changes
	}
	open, listed := b.open[e.ID]
	if !listed {
		open.span = &logged{id: e.ID, node: node, detail: e.Detail, depth: e.Depth, attached: e.Kind == events.Attach}
	}
	start := change{at: timeOf(e.Start), goroutine: trace.GoID(e.Goroutine), span: open.span, kind: marks.KindStart, depth: e.Depth}
	end := start
	end.at = max(timeOf(e.End), start.at+1)
	end.kind = marks.KindEnd

	if !listed {
		changes = append(changes, start)
	} else if open.detail != e.Detail {
		described := end
		described.kind = marks.KindDetail
		described.detail = new(e.Detail)
		changes = append(changes, described)
	}
	if !ended {
		b.open[e.ID] = openSpan{open.span, e.Detail}
		return changes
	}
	if listed {
		delete(b.open, e.ID)
	}
	return append(changes, end)
}

// calibrate returns what turns the block's ticks into times. The rate between its reading of both clocks and
// the last block's is the most exact, unless the wall clock was set in between.
func (b *blocks) calibrate(block *marks.Block, written trace.Time) func(tick int64) trace.Time {
	// The trace's times are cut to a multiple of this, and so a span must not seem later than they.
	const grain = 64
	now := reading{block.Tick, min(trace.Time(block.Wall+b.fromWall), written)}
	rate := block.NanosPerTick
	if b.last != (reading{}) && now.tick > b.last.tick {
		if since := float64(now.at-b.last.at) / float64(now.tick-b.last.tick); math.Abs(since/rate-1) < 0.02 {
			rate = since
		}
	}
	b.last = now
	return func(tick int64) trace.Time { return now.at + trace.Time(float64(tick-now.tick)*rate) - grain }
}
