package timeline

import (
	"fmt"
	"time"

	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

// root is the node above the outermost spans. It has no timer.
const root = 0

// A tree is a call tree with recursion folded as [report.Node] describes.
// A parent precedes its children in nodes.
type tree struct {
	nodes []node
	// edges maps a node and the timer of a span inside it to that span's node.
	edges map[uint64]int32
	// flat makes every node a child of the root.
	flat bool
	// used marks the timers that have a node, and steps counts the ancestors visited.
	used  []bool
	steps int64
}

type node struct {
	parent, timer int32
	// latest is the node last entered from this one, and so the likeliest next.
	latest int32
	// recursive says that an ancestor has the same timer.
	recursive bool

	count                      int64
	self, total, elapsed, wait time.Duration
}

func (t *tree) reset(timers int, flat bool) {
	t.flat = flat
	t.used = make([]bool, timers)
	t.steps = 0
	t.nodes = append(t.nodes[:0], node{timer: -1})
	if t.edges == nil {
		t.edges = map[uint64]int32{}
	}
	clear(t.edges)
}

func (t *tree) check() error {
	if len(t.nodes) > MaxPaths && !t.flat || t.steps > maxSteps {
		return errPaths
	}
	return nil
}

// maxSteps is reached only by paths that are both many and very long.
const maxSteps = 1000 * MaxPaths

var errPaths = fmt.Errorf("the spans nest in more than the limit of %d different ways, or in ways that add up to %d levels",
	MaxPaths, maxSteps)

// enter returns the node for a span directly inside the node from.
func (t *tree) enter(from int32, s *Span) int32 {
	if s.Kind == Wait || s.Kind == Scope || s.Kind == Attach && t.nodes[from].timer == s.Timer {
		return from
	}
	if t.flat {
		from = root
	}
	to := t.nodes[from].latest
	if t.nodes[to].timer != s.Timer {
		to = t.child(from, s.Timer)
		t.nodes[from].latest = to
	}
	return to
}

func (t *tree) child(from, timer int32) int32 {
	edge := uint64(from)<<32 | uint64(timer)
	to, ok := t.edges[edge]
	if ok {
		return to
	}
	ancestor := from
	if !t.used[timer] {
		ancestor = root
		t.used[timer] = true
	}
	for ; ancestor != root && t.nodes[ancestor].timer != timer; t.steps++ {
		ancestor = t.nodes[ancestor].parent
	}
	if ancestor != root && t.nodes[from].recursive {
		to = t.child(t.nodes[from].parent, timer)
	} else {
		to = int32(len(t.nodes))
		t.nodes = append(t.nodes, node{parent: from, timer: timer, recursive: ancestor != root})
	}
	t.edges[edge] = to
	return to
}

// sum sets the totals.
func (t *tree) sum() {
	for i := len(t.nodes) - 1; i > root; i-- {
		n := &t.nodes[i]
		n.total += n.self
		t.nodes[n.parent].total += n.total
	}
}

// flatten returns the nodes in preorder, with siblings in order of appearance.
func (t *tree) flatten(timers []snapshot.Key) []report.Node {
	children := make([][]int32, len(t.nodes))
	for i := int32(root + 1); int(i) < len(t.nodes); i++ {
		children[t.nodes[i].parent] = append(children[t.nodes[i].parent], i)
	}
	out := make([]report.Node, 0, len(t.nodes)-1)
	for depth, i := range snapshot.Preorder(root, func(i int32) []int32 { return children[i] }) {
		if n := &t.nodes[i]; i != root {
			timer := timers[n.timer]
			out = append(out, report.Node{
				Depth: depth - 1, Group: timer.Group, Name: timer.Name, Label: timer.Name,
				Count: n.count, Self: n.self, Total: n.total, Elapsed: n.elapsed, Wait: n.wait,
			})
		}
	}
	return out
}
