package main

import (
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/passtime/passtime/npm/pipeline"
)

var deadValues = newFact("dce", "NumDead", "dead values")

// dcePass keeps what has an effect and what that needs, so it also removes
// values that only feed each other around a loop.
var dcePass = pipeline.NewPass("DCEPass", func(_ *pipeline.Context, f *function) (pipeline.Result, error) {
	dead := make(map[ssa.Instruction]bool)
	var needed []ssa.Instruction
	for instr := range f.instructions() {
		if f.removable(instr) {
			dead[instr] = true
		} else {
			needed = append(needed, instr)
		}
	}
	var operands []ssa.Value
	for i := 0; i < len(needed) && len(dead) > 0; i++ {
		operands = f.operands(needed[i], operands)
		for _, v := range operands {
			if def, ok := v.(ssa.Instruction); ok && dead[def] {
				delete(dead, def)
				needed = append(needed, def)
			}
		}
	}
	isDead := func(instr ssa.Instruction) bool { return dead[instr] }
	for i, b := range f.blocks {
		if slices.ContainsFunc(b.instrs, isDead) {
			f.blocks[i].instrs = slices.DeleteFunc(slices.Clone(b.instrs), isDead)
		}
	}
	deadValues.add(len(dead))
	return valuesChanged(len(dead)), nil
})

func (f *function) removable(instr ssa.Instruction) bool {
	switch instr := instr.(type) {
	case *ssa.Phi, *ssa.Alloc, *ssa.MakeClosure:
		return true
	case ssa.Value:
		// What replaced it has been computed, so it cannot be the first to panic.
		if f.replaced[instr] != nil {
			return true
		}
	}
	return f.pure(instr)
}

var trivialPhis = newFact("cleanup", "NumPhis", "phis with one value")

// cleanupPass is a pass that runs a pass: its own time stops while dce runs.
var cleanupPass = pipeline.NewPass("CleanupPass", func(c *pipeline.Context, f *function) (pipeline.Result, error) {
	phis := 0
	for instr := range f.instructions() {
		if phi, ok := instr.(*ssa.Phi); ok && f.replaced[phi] == nil {
			if v := f.onlyValue(phi); v != nil {
				f.replace(phi, v)
				phis++
			}
		}
	}
	trivialPhis.add(phis)
	result, err := pipeline.RunPass(c, dcePass, f)
	return result.Merge(valuesChanged(phis)), err
})

// onlyValue returns the one value, other than itself, that phi can take.
func (f *function) onlyValue(phi *ssa.Phi) (only ssa.Value) {
	for v := range f.incoming(phi) {
		if v == phi {
			continue
		}
		if only != nil && v != only {
			return nil
		}
		only = v
	}
	return only
}
