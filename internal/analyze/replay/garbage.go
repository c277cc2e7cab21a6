package replay

// A pass that does half the work makes half the garbage. The runtime's work follows the garbage: the collector's does,
// and so does most of the tracer's, which records each sweep with its call stack.

// An Allocation is the bytes that the heap grew by while a task ran.
type Allocation struct {
	Task  TaskID
	Bytes float32
}

// Allocate adds to those of a task.
func (g *Graph) Allocate(id TaskID, bytes int64) {
	const mostInTurn = 8 // the tasks that run at once take turns
	recent := g.Allocations[max(0, len(g.Allocations)-mostInTurn):]
	for i := range recent {
		if recent[i].Task == id {
			recent[i].Bytes += float32(bytes)
			return
		}
	}
	g.Allocations = append(g.Allocations, Allocation{id, float32(bytes)})
}

// garbageLeft returns the part of all allocation that the scenario still has.
func (r *replayer) garbageLeft() float64 {
	var all, left float64
	for _, a := range r.Allocations {
		if t := r.Task(a.Task); t.Label != None && t.Length > 0 {
			all += float64(a.Bytes)
			left += float64(a.Bytes) * r.kept(a.Task, t)
		}
	}
	if all == 0 {
		return 1
	}
	return left / all
}
