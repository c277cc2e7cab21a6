// Package chrometrace reads the Trace Event Format, as written by LLVM, the go
// command, TypeScript, passtime and others.
//
// A trace is an array of events, or an object with traceEvents. The events X, B and E, and the async b and e, may come in any
// order. Times are read exactly, to the nanosecond. An end closes the latest open begin of its name, or else the latest begin.
// One with no partner is left out, with a warning. Of a trace that is cut short, the complete events are kept.
//
// On each thread, an instant belongs to the open span that started last. So self time is never negative, and it adds up to the
// time covered even where spans partly overlap:
//
//	Parse   [------------]
//	Source          [-----------]
//	self     PPPPPPP SSSSSSSSSSS
//
// An async event is not the work of a thread, so its time is wait. Clang's Source is the exception, and nests with the other spans
// of its thread. Some spans only wait for other threads, a lock or a queue, and producer.go lists those.
//
// # LLVM and clang
//
// Total events are not rows. At granularity 0 a row's total agrees with them, to within rounding. Its count may be higher, because
// LLVM leaves out a run inside another of the same name, and one of two Source spans that partly overlap. Where they show that runs
// are missing, the snapshot has a problem of the kind missing-runs.
//
// The legacy pass manager writes RunPass with the pass as its detail. The row is that pass, and its input is that of the span around it.
//
// The paths lib/../inc/u.h, ./inc/u.h and inc\u.h are all inc/u.h. A trace does not say where the compiler ran, so a relative path
// is not made absolute, and links are not followed.
//
// # passtime
//
// Its traces carry their snapshot, so their rows are exact at any granularity. One of version 1 is read from its events. So is one
// whose rows Handler.Print has all reset. If that reset only some, there is a warning.
package chrometrace

import (
	"bytes"
	"errors"
	"math"
	"strconv"
	"time"

	"github.com/go-faster/jx"

	"github.com/passtime/passtime/internal/analyze/timeline"
	"github.com/passtime/passtime/internal/read/scan"
	"github.com/passtime/passtime/internal/snapshot/tracefmt"
)

// maxText leaves room to copy every name into the details once more.
const maxText = math.MaxInt32 / 2

// A Reader collects the events of one trace at a time, and keeps its memory for
// the next. The zero value is ready for [Reader.Reset].
type Reader struct {
	// Until Finish, a span's Timer is an index into labels. What a label means
	// depends on the producer, which may be named only after the events.
	spans     pile[timeline.Span]
	trace     timeline.Trace
	analyzer  timeline.Analyzer
	opts      timeline.Options
	event     event
	hasEvents bool
	order     int32
	text      int // bytes of names and details kept

	labels     []label
	labelIndex map[label]int32
	longest    []time.Duration // of each label's X events
	// recent caches labelIndex under a hash that is far cheaper than a map's.
	recent [256]int32

	processes    []process
	processIndex map[string]int32
	laneNames    []string
	laneIndex    map[[2]string]int32
	// Neighbouring events are nearly always on one lane.
	lastPID, lastTID []byte
	lastLane         int32

	marks     pile[mark]
	tracks    map[track]int32
	async     []asyncSpan
	summaries []summary
	doubtful  []int // spans that may be summaries
	ownTotals bool  // a summary has passtime's category
	kinship   kinship
	carried   carried
	renamed   renamed

	// nesting is positive if most parents follow their children in the file.
	nesting      int
	lastComplete timeline.Span
	endless      int // X events without a duration

	origin   time.Time
	producer string
}

type label struct{ category, name string }

type process struct {
	pid, name string
	// threads is how many have spans. Finish counts them.
	threads int
}

// Reset prepares for another trace.
func (r *Reader) Reset(opts timeline.Options) {
	if r.labelIndex == nil {
		r.labelIndex = map[label]int32{}
		r.laneIndex = map[[2]string]int32{}
	}
	clear(r.labelIndex)
	clear(r.laneIndex)
	*r = Reader{
		opts: opts, longest: r.longest[:0], summaries: r.summaries[:0], spans: r.spans.emptied(), marks: r.marks.emptied(),
		trace:    timeline.Trace{Text: r.trace.Text[:0]},
		analyzer: r.analyzer, labels: r.labels[:0], labelIndex: r.labelIndex, laneIndex: r.laneIndex,
		processIndex: map[string]int32{}, tracks: map[track]int32{},
		kinship: kinship{halves: map[string]timeline.Point{}}, carried: carried{lanes: map[int32]int{}},
		lastLane: -1, lastComplete: timeline.Span{Lane: -1},
	}
}

// Events consumes an array of events. After an error, the events before it
// remain.
func (r *Reader) Events(s *scan.Stream) error {
	return s.Elements(func(d *jx.Decoder, last bool) error {
		if err := r.event.parse(d, !last); err != nil {
			return err
		}
		return r.add(&r.event)
	})
}

// HasEvents reports whether any object so far had a phase, as events do.
func (r *Reader) HasEvents() bool { return r.hasEvents }

// Member takes note of a member, other than the events, of a trace's object.
func (r *Reader) Member(key string, value []byte) {
	value = bytes.Trim(value, `"`)
	switch key {
	case "producer":
		r.producer = string(value)
	case "beginningOfTime":
		if d, ok := micros(value); ok && d > 0 {
			r.origin = time.Unix(0, int64(d)).UTC()
		}
	}
}

// add records an event. It keeps nothing of one that is faulty.
func (r *Reader) add(e *event) error {
	if len(e.phase) != 1 {
		return nil
	}
	r.hasEvents = true
	switch e.phase[0] {
	case 'M':
		return r.addMetadata(e)
	case 's', 'f':
		r.addFlow(e)
		return nil
	case 'X', 'B', 'E', 'b', 'e', 'S', 'F':
	default:
		return nil // instants, counters and the like have no length
	}
	at, err := parseTime("ts", e.ts)
	if err != nil {
		return err
	}
	if r.order == math.MaxInt32 || r.text+len(e.name)+len(e.detail) > maxText {
		return errors.New("the trace has more than the limit of 2^31 events or 1 GiB of names and details")
	}
	if e.phase[0] == 'X' {
		return r.addComplete(e, at)
	}
	r.addMark(e, at)
	return nil
}

// span returns an empty span for the event, without its detail.
func (r *Reader) span(e *event, at time.Duration) timeline.Span {
	r.order++
	return timeline.Span{Start: at, End: at, Lane: r.lane(e), Timer: r.label(e), Order: r.order, Unfinished: e.unfinished}
}

func (r *Reader) keepDetail(e *event) timeline.Text {
	r.text += len(e.detail)
	return r.trace.AddText(e.detail)
}

func (r *Reader) addComplete(e *event, at time.Duration) error {
	length, err := parseTime("dur", e.dur)
	if e.dur == nil || length < 0 { // how Chrome writes a span that is still open
		r.endless++
		return nil
	}
	if err != nil {
		return err
	}
	if (at == 0 || e.average) && bytes.HasPrefix(e.name, []byte(totalPrefix)) && r.addSummary(e, length) {
		return nil
	}
	if len(e.name) > 0 && e.name[0] == 'R' { // which spares most events the call
		r.rename(e)
	}
	s := r.span(e, at)
	s.End += length
	if !e.unfinished {
		r.longest[s.Timer] = max(r.longest[s.Timer], length)
	}
	// Details are most of a trace, and a row needs only that of its slowest run.
	if length >= r.longest[s.Timer] && !r.carried.hasRows || r.opts.Details || r.opts.Events || r.renamed != nil {
		s.Detail = r.keepDetail(e)
	}
	if last := &r.lastComplete; last.Lane == s.Lane && last.Start < last.End && length > 0 {
		if s.Start <= last.Start && last.End <= s.End {
			r.nesting++
		}
		if last.Start <= s.Start && s.End <= last.End {
			r.nesting--
		}
	}
	if e.span != nil {
		r.addNumber(&r.kinship.numbers, e.span, &s)
	}
	if e.parent != nil {
		r.addNumber(&r.kinship.parents, e.parent, &s)
	}
	r.lastComplete = s
	r.spans.add(s)
	return nil
}

func (r *Reader) addMetadata(e *event) error {
	switch string(e.name) {
	case "process_name":
		lane := r.lane(e)
		r.processes[r.trace.Lanes[lane]].name = string(e.detail)
	case "thread_name":
		lane := r.lane(e)
		r.laneNames[lane] = string(e.detail)
		if e.figure != nil {
			r.carried.lanes[lane], _ = strconv.Atoi(identifier(e.figure)) // 0 stands for unknown
		}
	case tracefmt.VersionEvent:
		return r.carried.setVersion(e.figure)
	case tracefmt.SnapshotEvent:
		return r.carried.addPiece(e, r.opts.Tree)
	}
	return nil
}

func (r *Reader) label(e *event) int32 {
	slot := &r.recent[0]
	if n := len(e.name); n > 0 {
		slot = &r.recent[uint8(n*31)+e.name[0]*7+e.name[n/2]*3+e.name[n-1]]
	}
	if i := *slot; int(i) < len(r.labels) && r.labels[i].name == string(e.name) && r.labels[i].category == string(e.category) {
		return i
	}
	l := label{string(e.category), string(e.name)}
	i, ok := r.labelIndex[l]
	if !ok {
		i = int32(len(r.labels))
		r.labelIndex[l] = i
		r.labels = append(r.labels, l)
		r.longest = append(r.longest, 0)
		r.text += len(l.category) + len(l.name)
	}
	*slot = i
	return i
}

func (r *Reader) lane(e *event) int32 {
	if r.lastLane >= 0 && string(e.tid) == string(r.lastTID) && string(e.pid) == string(r.lastPID) {
		return r.lastLane
	}
	pid := identifier(e.pid)
	tid := identifier(e.tid)
	lane, ok := r.laneIndex[[2]string{pid, tid}]
	if !ok {
		lane = r.addLane(r.process(e), "thread "+tid)
		r.laneIndex[[2]string{pid, tid}] = lane
	}
	r.lastPID = append(r.lastPID[:0], e.pid...)
	r.lastTID = append(r.lastTID[:0], e.tid...)
	r.lastLane = lane
	return lane
}

func (r *Reader) addLane(process int32, name string) int32 {
	r.trace.Lanes = append(r.trace.Lanes, process)
	r.laneNames = append(r.laneNames, name)
	return int32(len(r.laneNames) - 1)
}

func (r *Reader) process(e *event) int32 {
	if r.lastLane >= 0 && string(e.pid) == string(r.lastPID) {
		return r.trace.Lanes[r.lastLane]
	}
	pid := identifier(e.pid)
	p, ok := r.processIndex[pid]
	if !ok {
		p = int32(len(r.processes))
		r.processIndex[pid] = p
		r.processes = append(r.processes, process{pid: pid})
	}
	return p
}
