package gotrace

import (
	"strings"
	"time"

	"golang.org/x/exp/trace"

	"github.com/passtime/passtime/internal/record/marks"
	"github.com/passtime/passtime/internal/sampler/place"
	"github.com/passtime/passtime/internal/snapshot"
)

// A process with no registry marks each call and return of the functions that are passes. This file makes
// spans of those, and adds them up as a registry would have.

// A Called is the calls of one function at one place in the call tree.
type Called struct {
	marks.Node
	// Stack is that of the first call.
	Stack []place.Frame
	// Count and Elapsed are of the calls that returned.
	Count         int64
	Self, Elapsed time.Duration
}

// markedCalls is the part of a merger that follows them.
type markedCalls struct {
	byPlace map[callPlace]*Called
	open    map[trace.GoID][]openCall
}

type callPlace struct {
	parent uint32
	name   string
}

type openCall struct {
	called *Called
	span   *logged
	start  trace.Time
}

// takeCall takes the mark of a call or a return. Those after the Flush are of a process that is exiting.
func (m *merger) takeCall(ev *trace.Event, mark *marks.Mark) {
	if m.recorded.Flushed {
		return
	}
	if m.calls.open == nil {
		m.calls = markedCalls{map[callPlace]*Called{}, map[trace.GoID][]openCall{}}
	}
	id := ev.Goroutine()
	open := m.calls.open[id]
	if mark.Kind == marks.KindCall {
		called := m.calledAt(ev, mark.Name)
		span := &logged{node: &called.Node, depth: int32(len(open)), detail: intern(mark.Text)}
		m.calls.open[id] = append(open, openCall{called, span, m.now})
		m.apply(&change{goroutine: id, span: span, kind: marks.KindStart})
		return
	}
	if len(open) == 0 { // the call came before the trace did
		return
	}
	call := open[len(open)-1]
	call.called.Count++
	call.called.Elapsed += m.now.Sub(call.start)
	chargeLast(open, m.now)
	m.calls.open[id] = open[:len(open)-1]
	if len(open) == 1 {
		delete(m.calls.open, id)
	}
	m.apply(&change{goroutine: id, span: call.span, kind: marks.KindEnd})
}

func (m *merger) calledAt(ev *trace.Event, name string) *Called {
	at := callPlace{name: name}
	if around := m.spanOn(ev.Goroutine()); around != nil && !around.ended {
		at.parent = around.node.ID
	}
	called := m.calls.byPlace[at]
	if called == nil {
		at.name = strings.Clone(name)
		id := uint32(len(m.recorded.Calls) + 1)
		called = &Called{
			Node:  marks.Node{ID: id, Parent: at.parent, Group: snapshot.PassGroup, Name: at.name, Title: at.name},
			Stack: m.frames(ev.Stack()),
		}
		m.calls.byPlace[at] = called
		m.recorded.Calls = append(m.recorded.Calls, called)
	}
	return called
}

// chargeLast gives the innermost call its time up to end, and takes that from its caller.
func chargeLast(open []openCall, end trace.Time) {
	last := len(open) - 1
	length := end.Sub(open[last].start)
	open[last].called.Self += length
	if last > 0 {
		open[last-1].called.Self -= length
	}
}

// chargeUnreturned is for the end of the trace, and gives the calls that are still open their time.
func (m *merger) chargeUnreturned() {
	end := m.now
	if m.recorded.Flushed {
		end = min(end, m.recorded.flushedAt)
	}
	for _, open := range m.calls.open {
		for ; len(open) > 0; open = open[:len(open)-1] {
			chargeLast(open, end)
		}
	}
}
