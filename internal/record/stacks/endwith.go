package stacks

import (
	"github.com/passtime/passtime/internal/record/events"
	"github.com/passtime/passtime/internal/record/labels"
)

// An ending holds the records of an ended span that still lack their detail.
type ending struct {
	slowest  *Node // if the run is its timer's longest
	duration int64
	run      EndedRun // if its Run is not nil

	event     events.Event // if eventName is not nil
	eventName *Timer

	// If timer is not nil, the run may be among its inputs.
	timer *Timer
	max   int64
	size  int
	input []byte // for if it is given no detail; in the stack's scratch buffer, on loan

	// life learns the detail if any of the above does, unless it is nil.
	life *labels.Life
}

// EndWith ends the span, and then calls unit if anything will keep its result.
// The time that unit takes is therefore not the span's.
func (sp Span) EndWith(unit func() string) {
	if unit == nil || !sp.canEnd() {
		sp.End()
		return
	}
	var (
		late   ending
		detail string
	)
	// The records are kept even if unit panics, or Strict does.
	defer func() {
		if late.eventName != nil {
			defer sp.stack.awaited.Add(-1)
			sp.stack.keep(&late, detail, late.eventName)
		} else if late.wanted() {
			sp.stack.keep(&late, detail, sp.node.Timer)
		}
	}()
	now := sp.stack.rec.now()
	sp.stack.lock()
	sp.stack.endAt(sp.node, sp.id, now, &late)
	if late.wanted() {
		detail = unit()
	}
}

func (late *ending) wanted() bool {
	return late.slowest != nil || late.timer != nil || late.eventName != nil || late.run.Run != nil
}

// keep stores the records. By now the stack may have another owner, or none.
func (s *stack) keep(late *ending, unit string, t *Timer) {
	s.lock()
	defer s.release()
	s.todo |= stored
	s.unit = append(s.unit[:0], s.cutDetail(unit, t)...)
	detail := s.unit
	if late.life != nil && len(detail) > 0 {
		late.life.Describe(string(detail))
	}
	if late.slowest != nil {
		s.keepSlowest(late.slowest, late.duration, detail)
	}
	if late.timer != nil {
		in := Input{detail, late.max, late.size}
		s.scratch = late.input
		if len(detail) == 0 {
			in.Detail = late.input
		}
		if len(in.Detail) > 0 {
			s.touchBreakdown(s.breakdownOf(late.timer)).addInput(&in)
		}
	}
	if late.eventName != nil {
		late.event.Inherited = false
		s.events.Add(&late.event, detail)
	}
	if late.run.Run != nil {
		s.runs.add(late.run, detail)
	}
}
