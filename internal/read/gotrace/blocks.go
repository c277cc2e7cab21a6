package gotrace

import (
	"errors"
	"math"
	"slices"
	"time"

	"golang.org/x/exp/trace"

	"github.com/passtime/passtime/internal/record/events"
	"github.com/passtime/passtime/internal/record/marks"
)

// Spans come in blocks, after the events that they lie among. This file reads as many as it takes to
// know all spans up to some event, and turns them into changes with the trace's times.

// blocks reads them.
type blocks struct {
	raw *rawTrace
	// first and latest are the times of those events.
	first, latest trace.Time
	// fromWall is what makes a time of the trace's from one of the wall clock's.
	fromWall int64
	// pending has the changes that have been read and not yet taken. It lacks none before known.
	pending pending
	known   trace.Time
	// ended says that there is no other block, and err that there was one which is damaged.
	ended bool
	err   error

	nodes map[uint32]*marks.Node
	open  map[uint64]openSpan
	last  reading // of the last block, or zero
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

func newBlocks(raw *rawTrace) *blocks {
	return &blocks{raw: raw, nodes: map[uint32]*marks.Node{}, open: map[uint64]openSpan{}}
}

// see takes each event as it is read.
func (b *blocks) see(ev *trace.Event) {
	b.latest = ev.Time()
	if ev.Kind() != trace.EventSync {
		return
	}
	if clocks := ev.Sync().ClockSnapshot; clocks != nil {
		b.setClock(clocks)
	}
}

func (b *blocks) setClock(clocks *trace.ClockSnapshot) {
	// On most systems the trace's clock is the monotonic one, and the snapshot's own reading of it is less exact.
	at := int64(clocks.Trace)
	if mono := int64(clocks.Mono); time.Duration(at-mono).Abs() < 100*time.Millisecond {
		at = mono
	}
	b.fromWall = at - clocks.Wall.UnixNano()
}

// take returns the next change, unless that is after some time.
func (b *blocks) take(at trace.Time) (next change, ok bool) {
	if b.first == 0 || at == b.first { // the trace begins with its own events, also if a span is older
		b.first = at
		return next, false
	}
	for b.raw.inBlocks && b.known < at && !b.ended {
		b.err = b.readBlock()
		b.ended = b.ended || b.err != nil
	}
	return b.pending.take(at)
}

// hasRead reports whether there has been a block.
func (b *blocks) hasRead() bool { return b.last != (reading{}) }

// covers reports whether the trace is known up to a time, which has been given to take.
// After the last block, nothing says which spans the events were in.
func (b *blocks) covers(at trace.Time) bool {
	return !b.ended || !b.hasRead() || at <= b.last.at
}

// outlasted reports whether the trace went on long after the last block, as the program's own can.
func (b *blocks) outlasted() bool {
	const usual = 250 * time.Millisecond // longer than from one block to the next
	return b.hasRead() && b.latest.Sub(b.last.at) > usual
}

func (b *blocks) readBlock() error {
	var pieces [][]byte // nil until a block begins, since the trace may have begun in the middle of one
	for {
		switch piece, ok := b.raw.nextPiece(); {
		case !ok:
			b.ended = true
			return nil
		case piece.kind == marks.KindFirstPiece:
			pieces = [][]byte{piece.data}
		case pieces == nil:
		case piece.kind == marks.KindPiece:
			pieces = append(pieces, piece.data)
		default:
			block, err := marks.ParseBlock(slices.Concat(pieces...))
			if err != nil {
				return err
			}
			return b.add(block, piece.written)
		}
	}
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

	// The open spans come first, as one may have ended just after it was seen open.
	b.pending.add(b.changesOf(block.Open, false, timeOf))
	for i := range block.Ended {
		earliest := int64(math.MaxInt64)
		for e := range block.Ended[i].All() {
			earliest = min(earliest, e.Start)
		}
		b.pending.addLater(timeOf(min(earliest, block.Tick)), func() []change { return b.changesOf(block.Ended[i:i+1], true, timeOf) })
	}
	return nil
}

func (b *blocks) changesOf(chunks []events.Chunk, ended bool, timeOf func(int64) trace.Time) (changes []change) {
	const usualSize = 10 // of an event, which makes two changes
	for i := range chunks {
		changes = slices.Grow(changes, 2*len(chunks[i].Data)/usualSize)
		for e := range chunks[i].All() {
			changes = b.appendChanges(changes, &e, ended, timeOf)
		}
	}
	return changes
}

func (b *blocks) appendChanges(changes []change, e *events.Event, ended bool, timeOf func(int64) trace.Time) []change {
	node := b.nodes[e.Node]
	if node == nil || e.Kind != events.Run && e.Kind != events.Attach || e.Depth < 0 {
		return changes
	}
	open, listed := b.open[e.ID]
	if !listed {
		open.span = &logged{id: e.ID, node: node, detail: e.Detail, depth: e.Depth, attached: e.Kind == events.Attach, whole: ended}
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
	if b.hasRead() && now.tick > b.last.tick {
		if since := float64(now.at-b.last.at) / float64(now.tick-b.last.tick); math.Abs(since/rate-1) < 0.02 {
			rate = since
		}
	}
	b.last = now
	return func(tick int64) trace.Time { return now.at + trace.Time(float64(tick-now.tick)*rate) - grain }
}
