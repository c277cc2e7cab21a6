package main

import (
	"go/constant"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"
)

// pure reports whether instr's value depends on its operands alone, and
// computing it can neither panic nor have any other effect.
func (f *function) pure(instr ssa.Instruction) bool {
	switch v := instr.(type) {
	case *ssa.ChangeType, *ssa.ChangeInterface, *ssa.MakeInterface, *ssa.Field, *ssa.Extract:
		return true
	case *ssa.UnOp:
		return v.Op != token.MUL && v.Op != token.ARROW
	case *ssa.Convert:
		return is(v.Type(), types.IsNumeric) && is(v.X.Type(), types.IsNumeric)
	case *ssa.BinOp:
		y := f.constant(v.Y)
		switch v.Op {
		case token.QUO, token.REM:
			return is(v.Type(), types.IsFloat|types.IsComplex) || y != nil && constant.Sign(y) != 0
		case token.SHL, token.SHR:
			return is(v.Y.Type(), types.IsUnsigned) || y != nil && constant.Sign(y) >= 0
		case token.EQL, token.NEQ:
			// Comparing interfaces, or anything that may hold one, can panic.
			_, pointer := v.X.Type().Underlying().(*types.Pointer)
			return pointer || is(v.X.Type(), types.IsConstType) || isNil(v.X) || isNil(v.Y)
		}
		return true
	case *ssa.Call:
		if name := builtin(&v.Call); name == "len" || name == "cap" {
			// The length of a map or a channel is in memory.
			t := v.Call.Args[0].Type()
			_, slice := t.Underlying().(*types.Slice)
			return slice || is(t, types.IsString)
		}
	}
	return false
}

// constant returns the value of v if it is a known boolean, integer or string.
// Floats are left alone, since go/constant does not round as a machine does.
func (f *function) constant(v ssa.Value) constant.Value {
	c, ok := f.value(v).(*ssa.Const)
	switch {
	case !ok || c.Value == nil:
		return nil
	case is(c.Type(), types.IsInteger):
		return constant.ToInt(c.Value)
	case is(c.Type(), types.IsBoolean|types.IsString):
		return c.Value
	}
	return nil
}

// is reports whether t is a basic type with any of the given properties.
func is(t types.Type, info types.BasicInfo) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&info != 0
}

func isNil(v ssa.Value) bool {
	c, ok := v.(*ssa.Const)
	return ok && c.IsNil()
}

// builtin returns the name of the built-in function called, or "".
func builtin(call *ssa.CallCommon) string {
	if b, ok := call.Value.(*ssa.Builtin); ok {
		return b.Name()
	}
	return ""
}
