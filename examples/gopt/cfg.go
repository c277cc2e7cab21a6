package main

import (
	"golang.org/x/tools/go/ssa"

	"github.com/passtime/passtime/npm/pipeline"
)

// A cfg is the control-flow graph that is left of a function. Its slices, but
// for order, go by block index.
type cfg struct {
	order []*ssa.BasicBlock // reverse postorder
	rank  []int             // the place in order
	preds [][]*ssa.BasicBlock
}

var cfgAnalysis = pipeline.NewAnalysis("CFGAnalysis", func(_ *pipeline.Context, f *function) (*cfg, error) {
	g := &cfg{order: f.reversePostorder(), rank: make([]int, len(f.blocks)), preds: make([][]*ssa.BasicBlock, len(f.blocks))}
	for i, b := range g.order {
		g.rank[b.Index] = i
		for _, s := range f.successors(b) {
			g.preds[s.Index] = append(g.preds[s.Index], b)
		}
	}
	return g, nil
})

// A domTree holds each block's immediate dominator. Package ssa has one too,
// but not for a graph that has lost edges.
type domTree struct {
	*cfg
	parent []int // from rank to rank; a parent's is the lower
}

// domAnalysis uses the iterative method of Cooper, Harvey and Kennedy.
var domAnalysis = pipeline.NewAnalysis("DominatorTreeAnalysis", func(c *pipeline.Context, f *function) (*domTree, error) {
	g, err := cfgAnalysis.Get(c, f)
	if err != nil {
		return nil, err
	}
	const unknown = -1
	t := &domTree{g, make([]int, len(g.order))}
	for i := 1; i < len(t.parent); i++ {
		t.parent[i] = unknown
	}
	for changed := true; changed; {
		changed = false
		for i := 1; i < len(g.order); i++ {
			parent := unknown
			for _, pred := range g.preds[g.order[i].Index] {
				switch p := g.rank[pred.Index]; {
				case t.parent[p] == unknown:
				case parent == unknown:
					parent = p
				default:
					parent = t.commonAncestor(parent, p)
				}
			}
			changed = changed || t.parent[i] != parent
			t.parent[i] = parent
		}
	}
	return t, nil
})

func (t *domTree) commonAncestor(a, b int) int {
	for a != b {
		a, b = t.parent[max(a, b)], min(a, b)
	}
	return a
}

// dominates reports whether every path from the entry to b goes through a.
func (t *domTree) dominates(a, b *ssa.BasicBlock) bool {
	top, at := t.rank[a.Index], t.rank[b.Index]
	for at > top {
		at = t.parent[at]
	}
	return at == top
}

// valuesChanged is the result of a pass that edited n values and no edge.
func valuesChanged(n int) pipeline.Result {
	if n == 0 {
		return pipeline.Unchanged()
	}
	return pipeline.Changed(cfgAnalysis, domAnalysis, loopAnalysis)
}
