package place

import (
	"maps"
	"math"
	"slices"

	"github.com/passtime/passtime/internal/record/stacks"
)

// A placer finds the timer that a call stack ran for, when it has no labels. It has two kinds of
// evidence. Scopes say which lines of a function lie inside a span, and so give the candidates.
// Where several timers share a scope, as the passes of a pass manager do, the functions that each
// one's CPU samples ran through tell them apart. Its size follows the code's, not the number of
// call stacks.
type placer struct {
	scopes map[*function][]*scope
	// seen has the samples of each node in and beneath a line, or with line 0 a whole function.
	seen map[frame]weights
}

// weights counts samples by node. The nil node is no timer.
type weights map[*stacks.Node]float64

// unknownNode stands for the samples whose timer is not known.
var unknownNode = &stacks.Node{Timer: new(stacks.Timer)}

func timerOf(n *stacks.Node) *stacks.Timer {
	if n == nil {
		return nil
	}
	return n.Timer
}

// A scope is the lines of a function between the start and the end of a run.
type scope struct {
	node     *stacks.Node
	from, to int
	// callers is the path to the function, or nil if the timer may have others.
	callers []frame
	// open says that it may go on past to: the run has not ended, or another may have ended later.
	open bool
}

func newPlacer() placer { return placer{map[*function][]*scope{}, map[frame]weights{}} }

// addExtent notes the call stacks at the start of a run and, if it has ended, at its end.
func (p *placer) addExtent(n *stacks.Node, start, end CallStack, typical bool) {
	from := start.program()
	to := end.program()
	if len(from) == 0 {
		return
	}
	// Until it ends, the run is taken to lie in the function that started it.
	last := len(from) - 1
	provisional := scope{node: n, from: from[last].line, callers: from[:last], open: true}
	if len(to) == 0 {
		p.scopes[from[last].function] = append(p.scopes[from[last].function], &provisional)
		return
	}
	f := from[last].function
	if at := slices.IndexFunc(p.scopes[f], func(s *scope) bool {
		return s.node == n && s.to == 0 && s.from == provisional.from && slices.Equal(s.callers, provisional.callers)
	}); at >= 0 {
		p.scopes[f] = slices.Delete(p.scopes[f], at, at+1)
	}
	// It lies in the innermost call that both stacks share.
	owner := 0
	for owner < min(last, len(to)-1) && from[owner] == to[owner] && from[owner+1].function == to[owner+1].function {
		owner++
	}
	if from[owner].function != to[owner].function {
		return
	}
	s := &scope{node: n, from: from[owner].line, to: to[owner].line, callers: from[:owner:owner]}
	s.open = typical || s.to <= s.from // as in a loop that ends one run where it starts the next
	if typical {
		s.callers = nil
	}
	f = from[owner].function
	if !slices.ContainsFunc(p.scopes[f], func(o *scope) bool {
		return o.node == n && o.from == s.from && o.to == s.to && o.open == s.open && slices.Equal(o.callers, s.callers)
	}) {
		p.scopes[f] = append(p.scopes[f], s)
	}
}

// reachedBy reports whether the callers of a frame may be the scope's. They may be cut short.
func (s *scope) reachedBy(callers []frame) bool {
	return s.callers == nil || len(callers) <= len(s.callers) && slices.Equal(callers, s.callers[len(s.callers)-len(callers):])
}

func (s *scope) holds(line int) bool { return s.from <= line && line <= s.to }

// innermost returns the index of the innermost frame that is surely in a scope, or -1, and those
// scopes. maybe has the ones that a frame from there inwards may be in.
func (p *placer) innermost(frames []frame) (at int, sure, maybe []*scope) {
	for at = len(frames) - 1; at >= 0; at-- {
		f := frames[at]
		var later []*scope
		for _, s := range p.scopes[f.function] {
			switch {
			case f.line < s.from || !s.reachedBy(frames[:at]):
			case !s.holds(f.line):
				if s.open {
					later = append(later, s)
				}
			case len(sure) == 0 || s.from == sure[0].from:
				sure = append(sure, s)
			case s.from > sure[0].from: // it is nested in those
				sure = append(sure[:0], s)
			}
		}
		for _, s := range later {
			if len(sure) == 0 || s.from >= sure[0].from {
				maybe = append(maybe, s)
			}
		}
		if len(sure) > 0 {
			break
		}
	}
	return at, sure, maybe
}

// enclosing returns the node whose scope a call stack is in, or nil unless there is just one.
func (p *placer) enclosing(stack CallStack) *stacks.Node {
	_, sure, maybe := p.innermost(stack.program())
	isRival := func(s *scope) bool { return s.node.Timer != sure[0].node.Timer }
	if len(sure) == 0 || slices.ContainsFunc(slices.Concat(sure, maybe), isRival) {
		return nil
	}
	return sure[0].node
}

// scopeOf returns the index of the innermost frame that is in a scope of n's timer, or -1.
func (p *placer) scopeOf(n *stacks.Node, frames []frame) int {
	for at, f := range slices.Backward(frames) {
		if slices.ContainsFunc(p.scopes[f.function], func(s *scope) bool {
			return s.node.Timer == timerOf(n) && (s.holds(f.line) || s.open && f.line >= s.from)
		}) {
			return at
		}
	}
	return -1
}

// within returns the part of a sample's call stack from the function that holds its span inwards.
func (p *placer) within(n *stacks.Node, stack CallStack) CallStack {
	return CallStack{frames: stack.frames[max(0, p.scopeOf(n, stack.frames)):]}
}

// learn notes a CPU sample of a node.
func (p *placer) learn(n *stacks.Node, stack CallStack) {
	frames := stack.program()
	frames = frames[p.scopeOf(n, frames)+1:]
	counted := map[frame]bool{} // recursion counts once
	for _, f := range frames {
		for _, site := range [...]frame{f, {function: f.function}} {
			if p.seen[site] == nil {
				p.seen[site] = weights{}
			}
			if !counted[site] {
				p.seen[site][n]++
			}
			counted[site] = true
		}
	}
}

// age halves the weights, so that they follow what a server does now, and forgets the least.
func (p *placer) age() {
	const least = 1.0 / 16 // of a sample
	maps.DeleteFunc(p.seen, func(_ frame, nodes weights) bool {
		for n := range nodes {
			nodes[n] /= 2
			if nodes[n] < least {
				delete(nodes, n)
			}
		}
		return len(nodes) == 0
	})
}

// candidates are the timers that a call stack may have run for.
type candidates struct {
	timers map[*stacks.Timer]bool // nil admits all
	nodes  weights                // of those timers, where they were last seen
}

// place returns the nodes of the one timer that a call stack ran for, or nil if that is not certain.
func (p *placer) place(stack CallStack) weights {
	frames := stack.program()
	at, sure, maybe := p.innermost(frames)
	var c candidates
	if at >= 0 {
		// A sample here that was outside its own timer's scopes shows one that was not taken.
		c = candidates{map[*stacks.Timer]bool{}, weights{}}
		maps.Copy(c.nodes, p.seen[frames[at]])
		for _, s := range slices.Concat(sure, maybe) {
			c.nodes[s.node]++
		}
		for n := range c.nodes {
			c.timers[timerOf(n)] = true
		}
	}
	for _, f := range frames[at+1:] {
		if len(c.timers) == 1 {
			break
		}
		inFunction := p.seen[frame{function: f.function}]
		if !c.seenAt(inFunction) && c.timers != nil {
			return nil // it may be the own code of one that had no samples
		}
		c.narrow(inFunction)
		c.narrow(p.seen[f])
	}
	if len(c.timers) != 1 || c.timers[unknownNode.Timer] {
		return nil
	}
	// Outside all known scopes, a span that had no samples may still be the one.
	isRival := func(s *scope) bool { return !c.timers[s.node.Timer] }
	if at < 0 && slices.ContainsFunc(maybe, isRival) && len(p.seen[frame{function: frames[len(frames)-1].function}]) == 0 {
		return nil
	}
	return c.nodes
}

// seenAt reports whether any candidate was seen at a site.
func (c *candidates) seenAt(site weights) bool {
	for n := range site {
		if c.timers[timerOf(n)] {
			return true
		}
	}
	return false
}

// narrow keeps the candidates that were seen at a site, unless the absence of the others may well be chance.
func (c *candidates) narrow(site weights) {
	kept := candidates{map[*stacks.Timer]bool{}, weights{}}
	var samples float64
	for n, weight := range site {
		if c.timers == nil || c.timers[timerOf(n)] {
			kept.timers[timerOf(n)] = true
			kept.nodes[n] = weight
			samples += weight
		}
	}
	if samples == 0 {
		return
	}
	var all, absent float64
	for n, weight := range c.nodes {
		all += weight
		if !kept.timers[timerOf(n)] {
			absent += weight
		}
	}
	// If they shared this code, this part of its bytes would be theirs, times the odds of no sample showing it.
	const mostAtRisk = 0.05
	if part := absent / max(all, 1); part*math.Pow(1-part, samples) <= mostAtRisk {
		*c = kept
	}
}
