package main

import (
	"go/constant"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/passtime/passtime/npm/pipeline"
)

var (
	constantValues    = newFact("constprop", "NumConstants", "constant values")
	foldableBranches  = newFact("constprop", "NumBranches", "foldable branches")
	unreachableBlocks = newFact("constprop", "NumBlocks", "blocks unreachable after folding")
)

// constPropPass makes one sweep. The blocks that it deletes at the end may
// leave a phi with one value, which is work for another run.
var constPropPass = pipeline.NewPass("ConstPropPass", func(c *pipeline.Context, f *function) (pipeline.Result, error) {
	g, err := cfgAnalysis.Get(c, f)
	if err != nil {
		return pipeline.Result{}, err
	}
	values, branches := 0, 0
	for _, b := range g.order {
		for i, instr := range f.blocks[b.Index].instrs {
			switch instr := instr.(type) {
			case *ssa.If:
				if cond := f.constant(instr.Cond); cond != nil {
					taken := b.Succs[1:]
					if constant.BoolVal(cond) {
						taken = b.Succs[:1]
					}
					f.blocks[b.Index] = block{f.blocks[b.Index].instrs[:i], taken}
					branches++
				}
			case ssa.Value:
				if f.replaced[instr] != nil {
					continue
				}
				if k := f.fold(instr); k != nil && fits(k, instr.Type(), f.module.sizes) {
					f.replace(instr, ssa.NewConst(k, instr.Type()))
					values++
				}
			}
		}
	}
	constantValues.add(values)
	if branches == 0 {
		return valuesChanged(values), nil
	}
	foldableBranches.add(branches)
	unreachableBlocks.add(f.deleteUnreachable())
	return pipeline.Changed(), nil
})

// fold returns the exact value of v, without overflow, or nil if it is unknown.
func (f *function) fold(v ssa.Value) constant.Value {
	switch v := v.(type) {
	case *ssa.Phi:
		var only constant.Value
		for in := range f.incoming(v) {
			if in == v {
				continue
			}
			k := f.constant(in)
			if k == nil || only != nil && constant.Compare(k, token.NEQ, only) {
				return nil
			}
			only = k
		}
		return only
	case *ssa.ChangeType:
		return f.constant(v.X)
	case *ssa.Convert:
		return f.constant(v.X)
	case *ssa.UnOp:
		if x := f.constant(v.X); x != nil && (v.Op == token.NOT || v.Op == token.SUB || v.Op == token.XOR) {
			return constant.UnaryOp(v.Op, x, 0)
		}
	case *ssa.BinOp:
		if x, y := f.constant(v.X), f.constant(v.Y); x != nil && y != nil {
			return foldBinary(x, v.Op, y)
		}
	}
	return nil
}

func foldBinary(x constant.Value, op token.Token, y constant.Value) constant.Value {
	switch op {
	case token.EQL, token.NEQ, token.LSS, token.LEQ, token.GTR, token.GEQ:
		return constant.MakeBool(constant.Compare(x, op, y))
	}
	if x.Kind() != constant.Int {
		return nil // a chain of s += s would need memory without bound
	}
	switch op {
	case token.SHL, token.SHR:
		if n, exact := constant.Uint64Val(y); exact && n <= 64 {
			return constant.Shift(x, op, uint(n))
		}
		return nil
	case token.QUO, token.REM:
		if constant.Sign(y) == 0 {
			return nil
		}
		if op == token.QUO {
			op = token.QUO_ASSIGN // how go/constant spells integer division
		}
	}
	return constant.BinaryOp(x, op, y)
}

// fits reports whether k is a value of type t. A result that would wrap around
// is not.
func fits(k constant.Value, t types.Type, sizes types.Sizes) bool {
	switch k.Kind() {
	case constant.Bool:
		return is(t, types.IsBoolean)
	case constant.String:
		return is(t, types.IsString)
	}
	if k.Kind() != constant.Int || !is(t, types.IsInteger) || is(t, types.IsUntyped) {
		return false
	}
	bits := 8 * int(sizes.Sizeof(t))
	if is(t, types.IsUnsigned) {
		return constant.Sign(k) >= 0 && constant.BitLen(k) <= bits
	}
	if constant.Sign(k) < 0 {
		k = constant.UnaryOp(token.XOR, k, 0)
	}
	return constant.BitLen(k) < bits
}
