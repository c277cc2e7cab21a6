package snapshot

import (
	"iter"
	"slices"
)

// Preorder yields each node of a tree with its depth, in the order that a tree is
// printed and stored. It does not recurse, since an input sets the depth.
func Preorder[N any](root N, children func(N) []N) iter.Seq2[int, N] {
	return func(yield func(int, N) bool) {
		for todo := [][]N{{root}}; len(todo) > 0; {
			depth := len(todo) - 1
			if len(todo[depth]) == 0 {
				todo = todo[:depth]
				continue
			}
			n := todo[depth][0]
			todo[depth] = todo[depth][1:]
			if !yield(depth, n) {
				return
			}
			todo = append(todo, children(n))
		}
	}
}

// A Node is a report.Node, with its quantities as one vector.
type Node struct {
	Row
	Depth int
}

// A Forest joins trees by path.
type Forest struct {
	root  Branch
	index map[branchKey]*Branch
}

// NewForest returns an empty one, with room for so many nodes.
func NewForest(nodes int) *Forest { return &Forest{index: make(map[branchKey]*Branch, nodes)} }

// A Branch is a node of a [Forest].
type Branch struct {
	Node
	Children []*Branch
}

type branchKey struct {
	parent *Branch
	timer  Key
}

// Add adds a tree, which is in preorder.
func (f *Forest) Add(tree iter.Seq[Node]) {
	path := []*Branch{&f.root}
	for n := range tree {
		n.Depth = max(0, min(n.Depth, len(path)-1))
		parent := path[n.Depth]
		key := branchKey{parent, n.Key}
		branch := f.index[key]
		if branch == nil {
			branch = &Branch{Node: n}
			f.index[key] = branch
			parent.Children = append(parent.Children, branch)
		} else {
			branch.Add(&n.Row)
		}
		path = append(path[:n.Depth+1], branch)
	}
}

// Sorted returns an empty root and then the nodes in preorder, with siblings in the given order.
func (f *Forest) Sorted(compare func(a, b *Branch) int) []*Branch {
	children := func(branch *Branch) []*Branch {
		slices.SortFunc(branch.Children, compare)
		return branch.Children
	}
	all := make([]*Branch, 0, len(f.index)+1)
	for _, branch := range Preorder(&f.root, children) {
		all = append(all, branch)
	}
	return all
}
