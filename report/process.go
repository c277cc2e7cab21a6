package report

import (
	"cmp"
	"time"
)

// A Process is one source of spans: a registry, or a process in another
// tool's trace.
type Process struct {
	// ID is the same in every snapshot of one registry, and in no other.
	// [Merge] joins processes whose IDs are equal and not empty.
	ID string `json:"id"`
	// Name is the program's name.
	Name string `json:"name"`
	// PID is the system's process id, or 0 if that is unknown.
	PID int `json:"pid,omitempty"`
	// Start is the instant from which Taken and the events are counted.
	// It is the zero Time if that is unknown.
	Start time.Time `json:"start"`
	// Taken is when the snapshot was taken.
	Taken time.Duration `json:"taken_ns"`

	// Open lists the spans that had not ended, by lane, outermost first.
	Open []OpenSpan `json:"open,omitempty"`
	// Events is the timeline, by lane and start, each parent before its
	// children.
	Events []Event `json:"events,omitempty"`
	// Lanes names the lanes that have a name of their own.
	Lanes []Lane `json:"lanes,omitempty"`
	// Totals sums the timeline by name, including the spans that were too
	// short or too many to keep. It is ordered by name.
	Totals []Total `json:"totals,omitempty"`
}

// An OpenSpan is a timer span that had not ended when the snapshot was taken.
type OpenSpan struct {
	// Goroutine is the id of the goroutine that started it, as in a traceback.
	Goroutine int64 `json:"goroutine"`
	Lane      int   `json:"lane"`
	// Depth is its place on the goroutine's stack, from 0.
	Depth  int    `json:"depth"`
	Group  string `json:"group"`
	Name   string `json:"name"`
	Label  string `json:"label"`
	Detail string `json:"detail,omitempty"`
	// Input is the detail that it has from a span on another goroutine, if it has none of its own.
	Input string        `json:"input,omitempty"`
	Age   time.Duration `json:"age_ns"`
	// Self is the self time that it has gathered so far.
	Self time.Duration `json:"self_ns,omitempty"`
	// Attached reports whether it continues a span by Attach.
	Attached bool `json:"attached,omitempty"`
	// Waiting reports whether it is inside Wait.
	Waiting bool `json:"waiting,omitempty"`
}

// An Event is one span on the timeline.
type Event struct {
	// ID is unique within the process, or 0 if the source has no ids.
	ID uint64 `json:"id,omitempty"`
	// Parent is the ID of the enclosing span or, for [EventAttach], of the span
	// continued. It is 0 for a root. The parent may be missing from the
	// timeline, if it was too short or belongs to another drain.
	Parent uint64    `json:"parent,omitempty"`
	Kind   EventKind `json:"kind"`
	// Lane numbers a track from 1. Events on one lane nest. A lane is one
	// goroutine at a time, and passes to another when it has no open span.
	Lane int `json:"lane"`
	// Group is empty for [EventScope] and [EventWait].
	Group  string `json:"group,omitempty"`
	Name   string `json:"name"`
	Detail string `json:"detail,omitempty"`
	// Start is counted from the process's Start.
	Start    time.Duration `json:"start_ns"`
	Duration time.Duration `json:"duration_ns"`
	// Unfinished marks a span that was still open. It ends at the snapshot.
	Unfinished bool `json:"unfinished,omitempty"`
}

// compareEvents puts each event of a lane after the ones that enclose it.
func compareEvents(a, b Event) int {
	switch {
	case a.Lane != b.Lane:
		return cmp.Compare(a.Lane, b.Lane)
	case a.Start != b.Start:
		return cmp.Compare(a.Start, b.Start)
	case a.Duration != b.Duration:
		return cmp.Compare(b.Duration, a.Duration)
	}
	return cmp.Compare(a.ID, b.ID)
}

// An EventKind says what an [Event] stands for.
type EventKind string

// The kinds of event. A later release may add more.
const (
	EventRun    EventKind = "run"    // one run of a timer
	EventAttach EventKind = "attach" // work done for a timer by Attach; not a run
	EventScope  EventKind = "scope"  // a Trace scope; takes no time from any timer
	EventWait   EventKind = "wait"   // the enclosing timer is inside Wait
)

// A Lane gives a name to the events that have its number.
type Lane struct {
	Number int    `json:"number"`
	Name   string `json:"name"`
}

// A Total sums the ended spans of one name on the timeline. A span inside
// another of the same name adds to neither field, so recursion counts once.
type Total struct {
	Name     string        `json:"name"`
	Count    int64         `json:"count"`
	Duration time.Duration `json:"duration_ns"`
}
