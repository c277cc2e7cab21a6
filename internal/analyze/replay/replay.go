package replay

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// A scenario is a run that might have been.
type scenario struct {
	cores  int   // or asRecorded
	halved int32 // a row, or None
	// shares has the part of each mix that is in a function which takes half as long, or is nil.
	shares []float32
	// bare leaves out what is guessed.
	bare bool
}

// asRecorded stands for the cores that the run had, as they changed.
const asRecorded = 0

// An outcome is how long a scenario takes, or 0 if it cannot finish, and the most tasks that work at once.
type outcome struct {
	elapsed float64
	widest  int
	// decisive is the last guess that held a task up, or None.
	decisive TaskID
	// collected is how much less work the runtime has.
	collected time.Duration
}

// A replayer runs a graph's tasks again, each as soon as all that it depends on is done.
//
// Tasks that share the cores all advance at one rate. So progress is counted once for them all, and
// each is due when that count has grown by its length. A replay then takes time in proportion to
// the tasks, times the logarithm of how many are ready at once.
type replayer struct {
	*analysis
	scenario
	// garbage is the part of the runtime's work that is left.
	garbage float64

	waitsFor []int32 // by task
	signals  []int32 // by gate

	now, progress     float64
	working, sleeping queue // by progress, and by time
	waiting           queue // for a core of their own, by their recorded start
	ready             []TaskID
}

// dependencies counts what each task waits for.
func (a *analysis) dependencies() []int32 {
	counts := make([]int32, a.Len())
	for id := range TaskID(a.Len()) {
		t := a.Task(id)
		if t.Next != None {
			counts[t.Next]++
		}
		for e := t.edges; e != None; e = a.edges.at(int(e)).next {
			if to := a.edges.at(int(e)).to; to >= 0 {
				counts[to]++
			}
		}
	}
	for _, waiters := range a.gates {
		for _, id := range waiters {
			if id != None {
				counts[id]++
			}
		}
	}
	return counts
}

func (r *replayer) run(s scenario) (o outcome) {
	r.scenario = s
	r.cores = cmp.Or(s.cores, r.out.Cores)
	r.garbage = r.garbageLeft()
	r.now = 0
	r.progress = 0
	r.waitsFor = append(r.waitsFor[:0], r.counts...)
	r.signals = make([]int32, len(r.gates))
	r.working = r.working[:0]
	r.sleeping = r.sleeping[:0]
	r.waiting = r.waiting[:0]
	r.ready = append(r.ready[:0], r.roots...)
	o.decisive = None
	o.collected = time.Duration((1 - r.garbage) * float64(r.runtimeWork))
	if s.bare {
		r.dropGuesses()
	}
	for left := r.mustEnd; ; {
		for _, id := range r.ready {
			if latency := r.Task(id).Latency; latency > 0 {
				r.sleeping.push(r.now+float64(latency), ^id)
			} else {
				r.begin(id)
			}
		}
		r.ready = r.ready[:0]
		for len(r.waiting) > 0 && len(r.working) < r.cores {
			id := r.waiting.pop()
			r.working.push(r.progress+r.length(id), id)
		}
		o.widest = max(o.widest, len(r.working))
		id, ok := r.advance()
		switch {
		case !ok:
			return o
		case id < 0: // its latency is over
			r.begin(^id)
			continue
		}
		if r.isNeeded.has(id) {
			left--
			if left == 0 {
				o.elapsed = r.now
				return o
			}
		}
		t := r.Task(id)
		if t.Kind == resize && s.cores == asRecorded {
			r.cores = r.resizes[id]
		}
		if t.Kind == guess && r.waitsFor[t.Next] == 1 {
			o.decisive = id
		}
		if t.Kind != guess || !s.bare {
			r.finish(t)
		}
	}
}

func (r *replayer) dropGuesses() {
	for id := range r.guesses {
		r.satisfy(r.Task(id).Next)
	}
	slices.Sort(r.ready)
}

func (r *replayer) length(id TaskID) float64 {
	t := r.Task(id)
	need := t.need()
	if t.stolen > 0 && !r.bare {
		need *= 1 - float64(t.stolen)/math.MaxUint8
	}
	switch {
	case t.Kind == Standby && !r.bare:
		return 0
	case t.Kind == Work && t.Label == None:
		return need * r.garbage
	}
	return need * r.kept(id, t)
}

// kept returns the part of a task's length that is left when the scenario's row or function takes half as long.
func (r *replayer) kept(id TaskID, t *Task) float64 {
	switch {
	case !t.shrinks():
		return 1
	case r.Labels[t.Label].Row == r.halved:
		return 0.5
	case r.shares == nil:
		return 1
	}
	mix := r.Calls.mixOf(id, t)
	if mix == None {
		return 1
	}
	return 1 - float64(r.shares[mix])/2
}

func (r *replayer) begin(id TaskID) {
	switch t := r.Task(id); {
	case t.Kind != Work:
		r.sleeping.push(r.now+r.length(id), id)
	case r.Exclusive:
		r.waiting.push(float64(t.Begin), id)
	default:
		length := r.length(id)
		for ; r.runsOn.has(id); t = r.Task(id) {
			id = t.Next
			length += r.length(id)
		}
		r.working.push(r.progress+length, id)
	}
}

// findChains notes the tasks of work whose end changes nothing but that the next begins. Most are such, and need no place in a queue.
func (a *analysis) findChains() {
	a.runsOn = newTaskSet(a.Len())
	for id := range TaskID(a.Len()) {
		t := a.Task(id)
		if t.Kind != Work || t.Next == None || t.edges != None || a.isNeeded.has(id) {
			continue
		}
		if next := a.Task(t.Next); next.Kind == Work && next.Latency == 0 && a.counts[t.Next] == 1 {
			a.runsOn.add(id)
		}
	}
}

// A taskSet has a bit for each task.
type taskSet []uint64

func newTaskSet(tasks int) taskSet { return make(taskSet, tasks/64+1) }

func (s taskSet) add(id TaskID)      { s[id/64] |= 1 << (id % 64) }
func (s taskSet) has(id TaskID) bool { return s[id/64]&(1<<(id%64)) != 0 }

// advance moves on to whatever is due next, and returns it.
func (r *replayer) advance() (id TaskID, ok bool) {
	slowdown := 1.0
	worked := math.Inf(1)
	if n := len(r.working); n > 0 {
		if n > r.cores {
			slowdown = float64(n) / float64(r.cores)
		}
		worked = r.now + max(0, r.working[0].due-r.progress)*slowdown
	}
	switch {
	case len(r.sleeping) > 0 && r.sleeping[0].due <= worked:
		r.progress += (r.sleeping[0].due - r.now) / slowdown
		r.now = r.sleeping[0].due
		return r.sleeping.pop(), true
	case len(r.working) > 0:
		r.now = worked
		r.progress = max(r.progress, r.working[0].due)
		return r.working.pop(), true
	}
	return None, false
}

func (r *replayer) finish(t *Task) {
	if t.Next != None {
		r.satisfy(t.Next)
	}
	for at := t.edges; at != None; {
		e := r.edges.at(int(at))
		to := e.to
		if to < 0 {
			to = r.passGate(^to, at)
		}
		if to != None {
			r.satisfy(to)
		}
		at = e.next
	}
}

// passGate returns the task that an edge to a gate lets go on, or None.
func (r *replayer) passGate(gate TaskID, edge int32) TaskID {
	if r.bare {
		if own, isGuess := r.unpooled[edge]; isGuess {
			return own
		}
	}
	r.signals[gate]++
	return r.gates[gate][r.signals[gate]-1]
}

func (r *replayer) satisfy(id TaskID) {
	r.waitsFor[id]--
	if r.waitsFor[id] == 0 {
		r.ready = append(r.ready, id)
	}
}

// A queue is a binary heap. Package heap would put every entry in an interface, and triple a replay's time.
type queue []entry

type entry struct {
	due float64
	id  TaskID
}

func (q *queue) push(due float64, id TaskID) {
	*q = append(*q, entry{})
	h := *q
	i := len(*q) - 1
	for ; i > 0 && h[(i-1)/2].due > due; i = (i - 1) / 2 {
		h[i] = h[(i-1)/2]
	}
	h[i] = entry{due, id}
}

func (q *queue) pop() TaskID {
	h := *q
	first := h[0].id
	last := h[len(h)-1]
	h = h[:len(h)-1]
	*q = h
	i := 0
	for child := 1; child < len(h); child = 2*i + 1 {
		if child+1 < len(h) && h[child+1].due < h[child].due {
			child++
		}
		if h[child].due >= last.due {
			break
		}
		h[i] = h[child]
		i = child
	}
	if len(h) > 0 {
		h[i] = last
	}
	return first
}
