package pipeline

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/passtime/passtime/registry"
)

const defaultMaxVisits = 5

// A CallGraph tells [BottomUp] about the functions F of a module M.
type CallGraph[M, F Unit] struct {
	// Functions lists the functions to visit.
	Functions func(c *Context, module M) ([]F, error)
	// Callees lists the functions that one function is now known to call. Any
	// that Functions did not list are ignored. It is called on the workers: for
	// every function at the start, and again after each visit that does not
	// return [Unchanged].
	Callees func(c *Context, function F) ([]F, error)
	// MaxVisits is the most times that one run of the adaptor visits a function.
	// Less than 1 means 5: the first visit and four revisits.
	MaxVisits int
}

// BottomUp returns the cgscc adaptor, which runs pass on each function, callees
// before callers. It takes the call graph's strongly connected components one
// by one, and those that do not depend on each other in parallel. A pass may
// change only its own function. It may read the functions that Callees had
// listed before the visit, since no other worker is changing them.
//
// When a pass reveals a call that closes a cycle through other components, they
// merge, and the merged component is visited whole. The statistic
// cgscc.NumRevisits counts the extra visits, and cgscc.NumRevisitsRefused those
// that [CallGraph.MaxVisits] prevented. Which functions are visited, and how
// often, does not depend on the number of workers.
//
// The adaptor's name is "CGSCCPassAdaptor", so it gets no row.
func BottomUp[M, F Unit](graph CallGraph[M, F], pass Pass[F]) Pass[M] {
	return adaptor("CGSCC", func(c *Context, module M) (Result, error) {
		functions, err := graph.Functions(c, module)
		if err != nil {
			return Result{}, err
		}
		r := c.opts.Registry
		w := &walk[F]{
			pass:      pass,
			callees:   graph.Callees,
			maxVisits: cmp.Or(max(graph.MaxVisits, 0), defaultMaxVisits),
			revisits:  r.Counter("cgscc", "NumRevisits", "Number of functions visited again because their component changed"),
			refused:   r.Counter("cgscc", "NumRevisitsRefused", "Number of revisits prevented by the limit"),
			index:     make(map[F]int, len(functions)),
		}
		for _, f := range functions {
			if _, listed := w.index[f]; !listed {
				w.index[f] = len(w.functions)
				w.functions = append(w.functions, f)
			}
		}
		return w.run(c)
	})
}

// A walk is one run of the BottomUp adaptor.
//
// It proceeds in rounds, and the components are fixed within a round. One that
// gains a call is held back, and with it its callers, until the next round has
// worked out the new components. What a round visits therefore follows from the
// graph alone, not from which worker came first.
type walk[F Unit] struct {
	pass              Pass[F]
	callees           func(*Context, F) ([]F, error)
	maxVisits         int
	revisits, refused *registry.Counter

	functions []F
	index     map[F]int
	nodes     []node // each is written only by the worker that has its component
	done      []bool // it and all that it calls had their last visit in an earlier round
}

func (w *walk[F]) run(c *Context) (Result, error) {
	w.nodes, w.done = make([]node, len(w.functions)), make([]bool, len(w.functions))
	var taken atomic.Int64
	all, err := c.onWorkers(len(w.nodes), func(c *Context) (Result, error) {
		for i := taken.Add(1); i <= int64(len(w.nodes)); i = taken.Add(1) {
			if _, err := w.scan(c, int(i-1)); err != nil {
				return Result{}, err
			}
		}
		return Unchanged(), nil
	})
	for err == nil && slices.Contains(w.done, false) {
		var result Result
		result, err = w.round(c)
		all = all.Merge(result)
	}
	return all, err
}

// scan adds the present calls of function n to the graph, and returns the
// callees that are new and not done.
func (w *walk[F]) scan(c *Context, n int) (added []int, err error) {
	if err := c.Err(); err != nil {
		return nil, err
	}
	callees, err := w.callees(c, w.functions[n])
	if err != nil {
		return nil, err
	}
	node := &w.nodes[n]
	for _, f := range callees {
		if callee, listed := w.index[f]; listed && !w.done[callee] {
			if _, known := slices.BinarySearch(node.callees, callee); !known {
				added = append(added, callee)
			}
		}
	}
	node.callees = append(node.callees, added...)
	slices.Sort(node.callees)
	node.callees = slices.Compact(node.callees)
	return added, nil
}

func (w *walk[F]) round(c *Context) (Result, error) {
	list := components(w.nodes, w.done)
	queue := newQueue(list)
	done := slices.Clone(w.done)
	result, err := c.onWorkers(len(list), func(c *Context) (Result, error) {
		all := Unchanged()
		for comp := queue.take(c); comp != nil; comp = queue.take(c) {
			result, held, err := w.visit(c, comp.members)
			if err != nil {
				return Result{}, err
			}
			all = all.Merge(result)
			for _, n := range comp.members {
				done[n] = !held
			}
			queue.finish(comp, held)
		}
		return all, c.Err()
	})
	w.done = done
	return result, err
}

// visit runs the pass on those members that have not had it as part of this
// very component. It reports whether one gained a call to another component.
func (w *walk[F]) visit(c *Context, members []int) (all Result, held bool, err error) {
	all = Unchanged()
	for _, n := range members {
		node := &w.nodes[n]
		if node.removed || node.visitedAmong == len(members) {
			continue
		}
		node.visitedAmong = len(members)
		if node.visits == w.maxVisits {
			w.refused.Add(1)
			continue
		}
		if node.visits++; node.visits > 1 {
			w.revisits.Add(1)
		}
		result, err := runPart(c, w.pass, w.functions[n])
		if err != nil {
			return Result{}, false, err
		}
		all = all.Merge(result.forWhole())
		if node.removed = result.removed; result.removed || result.unchanged {
			continue
		}
		added, err := w.scan(c, n)
		if err != nil {
			return Result{}, false, err
		}
		for _, callee := range added {
			_, inside := slices.BinarySearch(members, callee)
			held = held || !inside
		}
	}
	return all, held, nil
}

// A queue hands out components once all their callees are done.
type queue struct {
	ready chan *component // has room for every component
	// active counts the components that are ready or being visited. When it
	// falls to zero no other can become ready, and the round is over.
	active atomic.Int64
}

func newQueue(list []*component) *queue {
	q := &queue{ready: make(chan *component, len(list))}
	for _, comp := range list {
		if comp.waiting.Load() == 0 {
			q.add(comp)
		}
	}
	return q
}

func (q *queue) add(comp *component) {
	q.active.Add(1)
	q.ready <- comp
}

// take returns nil when the round is over or c is cancelled.
func (q *queue) take(c *Context) (comp *component) {
	select {
	case comp = <-q.ready:
	default:
		c.opts.Registry.Current().Wait(func() {
			select {
			case comp = <-q.ready:
			case <-c.Done():
			}
		})
	}
	return comp
}

func (q *queue) finish(comp *component, held bool) {
	if !held {
		for _, caller := range comp.callers {
			if caller.waiting.Add(-1) == 0 {
				q.add(caller)
			}
		}
	}
	if q.active.Add(-1) == 0 {
		close(q.ready)
	}
}
