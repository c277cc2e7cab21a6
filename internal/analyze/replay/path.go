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
	row, detail   int32
	start, length time.Duration
}

// The rows of the steps that are no row's.
const (
	queuedRow = -2 - iota
	briefRow
)

// A reversedPath has the last step first.
type reversedPath []pathStep

// add puts a step before the others. A goroutine that is preempted goes to and fro between one step and the queue.
// Those become one of each, the step first.
func (p *reversedPath) add(step pathStep) {
	if n := len(*p); n >= 2 && (*p)[n-1].row == queuedRow && (*p)[n-2].isLike(step) {
		queue := (*p)[n-1]
		step.length += (*p)[n-2].length
		*p = (*p)[:n-2]
		p.add(queue)
	}
	if n := len(*p); n >= 1 && (*p)[n-1].isLike(step) {
		step.length += (*p)[n-1].length
		*p = (*p)[:n-1]
	}
	*p = append(*p, step)
}

func (s pathStep) isLike(other pathStep) bool { return s.row == other.row && s.detail == other.detail }

// findPath follows the causes back from the last task. It returns the path's queued time in each slice.
func (a *analysis) findPath(last TaskID) (queued []time.Duration) {
	queued = make([]time.Duration, len(a.usage.all))
	var path reversedPath
	details := make([]map[int32]time.Duration, len(a.out.Rows))
	at := a.out.Elapsed
	for id := last; id != None && at > 0; id = a.Task(id).Cause {
		t := a.Task(id)
		if end := t.End(); end < at {
			a.usage.spread(end, at, func(slice int, part time.Duration) { queued[slice] += part })
			path.add(pathStep{queuedRow, 0, end, at - end})
			at = end
		}
		if t.Begin >= at {
			continue
		}
		step := pathStep{briefRow, 0, t.Begin, at - t.Begin}
		if t.Label != None {
			step.row = a.Labels[t.Label].Row
			step.detail = a.Labels[t.Label].Detail
		}
		a.sumStep(step, details)
		path.add(step)
		at = t.Begin
		if len(path) >= 8*mostSteps {
			path = foldBrief(path)
		}
	}
	if at > 0 {
		path.add(pathStep{queuedRow, 0, 0, at})
	}
	steps := []pathStep(path)
	slices.Reverse(steps)
	for row, times := range details {
		detail, most := largest(times)
		a.out.Rows[row].Detail = a.Details[detail]
		a.out.Rows[row].DetailOnPath = most
	}
	a.out.Path = make([]schedule.Step, 0, min(len(steps), mostSteps))
	for _, step := range foldBrief(steps) {
		out := schedule.Step{Detail: a.Details[step.detail], Start: new(step.start), Duration: step.length}
		switch step.row {
		case queuedRow:
			out.Name.Name = schedule.Queued
		case briefRow:
			out.Name.Name = schedule.Brief
		default:
			out.Name = a.out.Rows[step.row].Name
		}
		a.out.Path = append(a.out.Path, out)
	}
	return queued
}

// sumStep adds a step to its row's part of the path, and to its input's part of that.
func (a *analysis) sumStep(step pathStep, details []map[int32]time.Duration) {
	if step.row < 0 {
		return
	}
	a.out.Rows[step.row].OnPath += step.length
	if step.detail == 0 {
		return
	}
	if details[step.row] == nil {
		details[step.row] = map[int32]time.Duration{}
	}
	details[step.row][step.detail] += step.length
}

// foldBrief joins the shortest steps with their like neighbours, if there are too many. They may be in either order.
func foldBrief(steps []pathStep) []pathStep {
	if len(steps) <= mostSteps {
		return steps
	}
	lengths := make([]time.Duration, len(steps))
	for i, step := range steps {
		if step.row != briefRow {
			lengths[i] = step.length
		}
	}
	slices.Sort(lengths)
	brief := lengths[len(lengths)-mostSteps/2]
	folded := steps[:0]
	for _, step := range steps {
		switch n := len(folded) - 1; {
		case step.length > brief && step.row != briefRow:
			folded = append(folded, step)
		case n >= 0 && folded[n].row == briefRow:
			folded[n].length += step.length
			folded[n].start = min(folded[n].start, step.start)
		default:
			folded = append(folded, pathStep{briefRow, 0, step.start, step.length})
		}
	}
	return folded
}
