package main

import (
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/passtime/passtime"
	"github.com/passtime/passtime/npm/pipeline"
)

// livenessAnalysis gives, by block index, the values that are still needed when
// control leaves the block. It walks back from each use to the definition.
var livenessAnalysis = pipeline.NewAnalysis("LivenessAnalysis", func(c *pipeline.Context, f *function) ([][]ssa.Value, error) {
	g, err := cfgAnalysis.Get(c, f)
	if err != nil {
		return nil, err
	}
	// leaves holds, for each value, blocks that it is known to outlive.
	leaves := make(map[ssa.Value][]*ssa.BasicBlock)
	var operands []ssa.Value
	for instr := range f.instructions() {
		if phi, ok := instr.(*ssa.Phi); ok {
			for v, pred := range f.incoming(phi) {
				if definedIn(v) != nil {
					leaves[v] = append(leaves[v], pred)
				}
			}
			continue
		}
		operands = f.operands(instr, operands)
		for _, v := range operands {
			if def := definedIn(v); def != nil && def != instr.Block() {
				leaves[v] = append(leaves[v], g.preds[instr.Block().Index]...)
			}
		}
	}
	liveOut := make([][]ssa.Value, len(f.blocks))
	for v, todo := range leaves {
		for def := definedIn(v); len(todo) > 0; todo = todo[1:] {
			b := todo[0]
			if out := liveOut[b.Index]; len(out) > 0 && out[len(out)-1] == v {
				continue
			}
			liveOut[b.Index] = append(liveOut[b.Index], v)
			if b != def {
				todo = append(todo, g.preds[b.Index]...)
			}
		}
	}
	return liveOut, nil
})

// definedIn returns the block that gives v its value, or nil for a constant, a
// global or a function, which need no register.
func definedIn(v ssa.Value) *ssa.BasicBlock {
	switch v := v.(type) {
	case *ssa.Parameter, *ssa.FreeVar:
		return v.Parent().Blocks[0]
	case ssa.Instruction:
		return v.Block()
	}
	return nil
}

var maxLive = passtime.NewMaximum("liveness", "MaxLive", "Max number of values live at once")

// pressurePass finds how many registers a function would need to spill nothing.
var pressurePass = pipeline.NewPass("RegisterPressurePass", func(c *pipeline.Context, f *function) (pipeline.Result, error) {
	liveOut, err := livenessAnalysis.Get(c, f)
	if err != nil {
		return pipeline.Result{}, err
	}
	f.pressure = 0
	var operands []ssa.Value
	for i, b := range f.blocks {
		live := make(map[ssa.Value]bool, len(liveOut[i]))
		for _, v := range liveOut[i] {
			live[v] = true
		}
		f.pressure = max(f.pressure, len(live))
		for _, instr := range slices.Backward(b.instrs) {
			if _, ok := instr.(*ssa.Phi); ok {
				break // its operands are live in the predecessors
			}
			if v, ok := instr.(ssa.Value); ok {
				delete(live, v)
			}
			operands = f.operands(instr, operands)
			for _, v := range operands {
				if definedIn(v) != nil {
					live[v] = true
				}
			}
			f.pressure = max(f.pressure, len(live))
		}
	}
	maxLive.Observe(int64(f.pressure))
	return pipeline.Unchanged(), nil
})
