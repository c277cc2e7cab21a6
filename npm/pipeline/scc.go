package pipeline

import (
	"slices"
	"sync/atomic"
)

// A node is one function of a call graph.
type node struct {
	// callees only grows, so a component can merge with others but never split.
	callees []int
	visits  int
	// visitedAmong is the size of the node's component at its last visit.
	visitedAmong int
	removed      bool
}

// A component is a set of functions that can all reach each other.
type component struct {
	members []int
	callers []*component
	// waiting is the number of components that it calls and that are not done.
	waiting atomic.Int64
}

// components returns the strongly connected components of the nodes that are
// not done, callees first. It is Tarjan's algorithm, with an explicit stack
// because a chain of calls can be as long as the program.
func components(nodes []node, done []bool) []*component {
	type frame struct{ node, edge, base int }
	var (
		list  []*component
		of    = make([]*component, len(nodes))
		low   = make([]int, len(nodes)) // the lowest place in open that it reaches, from 1
		open  []int                     // seen, but not yet in a component
		calls []frame
	)
	push := func(n int) {
		calls = append(calls, frame{node: n, base: len(open)})
		open = append(open, n)
		low[n] = len(open)
	}
	for root := range nodes {
		if !done[root] && low[root] == 0 {
			push(root)
		}
		for len(calls) > 0 {
			f := &calls[len(calls)-1]
			if callees := nodes[f.node].callees; f.edge < len(callees) {
				switch callee := callees[f.edge]; {
				case done[callee] || of[callee] != nil:
					f.edge++
				case low[callee] == 0:
					push(callee) // this edge is looked at again afterwards
				default:
					low[f.node] = min(low[f.node], low[callee])
					f.edge++
				}
				continue
			}
			if low[f.node] == f.base+1 {
				c := &component{members: slices.Clone(open[f.base:])}
				slices.Sort(c.members)
				for _, n := range c.members {
					of[n] = c
				}
				list, open = append(list, c), open[:f.base]
			}
			calls = calls[:len(calls)-1]
		}
	}
	for _, c := range list {
		c.link(nodes, of)
	}
	return list
}

// link makes c a caller of each component that it calls, once.
func (c *component) link(nodes []node, of []*component) {
	for _, n := range c.members {
		for _, callee := range nodes[n].callees {
			d := of[callee]
			if d == nil || d == c || len(d.callers) > 0 && d.callers[len(d.callers)-1] == c {
				continue
			}
			d.callers = append(d.callers, c)
			c.waiting.Add(1)
		}
	}
}
