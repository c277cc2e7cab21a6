// Package timeline turns spans with start and end times into rows, a call tree
// and measures of parallelism.
//
// On each lane, an instant belongs to the open span that started last:
//
//	A    [------------------]
//	B        [-------]
//	C             [-------------]
//	self  AAA BBBB CCCCCCCCCCCCC
//
// So the self times of a lane add up to the time that it was covered, whether
// or not its spans nest.
package timeline

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

// A Trace is the input of the analysis. Its spans hold no pointers, so that
// millions of them cost the garbage collector nothing.
type Trace struct {
	Timers []snapshot.Key
	// Lanes holds the number of each lane's process.
	Lanes []int32
	Spans []Span
	// Text holds the details.
	Text  []byte
	Links []Link
	// Parents overrules both the times and the links.
	Parents []Parent
	// Postorder says that a span was written after the spans inside it.
	Postorder bool
	// Since, if positive, is when the trace takes over from an earlier one. The time
	// before it is nobody's self time, although a run's length includes it.
	Since time.Duration
}

// A Parent gives the parent of a span. Both fields are a span's Order, and Is is 0
// for a root.
type Parent struct{ Of, Is int32 }

// A Span is a stretch of time on one lane. End is not before Start.
type Span struct {
	Start, End  time.Duration
	Lane, Timer int32
	// Order is its place in the file, from 1, which settles ties.
	Order      int32
	Detail     Text
	Kind       Kind
	Unfinished bool
}

// A Text is a range of [Trace.Text].
type Text struct{ From, To int32 }

// A Kind says how a span is accounted for.
type Kind uint8

// The first four kinds are those of [report.EventKind].
const (
	Run Kind = iota
	Attach
	Scope
	Wait
	Blocked // a run whose own time is all waiting
)

// WaitName is the name of every Wait span.
const WaitName = "(wait)"

var eventKinds = [...]report.EventKind{
	Run: report.EventRun, Attach: report.EventAttach, Scope: report.EventScope, Wait: report.EventWait, Blocked: report.EventRun,
}

// A Link says that the Attach span that starts at To continues the span of the
// same timer that is open at From.
type Link struct{ From, To Point }

// A Point is an instant on a lane.
type Point struct {
	Lane int32
	At   time.Duration
}

// AddText stores a detail.
func (t *Trace) AddText(detail []byte) Text {
	from := len(t.Text)
	t.Text = append(t.Text, detail...)
	return Text{int32(from), int32(len(t.Text))}
}

func (t *Trace) detail(s *Span) []byte { return t.Text[s.Detail.From:s.Detail.To] }

// compare orders spans by lane, each after those that enclose it.
func (t *Trace) compare(a, b *Span) int {
	switch {
	case a.Lane != b.Lane:
		return cmp.Compare(a.Lane, b.Lane)
	case a.Start != b.Start:
		return cmp.Compare(a.Start, b.Start)
	case a.End == b.End && a.Unfinished != b.Unfinished:
		// Open spans are written last, but none is inside a span that has ended.
		if a.Unfinished {
			return -1
		}
		return 1
	case a.End == b.End && t.Postorder:
		return cmp.Compare(b.Order, a.Order)
	case a.End == b.End:
		return cmp.Compare(a.Order, b.Order)
	case t.Postorder && (a.Start == a.End || b.Start == b.End):
		// An empty span could be the other's first child or its predecessor.
		// The file cannot tell, and predecessors are far more common.
		return cmp.Compare(a.End, b.End)
	}
	return cmp.Compare(b.End, a.End)
}

// sort orders the spans. As producers write them, each is out of place only by
// its descendants, which insertion mends several times faster than a general
// sort, which would add over a tenth to a whole report. Any other order soon uses
// up the budget.
func (t *Trace) sort() {
	spans := t.Spans
	budget := 64 * len(spans)
	for i := 1; i < len(spans); i++ {
		if t.compare(&spans[i-1], &spans[i]) <= 0 {
			continue
		}
		reach := 2
		for reach <= i && t.compare(&spans[i-reach], &spans[i]) > 0 {
			reach *= 2
		}
		from := max(0, i-reach+1)
		at := from + sort.Search(i-reach/2-from, func(k int) bool { return t.compare(&spans[from+k], &spans[i]) > 0 })
		budget -= i - at
		if budget < 0 {
			slices.SortFunc(spans, func(a, b Span) int { return t.compare(&a, &b) })
			return
		}
		s := spans[i]
		copy(spans[at+1:], spans[at:i])
		spans[at] = s
	}
}
