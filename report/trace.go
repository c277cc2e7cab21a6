package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/passtime/passtime/internal/snapshot/tracefmt"
)

// WriteTrace writes the timeline as Chrome trace JSON, in the shape of LLVM's
// -time-trace, for viewers such as Perfetto. Times are whole microseconds from
// the earliest process's start. Each name also gets a "Total NAME" event on a
// lane of its own, and an arrow leads from a span to the work attached to it.
//
// The rest of the snapshot goes into metadata events, which viewers ignore. From
// those the passtime command gets the exact rows, whatever the timeline lacks.
//
// The complete events (X) have these categories:
//
//	GROUP         a run, with args.detail; a group that could be taken for another category is written GROUP,run
//	GROUP,attach  work done for a timer by Attach, to which an arrow (s, f) leads from that span
//	scope         a Trace scope, a manager or an adaptor
//	wait          the time for which the enclosing timer was inside Wait, named (wait)
//	total         Total NAME, with count and avg ms; it includes spans under the granularity, and counts recursion once
//
// The metadata events (M) name the process and each lane, and there are these:
//
//	passtime_version   the first event; a reader refuses an args.version that is newer than its own
//	passtime_snapshot  before the spans of each drain; joined up to the one with args.last, their args.json
//	                   strings are the drain's snapshot, less its timeline
//
// Both ends of a span are rounded, so spans that nested still do. Within a drain, a parent is written before its
// children. A span that is still open is written last, up to that moment, with args.unfinished, and has the same
// args.span in every drain that it is in. A reader finds an event's parent from times and arrows. No arrow leads from a
// span that ended in an earlier drain. Where they would give the wrong parent, the event has args.parent, which is
// the parent's args.span, or 0 for a root.
func WriteTrace(w io.Writer, s *Snapshot) error {
	s = s.orEmpty()
	file := new(tracefmt.File)
	if earlier, ok := w.(tracefmt.Appender); ok {
		file = earlier.File
	}
	if file.Origin.IsZero() {
		for i := range s.Processes {
			if start := s.Processes[i].Start; !start.IsZero() && (file.Origin.IsZero() || start.Before(file.Origin)) {
				file.Origin = start
			}
		}
	}
	t := traceWriter{w: bufio.NewWriter(w), file: file, pid: 1}
	if file.Tail == 0 {
		t.w.WriteString(`{"traceEvents":[`)
		t.w.Write(fmt.Appendf(t.metadata(tracefmt.VersionEvent, 1)[len(","):], `"version":%d}}`, tracefmt.Version))
	}
	// Coming first, the rows survive in a file that is cut short.
	if err := t.snapshot(s); err != nil {
		return err
	}
	for i := range s.Processes {
		p := &s.Processes[i]
		t.pid = i + 1
		t.shift = 0
		t.since = 0
		if !p.Start.IsZero() {
			t.shift = p.Start.Sub(file.Origin)
			t.since = s.Start.Sub(p.Start)
		}
		if i == len(file.Processes) {
			file.Processes = append(file.Processes, tracefmt.Process{TIDs: map[int]int{}, Totals: map[string]tracefmt.Sum{}})
			t.w.Write(append(appendString(append(t.metadata("process_name", 1), `"name":`...), cmp.Or(p.Name, "process")), "}}"...))
		}
		t.timeline(p, &file.Processes[i])
		t.totals(p.Totals, &file.Processes[i])
	}
	var beginning int64
	if !file.Origin.IsZero() {
		beginning = file.Origin.UnixMicro()
	}
	t.tail = fmt.Appendf(t.tail, "\n],\"beginningOfTime\":%d,\"producer\":\"passtime\"}\n", beginning)
	file.Tail = len(t.tail)
	t.w.Write(t.tail)
	return t.w.Flush()
}

type traceWriter struct {
	w     *bufio.Writer
	tail  []byte // the events that a later drain would change
	file  *tracefmt.File
	pid   int
	shift time.Duration // from the trace's origin to the process's
	since time.Duration // from the process's origin to the drain's
}

// A slot is where an event was drawn.
type slot struct {
	tid        int
	start, end int64
}

func (t *traceWriter) timeline(p *Process, kept *tracefmt.Process) {
	events := p.Events
	if !slices.IsSortedFunc(events, compareEvents) {
		events = slices.SortedStableFunc(slices.Values(events), compareEvents)
	}
	sources := map[uint64]slot{} // the spans that arrows start from
	for i := range events {
		if e := &events[i]; e.Kind == EventAttach && e.Parent != 0 {
			sources[e.Parent] = slot{}
		}
	}
	misplaced := t.misplaced(events, sources)
	named := map[uint64]bool{}
	for i := range events {
		if misplaced[i] {
			named[events[i].Parent] = true
		}
	}
	laneNames := map[int]string{}
	for _, l := range p.Lanes {
		laneNames[l.Number] = l.Name
	}
	type arrow struct {
		head *Event
		to   slot
	}
	var (
		arrows []arrow
		tid    int
		ends   []int64 // of the events that enclose the next
	)
	for i := range events {
		e := &events[i]
		if i == 0 || e.Lane != events[i-1].Lane {
			tid = t.thread(kept, e.Lane, laneNames[e.Lane])
			ends = ends[:0]
		}
		// Rounding each endpoint, and not the duration, keeps a child inside its parent.
		at := slot{tid, t.micros(e.Start), t.micros(e.Start + e.Duration)}
		for len(ends) > 0 && ends[len(ends)-1] <= at.start {
			ends = ends[:len(ends)-1]
		}
		if len(ends) > 0 {
			at.end = min(at.end, ends[len(ends)-1]) // other tools' spans may overlap
		}
		ends = append(ends, at.end)
		// A span that is in several drains is known in each by its number.
		shared := e.ID != 0 && (e.Unfinished || t.since > 0 && e.Start <= t.since)
		t.span(e, at, shared || named[e.ID], misplaced[i])
		if _, ok := sources[e.ID]; ok {
			sources[e.ID] = at
		}
		if e.Kind == EventAttach {
			arrows = append(arrows, arrow{e, at})
		}
	}
	for _, a := range arrows {
		if from := sources[a.head.Parent]; from.tid != 0 {
			t.arrow(from, a.to, a.head.Unfinished)
		}
	}
}

// thread returns a lane's thread id, and names the thread if it is new.
func (t *traceWriter) thread(kept *tracefmt.Process, lane int, name string) int {
	if kept.TIDs[lane] == 0 {
		kept.LastTID++
		kept.TIDs[lane] = kept.LastTID
		b := appendString(append(t.metadata("thread_name", kept.LastTID), `"name":`...), cmp.Or(name, "lane "+strconv.Itoa(lane)))
		t.w.Write(fmt.Appendf(b, `,"lane":%d}}`, lane))
	}
	return kept.TIDs[lane]
}

func (t *traceWriter) micros(d time.Duration) int64 {
	return max(0, (t.shift + d).Round(time.Microsecond).Microseconds())
}

// begin returns a comma and the start of an event, in the writer's spare buffer.
func (t *traceWriter) begin(phase byte, tid int, ts int64, category, name string) []byte {
	b := strconv.AppendInt(append(t.w.AvailableBuffer(), ",\n{\"pid\":"...), int64(t.pid), 10)
	b = strconv.AppendInt(append(b, `,"tid":`...), int64(tid), 10)
	b = append(append(b, `,"ph":"`...), phase, '"')
	b = strconv.AppendInt(append(b, `,"ts":`...), ts, 10)
	b = appendString(append(b, `,"cat":`...), category)
	return appendString(append(b, `,"name":`...), name)
}

// metadata begins an event, and opens its arguments.
func (t *traceWriter) metadata(kind string, tid int) []byte {
	return append(t.begin('M', tid, 0, "", kind), `,"args":{`...)
}

func (t *traceWriter) emit(event []byte, inTail bool) {
	if inTail {
		t.tail = append(t.tail, event...)
	} else {
		t.w.Write(event)
	}
}

func category(e *Event) string {
	switch e.Kind {
	case EventAttach:
		return e.Group + tracefmt.AttachSuffix
	case EventScope:
		return tracefmt.Scope
	case EventWait:
		return tracefmt.Wait
	}
	switch g := e.Group; {
	case g == tracefmt.Scope, g == tracefmt.Wait, g == tracefmt.Total, g == tracefmt.Flow,
		strings.HasSuffix(g, tracefmt.AttachSuffix), strings.HasSuffix(g, tracefmt.RunSuffix):
		return g + tracefmt.RunSuffix
	}
	return e.Group
}

func (t *traceWriter) span(e *Event, at slot, named, namesParent bool) {
	b := t.begin('X', at.tid, at.start, category(e), e.Name)
	b = strconv.AppendInt(append(b, `,"dur":`...), max(0, at.end-at.start), 10)
	separator := `,"args":{`
	if e.Detail != "" {
		b = appendString(append(append(b, separator...), `"detail":`...), e.Detail)
		separator = ","
	}
	if e.Kind == EventAttach {
		b = append(append(b, separator...), `"attached":true`...)
		separator = ","
	}
	if e.Unfinished {
		b = append(append(b, separator...), `"unfinished":true`...)
		separator = ","
	}
	if named {
		b = strconv.AppendUint(append(append(b, separator...), `"span":`...), e.ID, 10)
		separator = ","
	}
	if namesParent {
		b = strconv.AppendUint(append(append(b, separator...), `"parent":`...), e.Parent, 10)
		separator = ","
	}
	if separator == "," {
		b = append(b, '}')
	}
	t.emit(append(b, '}'), e.Unfinished)
}

// arrow draws a flow. A viewer binds each end to the event that encloses it, so
// the arrow starts within its span even if the work was attached after that ended.
func (t *traceWriter) arrow(from, to slot, inTail bool) {
	t.file.Flows++
	start := max(from.start, min(to.start, from.end-1))
	t.emit(fmt.Appendf(t.begin('s', from.tid, start, tracefmt.Flow, "attach"), `,"id":%d}`, t.file.Flows), inTail)
	t.emit(fmt.Appendf(t.begin('f', to.tid, to.start, tracefmt.Flow, "attach"), `,"id":%d,"bp":"e"}`, t.file.Flows), inTail)
}

// spareTotals is about how many totals of earlier drains are worth writing again,
// so that each name has only one.
const spareTotals = 1024

func (t *traceWriter) totals(added []Total, kept *tracefmt.Process) {
	if len(kept.Totals) > spareTotals+4*len(added) {
		t.drawTotals(kept, false)
		kept.LastTID += len(kept.Totals)
		kept.Totals = map[string]tracefmt.Sum{}
	}
	for _, total := range added {
		sum := kept.Totals[total.Name]
		kept.Totals[total.Name] = tracefmt.Sum{Count: sum.Count + total.Count, Duration: sum.Duration + total.Duration}
	}
	t.drawTotals(kept, true)
}

func (t *traceWriter) drawTotals(kept *tracefmt.Process, inTail bool) {
	names := slices.SortedFunc(maps.Keys(kept.Totals), func(a, b string) int {
		return cmp.Or(cmp.Compare(kept.Totals[b].Duration, kept.Totals[a].Duration), cmp.Compare(a, b))
	})
	for i, name := range names {
		sum := kept.Totals[name]
		micros := sum.Duration.Round(time.Microsecond).Microseconds()
		mean := strconv.FormatFloat(float64(sum.Duration/time.Duration(max(1, sum.Count)))/1e6, 'f', -1, 64)
		b := t.begin('X', kept.LastTID+1+i, 0, tracefmt.Total, "Total "+name)
		t.emit(fmt.Appendf(b, `,"dur":%d,"args":{"count":%d,"avg ms":%s}}`, micros, sum.Count, mean), inTail)
	}
}
