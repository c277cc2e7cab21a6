package chrometrace

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/passtime/passtime/internal/analyze/timeline"
)

// kinship is what passtime's traces say about parents, beyond the times.
type kinship struct {
	// numbers holds the spans that have a number, and parents those that give their
	// parent's.
	numbers, parents pile[numbered]
	// numbered is numbers, once it is complete.
	numbered []numbered
	// halves holds, by id, the arrows of which one end has been seen.
	halves map[string]timeline.Point
	links  pile[timeline.Link]
}

// A numbered is a span, by its Order, and a number that is unique within its
// process. Number 0 is the parent of roots.
type numbered struct {
	number         uint64
	process, order int32
}

// needsParents reports whether the result depends on where spans are in the tree.
func (r *Reader) needsParents() bool { return !r.carried.hasRows || r.opts.Details || r.opts.Events }

func (r *Reader) addNumber(to *pile[numbered], text []byte, s *timeline.Span) {
	if n, err := strconv.ParseUint(string(text), 10, 64); err == nil && r.needsParents() {
		to.add(numbered{n, r.trace.Lanes[s.Lane], s.Order})
	}
}

// addFlow keeps the arrows that passtime draws to attached work.
func (r *Reader) addFlow(e *event) {
	at, ok := micros(e.ts)
	if !ok || string(e.name) != "attach" || !r.needsParents() {
		return
	}
	k := &r.kinship
	end := timeline.Point{Lane: r.lane(e), At: at}
	other, ok := k.halves[string(e.id)]
	switch {
	case !ok:
		k.halves[string(e.id)] = end
		return
	case e.phase[0] == 's':
		k.links.add(timeline.Link{From: end, To: other})
	default:
		k.links.add(timeline.Link{From: other, To: end})
	}
	delete(k.halves, string(e.id))
}

// link passes it all on to the trace. The first release drew only arrows.
func (k *kinship) link(t *timeline.Trace) {
	byNumber := func(a, b numbered) int {
		return cmp.Or(cmp.Compare(a.process, b.process), cmp.Compare(a.number, b.number))
	}
	k.numbered = k.numbers.take()
	slices.SortFunc(k.numbered, byNumber)
	t.Links = k.links.take()
	t.Parents = make([]timeline.Parent, 0, k.parents.len())
	for _, child := range k.parents.take() {
		if child.number == 0 {
			t.Parents = append(t.Parents, timeline.Parent{Of: child.order})
		} else if i, ok := slices.BinarySearchFunc(k.numbered, child, byNumber); ok {
			t.Parents = append(t.Parents, timeline.Parent{Of: child.order, Is: k.numbered[i].order})
		}
	}
}
