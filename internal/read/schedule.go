package read

import (
	"errors"
	"io"
	"path/filepath"
	"regexp"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/read/actiongraph"
	"github.com/passtime/passtime/internal/read/damage"
	"github.com/passtime/passtime/internal/read/gotrace"
	"github.com/passtime/passtime/internal/render/view"
)

// uniqueRE matches what passtime adds to a program's name, for a file in a folder.
var uniqueRE = regexp.MustCompile(`\.\d+\.[0-9a-f]{8}\.trace$`)

func (r *reader) readExecutionTrace(src io.Reader, head []byte) error {
	name := uniqueRE.ReplaceAllString(filepath.Base(r.result.File.Name()), "")
	t, err := gotrace.Read(src, head, gotrace.Options{Name: name, Events: r.opts.Events})
	if err != nil {
		return err
	}
	r.addExecutionTrace(t)
	return nil
}

func (r *reader) addExecutionTrace(t *gotrace.Trace) {
	r.warnOnce(t.Warnings)
	r.nextPart()
	r.result.source = executionTrace
	if r.opts.Tree {
		t.Snapshot.Tree = analyze.Tree(t.Snapshot)
	}
	r.found.part().add(&analyze.Summary{Snapshot: t.Snapshot, Options: view.Options{Schedule: t.Schedule}})
}

// actionsRE matches the start of an action graph, whose keys may have been sorted.
var actionsRE = regexp.MustCompile(`^\[\s*\{[^{}]*"ID":\s*\d+,[^{}]*"Mode":`)

// An actionParser reads the go command's -debug-actiongraph.
type actionParser struct {
	r     *reader
	found bool
}

func (p *actionParser) begin() { p.found = false }

func (p *actionParser) stream(key string) (bool, error) {
	p.found = key == "" && actionsRE.Match(p.r.stream.Peek(sniffSize))
	if !p.found {
		return false, nil
	}
	_, err := p.r.stream.Value(maxSnapshot)
	return true, err
}

func (p *actionParser) member(string, []byte) error { return nil }

func (p *actionParser) end(fault error) (bool, error) {
	if !p.found || fault != nil {
		return p.found, fault
	}
	r := p.r
	data := p.r.stream.Marked()
	actions, err := damage.DecodeJSON[[]actiongraph.Action](data, nil)
	if err != nil {
		return true, damage.Shift(err, r.stream.Offset()-int64(len(data)))
	}
	build, err := actiongraph.Analyze(*actions)
	if errors.Is(err, actiongraph.ErrNotRun) && r.result.File.Found {
		r.warn("%v", err)
		return true, nil
	}
	if err != nil {
		return true, err
	}
	r.nextPart()
	build.Snapshot.Processes[0].Events = build.Runs
	r.addSummary(&analyze.Summary{Snapshot: build.Snapshot, Options: view.Options{Schedule: build.Schedule}}, nil)
	return true, nil
}
