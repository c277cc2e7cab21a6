package read

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/passtime/passtime/internal/read/actiongraph"
	"github.com/passtime/passtime/internal/read/scan"
	"github.com/passtime/passtime/internal/read/testlog"
)

// A goEventParser reads the events of go build -json and go test -json: the tests, and the lines of text.
type goEventParser struct {
	r *reader
	// These are the members of the event, as JSON.
	action, output, time, pkg, test, elapsed []byte
}

// goEvents is what a file's events leave for later ones.
type goEvents struct {
	tests testlog.Log
	// partial is a line that a later event goes on with.
	partial []byte
}

func (p *goEventParser) members() [6]*[]byte {
	return [...]*[]byte{&p.action, &p.output, &p.time, &p.pkg, &p.test, &p.elapsed}
}

var goEventKeys = [...]string{"Action", "Output", "Time", "Package", "Test", "Elapsed"}

func (p *goEventParser) begin() {
	for _, member := range p.members() {
		*member = (*member)[:0]
	}
}

func (p *goEventParser) member(key string, value []byte) error {
	for i, member := range p.members() {
		if key == goEventKeys[i] {
			*member = append((*member)[:0], value...)
		}
	}
	return nil
}

// unquote returns the string in some JSON, or "" if it is none.
func unquote(value []byte) (s string) {
	if len(value) >= 2 && value[0] == '"' && bytes.IndexByte(value, '\\') < 0 {
		return string(value[1 : len(value)-1])
	}
	_ = json.Unmarshal(value, &s)
	return s
}

func (p *goEventParser) end(fault error) (bool, error) {
	e := testlog.Event{Action: unquote(p.action), Package: unquote(p.pkg), Test: unquote(p.test), Elapsed: -1}
	isText := e.Action == "build-output" || e.Action == "output"
	if !isText && e.Package == "" && e.Test == "" {
		return false, nil
	}
	if errors.Is(fault, scan.ErrCut) && e.Package != "" {
		p.r.warn("the log is cut short in its last event")
		return true, nil
	}
	if fault != nil {
		return e.Action != "", fault
	}
	if isText {
		e.Output = p.text(e.Test == "")
	}
	if len(p.time) > 0 && e.Time.UnmarshalJSON(p.time) != nil {
		return true, &scan.Error{Offset: p.offset(), Err: fmt.Errorf("the event's Time is %s, not a time in the form of RFC 3339", p.time)}
	}
	if len(p.elapsed) > 0 && string(p.elapsed) != "null" {
		const mostSeconds = 1e9
		seconds, err := strconv.ParseFloat(string(p.elapsed), 64)
		if err != nil || seconds < 0 || seconds > mostSeconds {
			return true, &scan.Error{Offset: p.offset(), Err: fmt.Errorf("the event's Elapsed is %s, not a number of seconds", p.elapsed)}
		}
		e.Elapsed = time.Duration(seconds*float64(time.Second) + 0.5)
	}
	return p.r.found.goEvents.tests.Add(e) || isText, nil
}

func (p *goEventParser) offset() int64 { return p.r.stream.Offset() - int64(len(p.r.stream.Marked())) }

// text passes the event's whole lines to the formats that are text, and returns its output if that is wanted.
func (p *goEventParser) text(wanted bool) string {
	found := &p.r.found.goEvents
	if !wanted && len(found.partial) == 0 && isFraming(p.output) {
		return ""
	}
	if len(found.partial) > sniffSize {
		found.partial = nil
	}
	output := unquote(p.output)
	text := append(found.partial, output...)
	whole := bytes.LastIndexByte(text, '\n') + 1
	for line := range bytes.Lines(text[:whole]) {
		p.r.line(plain(bytes.TrimRight(line, "\r\n")), p.offset())
	}
	found.partial = bytes.Clone(text[whole:])
	return output
}

// isFraming reports whether some output is one of the lines that testing prints for each test, which are most of a log.
func isFraming(output []byte) bool {
	return bytes.HasSuffix(output, []byte(`\n"`)) && (bytes.HasPrefix(output, []byte(`"=== `)) || bytes.HasPrefix(output, []byte(`"--- `)))
}

// finishTests adds the tests of the file, if it had any.
func (r *reader) finishTests() {
	if binaries := r.found.goEvents.tests.Binaries(); len(binaries) > 0 {
		r.addBuild(actiongraph.FromLog(binaries))
	}
}
