package chrometrace

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/analyze/timeline"
)

// A span whose Lane is negative is not to be analyzed. One that has not met its
// end has the complement of its lane.
const dropped = -1

// A track is where begin and end events find each other: a thread for B and E,
// or an id for async events.
type track struct {
	// These are everywhere unless the track is confined to one.
	lane, process       int32
	async               bool
	category, scope, id string
}

const everywhere = -1

// A mark is a begin or an end event.
type mark struct {
	at                  time.Duration
	track, order, label int32
	// span is the span that a begin opens, or -1 for an end.
	span   int32
	detail timeline.Text
}

func (m *mark) begins() bool { return m.span >= 0 }

// hint is, for a begin, the time of an end that follows it directly. The span
// holds it until it is complete.
func (r *Reader) hint(m *mark) time.Duration {
	if m.begins() {
		return r.trace.Spans[m.span].End
	}
	return math.MaxInt64
}

func (r *Reader) addMark(e *event, at time.Duration) {
	s := r.span(e, at)
	s.Detail = r.keepDetail(e)
	phase := e.phase[0]
	l := r.labels[s.Timer]
	t := track{lane: s.Lane, process: everywhere}
	if phase != 'B' && phase != 'E' {
		t.async = true
		t.category = l.category
		// Clang's Source is async only because it does not nest. It is the work of its
		// thread, and its id is always 0.
		if l != (label{sourceName, sourceName}) {
			s.Kind = timeline.Blocked
			t.scope = string(e.scope)
			if len(e.id) > 0 {
				t.lane = everywhere
				t.id = identifier(e.id)
			}
			if e.local {
				t.process = r.trace.Lanes[s.Lane]
			}
		}
	}
	id, ok := r.tracks[t]
	if !ok {
		id = int32(len(r.tracks))
		r.tracks[t] = id
	}
	m := mark{at: at, track: id, order: s.Order, label: s.Timer, span: -1, detail: s.Detail}
	if phase == 'B' || phase == 'b' || phase == 'S' {
		// Taking its place now keeps the spans in the nearly sorted order of the file.
		m.span = int32(r.spans.len())
		s.Lane = ^s.Lane
		s.End = math.MaxInt64
		r.spans.add(s)
	}
	r.marks.add(m)
}

// pair completes the spans of begin events, and returns how many marks were
// left without a partner.
func (r *Reader) pair() (unpaired int) {
	r.tracks = nil
	marks := r.marks.take()
	slices.SortFunc(marks, func(a, b mark) int {
		return cmp.Or(cmp.Compare(a.track, b.track), cmp.Compare(a.order, b.order))
	})
	for rest := marks; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].track == rest[0].track {
			n++
		}
		unpaired += r.pairTrack(r.pairAdjacent(rest[:n]))
		rest = rest[n:]
	}
	return unpaired
}

// pairAdjacent draws from the file's order what times cannot tell: which spans
// are empty, and which of two that begin together is the outer. It returns the
// marks that remain.
func (r *Reader) pairAdjacent(marks []mark) []mark {
	rest := marks[:0]
	for _, m := range marks {
		if n := len(rest); n > 0 && !m.begins() && rest[n-1].begins() {
			last := &rest[n-1]
			if name := r.labels[m.label].name; name == "" || name == r.labels[last.label].name {
				if last.at == m.at {
					r.complete(last, &m)
					rest = rest[:n-1]
					continue
				}
				r.trace.Spans[last.span].End = m.at
			}
		}
		rest = append(rest, m)
	}
	return rest
}

// pairTrack matches the marks of one track in order of time. An end closes the
// latest begin of its name, since the go command lets goroutines share a thread
// id. Failing that it closes the latest begin, as the format says.
func (r *Reader) pairTrack(marks []mark) (unpaired int) {
	slices.SortFunc(marks, func(a, b mark) int {
		if a.at != b.at {
			return cmp.Compare(a.at, b.at)
		}
		return cmp.Or(cmp.Compare(r.hint(&b), r.hint(&a)), cmp.Compare(a.order, b.order))
	})
	// Every begin is on the stack of its name and on the stack of "". Closed
	// ones are removed when they come to the top.
	open := map[string][]*mark{}
	end := func(m *mark, name string) bool {
		stack := open[name]
		for len(stack) > 0 && r.trace.Spans[stack[len(stack)-1].span].Lane >= 0 {
			stack = stack[:len(stack)-1]
		}
		open[name] = stack
		if len(stack) == 0 {
			return false
		}
		r.complete(stack[len(stack)-1], m)
		unpaired -= 2
		return true
	}
	unpaired = len(marks)
	var (
		late  []*mark
		begun []string
	)
	for from, to := 0, 0; from < len(marks); from = to {
		// Within one instant, ends go first if they have something to close.
		late = late[:0]
		for to = from; to < len(marks) && marks[to].at == marks[from].at; to++ {
			if m := &marks[to]; !m.begins() && !end(m, r.labels[m.label].name) {
				late = append(late, m)
			}
		}
		begun = begun[:0]
		for i := from; i < to; i++ {
			if m := &marks[i]; m.begins() {
				begun = append(begun, r.labels[m.label].name)
			}
		}
		// An end that matches no name at all closes a span that began earlier.
		slices.Sort(begun)
		late = slices.DeleteFunc(late, func(m *mark) bool {
			_, named := slices.BinarySearch(begun, r.labels[m.label].name)
			return !named && end(m, "")
		})
		for i := from; i < to; i++ {
			if m := &marks[i]; m.begins() {
				open[""] = append(open[""], m)
				if name := r.labels[m.label].name; name != "" {
					open[name] = append(open[name], m)
				}
			}
		}
		for _, m := range late {
			end(m, r.labels[m.label].name)
		}
	}
	return unpaired
}

func (r *Reader) complete(begin, end *mark) {
	s := &r.trace.Spans[begin.span]
	s.Lane = ^s.Lane
	s.End = end.at
	if s.Kind == timeline.Blocked {
		r.async = append(r.async, asyncSpan{begin.track, begin.span})
	}
	if r.trace.Postorder {
		s.Order = end.order
	}
	if s.Detail.From == s.Detail.To {
		s.Detail = end.detail
	}
}
