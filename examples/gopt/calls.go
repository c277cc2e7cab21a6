package main

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/passtime/passtime/npm/pipeline"
)

// calleesAnalysis lists the functions that one is known to call, each once.
var calleesAnalysis = pipeline.NewAnalysis("CalleesAnalysis", func(_ *pipeline.Context, f *function) ([]*function, error) {
	var callees []*function
	seen := make(map[*function]bool)
	for instr := range f.instructions() {
		if call, ok := instr.(ssa.CallInstruction); ok {
			if callee := f.callee(call.Common()); callee != nil && !seen[callee] {
				seen[callee] = true
				callees = append(callees, callee)
			}
		}
	}
	return callees, nil
})

// callGraphAnalysis maps each function to its known callers.
var callGraphAnalysis = pipeline.NewAnalysis("CallGraphAnalysis", func(c *pipeline.Context, m *module) (map[*function][]*function, error) {
	callers := make(map[*function][]*function)
	for _, f := range m.functions {
		callees, err := calleesAnalysis.Get(c, f)
		if err != nil {
			return nil, err
		}
		for _, callee := range callees {
			callers[callee] = append(callers[callee], f)
		}
	}
	return callers, nil
})

var devirtualized = newFact("devirt", "NumResolved", "interface calls resolved")

// devirtPass adds edges to the call graph, which is what makes cgscc revisit.
var devirtPass = pipeline.NewPass("DevirtPass", func(_ *pipeline.Context, f *function) (pipeline.Result, error) {
	resolved := 0
	for instr := range f.instructions() {
		site, ok := instr.(ssa.CallInstruction)
		if !ok {
			continue
		}
		if call := site.Common(); call.IsInvoke() && f.resolved[call] == nil {
			if target := f.target(call); target != nil {
				set(&f.resolved, call, target)
				resolved++
			}
		}
	}
	devirtualized.add(resolved)
	return valuesChanged(resolved), nil
})

// target returns the one method that an interface call can reach, or nil.
func (f *function) target(call *ssa.CallCommon) *function {
	t := f.dynamicType(call.Value)
	if t == nil {
		return nil
	}
	object, _, _ := types.LookupFieldOrMethod(t, false, call.Method.Pkg(), call.Method.Name())
	method, ok := object.(*types.Func)
	if !ok {
		return nil
	}
	// A method promoted from an embedded interface has no entry.
	return f.module.byObject[method.Origin()]
}

// dynamicType returns the type in the interface value v, if f made v from
// values of that one type on every path.
func (f *function) dynamicType(v ssa.Value) (only types.Type) {
	seen := make(map[*ssa.Phi]bool)
	for todo := []ssa.Value{v}; len(todo) > 0; todo = todo[1:] {
		switch v := f.value(todo[0]).(type) {
		case *ssa.MakeInterface:
			// A type parameter counts as an interface: it could be anything.
			t := v.X.Type()
			if types.IsInterface(t) || only != nil && !types.Identical(t, only) {
				return nil
			}
			only = t
		case *ssa.ChangeInterface:
			todo = append(todo, v.X)
		case *ssa.ChangeType:
			todo = append(todo, v.X)
		case *ssa.Phi:
			if !seen[v] {
				seen[v] = true
				todo = append(todo, f.operands(v, nil)...)
			}
		default:
			return nil
		}
	}
	return only
}
