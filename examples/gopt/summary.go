package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/passtime/passtime"
	"github.com/passtime/passtime/internal/render/clean"
	"github.com/passtime/passtime/npm"
	"github.com/passtime/passtime/registry"
)

// A fact is something that a pass counts. It is a statistic, so -stats shows it
// too. A pass counts only what is new, so running it again counts nothing twice.
type fact struct {
	pass, what string
	counter    *registry.Counter
}

var facts []*fact

func newFact(pass, name, what string) *fact {
	f := &fact{pass, what, passtime.NewCounter(pass, name, "Number of "+what)}
	facts = append(facts, f)
	return f
}

func (f *fact) add(n int) {
	if n > 0 {
		f.counter.Add(int64(n))
	}
}

// writeSummary prints what the passes found, leaving out what they found none of.
func writeSummary(w io.Writer, m *module, mostVisited []npm.Visits) error {
	b := bufio.NewWriter(w)
	line := func(n int64, what string) { fmt.Fprintf(b, "%8d %s\n", n, clean.Printable(what)) }
	line(int64(m.packages), "packages")
	line(int64(len(m.functions)), "functions")
	for _, f := range slices.SortedFunc(slices.Values(facts), func(a, b *fact) int {
		return cmp.Or(cmp.Compare(a.pass, b.pass), cmp.Compare(a.what, b.what))
	}) {
		if n := f.counter.Value(); n > 0 {
			line(n, f.what)
		}
	}
	if len(m.functions) > 0 {
		f := slices.MaxFunc(m.functions, func(a, b *function) int { return cmp.Compare(a.pressure, b.pressure) })
		if f.pressure > 0 {
			line(int64(f.pressure), "values live at once, in "+f.name)
		}
	}
	if len(mostVisited) > 0 {
		b.WriteString("\nMost visited functions:\n")
	}
	for _, v := range mostVisited {
		line(v.Count, v.Function)
	}
	if err := b.Flush(); err != nil {
		return fmt.Errorf("writing the summary: %w", err)
	}
	return nil
}
