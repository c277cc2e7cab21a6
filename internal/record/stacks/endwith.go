package stacks

import (
	"cmp"

	"github.com/passtime/passtime/internal/record/marks"
)

// An ending holds the records of an ended span that still lack their detail.
type ending struct {
	slowest  *Node // if the run is its timer's longest
	duration int64
	event    Event    // if its Node is not nil
	run      EndedRun // if its Run is not nil

	// If timer is not nil, the run may be among its inputs.
	timer *Timer
	max   int64
	size  int
	input []byte // for if it is given no detail; in the stack's scratch buffer, on loan

	// These learn the detail if any of the above does.
	life  *life // of its labels, unless that is nil
	owner int64 // its goroutine in the execution trace, unless that is 0
	depth int
}

// EndWith ends the span, and then calls unit if anything will keep its result.
// The time that unit takes is therefore not the span's.
func (sp Span) EndWith(unit func() string) {
	if unit == nil || sp.id&idKind == idBorrowed {
		sp.End()
		return
	}
	var (
		late   ending
		detail string
	)
	// The records are kept even if unit panics, or Strict does.
	defer func() {
		if late.wanted() {
			sp.stack.keep(&late, detail, cmp.Or(late.event.Node, sp.node).Timer)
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
	return late.slowest != nil || late.timer != nil || late.event.Node != nil || late.run.Run != nil
}

// keep stores the records. By now the stack may have another owner, or none.
func (s *stack) keep(late *ending, unit string, t *Timer) {
	s.lock()
	defer s.release()
	s.todo |= stored
	s.unit = append(s.unit[:0], s.cutDetail(unit, t)...)
	detail := s.unit
	if late.life != nil && len(detail) > 0 {
		late.life.input.Store(new(string(detail)))
	}
	if late.owner != 0 && len(detail) > 0 {
		marks.LateDetail(late.owner, late.depth, unit)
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
	if late.event.Node != nil {
		s.events.add(&late.event, detail)
	}
	if late.run.Run != nil {
		s.runs.add(late.run, detail)
	}
}
