package input

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"github.com/passtime/passtime/internal/llvmtext"
	"github.com/passtime/passtime/internal/scan"
	"github.com/passtime/passtime/internal/summary"
	"github.com/passtime/passtime/internal/timeline"
	"github.com/passtime/passtime/report"
)

// maxSnapshot bounds a snapshot, which is decoded in one piece.
const maxSnapshot = 512 << 20

// eventRE finds the key that every trace event has.
var eventRE = regexp.MustCompile(`"ph"\s*:\s*"[A-Za-z]"`)

// document reads the JSON array or object that comes next. If that turns out to
// hold no timings, it returns nil, having consumed any amount of it.
func (r *reader) document(array bool) error {
	if !array {
		return r.object()
	}
	// Looking ahead recognizes a trace that is broken in its very first event.
	ahead := r.stream.Peek(sniffSize)
	likely := bytes.Contains(ahead, []byte(`"ph"`)) && eventRE.Match(ahead)
	r.trace.Reset(r.analysis)
	err := r.trace.Events(&r.stream)
	if r.trace.HasEvents() || likely && err != nil {
		return r.addTrace(err)
	}
	r.doubt = cmp.Or(r.doubt, err)
	return nil
}

// An object is a JSON object whose kind shows only as its keys go by.
type object struct {
	trace                  bool
	version, rows, elapsed bool
	// text is the object so far, as it would be without white space between
	// members, and without those of a trace.
	text        []byte
	concurrency []byte
	stats       llvmtext.Stats
}

func (o *object) isSnapshot() bool { return o.version && (o.rows || o.elapsed) }

func (r *reader) object() error {
	var o object
	from := r.stream.Offset()
	r.trace.Reset(r.analysis)
	err := r.stream.Members(func(key string) error { return r.member(&o, key) })
	switch {
	case o.trace:
		return r.addTrace(err)
	case err != nil && (o.isSnapshot() || o.elapsed):
		return err
	case err != nil:
		r.doubt = cmp.Or(r.doubt, err)
	case o.isSnapshot():
		if err := r.decodeSnapshot(&o); err != nil {
			return &scan.Error{Offset: from, Err: err}
		}
	default:
		if s := o.stats.Snapshot(); s != nil {
			r.found.stats = append(r.found.stats, s)
		}
	}
	return nil
}

func (r *reader) member(o *object, key string) error {
	limit := scan.MaxValue
	switch key {
	case "traceEvents":
		o.trace = true
		return r.trace.Events(&r.stream)
	case "version":
		o.version = true
	case "elapsed_ns":
		o.elapsed = true
	case "rows":
		o.rows, limit = true, maxSnapshot
	case "tree", "processes", "details", "intervals":
		limit = maxSnapshot
	}
	value, err := r.stream.Value(limit)
	if err != nil {
		return err
	}
	r.trace.Member(key, value)
	if o.trace {
		return nil
	}
	o.stats.Member(key, value)
	if key == "concurrency" {
		o.concurrency = bytes.Clone(value)
	}
	quoted, err := json.Marshal(key)
	o.text = append(append(append(append(o.text, ','), quoted...), ':'), value...)
	if len(o.text) > maxSnapshot {
		return &scan.Error{Offset: r.stream.Offset(), Err: fmt.Errorf("an object is longer than the limit of %d MiB", maxSnapshot>>20)}
	}
	return err
}

func (r *reader) decodeSnapshot(o *object) error {
	o.text[0] = '{'
	s, err := report.ReadJSON(bytes.NewReader(append(o.text, '}')))
	if err != nil {
		// ReadJSON's offset is within the copy.
		return cmp.Or(errors.Unwrap(err), err)
	}
	var c *timeline.Concurrency
	if o.concurrency != nil { // the file is an earlier report
		if err := json.Unmarshal(o.concurrency, &c); err != nil {
			return fmt.Errorf(`"concurrency": %w`, err)
		}
	}
	r.nextPart()
	r.found.hasSnapshot = true
	r.addSnapshot(s, c)
	return nil
}

// addTrace analyzes the events that were read until err.
func (r *reader) addTrace(err error) error {
	cut := errors.Is(err, scan.ErrCut)
	if err != nil && !cut {
		return err
	}
	t, fault := r.trace.Finish(r.result.File.Name(), cut)
	if fault != nil {
		return fault
	}
	if cut {
		r.warn("%v; kept its complete events", err)
		r.stream.SkipAll()
	}
	for _, w := range t.Warnings {
		r.warn("%s", w)
	}
	r.nextPart()
	r.found.part().add(&summary.Summary{Snapshot: t.Snapshot, Concurrency: t.Concurrency, Details: t.Details})
	return nil
}
