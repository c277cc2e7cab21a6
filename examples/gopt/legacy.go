package main

import (
	"github.com/passtime/passtime/legacy"
	"github.com/passtime/passtime/npm/pipeline"
)

type sizedUnit interface {
	pipeline.Unit
	Size() int
}

// An instance is one occurrence of a pass in a legacy pipeline. It has a timer
// of its own, which all the workers share.
type instance[U sizedUnit] struct {
	argument string
	pipeline.Pass[U]
}

func (i *instance[U]) Argument() string { return i.argument }

func (i *instance[U]) Run(c *pipeline.Context, unit U) (pipeline.Result, error) {
	defer legacy.Timer(i).Start().Detail(unit.Name()).Size(unit.Size()).End()
	return i.Pass.Run(c, unit)
}

// schedule runs a plain list of instances the way a legacy pass manager does:
// neighbours that work on functions go over each function together, and so do
// neighbours that work on loops.
func schedule(list []legacy.Pass) pipeline.Pass[*module] {
	var (
		modules   []pipeline.Pass[*module]
		functions []pipeline.Pass[*function]
		loops     []pipeline.Pass[*loop]
	)
	closeLoops := func() {
		if len(loops) > 0 {
			functions, loops = append(functions, eachLoop(pipeline.Sequence(loops...))), nil
		}
	}
	closeFunctions := func() {
		closeLoops()
		if len(functions) > 0 {
			modules, functions = append(modules, eachFunction(pipeline.Sequence(functions...))), nil
		}
	}
	for _, pass := range list {
		switch pass := pass.(type) {
		case *instance[*module]:
			closeFunctions()
			modules = append(modules, pass)
		case *instance[*function]:
			closeLoops()
			functions = append(functions, pass)
		case *instance[*loop]:
			loops = append(loops, pass)
		}
	}
	closeFunctions()
	return pipeline.Sequence(modules...)
}
