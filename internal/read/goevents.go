package read

import (
	"bytes"
	"encoding/json"
)

// A goEventParser finds the lines of text in the events of go build -json and go test -json.
type goEventParser struct {
	r              *reader
	action, output []byte
	// partial is a line that a later event goes on with.
	partial []byte
	of      *Result
}

func (p *goEventParser) begin() {
	p.action = p.action[:0]
	p.output = p.output[:0]
}

func (p *goEventParser) member(key string, value []byte) error {
	switch key {
	case "Action":
		p.action = append(p.action[:0], value...)
	case "Output":
		p.output = append(p.output[:0], value...)
	}
	return nil
}

func (p *goEventParser) end(fault error) (bool, error) {
	if string(p.action) != `"build-output"` && string(p.action) != `"output"` {
		return false, nil
	}
	var output string
	if fault != nil || json.Unmarshal(p.output, &output) != nil {
		return fault != nil, fault
	}
	if p.of != p.r.result || len(p.partial) > sniffSize {
		p.partial = nil
		p.of = p.r.result
	}
	offset := p.r.stream.Offset() - int64(len(p.r.stream.Marked()))
	text := append(p.partial, output...)
	whole := bytes.LastIndexByte(text, '\n') + 1
	for line := range bytes.Lines(text[:whole]) {
		p.r.line(plain(bytes.TrimRight(line, "\r\n")), offset)
	}
	p.partial = bytes.Clone(text[whole:])
	return true, nil
}
