package report

// misplaced tells, for each event, whether a reader would put it in the wrong place in
// the tree, going only by times and arrows. Those name their parent. Arrows start from sources.
//
// An empty event may lie on a boundary. An arrow's head is ambiguous where two
// attached events start together, and its tail if the span that it leaves is a
// scope, is empty, or has another of its name inside.
func (t *traceWriter) misplaced(events []Event, sources map[uint64]slot) []bool {
	type timer struct {
		lane        int
		group, name string
	}
	out := make([]bool, len(events))
	unclear := map[uint64]bool{}
	doubt := func(e *Event) {
		if _, ok := sources[e.ID]; ok {
			unclear[e.ID] = true
		}
	}
	latest := map[timer]*Event{}
	lastAttach := -1
	for i := range events {
		e := &events[i]
		start := t.micros(e.Start)
		key := timer{e.Lane, e.Group, e.Name}
		out[i] = start == t.micros(e.Start+e.Duration)
		if out[i] || e.Kind == EventScope {
			doubt(e)
		}
		if outer := latest[key]; outer != nil && start < t.micros(outer.Start+outer.Duration) {
			doubt(outer)
		}
		latest[key] = e
		if e.Kind == EventAttach {
			if lastAttach >= 0 && events[lastAttach].Lane == e.Lane && t.micros(events[lastAttach].Start) == start {
				out[lastAttach] = true
				out[i] = true
			}
			lastAttach = i
		}
	}
	for i := range events {
		if e := &events[i]; e.ID == 0 { // the source has no ids
			out[i] = false
		} else if e.Kind == EventAttach && unclear[e.Parent] {
			out[i] = true
		}
	}
	return out
}
