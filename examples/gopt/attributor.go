package main

import (
	"context"
	"slices"

	"github.com/passtime/passtime"
	"github.com/passtime/passtime/npm/pipeline"
)

var (
	attributorUpdates = passtime.NewCounter("attributor", "NumUpdates", "Number of times an assumption was checked")
	deadEnds          = newFact("attributor", "NumDeadEnds", "blocks cut short by a call that never returns")
)

// attributorPass infers attributes over the whole call graph. It is one row in
// the report. Its phases are Trace scopes, which only the timeline shows.
var attributorPass = pipeline.NewPass("AttributorPass", func(c *pipeline.Context, m *module) (pipeline.Result, error) {
	callers, err := callGraphAnalysis.Get(c, m)
	if err != nil {
		return pipeline.Result{}, err
	}
	a := attributor{module: m, callers: callers}
	return a.run(c)
})

// An attributor starts by assuming every attribute of every function, and
// withdraws assumptions until the rest support each other. Unlike a proof from
// the leaves upwards, that also settles recursive functions.
type attributor struct {
	module  *module
	callers map[*function][]*function
	assumed [attributeCount]map[*function]bool
}

// A claim is one attribute of one function.
type claim struct {
	attribute attribute
	function  *function
}

func (a *attributor) run(ctx context.Context) (pipeline.Result, error) {
	defer passtime.Trace("Attributor::run").End()
	if err := a.runTillFixpoint(ctx, a.initialize()); err != nil {
		return pipeline.Result{}, err
	}
	a.manifestAttributes()
	return a.cleanupIR(), nil
}

// initialize assumes whatever a function's own instructions do not rule out.
func (a *attributor) initialize() (claims []claim) {
	for attr, rule := range rules {
		a.assumed[attr] = make(map[*function]bool)
		scope := rule.name + "::initialize"
		for _, f := range a.module.functions {
			span := passtime.Trace(scope).Detail(f.name)
			if rule.possible(f) {
				a.assumed[attr][f] = true
				claims = append(claims, claim{attribute(attr), f})
			}
			span.End()
		}
	}
	return claims
}

// runTillFixpoint ends because a claim, once withdrawn, never comes back.
func (a *attributor) runTillFixpoint(ctx context.Context, todo []claim) error {
	defer passtime.Trace("Attributor::runTillFixpoint").End()
	var scopes [attributeCount]string
	for attr, rule := range rules {
		scopes[attr] = rule.name + "::updateAA"
	}
	queued := make(map[claim]bool, len(todo))
	for _, c := range todo {
		queued[c] = true
	}
	for ; len(todo) > 0 && ctx.Err() == nil; todo = todo[1:] {
		c, assumed := todo[0], a.assumed[todo[0].attribute]
		delete(queued, c)
		span := passtime.Trace(scopes[c.attribute]).Detail(c.function.name)
		holds := rules[c.attribute].holds(c.function, assumed)
		span.End()
		attributorUpdates.Add(1)
		if holds {
			continue
		}
		delete(assumed, c.function)
		for _, caller := range a.callers[c.function] {
			if next := (claim{c.attribute, caller}); assumed[caller] && !queued[next] {
				queued[next] = true
				todo = append(todo, next)
			}
		}
	}
	return ctx.Err()
}

func (a *attributor) manifestAttributes() {
	defer passtime.Trace("Attributor::manifestAttributes").End()
	for attr, assumed := range a.assumed {
		for f := range assumed {
			if !f.attributes[attr] {
				f.attributes[attr] = true
				rules[attr].fact.add(1)
			}
		}
	}
}

// cleanupIR deletes what follows a call that never returns.
func (a *attributor) cleanupIR() pipeline.Result {
	defer passtime.Trace("Attributor::cleanupIR").End()
	result := pipeline.Unchanged()
	for _, f := range a.module.functions {
		cuts := 0
		for i, b := range f.blocks {
			end := 1 + slices.IndexFunc(b.instrs, f.callsOneOf(a.assumed[neverReturns]))
			if end > 0 && (end < len(b.instrs) || len(b.succs) > 0) {
				f.blocks[i] = block{instrs: b.instrs[:end]}
				cuts++
			}
		}
		if cuts > 0 {
			f.deleteUnreachable()
			deadEnds.add(cuts)
			result = pipeline.Changed()
		}
	}
	return result
}
