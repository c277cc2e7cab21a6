package actiongraph

import (
	"cmp"
	"container/heap"
	"math"
	"slices"
)

// A scenario is a run that might have been.
type scenario struct {
	cores, workers int
	// parallel, unless it is 0, is the least size of each test binary's pool.
	parallel int
	// Tasks that are halved take half as long. Those that are dropped take no time, and no one waits for them.
	halved, dropped []int32
	// Tasks that are hastened come before all others for a worker. The first of them does not wait for overtaken.
	hastened  []int32
	overtaken int32
}

// A replayer runs a plan's tasks again. Those with a demand share the cores, and all slow down
// alike when they want more than there are. The others take as long as they did.
type replayer struct {
	*plan
	// cores is the number that the run had, or else that of its workers.
	cores int
	// alone is how long each task would take with the cores to itself.
	alone []float64
	users [][]int32
}

func newReplayer(p *plan) *replayer {
	r := &replayer{plan: p, cores: cmp.Or(p.Cores, p.pools[workerPool]), users: make([][]int32, len(p.tasks))}
	for id := range p.tasks {
		for _, dep := range p.tasks[id].deps {
			r.users[dep] = append(r.users[dep], int32(id))
		}
	}
	r.undoSharing()
	return r
}

// undoSharing takes out of each task what a replay of the run as it was will put back.
func (r *replayer) undoSharing() {
	type change struct {
		at   float64
		task int
		sign float64
	}
	var changes []change
	r.alone = make([]float64, len(r.tasks))
	for id, t := range r.tasks {
		if t.demand > 0 {
			changes = append(changes, change{float64(t.begin), id, 1}, change{float64(t.end), id, -1})
		} else {
			r.alone[id] = float64(t.end - t.begin)
		}
	}
	slices.SortFunc(changes, func(a, b change) int { return cmp.Compare(a.at, b.at) })
	var now, progress, demand float64
	for _, c := range changes {
		progress += (c.at - now) / slowdown(demand, r.cores)
		now = c.at
		demand += c.sign * r.tasks[c.task].demand
		r.alone[c.task] -= c.sign * progress
	}
}

func slowdown(demand float64, cores int) float64 { return max(1, demand/float64(cores)) }

func (r *replayer) asRecorded() scenario {
	return scenario{cores: r.cores, workers: r.pools[workerPool]}
}

// A rerun is one replay.
type rerun struct {
	*replayer
	length, priority []float64
	waitsFor         []int32
	free             []int   // places, by pool
	waiting          []queue // by pool, and in that by priority

	now, progress, demand float64
	working, sleeping     queue // by progress, and by time
}

// run returns how long a scenario takes, in nanoseconds.
func (r *replayer) run(s scenario) float64 {
	u := r.prepare(s)
	for id := range r.tasks {
		if u.waitsFor[id] == 0 {
			u.enter(int32(id))
		}
	}
	for pool := range u.waiting {
		u.admit(int32(pool))
	}
	for {
		id, ok := u.advance(s.cores)
		if !ok {
			return u.now
		}
		for _, user := range r.users[id] {
			if len(s.hastened) > 0 && user == s.hastened[0] && id == s.overtaken {
				continue
			}
			u.waitsFor[user]--
			if u.waitsFor[user] == 0 {
				u.enter(user)
			}
		}
		if pool := r.tasks[id].frees; pool != none {
			u.free[pool]++
			u.admit(pool)
		}
		for _, user := range r.users[id] {
			u.admit(r.tasks[user].takes)
		}
	}
}

func (r *replayer) prepare(s scenario) *rerun {
	u := &rerun{
		replayer: r, length: slices.Clone(r.alone), priority: make([]float64, len(r.tasks)), waitsFor: make([]int32, len(r.tasks)),
		free: slices.Clone(r.pools), waiting: make([]queue, len(r.pools)),
	}
	for pool := range u.free {
		u.free[pool] = max(u.free[pool], s.parallel)
	}
	u.free[workerPool] = s.workers
	for id := range r.tasks {
		u.waitsFor[id] = int32(len(r.tasks[id].deps))
		u.priority[id] = r.tasks[id].priority
	}
	for _, id := range s.halved {
		u.length[id] /= 2
	}
	for _, id := range s.dropped {
		u.length[id] = 0
		u.priority[id] = math.Inf(-1)
		u.waitsFor[id] = 0 // and from then on it is negative
	}
	for _, id := range s.hastened {
		u.priority[id] -= float64(r.elapsed) + math.MaxInt32 // it is a time or an index
	}
	if len(s.hastened) > 0 && s.overtaken != none {
		u.waitsFor[s.hastened[0]]--
	}
	return u
}

// enter takes a task that waits for no other any more.
func (u *rerun) enter(id int32) {
	if pool := u.tasks[id].takes; pool != none {
		u.waiting[pool].push(u.priority[id], id)
	} else {
		u.begin(id)
	}
}

func (u *rerun) admit(pool int32) {
	for pool != none && u.free[pool] > 0 && len(u.waiting[pool]) > 0 {
		u.free[pool]--
		u.begin(u.waiting[pool].pop().task)
	}
}

func (u *rerun) begin(id int32) {
	if demand := u.tasks[id].demand; demand > 0 {
		u.demand += demand
		u.working.push(u.progress+u.length[id], id)
	} else {
		u.sleeping.push(u.now+u.length[id], id)
	}
}

// advance moves on to the end of the next task, and returns that.
func (u *rerun) advance(cores int) (id int32, ok bool) {
	slow := slowdown(u.demand, cores)
	worked := math.Inf(1)
	if len(u.working) > 0 {
		worked = u.now + max(0, u.working[0].due-u.progress)*slow
	}
	switch {
	case len(u.sleeping) > 0 && u.sleeping[0].due <= worked:
		next := u.sleeping.pop()
		u.progress += (next.due - u.now) / slow
		u.now = next.due
		return next.task, true
	case len(u.working) > 0:
		next := u.working.pop()
		u.now = worked
		u.progress = max(u.progress, next.due)
		u.demand -= u.tasks[next.task].demand
		return next.task, true
	}
	return none, false
}

// A queue has the task that is due first at its head.
type queue []entry

type entry struct {
	due  float64
	task int32
}

func (q *queue) Len() int           { return len(*q) }
func (q *queue) Less(i, j int) bool { return (*q)[i].due < (*q)[j].due }
func (q *queue) Swap(i, j int)      { (*q)[i], (*q)[j] = (*q)[j], (*q)[i] }

// Push and Pop only resize it, which keeps the entries out of interfaces.
func (q *queue) Push(any) {}
func (q *queue) Pop() any {
	*q = (*q)[:len(*q)-1]
	return nil
}

func (q *queue) push(due float64, task int32) {
	*q = append(*q, entry{due, task})
	heap.Push(q, nil)
}

func (q *queue) pop() entry {
	first := (*q)[0]
	heap.Pop(q)
	return first
}
