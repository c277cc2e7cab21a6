package timeline

import (
	"slices"
	"sort"
)

// none stands for the index of a span, where there is no such span.
const none = -1

// A placements holds, for each span, its parent, its node, and the span whose
// detail it has or takes. Only those of the spans that are placed count.
type placements struct {
	// placed marks the spans with a parent that their times do not show, as an
	// Attach span has in the span that it continues.
	placed                 []bool
	parents, nodes, inputs []int32
}

func (p *placements) has(span int32) bool { return p.placed != nil && p.placed[span] }

// placeAttached gives linked Attach spans the node of their origin, so that work
// on other lanes counts beneath the spans that asked for it. It must precede the
// sweep, since an origin may be on a lane that is swept later.
func (a *Analyzer) placeAttached() error {
	a.attached = placements{}
	spans := a.trace.Spans
	if len(a.trace.Links)+len(a.trace.Parents) == 0 || len(spans) == 0 {
		return nil
	}
	parents := a.trace.parents()
	placed := a.trace.adopt(parents)

	const (
		unknown  = -1
		visiting = -2
	)
	nodes := slices.Repeat([]int32{unknown}, len(spans))
	inputs := make([]int32, len(spans))
	var path []int32
	for i := range int32(len(spans)) {
		for path = path[:0]; i != none && nodes[i] == unknown; i = parents[i] {
			nodes[i] = visiting
			path = append(path, i)
		}
		node := int32(root)
		input := int32(none) // also where links that form a cycle end up
		if i != none && nodes[i] != visiting {
			node = nodes[i]
			input = inputs[i]
		}
		for _, i := range slices.Backward(path) {
			if spans[i].Kind == Attach && !placed[i] {
				input = none
			}
			node = a.tree.enter(node, &spans[i])
			input = a.trace.input(i, input)
			nodes[i] = node
			inputs[i] = input
			if err := a.tree.check(); err != nil {
				return err
			}
		}
	}
	a.attached = placements{placed, parents, nodes, inputs}
	return nil
}

// input returns the span whose detail a span has, given that of its parent. A
// scope's detail is its own, and is not passed on.
func (t *Trace) input(span, inherited int32) int32 {
	if s := &t.Spans[span]; s.Detail.From < s.Detail.To && s.Kind != Scope && s.Kind != Wait {
		return span
	}
	return inherited
}

// parents returns, for each of the sorted spans, the span that was innermost at
// its start.
func (t *Trace) parents() []int32 {
	parents := make([]int32, len(t.Spans))
	for i := range t.Spans {
		s := &t.Spans[i]
		p := int32(i - 1)
		for p != none && (t.Spans[p].Lane != s.Lane || t.Spans[p].End <= s.Start) {
			p = parents[p]
		}
		parents[i] = p
	}
	return parents
}

// adopt replaces the parents that times show by those that the trace gives, and
// returns the spans for which it did.
func (t *Trace) adopt(parents []int32) (placed []bool) {
	// last finds the last span to start at or before p.
	last := func(p Point) int32 {
		return int32(sort.Search(len(t.Spans), func(i int) bool {
			s := &t.Spans[i]
			return s.Lane > p.Lane || s.Lane == p.Lane && s.Start > p.At
		})) - 1
	}
	type adoption struct{ child, parent int32 }
	linked := make([]adoption, 0, len(t.Links))
	placed = make([]bool, len(t.Spans))
	for _, link := range t.Links {
		for i := last(link.To); i >= 0 && (Point{t.Spans[i].Lane, t.Spans[i].Start}) == link.To; i-- {
			if placed[i] || t.Spans[i].Kind != Attach {
				continue
			}
			origin := last(link.From)
			for origin != none && (origin == i || t.Spans[origin].Timer != t.Spans[i].Timer || t.Spans[origin].End < link.From.At) {
				origin = parents[origin]
			}
			if origin != none && t.Spans[origin].Lane == link.From.Lane {
				linked = append(linked, adoption{i, origin})
				placed[i] = true
				break
			}
		}
	}
	for _, l := range linked {
		parents[l.child] = l.parent
	}
	if len(t.Parents) == 0 {
		return placed
	}
	index := slices.Repeat([]int32{none}, int(slices.MaxFunc(t.Spans, func(a, b Span) int { return int(a.Order - b.Order) }).Order)+1)
	for i := range t.Spans {
		index[t.Spans[i].Order] = int32(i)
	}
	for _, p := range t.Parents {
		if int(max(p.Of, p.Is)) < len(index) && index[p.Of] != none {
			parents[index[p.Of]] = index[p.Is]
			placed[index[p.Of]] = true
		}
	}
	return placed
}
