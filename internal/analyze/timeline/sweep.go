package timeline

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/internal/snapshot/logscale"
	"github.com/passtime/passtime/report"
)

// Limits that keep the sweep's time and memory in proportion to its input.
const (
	MaxOverlap = 1000    // spans that start inside another and outlast it
	MaxPaths   = 1000000 // nodes in the call tree
)

const forever = time.Duration(math.MaxInt64)

// Options says which of the costlier results are wanted.
type Options struct {
	Tree, Details, Events bool
	// Flat is for spans whose rows are known already. It builds no tree, so no
	// nesting is too varied, and leaves the rows' Total and Elapsed meaningless.
	Flat bool
	// Unit stands in for the detail of a span that has none.
	Unit string
}

// A Result is what a trace shows. It shares no memory with the trace.
type Result struct {
	Rows []report.Row
	// Outermost counts, for each row, the runs that are inside no other of it.
	Outermost []int64
	// Distributions have only their buckets, from which [report.Merge] derives the rest.
	Distributions []report.Distribution
	Tree          []report.Node
	Details       []Detail
	Concurrency   Concurrency
	// Processes is indexed by the numbers in [Trace.Lanes].
	Processes []Process
}

// A Process is the part of a trace that one process recorded.
type Process struct {
	// Lanes is how many of its lanes have spans.
	Lanes      int
	Start, End time.Duration
	// Events have the trace's times, and its lane numbers plus one.
	Events []report.Event
}

// A Detail is the time that one timer spent on one input.
type Detail struct {
	snapshot.Key
	Detail string        `json:"detail"`
	Count  int64         `json:"count"`
	Self   time.Duration `json:"self_ns"`
	// Elapsed sums the runs, less those inside a run with the same detail.
	Elapsed time.Duration `json:"elapsed_ns"`
}

// An Analyzer keeps its working memory from one trace to the next. The zero
// value is ready.
type Analyzer struct {
	trace *Trace
	opts  Options
	tree  tree

	stack []frame
	// No time before since is charged.
	now, since time.Duration
	processes  []Process
	// slowest holds the longest run of each timer.
	slowest []*Span
	// lengths counts the runs of each timer.
	lengths  []logscale.Histogram
	attached placements
	// work is that of each process that has several lanes, and serial the self time of the others.
	work   []byNextChange
	serial time.Duration

	details     []Detail
	detailOpen  []int32 // how many spans on the stack have each detail
	detailIndex []map[string]int32
}

// A frame is an open span.
type frame struct {
	span, node int32
	input      int32 // the span whose detail it has or takes, or none
	detail     int32 // in Analyzer.details, or -1
	// firstEnd is the earliest end of this frame and those below it.
	firstEnd time.Duration
}

// Analyze sweeps over the spans of t, which it reorders.
func (a *Analyzer) Analyze(t *Trace, opts Options) (*Result, error) {
	t.sort()
	a.trace = t
	a.opts = opts
	a.stack = a.stack[:0]
	a.tree.reset(len(t.Timers), opts.Flat)
	a.since = t.Since
	if t.Since <= 0 {
		a.since = math.MinInt64
	}
	a.slowest = make([]*Span, len(t.Timers))
	a.resetLengths()
	a.serial = 0
	a.details = a.details[:0]
	a.detailOpen = a.detailOpen[:0]
	a.detailIndex = make([]map[string]int32, len(t.Timers))
	processes, err := t.extents()
	if err != nil {
		return nil, err
	}
	a.processes = processes
	a.work = make([]byNextChange, len(processes))
	if err := a.placeAttached(); err != nil {
		return nil, err
	}

	for i := range t.Spans {
		s := &t.Spans[i]
		if err := a.advance(s); err != nil {
			return nil, err
		}
		if opts.Events {
			p := &processes[t.Lanes[s.Lane]]
			p.Events = append(p.Events, a.event(int32(i)))
		}
		if err := a.open(int32(i)); err != nil {
			return nil, err
		}
	}
	if err := a.advance(&Span{Lane: -1}); err != nil {
		return nil, err
	}

	r := &Result{Details: append([]Detail(nil), a.details...), Concurrency: a.concurrency(), Processes: processes}
	r.Rows, r.Outermost = a.rows()
	r.Distributions = a.distributions()
	if opts.Tree {
		r.Tree = a.tree.flatten(t.Timers)
	}
	return r, nil
}

// extents finds when each process ran, and checks that no sum can overflow.
func (t *Trace) extents() ([]Process, error) {
	if len(t.Lanes) == 0 {
		return nil, nil
	}
	processes := make([]Process, slices.Max(t.Lanes)+1)
	var sum time.Duration
	for i := range t.Spans {
		s := &t.Spans[i]
		p := &processes[t.Lanes[s.Lane]]
		if p.Lanes == 0 {
			p.Start, p.End = s.Start, s.End
		}
		if i == 0 || s.Lane != t.Spans[i-1].Lane {
			p.Lanes++
		}
		p.Start, p.End = min(p.Start, s.Start), max(p.End, s.End)
		sum += s.End - s.Start
		if sum < 0 || p.End-p.Start < 0 {
			return nil, errors.New("the spans add up to more than the limit of 292 years")
		}
	}
	return processes, nil
}

// advance moves the clock to the start of next, and ends the spans due by then.
// If next is on another lane, all are due.
func (a *Analyzer) advance(next *Span) error {
	spans := a.trace.Spans
	for len(a.stack) > 0 {
		at := len(a.stack) - 1
		end := a.stack[at].firstEnd
		sameLane := spans[a.stack[at].span].Lane == next.Lane
		if sameLane && end > next.Start {
			a.charge(next.Start)
			break
		}
		for spans[a.stack[at].span].End != end {
			at--
		}
		a.charge(end)
		// An empty span at the very end of another is inside it if it was written first.
		s := &spans[a.stack[at].span]
		if sameLane && a.trace.Postorder && end == next.End && next.Order < s.Order && s.Start < s.End {
			break
		}
		if err := a.close(at); err != nil {
			return err
		}
	}
	a.now = next.Start
	return nil
}

// charge gives the time until then to the span that started last.
func (a *Analyzer) charge(until time.Duration) {
	from := max(a.now, a.since)
	a.now = until
	top := &a.stack[len(a.stack)-1]
	if until <= from || top.node == root {
		return
	}
	s := &a.trace.Spans[top.span]
	n := &a.tree.nodes[top.node]
	if s.Kind == Wait || s.Kind == Blocked {
		n.wait += until - from
		if s.Kind == Blocked && a.opts.Events {
			a.addWaitEvent(top.span, from, until)
		}
		return
	}
	n.self += until - from
	if top.detail >= 0 {
		a.details[top.detail].Self += until - from
	}
	if a.processes[a.trace.Lanes[s.Lane]].Lanes > 1 {
		a.recordWork(s.Lane, from, until)
	} else {
		a.serial += until - from
	}
}

func (a *Analyzer) open(i int32) error {
	s := &a.trace.Spans[i]
	if s.Kind == Scope {
		return nil
	}
	f := frame{span: i, input: none, detail: -1}
	if a.opts.Details {
		if a.attached.has(i) {
			f.input = a.attached.inputs[i]
		} else if n := len(a.stack); n > 0 && s.Kind != Attach {
			f.input = a.stack[n-1].input
		}
		f.input = a.trace.input(i, f.input)
		if s.Kind != Wait {
			f.detail = a.openDetail(s, f.input)
		}
	}
	return a.push(f)
}

// push puts f on the stack and finds its place in the tree.
func (a *Analyzer) push(f frame) error {
	s := &a.trace.Spans[f.span]
	f.node = root
	f.firstEnd = forever
	if n := len(a.stack); n > 0 {
		f.node = a.stack[n-1].node
		f.firstEnd = a.stack[n-1].firstEnd
	}
	f.firstEnd = min(f.firstEnd, s.End)
	if a.attached.has(f.span) {
		f.node = a.attached.nodes[f.span]
	} else {
		f.node = a.tree.enter(f.node, s)
	}
	a.stack = append(a.stack, f)
	return a.tree.check()
}

// close ends the span at the given place on the stack. Those above it outlast
// it, and go on under its parent.
func (a *Analyzer) close(at int) error {
	f := a.stack[at]
	above := a.stack[at+1:]
	if len(above) > MaxOverlap {
		return fmt.Errorf("a span is partly overlapped by more than the limit of %d others", MaxOverlap)
	}
	if f.detail >= 0 {
		a.detailOpen[f.detail]--
	}
	if s := &a.trace.Spans[f.span]; (s.Kind == Run || s.Kind == Blocked) && !s.Unfinished {
		a.count(f, s)
	}
	a.stack = a.stack[:at]
	for _, f := range above {
		if err := a.push(f); err != nil {
			return err
		}
	}
	return nil
}

func (a *Analyzer) count(f frame, s *Span) {
	length := s.End - s.Start
	n := &a.tree.nodes[f.node]
	n.count++
	if !n.recursive {
		n.elapsed += length
	}
	if !a.opts.Flat {
		a.countLength(s.Timer, length)
	}
	if old := a.slowest[s.Timer]; old == nil || s.slowerThan(old) {
		a.slowest[s.Timer] = s
	}
	if f.detail >= 0 {
		d := &a.details[f.detail]
		d.Count++
		if a.detailOpen[f.detail] == 0 {
			d.Elapsed += length
		}
	}
}

// slowerThan ranks runs as a registry does. Of two equally long ones, the first
// that has a detail is the slower.
func (s *Span) slowerThan(o *Span) bool {
	if a, b := s.End-s.Start, o.End-o.Start; a != b {
		return a > b
	}
	hasDetail := func(s *Span) int32 { return min(s.Detail.To-s.Detail.From, 1) }
	return cmp.Or(cmp.Compare(hasDetail(s), hasDetail(o)), cmp.Compare(o.Start, s.Start)) > 0
}

func (a *Analyzer) openDetail(s *Span, input int32) int32 {
	var detail []byte
	switch {
	case input != none:
		detail = a.trace.detail(&a.trace.Spans[input])
	case a.opts.Unit != "":
		detail = []byte(a.opts.Unit)
	default:
		return -1
	}
	if a.detailIndex[s.Timer] == nil {
		a.detailIndex[s.Timer] = map[string]int32{}
	}
	i, ok := a.detailIndex[s.Timer][string(detail)]
	if !ok {
		i = int32(len(a.details))
		a.details = append(a.details, Detail{Key: a.trace.Timers[s.Timer], Detail: string(detail)})
		a.detailOpen = append(a.detailOpen, 0)
		a.detailIndex[s.Timer][a.details[i].Detail] = i
	}
	a.detailOpen[i]++
	return i
}

// event describes a span that is about to be opened.
func (a *Analyzer) event(i int32) report.Event {
	s := &a.trace.Spans[i]
	timer := a.trace.Timers[s.Timer]
	e := report.Event{
		ID: uint64(i) + 1, Kind: eventKinds[s.Kind], Lane: int(s.Lane) + 1, Group: timer.Group, Name: timer.Name,
		Detail: string(a.trace.detail(s)), Start: s.Start, Duration: s.End - s.Start, Unfinished: s.Unfinished,
	}
	if a.attached.has(i) {
		e.Parent = uint64(a.attached.parents[i] + 1)
	} else if n := len(a.stack); n > 0 && s.Kind != Attach {
		e.Parent = uint64(a.stack[n-1].span) + 1
	}
	return e
}

// addWaitEvent shows that a Blocked span, whose event is a run, is waiting.
func (a *Analyzer) addWaitEvent(i int32, from, until time.Duration) {
	lane := a.trace.Spans[i].Lane
	p := &a.processes[a.trace.Lanes[lane]]
	p.Events = append(p.Events, report.Event{
		ID: uint64(len(a.trace.Spans) + len(p.Events)), Parent: uint64(i) + 1,
		Kind: report.EventWait, Lane: int(lane) + 1, Name: WaitName, Start: from, Duration: until - from,
	})
}

// rows sums the tree by timer.
func (a *Analyzer) rows() (rows []report.Row, outermost []int64) {
	a.tree.sum()
	rows = make([]report.Row, 0, len(a.trace.Timers))
	outermost = make([]int64, 0, len(a.trace.Timers))
	index := make([]int, len(a.trace.Timers)) // from 1
	for i := root + 1; i < len(a.tree.nodes); i++ {
		n := &a.tree.nodes[i]
		if index[n.timer] == 0 {
			timer := a.trace.Timers[n.timer]
			row := report.Row{Group: timer.Group, Name: timer.Name, Label: timer.Name}
			if s := a.slowest[n.timer]; s != nil {
				row.Max = s.End - s.Start
				row.Slowest = string(a.trace.detail(s))
				if row.Slowest == "" {
					row.Slowest = a.opts.Unit
				}
			}
			rows = append(rows, row)
			outermost = append(outermost, 0)
			index[n.timer] = len(rows)
		}
		row := &rows[index[n.timer]-1]
		row.Count += n.count
		row.Self += n.self
		row.Wait += n.wait
		if !n.recursive {
			row.Total += n.total
			row.Elapsed += n.elapsed
			outermost[index[n.timer]-1] += n.count
		}
	}
	return rows, outermost
}
