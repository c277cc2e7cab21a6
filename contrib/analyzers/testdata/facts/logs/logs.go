// Package logs imports nothing, so that the standard library need not be analyzed.
package logs

// The test tells the analyzer that writef is like Printf.
func writef(format string, args ...any) {}

// Say is known to be like Printf only through a fact.
func Say(format string, args ...any) { writef(format, args...) }

type Mutex struct{ held bool }

func (m *Mutex) Lock()   { m.held = true }
func (m *Mutex) Unlock() { m.held = false }
