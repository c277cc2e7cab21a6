package pipeline

import (
	"cmp"
	"errors"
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
// often, does not depend on the number of workers. A new call to a component that
// does not lead back only makes the callers wait for that one too, and a call that
// disappears does not split a component.
//
// The adaptor's name is "CGSCCPassAdaptor", so it gets no row.
func BottomUp[M, F Unit](graph CallGraph[M, F], pass Pass[F]) Pass[M] {
	return adaptor("CGSCC", func(c *Context, module M) (Result, error) {
		if graph.Functions == nil || graph.Callees == nil {
			return Result{}, errors.New("its CallGraph needs both Functions and Callees")
		}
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
		w.visits = make([]int, len(w.functions))
		return w.run(c)
	})
}

// A walk is one run of the BottomUp adaptor.
type walk[F Unit] struct {
	pass              Pass[F]
	callees           func(*Context, F) ([]F, error)
	maxVisits         int
	revisits, refused *registry.Counter

	functions []F
	index     map[F]int
	visits    []int // each is written only by the worker that has its component
}

func (w *walk[F]) run(c *Context) (Result, error) {
	calls := make([][]int, len(w.functions))
	var taken atomic.Int64
	result, err := c.onWorkers(len(calls), func(c *Context) (_ Result, err error) {
		for i := taken.Add(1); err == nil && i <= int64(len(calls)); i = taken.Add(1) {
			calls[i-1], err = w.appendCalls(c, nil, int(i-1))
		}
		return Unchanged(), err
	})
	if err != nil || len(calls) == 0 {
		return result, err
	}
	s := newSchedule(calls)
	return c.onWorkers(len(calls), func(c *Context) (Result, error) {
		all := Unchanged()
		for comp := s.take(c); comp != nil; comp = s.take(c) {
			result, err := w.visit(c, comp)
			if err != nil {
				return Result{}, err
			}
			all = all.Merge(result)
			s.finish(comp)
		}
		return all, c.Err()
	})
}

// appendCalls appends the present callees of function n.
func (w *walk[F]) appendCalls(c *Context, calls []int, n int) ([]int, error) {
	if err := c.Err(); err != nil {
		return nil, err
	}
	callees, err := w.callees(c, w.functions[n])
	if err != nil {
		return nil, err
	}
	calls = slices.Grow(calls, len(callees))
	for _, f := range callees {
		if callee, listed := w.index[f]; listed {
			calls = append(calls, callee)
		}
	}
	return calls, nil
}

// visit runs the pass on the members of comp, in the order in which they were
// listed, and keeps as members those that it may visit again.
func (w *walk[F]) visit(c *Context, comp *component) (Result, error) {
	if comp.spent > 0 {
		w.refused.Add(int64(comp.spent))
	}
	all, members := Unchanged(), comp.members
	slices.Sort(members)
	comp.members = members[:0]
	for _, n := range members {
		w.visits[n]++
		if w.visits[n] > 1 {
			w.revisits.Add(1)
		}
		result, err := runPart(c, w.pass, w.functions[n])
		if err != nil {
			return Result{}, err
		}
		all = all.Merge(result.forWhole())
		if result.removed {
			continue
		}
		if w.visits[n] < w.maxVisits {
			comp.members = append(comp.members, n)
		} else {
			comp.spent++
		}
		if !result.unchanged {
			comp.calls, err = w.appendCalls(c, comp.calls, n)
			if err != nil {
				return Result{}, err
			}
		}
	}
	return all, nil
}
