// Package book is the state behind a registry: its names and statistics, and the
// ledger that folds what the engine records into snapshots.
//
// The public types of package registry are defined from the ones here, so that
// npm, legacy and the root package can convert them and reach what is not API.
package book

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/passtime/passtime/internal/engine"
	"github.com/passtime/passtime/report"
)

// AnalysisGroup is the group of npm's analyses.
const AnalysisGroup = "analysis"

// PassTitle is the title of the groups that hold passes.
const PassTitle = "Pass execution timing report"

// A Registry is one registry's state.
type Registry struct {
	engine *engine.Engine
	pass   *Group
	catalog
	statistics
	ledger

	optionsMu     sync.Mutex
	options       Options
	defaultOutput io.Writer

	printMu sync.Mutex // a program's writer need not be safe for concurrent use
}

// Options mirrors registry.Options.
type Options struct {
	engine.Settings
	Output io.Writer
}

// New returns a registry that is switched off.
func New() *Registry {
	r := &Registry{engine: engine.New()}
	r.catalog.init()
	r.statistics.init()
	r.ledger.init()
	r.pass = r.addGroup(engine.PassGroup, PassTitle, r.engine.OtherTimer())
	return r
}

// Engine returns the recording half.
func (r *Registry) Engine() *engine.Engine { return r.engine }

// Pass returns the group "pass".
func (r *Registry) Pass() *Group { return r.pass }

// Enable switches the registry on, with the options that change leaves.
func (r *Registry) Enable(change func(*Options)) {
	r.optionsMu.Lock()
	defer r.optionsMu.Unlock()
	change(&r.options)
	r.engine.Enable(r.options.Settings)
}

// SetDefaultOutput sets where reports go when Options.Output is nil.
func (r *Registry) SetDefaultOutput(w io.Writer) {
	r.optionsMu.Lock()
	defer r.optionsMu.Unlock()
	r.defaultOutput = w
}

func (r *Registry) output() io.Writer {
	r.optionsMu.Lock()
	defer r.optionsMu.Unlock()
	switch {
	case r.options.Output != nil:
		return r.options.Output
	case r.defaultOutput != nil:
		return r.defaultOutput
	}
	return os.Stderr
}

// Print drains the groups and writes their tables to w, or to the configured
// output if w is nil.
func (r *Registry) Print(w io.Writer, groups ...string) error {
	var buf bytes.Buffer
	if err := report.WriteText(&buf, r.Drain(groups)); err != nil {
		return err
	}
	return r.Write(w, buf.Bytes())
}

// Write delivers text to w, or to the configured output if w is nil.
func (r *Registry) Write(w io.Writer, text []byte) error {
	if w == nil {
		w = r.output()
	}
	r.printMu.Lock()
	defer r.printMu.Unlock()
	return Deliver(w, os.Stderr, text)
}

// Deliver writes a report in one call, so that processes appending to one file
// don't interleave. Its numbers exist nowhere else by now, so if that fails it
// goes to stderr, after the error.
func Deliver(w, stderr io.Writer, text []byte) error {
	if len(text) == 0 {
		return nil
	}
	_, err := w.Write(text)
	if err != nil {
		err = fmt.Errorf("passtime: writing the report: %w", err)
		_, _ = fmt.Fprintf(stderr, "%v\n%s", err, text) // there is nowhere left to complain
	}
	return err
}
