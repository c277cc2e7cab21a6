package read

import (
	"errors"
	"regexp"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/read/actiongraph"
	"github.com/passtime/passtime/internal/read/damage"
	"github.com/passtime/passtime/internal/render/view"
)

// actionsRE matches the start of an action graph, whatever the order of its keys.
var actionsRE = regexp.MustCompile(`^\[\s*\{(?:[^{}"]|"(?:[^"\\]|\\.)*")*?"(?:Mode|Cmd|Deps|TimeStart|TimeDone|ActionID)"\s*:`)

// An actionParser reads the go command's -debug-actiongraph, and the record of a go command that a run keeps.
type actionParser struct {
	r               *reader
	graph, isRecord bool
}

func (p *actionParser) begin() { *p = actionParser{r: p.r} }

func (p *actionParser) stream(key string) (bool, error) {
	switch {
	case key == "" && actionsRE.Match(p.r.stream.Peek(sniffSize)):
		p.graph = true
	case key == actiongraph.RecordKey:
		p.isRecord = true
	default:
		return false, nil
	}
	_, err := p.r.stream.Value(maxSnapshot)
	return true, err
}

func (p *actionParser) member(string, []byte) error { return nil }

func (p *actionParser) end(fault error) (bool, error) {
	if mine := p.graph || p.isRecord; !mine || fault != nil {
		return mine, fault
	}
	r := p.r
	data := r.stream.Marked()
	record, err := p.decode(data)
	if err != nil {
		return true, damage.Shift(err, r.stream.Offset()-int64(len(data)))
	}
	build, err := actiongraph.Analyze(record)
	if errors.Is(err, actiongraph.ErrNotRun) && r.result.File.Found {
		r.warn("%v", err)
		return true, nil
	}
	if err == nil {
		r.addBuild(build)
	}
	return true, err
}

func (p *actionParser) decode(data []byte) (*actiongraph.Record, error) {
	if p.isRecord {
		kept, err := damage.DecodeJSON[actiongraph.Kept](data, nil)
		if err != nil {
			return nil, err
		}
		return &kept.Record, nil
	}
	actions, err := damage.DecodeJSON[[]actiongraph.Action](data, nil)
	if err != nil {
		return nil, err
	}
	return &actiongraph.Record{Actions: *actions}, nil
}

func (r *reader) addBuild(b *actiongraph.Build) {
	r.nextPart()
	if !r.opts.Details && !r.opts.Events && !r.opts.SnapshotEvents {
		b.Snapshot.Processes[0].Events = nil
	}
	r.addSummary(&analyze.Summary{Snapshot: b.Snapshot, Options: view.Options{Schedule: b.Schedule, Go: b.Findings}}, nil)
}
