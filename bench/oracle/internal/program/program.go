// Package program describes the oracle's made-up programs, generates them and makes them smaller.
package program

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"
)

// A Program runs its steps in turn on the main goroutine.
type Program struct {
	Seed uint64
	// Way is that of all its joins, or Mixed.
	Way   Way
	Steps []Step
}

// A Step does its own work and then its join, if it has one. If it has a Pass, both are inside a span of that name.
type Step struct {
	Pass           string        `json:",omitempty"`
	Input          string        `json:",omitempty"`
	Sleep, Compute time.Duration `json:",omitempty"`
	Join           *Join         `json:",omitempty"`
}

// A Join starts some branches, and waits for them.
type Join struct {
	Way Way
	// Variant picks one of the usual spellings of that way.
	Variant int
	// Site picks the copy of the code that runs it. Two joins with one site are as two calls of one function.
	Site int
	// Limit is the number of workers or slots, and Rounds that of items, in the ways that have those.
	Limit, Rounds int
	// Delay is that of a timer, which is halved with the step's pass, or the period of a ticker or poll, which is not.
	Delay    time.Duration `json:",omitempty"`
	Branches [][]Step
	// Meanwhile runs between the start of the branches and the wait, which then may not block.
	Meanwhile []Step `json:",omitempty"`
}

const (
	// Sites is the number of copies of each way's code.
	Sites = 12
	// Variants is a multiple of the number of spellings of any way.
	Variants = 6
	// Waiter is the pass that has no work of its own.
	Waiter = "await"
)

// Passes lists those that work.
var Passes = []string{"parse", "typecheck", "lower", "optimize", "emit"}

// All visits every step, each before those inside it.
func (p *Program) All() iter.Seq[*Step] {
	return func(yield func(*Step) bool) { visit(p.Steps, yield) }
}

func visit(steps []Step, yield func(*Step) bool) bool {
	for i := range steps {
		s := &steps[i]
		if !yield(s) {
			return false
		}
		if s.Join == nil {
			continue
		}
		for _, branch := range s.Join.lists() {
			if !visit(*branch, yield) {
				return false
			}
		}
	}
	return true
}

// lists returns the branches, and then Meanwhile.
func (j *Join) lists() (lists []*[]Step) {
	for i := range j.Branches {
		lists = append(lists, &j.Branches[i])
	}
	return append(lists, &j.Meanwhile)
}

// Computes reports whether the program needs the cores to itself.
func (p *Program) Computes() bool {
	for s := range p.All() {
		if s.Compute > 0 {
			return true
		}
	}
	return false
}

// Working returns the passes that the program has, but for Waiter.
func (p *Program) Working() []string {
	has := map[string]bool{}
	for s := range p.All() {
		has[s.Pass] = true
	}
	return slices.DeleteFunc(slices.Clone(Passes), func(pass string) bool { return !has[pass] })
}

// String returns an outline, with a line for each step.
func (p *Program) String() string {
	var b strings.Builder
	outline(&b, p.Steps, "")
	return b.String()
}

func outline(b *strings.Builder, steps []Step, indent string) {
	for _, s := range steps {
		line := s.Pass
		if s.Sleep > 0 {
			line += fmt.Sprint(" sleeps ", s.Sleep)
		}
		if s.Compute > 0 {
			line += fmt.Sprint(" computes ", s.Compute)
		}
		j := s.Join
		if j == nil {
			fmt.Fprintln(b, indent+line)
			continue
		}
		fmt.Fprintf(b, "%s%s (variant %d, site %d, limit %d, rounds %d, delay %v)\n",
			indent, strings.TrimSpace(line+" joins by "+string(j.Way)), j.Variant, j.Site, j.Limit, j.Rounds, j.Delay)
		for _, branch := range j.Branches {
			fmt.Fprintln(b, indent+"  branch")
			outline(b, branch, indent+"    ")
		}
		if len(j.Meanwhile) > 0 {
			fmt.Fprintln(b, indent+"  meanwhile")
			outline(b, j.Meanwhile, indent+"    ")
		}
	}
}
