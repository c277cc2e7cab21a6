package gotrace

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/exp/trace"

	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/record/marks"
	"github.com/passtime/passtime/report"
)

const ms = time.Millisecond

// A script feeds a builder made-up events, at times from the start of the trace.
type script struct {
	*builder
	t *testing.T
}

const scriptOrigin = trace.Time(time.Hour)

// newScript begins with the main goroutine running, on four processors.
func newScript(t *testing.T) script {
	s := script{newBuilder(Options{}), t}
	s.setProcs(4, nil)
	s.begins(mainGoroutine)
	return s
}

func (s script) change(at time.Duration, actor, id trace.GoID, from, to trace.GoState, reason string) {
	s.t.Helper()
	change := trace.MakeGoStateTransition(id, from, to)
	change.Reason = reason
	ev, err := trace.MakeEvent(trace.EventConfig[trace.StateTransition]{
		Time: scriptOrigin + trace.Time(at), Kind: trace.EventStateTransition, Goroutine: actor, Details: change,
	})
	if err != nil {
		s.t.Fatal(err)
	}
	s.event(&ev)
}

// begins has a goroutine running from before the trace.
func (s script) begins(id trace.GoID) { s.change(0, id, id, trace.GoUndetermined, trace.GoRunning, "") }

func (s script) spawn(at time.Duration, creator, id trace.GoID) {
	s.change(at, creator, id, trace.GoNotExist, trace.GoRunnable, "")
	s.change(at, trace.NoGoroutine, id, trace.GoRunnable, trace.GoRunning, "")
}

func (s script) block(at time.Duration, id trace.GoID, reason string) {
	s.change(at, id, id, trace.GoRunning, trace.GoWaiting, reason)
}

func (s script) unblock(at time.Duration, waker, id trace.GoID) {
	s.change(at, waker, id, trace.GoWaiting, trace.GoRunnable, "")
	s.change(at, trace.NoGoroutine, id, trace.GoRunnable, trace.GoRunning, "")
}

func (s script) exit(at time.Duration, id trace.GoID) {
	s.change(at, id, id, trace.GoRunning, trace.GoNotExist, "")
}

func (s script) open(at time.Duration, id trace.GoID, kind marks.Kind, depth int, name string) {
	s.mark(scriptOrigin+trace.Time(at), id, marks.Mark{Kind: kind, Depth: depth, Group: "pass", Name: name})
}

func (s script) end(at time.Duration, id trace.GoID, depth int) {
	s.mark(scriptOrigin+trace.Time(at), id, marks.Mark{Kind: marks.KindEnd, Goroutine: int64(id), Depth: depth})
}

// analyze ends the script.
func (s script) analyze() *schedule.Schedule {
	s.t.Helper()
	if !s.finish() {
		s.t.Fatal("nothing ran")
	}
	return s.graph.Analyze(s.last)
}

// want compares some figure of each span's row, once the script is over.
func (s script) want(figure func(report.Row) string, want ...string) {
	s.t.Helper()
	var got []string
	for _, r := range s.snapshot(s.analyze()).Rows {
		if r.Count > 0 {
			got = append(got, r.Name+" "+figure(r))
		}
	}
	slices.Sort(got)
	if !slices.Equal(got, want) {
		s.t.Errorf("got %q, want %q", got, want)
	}
}

// nap has a goroutine sleep in a span.
func (s script) nap(from, to time.Duration, id trace.GoID, name string) {
	s.open(from, id, marks.KindStart, 0, name)
	s.block(from, id, "sleep")
	s.unblock(to, trace.NoGoroutine, id)
	s.end(to, id, 0)
}

// savings lists those that are not zero.
func savings(s *schedule.Schedule) string {
	var list []string
	for _, r := range s.Rows {
		if r.Saving != nil && *r.Saving > 0 {
			list = append(list, fmt.Sprint(r.Name.Name, " ", *r.Saving))
		}
	}
	return strings.Join(list, ", ")
}
