package main

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// An attribute is something that is true of every call of a function.
type attribute int

const (
	// writesNoMemory: it changes nothing that existed before the call.
	writesNoMemory attribute = iota
	// neverReturns: it panics, blocks or loops for ever.
	neverReturns
	attributeCount
)

// A rule says when a function has an attribute.
type rule struct {
	name string
	fact *fact
	// possible reports false if no assumption about callees could help.
	possible func(*function) bool
	// holds reports whether f has the attribute, given that those assumed do.
	holds func(f *function, assumed map[*function]bool) bool
}

var rules = [attributeCount]rule{
	writesNoMemory: {
		name:     "AANoWrite",
		fact:     newFact("attributor", "NumNoWrite", "functions that write no memory"),
		possible: (*function).writesNothingItself,
		holds:    (*function).callsOnly,
	},
	neverReturns: {
		name:     "AANoReturn",
		fact:     newFact("attributor", "NumNoReturn", "functions that never return"),
		possible: (*function).cannotRecover,
		holds:    (*function).reachesNoReturn,
	},
}

// writesNothingItself also requires every callee to be known.
func (f *function) writesNothingItself() bool {
	for instr := range f.instructions() {
		ok := true
		switch instr := instr.(type) {
		case *ssa.Store:
			ok = f.fresh(instr.Addr)
		case *ssa.MapUpdate:
			ok = f.fresh(instr.Map)
		case *ssa.Send, *ssa.Select, *ssa.Go:
			ok = false
		case *ssa.UnOp:
			ok = instr.Op != token.ARROW
		case ssa.CallInstruction:
			switch builtin(instr.Common()) {
			case "len", "cap", "min", "max", "real", "imag", "complex", "Add", "Slice", "SliceData", "String", "StringData":
			default:
				ok = f.callee(instr.Common()) != nil
			}
		}
		if !ok {
			return false
		}
	}
	return true
}

// fresh reports whether v points into memory that this call of f allocated.
func (f *function) fresh(v ssa.Value) bool {
	switch v := f.value(v).(type) {
	case *ssa.Alloc, *ssa.MakeSlice, *ssa.MakeMap:
		return true
	case *ssa.FieldAddr:
		return f.fresh(v.X)
	case *ssa.IndexAddr:
		return f.fresh(v.X)
	case *ssa.Slice:
		return f.fresh(v.X)
	}
	return false
}

func (f *function) callsOnly(allowed map[*function]bool) bool {
	for instr := range f.instructions() {
		if call, ok := instr.(ssa.CallInstruction); ok && builtin(call.Common()) == "" && !allowed[f.callee(call.Common())] {
			return false
		}
	}
	return true
}

// cannotRecover reports whether f defers nothing. A deferred call could turn
// any panic into a return.
func (f *function) cannotRecover() bool {
	for instr := range f.instructions() {
		// This is how f lets the body of a range-over-func loop defer for it.
		if call, ok := instr.(*ssa.Call); ok && builtin(&call.Call) == "ssa:deferstack" {
			return false
		}
	}
	return f.source.Recover == nil
}

// reachesNoReturn reports whether every path to a return statement calls one
// of stops.
func (f *function) reachesNoReturn(stops map[*function]bool) bool {
	seen := make([]bool, len(f.blocks))
	for todo := []*ssa.BasicBlock{f.source.Blocks[0]}; len(todo) > 0; todo = todo[1:] {
		i := todo[0].Index
		if seen[i] {
			continue
		}
		seen[i] = true
		b := f.blocks[i]
		if slices.ContainsFunc(b.instrs, f.callsOneOf(stops)) {
			continue
		}
		if n := len(b.instrs); n > 0 {
			if _, returns := b.instrs[n-1].(*ssa.Return); returns {
				return false
			}
		}
		todo = append(todo, b.succs...)
	}
	return true
}

// callsOneOf returns a test for a plain call, not go or defer, of one of set.
func (f *function) callsOneOf(set map[*function]bool) func(ssa.Instruction) bool {
	return func(instr ssa.Instruction) bool {
		call, ok := instr.(*ssa.Call)
		return ok && set[f.callee(&call.Call)]
	}
}
