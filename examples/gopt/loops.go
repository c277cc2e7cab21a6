package main

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"golang.org/x/tools/go/ssa"

	"github.com/passtime/passtime/npm/pipeline"
)

// A loop is a natural loop: a header, and the blocks under it that lead back.
type loop struct {
	function *function
	name     string
	blocks   []*ssa.BasicBlock // in reverse postorder, so the header is first
	contains map[*ssa.BasicBlock]bool
}

func (l *loop) Name() string { return l.name }

func (l *loop) Size() (instructions int) {
	for _, b := range l.blocks {
		instructions += len(b.Instrs)
	}
	return instructions
}

// loopAnalysis lists a function's loops, inner ones first.
var loopAnalysis = pipeline.NewAnalysis("LoopAnalysis", func(c *pipeline.Context, f *function) ([]*loop, error) {
	t, err := domAnalysis.Get(c, f)
	if err != nil {
		return nil, err
	}
	var loops []*loop
	for _, header := range slices.Backward(t.order) {
		var todo []*ssa.BasicBlock
		for _, pred := range t.preds[header.Index] {
			if t.dominates(header, pred) {
				todo = append(todo, pred)
			}
		}
		if len(todo) == 0 {
			continue
		}
		contains := map[*ssa.BasicBlock]bool{header: true}
		for ; len(todo) > 0; todo = todo[1:] {
			if b := todo[0]; !contains[b] {
				contains[b] = true
				todo = append(todo, t.preds[b.Index]...)
			}
		}
		blocks := slices.SortedFunc(maps.Keys(contains), func(a, b *ssa.BasicBlock) int {
			return cmp.Compare(t.rank[a.Index], t.rank[b.Index])
		})
		loops = append(loops, &loop{f, f.name + ", loop at block " + strconv.Itoa(header.Index), blocks, contains})
	}
	return loops, nil
})

var invariantValues = newFact("invariants", "NumInvariant", "loop-invariant values")

// invariantsPass finds the values that could be computed once, before the loop.
var invariantsPass = pipeline.NewPass("LoopInvariantsPass", func(_ *pipeline.Context, l *loop) (pipeline.Result, error) {
	f := l.function
	invariant := make(map[ssa.Value]bool)
	varies := func(v ssa.Value) bool {
		def, ok := v.(ssa.Instruction)
		return ok && l.contains[def.Block()] && !invariant[v]
	}
	var operands []ssa.Value
	found := 0
	for _, b := range l.blocks {
		for _, instr := range f.blocks[b.Index].instrs {
			v, ok := instr.(ssa.Value)
			if !ok || f.replaced[v] != nil || !f.pure(instr) {
				continue
			}
			operands = f.operands(instr, operands)
			if slices.ContainsFunc(operands, varies) {
				continue
			}
			invariant[v] = true
			// An inner loop, or an earlier run, may have counted it.
			if !f.invariant[v] {
				set(&f.invariant, v, true)
				found++
			}
		}
	}
	invariantValues.add(found)
	return pipeline.Unchanged(), nil
})
