package main

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/passtime/passtime/npm/pipeline"
)

var redundantValues = newFact("cse", "NumRedundant", "redundant values")

// csePass replaces a value by an equal one that is computed on every path to it.
var csePass = pipeline.NewPass("CSEPass", func(c *pipeline.Context, f *function) (pipeline.Result, error) {
	t, err := domAnalysis.Get(c, f)
	if err != nil {
		return pipeline.Result{}, err
	}
	computed := make(map[expression][]ssa.Instruction)
	redundant := 0
	for _, b := range t.order {
		dominates := func(earlier ssa.Instruction) bool { return t.dominates(earlier.Block(), b) }
		for _, instr := range f.blocks[b.Index].instrs {
			e, ok := f.expression(instr)
			if !ok || f.replaced[instr.(ssa.Value)] != nil {
				continue
			}
			if i := slices.IndexFunc(computed[e], dominates); i >= 0 {
				f.replace(instr.(ssa.Value), computed[e][i].(ssa.Value))
				redundant++
			} else {
				computed[e] = append(computed[e], instr)
			}
		}
	}
	redundantValues.add(redundant)
	return valuesChanged(redundant), nil
})

// Instructions with equal expressions give equal values.
type expression struct {
	op    token.Token // an operator, or PERIOD for a field, or TYPE for a conversion
	x, y  operand
	field int
	typ   types.Type
}

// An operand is a value, or a constant however many times it is written.
type operand struct {
	value    ssa.Value
	constant constant.Value
	typ      types.Type
}

func (f *function) expression(instr ssa.Instruction) (expression, bool) {
	switch v := instr.(type) {
	case *ssa.BinOp:
		return expression{op: v.Op, x: f.operand(v.X), y: f.operand(v.Y)}, true
	case *ssa.UnOp:
		return expression{op: v.Op, x: f.operand(v.X)}, f.pure(v)
	case *ssa.Field:
		return expression{op: token.PERIOD, x: f.operand(v.X), field: v.Field}, true
	case *ssa.FieldAddr:
		return expression{op: token.PERIOD, x: f.operand(v.X), field: v.Field}, true
	case *ssa.Convert:
		return expression{op: token.TYPE, x: f.operand(v.X), typ: v.Type()}, f.pure(v)
	}
	return expression{}, false
}

func (f *function) operand(v ssa.Value) operand {
	if k := f.constant(v); k != nil {
		return operand{constant: k, typ: v.Type()}
	}
	return operand{value: f.value(v)}
}
