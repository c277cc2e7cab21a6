package read

import (
	"bytes"
	"cmp"
	"errors"
	"regexp"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/read/chrometrace"
	"github.com/passtime/passtime/internal/read/scan"
)

// eventRE finds the key that every trace event has.
var eventRE = regexp.MustCompile(`"ph"\s*:\s*"[A-Za-z]"`)

var errNoSpans = errors.New("the trace has no spans")

// A traceParser reads Chrome traces.
type traceParser struct {
	r      *reader
	events chrometrace.Reader
	found  bool
}

func (p *traceParser) begin() {
	p.events.Reset(p.r.analysis)
	p.found = false
}

func (p *traceParser) stream(key string) (bool, error) {
	if key != "" && key != "traceEvents" {
		return false, nil
	}
	// Looking ahead recognizes an array that is broken in its very first event.
	ahead := p.r.stream.Peek(sniffSize)
	likely := bytes.Contains(ahead, []byte(`"ph"`)) && eventRE.Match(ahead)
	err := p.events.Events(&p.r.stream)
	p.found = key != "" || p.events.HasEvents() || likely && err != nil
	return true, err
}

func (p *traceParser) member(key string, value []byte) error {
	p.events.Member(key, value)
	return nil
}

// end analyzes the events that were read before any fault.
func (p *traceParser) end(fault error) (bool, error) {
	r := p.r
	cut := errors.Is(fault, scan.ErrCut)
	if !p.found || fault != nil && !cut {
		return p.found, fault
	}
	t, err := p.events.Finish(r.result.File.Name(), cut)
	if err != nil {
		return true, err
	}
	if cut {
		r.warn("%v; kept its complete events", fault)
		r.stream.SkipAll()
	}
	for _, w := range t.Warnings {
		r.warn("%s", w)
	}
	if t.Snapshot == nil {
		r.doubt = cmp.Or(r.doubt, errNoSpans)
		return true, nil
	}
	r.nextPart()
	r.found.hasSnapshot = r.found.hasSnapshot || t.Carried
	if t.Carried {
		r.result.source = max(r.result.source, ownTrace)
	}
	r.found.part().add(&analyze.Summary{Snapshot: t.Snapshot, Concurrency: t.Concurrency, Details: t.Details})
	return true, nil
}
