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
	id       uint64
	node     *marks.Node
	detail   string
	depth    int32
	attached bool
	// These are set as its changes are applied.
	around *logged // on its goroutine, or else the one that it inherited
	ended  bool
}

// A change is the start or the end of a span, or a new detail of one that is open.
type change struct {
	at        trace.Time
	goroutine trace.GoID
	span      *logged
	kind      marks.Kind
}

// compare puts ends before the starts at the same instant, and outer spans before inner ones.
func (c change) compare(o change) int {
	switch {
	case c.at != o.at:
		return cmp.Compare(c.at, o.at)
	case c.kind != o.kind:
		return cmp.Compare(c.kind, o.kind)
	}
	return cmp.Compare(c.span.id, o.span.id)
}

// blocks reads them.
type blocks struct {
	// known is the time before which all changes are in pending, or have been taken from it.
	known   trace.Time
	pending []change // in order

	pieces []byte // nil unless a block has begun
	nodes  map[uint32]*marks.Node
	open   map[uint64]*logged
	// fromWall is what makes a time of the trace's from one of the wall clock's.
	fromWall int64
	last     reading
}

// A reading is one instant on both the recorder's clock and the trace's.
type reading struct {
	tick int64
	at   trace.Time
}

func newBlocks() blocks { return blocks{nodes: map[uint32]*marks.Node{}, open: map[uint64]*logged{}} }

func (b *blocks) setClock(clocks *trace.ClockSnapshot) {
	// On most systems the trace's clock is the monotonic one, and the snapshot's own reading of it is less exact.
	at := int64(clocks.Trace)
	if mono := int64(clocks.Mono); time.Duration(at-mono).Abs() < 100*time.Millisecond {
		at = mono
	}
	b.fromWall = at - clocks.Wall.UnixNano()
}

// addPiece takes a mark that is part of a block.
func (b *blocks) addPiece(m *marks.Mark, at trace.Time) error {
	switch {
	case m.Kind == marks.KindFirstPiece:
		b.pieces = []byte(m.Text)
	case b.pieces == nil: // the trace began in the middle of the block
	case m.Kind == marks.KindPiece:
		b.pieces = append(b.pieces, m.Text...)
	default:
		block, err := marks.ParseBlock(b.pieces)
		b.pieces = nil
		if err != nil {
			return err
		}
		return b.add(block, at)
	}
	return nil
}

func (b *blocks) add(block *marks.Block, written trace.Time) error {
	for i := range block.Nodes {
		n := &block.Nodes[i]
		if n.Parent >= n.ID {
			return errors.New("a block of spans has a damaged call tree")
		}
		b.nodes[n.ID] = n
	}
	timeOf := b.calibrate(block, written)
	b.known = max(b.known, timeOf(block.Before))

	add := func(e *events.Event, ended bool) {
		node := b.nodes[e.Node]
		if node == nil || e.Kind != events.Run && e.Kind != events.Attach || e.Depth < 0 {
			return
		}
		start := timeOf(e.Start)
		span := b.open[e.ID]
		end := change{max(timeOf(e.End), start+1), trace.GoID(e.Goroutine), span, marks.KindDetail}
		if span == nil {
			span = &logged{id: e.ID, node: node, detail: e.Detail, depth: e.Depth, attached: e.Kind == events.Attach}
			b.pending = append(b.pending, change{start, end.goroutine, span, marks.KindStart})
		} else if span.detail != e.Detail {
			span.detail = e.Detail
			b.pending = append(b.pending, end)
		}
		if !ended {
			b.open[e.ID] = span
			return
		}
		if end.span != nil {
			delete(b.open, e.ID)
		}
		b.pending = append(b.pending, change{end.at, end.goroutine, span, marks.KindEnd})
	}
	// A span may have ended just after it was seen open.
	for ended, chunks := range [...][]events.Chunk{block.Open, block.Ended} {
		for i := range chunks {
			for e := range chunks[i].All() {
				add(&e, ended == 1)
			}
		}
	}
	slices.SortFunc(b.pending, change.compare)
	return nil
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
