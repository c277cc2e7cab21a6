package stacks

import (
	"cmp"
	"math"
	"sync"

	"github.com/puzpuzpuz/xsync/v3"
)

// A Node is a place that time is tallied at. It is immutable, and shared by all
// stacks. A node's ID is above its parent's.
type Node struct {
	ID     uint32
	Kind   NodeKind
	Parent *Node // for Path nodes other than the root
	Timer  *Timer
	// Numbered is set for the runs that have rows of their own.
	Numbered bool
	// Repeat is set if an ancestor has the same Timer and Numbered, and Nested
	// if one has the same Timer.
	Repeat, Nested bool
}

// Group returns the group of the node's timer, or "" for the root.
func (n *Node) Group() string {
	if n.Timer == nil {
		return ""
	}
	return n.Timer.info.Group
}

// A NodeKind says what a node's tally means.
type NodeKind uint8

// The kinds of node.
const (
	// Path is a node of the call tree.
	Path NodeKind = iota
	// Overflow collects a timer's spans whose path did not fit in the tree.
	Overflow
	// Total collects the timeline's spans of one name.
	Total
)

// An edge is a parent's ID and a timer's key. These pseudo-parents extend it to
// the nodes outside the tree.
const (
	underOverflow = math.MaxUint32 - iota
	underOverflowRepeat
	underTotal
	underNodeID // with a node's ID in place of a key
)

func edge(parent, key uint32) uint64 { return uint64(parent)<<32 | uint64(key) }

func (t *Timer) keyFor(numbered bool) uint32 {
	if numbered {
		return uint32(t.key | 1)
	}
	return uint32(t.key)
}

// kindOfRun is 1 for numbered runs, and otherwise 0.
func (n *Node) kindOfRun() uint32 { return n.Timer.keyFor(n.Numbered) & 1 }

type tree struct {
	root *Node
	// rootCell is every root frame's. Nothing is tallied in it, and no edge leads to it.
	rootCell *cell
	edges    *xsync.MapOf[uint64, *Node]

	mu    sync.Mutex
	nodes []*Node // by ID; only appended to
	paths int     // how many count towards the limit
}

func (tr *tree) init() {
	tr.root = &Node{}
	tr.rootCell = newCell(0, tr.root)
	tr.nodes = []*Node{tr.root}
	tr.edges = xsync.NewMapOf[uint64, *Node]()
}

// child returns the node for t started under parent, or nil past the limit.
//
// A timer that is already on the path goes under the last timer that was new to
// it. That bounds the tree under any recursion, and keeps the set of timers
// above each node exact, which is all that a row's Total depends on.
func (tr *tree) child(parent *Node, t *Timer, numbered bool, limit int) *Node {
	if n, ok := tr.edges.Load(edge(parent.ID, t.keyFor(numbered))); ok {
		return n
	}
	repeat, nested := parent.within(t, numbered)
	if repeat && parent.Repeat {
		parent = parent.Parent
	}
	return tr.intern(parent.ID, Node{Parent: parent, Timer: t, Numbered: numbered, Repeat: repeat, Nested: nested}, limit)
}

// within reports what Repeat and Nested would be for a child of n.
func (n *Node) within(t *Timer, numbered bool) (repeat, nested bool) {
	for ; n != nil; n = n.Parent {
		if n.Timer == t {
			nested = true
			if n.Numbered == numbered {
				return true, true
			}
		}
	}
	return false, nested
}

func (tr *tree) intern(under uint32, n Node, limit int) *Node {
	key := edge(under, n.Timer.keyFor(n.Numbered))
	if old, ok := tr.edges.Load(key); ok {
		return old
	}
	tr.mu.Lock()
	defer tr.mu.Unlock()
	if old, ok := tr.edges.Load(key); ok {
		return old
	}
	if n.Kind == Path {
		if tr.paths >= limit {
			return nil
		}
		tr.paths++
	}
	n.ID = uint32(len(tr.nodes))
	node := new(n)
	tr.nodes = append(tr.nodes, node)
	tr.edges.Store(key, node)
	return node
}

func (tr *tree) all() []*Node {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	return tr.nodes[:len(tr.nodes):len(tr.nodes)]
}

// Child returns the node of t beneath parent, or at the top of the tree if that is nil, whatever the limit.
func (r *Recorder) Child(parent *Node, t *Timer) *Node {
	return r.tree.child(cmp.Or(parent, r.tree.root), t, false, math.MaxInt)
}

// Node returns the node with an ID, or nil if that is the root's or none's.
func (r *Recorder) Node(id uint32) *Node {
	if nodes := r.tree.all(); id > 0 && uint64(id) < uint64(len(nodes)) {
		return nodes[id]
	}
	return nil
}
