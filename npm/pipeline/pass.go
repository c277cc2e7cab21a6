package pipeline

import (
	"slices"

	"github.com/passtime/passtime/npm"
)

// A Unit is a piece of IR, usually a pointer. Units that are equal share their
// cached analyses. If it has a method Size() int, which should be quick, that gives
// each run its size, and the report tells how each pass grows.
type Unit interface {
	comparable
	// Name identifies the unit in reports and errors. It is called often, so it
	// should return a stored string. A function's name should be fully
	// qualified.
	Name() string
}

// A Pass inspects or changes units of type U. Under [Parallel] or [BottomUp],
// one Pass runs on several goroutines at once, each with a different unit.
type Pass[U Unit] interface {
	// Name is the name of the pass's row in a report.
	Name() string
	// Run does the work. Call it through [Run] or [RunPass], which also do the
	// timing and the invalidation.
	Run(c *Context, unit U) (Result, error)
}

// NewPass returns a pass that calls run.
func NewPass[U Unit](name string, run func(c *Context, unit U) (Result, error)) Pass[U] {
	return &funcPass[U]{name: name, run: run, reach: unitAndParts}
}

type funcPass[U Unit] struct {
	name  string
	run   func(*Context, U) (Result, error)
	reach reach
}

func (p *funcPass[U]) Name() string { return p.name }

func (p *funcPass[U]) Run(c *Context, unit U) (Result, error) {
	if p.run == nil {
		return Result{}, errNoFunc
	}
	return p.run(c, unit)
}

// A reach says which cached results are still to be invalidated when a pass
// returns. Sequences and adaptors have done some of that already, pass by pass.
// Doing it again would discard what their later passes computed.
type reach int

const (
	unitAndParts reach = iota
	unitOnly
	nothing
)

func reachOf[U Unit](p Pass[U]) reach {
	if p, ok := p.(*funcPass[U]); ok {
		return p.reach
	}
	return unitAndParts
}

// Sequence returns a pass that runs passes in order, until one fails or
// removes the unit. Its name is "PassManager", so it gets no row.
func Sequence[U Unit](passes ...Pass[U]) Pass[U] {
	return sequence("PassManager", slices.Clone(passes))
}

func sequence[U Unit](name string, passes []Pass[U]) Pass[U] {
	return &funcPass[U]{name: name, reach: nothing, run: func(c *Context, unit U) (Result, error) {
		all := Unchanged()
		for _, p := range passes {
			result, err := RunPass(c, p, unit)
			if err != nil {
				return Result{}, err
			}
			all = all.Merge(result)
			if all.removed {
				break
			}
		}
		return all, nil
	}}
}

// CountVisits returns the count-visits pass, which tells counter of each unit
// that it runs on. It changes nothing and preserves every analysis. Give each
// place in a pipeline a counter of its own.
func CountVisits[U Unit](counter *npm.VisitCounter) Pass[U] {
	return NewPass("CountVisitsPass", func(_ *Context, unit U) (Result, error) {
		if counter != nil {
			counter.Visit(unit.Name())
		}
		return Unchanged(), nil
	})
}
