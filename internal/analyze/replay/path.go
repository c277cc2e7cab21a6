package replay

import (
	"slices"
	"time"

	"github.com/passtime/passtime/internal/analyze/schedule"
)

// mostSteps bounds the critical path as it is listed.
const mostSteps = 10_000

// A pathStep is a Step by numbers.
type pathStep struct {
	row, detail int32
	length      time.Duration
}

// The rows of the steps that are no row's.
const (
	queuedRow = -2 - iota
	briefRow
)

// findPath follows the causes back from the last task. It returns the path's queued time in each slice.
func (a *analysis) findPath(last TaskID) (queued []time.Duration) {
	queued = make([]time.Duration, len(a.usage.all))
	var steps []pathStep // last to first
	// A goroutine that is preempted goes to and fro between one step and the queue. Those become one of each.
	var pendingQueue time.Duration
	at := a.out.Elapsed
	for id := last; id != None && at > 0; id = a.Task(id).Cause {
		t := a.Task(id)
		if end := t.End(); end < at {
			a.usage.spread(end, at, func(slice int, part time.Duration) { queued[slice] += part })
			pendingQueue += at - end
			at = end
		}
		if t.Begin >= at {
			continue
		}
		step := pathStep{briefRow, 0, at - t.Begin}
		if t.Label != None {
			step.row = a.Labels[t.Label].Row
			step.detail = a.Labels[t.Label].Detail
		}
		at = t.Begin
		if n := len(steps) - 1; n >= 0 && steps[n].row == step.row && steps[n].detail == step.detail {
			steps[n].length += step.length
			continue
		}
		if pendingQueue > 0 {
			steps = append(steps, pathStep{queuedRow, 0, pendingQueue})
		}
		steps = append(steps, step)
		pendingQueue = 0
	}
	if pendingQueue+at > 0 {
		steps = append(steps, pathStep{queuedRow, 0, pendingQueue + at})
	}
	slices.Reverse(steps)
	a.sumPath(steps)
	a.out.Path = make([]schedule.Step, 0, min(len(steps), mostSteps))
	for _, step := range foldBrief(steps) {
		out := schedule.Step{Name: schedule.Name{Name: schedule.Queued}, Detail: a.Details[step.detail], Duration: step.length}
		if step.row == briefRow {
			out.Name.Name = schedule.Brief
		} else if step.row >= 0 {
			out.Name = a.out.Rows[step.row].Name
		}
		a.out.Path = append(a.out.Path, out)
	}
	return queued
}

func (a *analysis) sumPath(steps []pathStep) {
	details := make([]map[int32]time.Duration, len(a.out.Rows))
	for _, step := range steps {
		if step.row < 0 {
			continue
		}
		a.out.Rows[step.row].OnPath += step.length
		if details[step.row] == nil {
			details[step.row] = map[int32]time.Duration{}
		}
		if step.detail != 0 {
			details[step.row][step.detail] += step.length
		}
	}
	for row, times := range details {
		detail, most := largest(times)
		a.out.Rows[row].Detail = a.Details[detail]
		a.out.Rows[row].DetailOnPath = most
	}
}

// foldBrief joins the shortest steps with their like neighbours, if there are too many.
func foldBrief(steps []pathStep) []pathStep {
	if len(steps) <= mostSteps {
		return steps
	}
	lengths := make([]time.Duration, len(steps))
	for i, step := range steps {
		lengths[i] = step.length
	}
	slices.Sort(lengths)
	brief := lengths[len(lengths)-mostSteps/2]
	folded := steps[:0]
	for _, step := range steps {
		switch n := len(folded) - 1; {
		case step.length > brief:
			folded = append(folded, step)
		case n >= 0 && folded[n].row == briefRow:
			folded[n].length += step.length
		default:
			folded = append(folded, pathStep{briefRow, 0, step.length})
		}
	}
	return folded
}
