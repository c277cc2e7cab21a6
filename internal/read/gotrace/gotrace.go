// Package gotrace reads Go's execution traces, with or without passtime's marks, into a schedule.
//
// Each goroutine's time is cut into tasks wherever it blocks, wakes or starts another, or enters or
// leaves a span. The trace records only the waits that blocked, and only their last waker, so joins.go, pools.go, stages.go
// and contests.go add the dependencies that it implies, and hidden.go guesses at those that the runtime hides.
//
// # What a replay takes to hold
//
//   - Goroutines that were started together are waited for together, so a wait ends with the last of them, whichever that turns
//     out to be. No one waits for a plain goroutine that outlives the call which started it.
//   - Any worker of a pool may take the next job, and any holder of a semaphore may hand its slot on.
//   - Any of those that were started together may come first to a lock, a sync.Once or a singleflight, early in their lives.
//     The turns keep their recorded order.
//   - A stage of a pipeline does not begin its last item before its supplier has made that.
//   - A timer's delay is a sleep of the goroutine that it wakes, directly or through time.AfterFunc.
//   - GOMAXPROCS changes where the program changed it, and a container's quota, rounded up, bounds the cores. A forecast for
//     another number of cores has that number throughout.
//
// These are only guessed, so that a saving which hangs on them is a range:
//
//   - Goroutines that finished with no wait for them blocking were waited for by their parent, as soon as it could have.
//   - A read that ended just after a parent, child or sibling wrote was waiting for that write.
//   - Three or more sleeps at one line that stopped just after other work finished were polling for that work.
//   - A timer's channel that one goroutine waited for twice or more at one place is a ticker's.
//   - Goroutines that had a few jobs each and ended close together took those from one queue.
//
// Rows are ranked as if the guesses hold, so the verdict does not name a pass that only waits.
//
// # The end of the run
//
// That is the last Flush. Without one, the critical path ends in the span that was under way. If every goroutine was blocked, it ends
// in the last wait to begin in a span, and a note gives the line.
package gotrace

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"golang.org/x/exp/trace"

	"github.com/passtime/passtime/internal/analyze/replay"
	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/render/units"
	"github.com/passtime/passtime/report"
)

// HeadSize is how much of a file Is needs.
const HeadSize = 16

var headerRE = regexp.MustCompile(`^go 1\.(\d+) trace\x00`)

// Is reports whether a file that starts with head is an execution trace.
func Is(head []byte) bool { return headerRE.Match(head) }

// A Trace is what a file held.
type Trace struct {
	// Snapshot has a row for each of the schedule's. Its Self is the time running or queued.
	Snapshot *report.Snapshot
	Schedule *schedule.Schedule
	// Recorded is nil unless passtime wrote the trace, in version 2 or later.
	Recorded *Recorded
	Warnings []string
}

// Options says what to keep.
type Options struct {
	// Name is what to call the process.
	Name string
	// Events keeps the longest spans, as a timeline.
	Events bool
}

// Read reads a trace, whose head has been checked with Is. Of one that is cut short or damaged,
// it reads the whole generations before that.
func Read(src io.Reader, head []byte, opts Options) (*Trace, error) {
	b := newBuilder(opts)
	version, _ := strconv.Atoi(string(headerRE.FindSubmatch(head)[1]))
	raw := newRawTrace(src, version)
	b.unpaired = version >= firstWithBatches
	r, err := trace.NewReader(raw)
	if err != nil {
		return nil, versionError(version, err)
	}
	m := newMerger(b)
	defer b.restoreGC()
	spans := newBlocks(raw)
	fault, err := m.read(r, spans)
	if err != nil {
		return nil, err
	}
	if !b.finish() {
		if fault != nil {
			return nil, fmt.Errorf("the execution trace is cut short or damaged before its first whole part: %s", firstLine(fault))
		}
		return nil, errors.New("nothing ran in the execution trace")
	}
	s := b.analyze()
	s.Process = opts.Name
	s.ID = b.id
	s.Start = b.start
	t := &Trace{Snapshot: b.snapshot(s), Schedule: s, Recorded: m.result()}
	if fault != nil {
		t.Warnings = append(t.Warnings, fmt.Sprintf("the execution trace is cut short or damaged after %s; kept that part (%s)",
			units.Duration(s.Elapsed), firstLine(fault)))
	}
	switch {
	case fault != nil && !b.flushed:
		s.Notes = append(s.Notes, "The trace is cut short, and covers only the first "+units.Duration(s.Elapsed)+".")
	case raw.limited:
		s.Notes = append(s.Notes, "The trace reached its limit on size, and covers only the first "+units.Duration(s.Elapsed)+".")
	case !b.flushed && (b.id != "" && b.startedByUs || spans.outlasted()):
		s.Notes = append(s.Notes, "No Flush follows the last span, and the trace covers only the first "+units.Duration(s.Elapsed)+".")
	}
	// The goroutine that writes the trace waits for a core as the others do.
	var queued time.Duration
	for i := range s.Rows {
		queued += s.Rows[i].Queued
	}
	s.Cut = !b.flushed && (fault != nil || queued > s.Running || spans.outlasted()) || raw.limited
	s.Notes = append(s.Notes, b.notes...)
	return t, nil
}

// read returns the fault that ended the trace early, if any, or else an error that refuses it.
func (m *merger) read(r *trace.Reader, spans *blocks) (fault, err error) {
	const manyTasks = 1 << 17
	fault, err = decode(r, spans, func(b *batch) error {
		switch tasks := m.builder.graph.Len(); {
		case tasks > replay.MostTasks:
			return fmt.Errorf("the execution trace has more than the limit of %d million stretches of work: trace a shorter run",
				replay.MostTasks/1_000_000)
		case tasks > manyTasks && m.builder.gcPercent == nil:
			// The graph holds no pointers, so collecting often is cheap, and the reader's garbage would double it.
			m.builder.gcPercent = new(debug.SetGCPercent(15))
		}
		return m.add(b)
	})
	if spans.hasRead() {
		m.recorded.Nodes = spans.nodes
	}
	return fault, err
}

func (b *builder) restoreGC() {
	if b.gcPercent != nil {
		debug.SetGCPercent(*b.gcPercent)
	}
}

// newestKnown is the newest version of the format that the reader knows.
const newestKnown = 26

func versionError(version int, err error) error {
	if version > newestKnown {
		return fmt.Errorf("the execution trace is in the format of Go 1.%d, and this passtime reads up to that of Go 1.%d: "+
			"update passtime, or build it with a newer golang.org/x/exp", version, newestKnown)
	}
	return fmt.Errorf("the execution trace cannot be read: %s", firstLine(err))
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}
