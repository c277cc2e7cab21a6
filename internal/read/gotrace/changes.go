package gotrace

import (
	"cmp"
	"container/heap"
	"slices"

	"golang.org/x/exp/trace"

	"github.com/passtime/passtime/internal/record/marks"
)

// A logged is a span from a block.
type logged struct {
	id       uint64 // rises with each start on a goroutine
	node     *marks.Node
	depth    int32
	attached bool
	// whole says that it had ended when it was first written, so that it gets no other detail.
	whole bool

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

// A series is the changes of one chunk. They take ten times its memory, and so are made only when the first may be due.
type series struct {
	changes []change
	// decode is nil once it has been called. Until then, changes has one that is no later than any of them.
	decode func() []change
}

// pending is a heap of series, none of them empty, by their first changes.
type pending []series

func (p pending) Len() int           { return len(p) }
func (p pending) Less(i, j int) bool { return p[i].changes[0].compare(p[j].changes[0]) < 0 }
func (p pending) Swap(i, j int)      { p[i], p[j] = p[j], p[i] }
func (p *pending) Push(s any)        { *p = append(*p, s.(series)) }

func (p *pending) Pop() any {
	*p = slices.Delete(*p, len(*p)-1, len(*p))
	return nil
}

// add takes changes that are in any order.
func (p *pending) add(changes []change) {
	if len(changes) > 0 {
		slices.SortFunc(changes, change.compare)
		heap.Push(p, series{changes: changes})
	}
}

// addLater takes changes that decode will return, none of which is before some time.
func (p *pending) addLater(from trace.Time, decode func() []change) {
	heap.Push(p, series{[]change{{at: from - 1, span: new(logged)}}, decode})
}

// take returns the next change, unless that is after some time.
func (p *pending) take(upTo trace.Time) (next change, ok bool) {
	for len(*p) > 0 && (*p)[0].changes[0].at <= upTo {
		first := &(*p)[0]
		next = first.changes[0]
		first.changes = first.changes[1:]
		decode := first.decode
		if len(first.changes) == 0 {
			heap.Pop(p)
		} else {
			heap.Fix(p, 0)
		}
		if decode == nil {
			return next, true
		}
		p.add(decode())
	}
	return next, false
}
