package read

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"

	"github.com/passtime/passtime/internal/read/scan"
)

var (
	// documentRE tells the start of JSON from a log line such as "[3/90] Linking".
	documentRE = regexp.MustCompile(`^(?:\x{feff})?[ \t]*(?:\[\s*(?:\{\s*\}\s*,\s*)*)?\{\s*(?:"|\{"version")`)
	// resumeRE finds where a report may start within one that was cut short.
	resumeRE = regexp.MustCompile(`(?m:^[{[])|\{[\r\n]|\{\s*"(?:version|traceEvents)"|===-{8}`)

	colourRE  = regexp.MustCompile("\x1b\\[[0-9;]*[mK]")
	hardSpace = []byte("\u00a0")
)

// scan reads the lines and JSON documents of a file. One -info-output-file may
// hold any mixture of them.
func (r *reader) scan() error {
	s := &r.stream
	r.lines = nil
	for _, f := range formats {
		if f.lines != nil {
			r.lines = append(r.lines, f.lines(r))
		}
	}
	prefixed := prefixedJSON{r: r}
	for r.readDocuments() {
		offset := s.Offset()
		line, more := s.Line()
		line = prefixed.line(plain(line), offset)
		if more {
			for more { // only JSON can be so long
				line, more = s.Line()
				prefixed.extend(line)
			}
			continue
		}
		r.line(line, offset)
	}
	prefixed.end()
	for _, p := range r.lines {
		p.end(s.Offset())
	}

	err := s.Err()
	if errors.Is(err, scan.ErrCut) {
		if len(r.result.Warnings) == 0 && r.faults.Err() == nil {
			r.warn("%v", err)
		}
		return nil
	}
	return err
}

// line passes a line to the formats that are text.
func (r *reader) line(text []byte, offset int64) {
	for _, p := range r.lines {
		if err := p.line(text, offset); err != nil {
			r.fail(&scan.Error{Offset: offset, Err: err})
		}
	}
}

// plain undoes what a terminal or a web page did to a line.
func plain(line []byte) []byte {
	if bytes.IndexByte(line, '\x1b') >= 0 {
		line = colourRE.ReplaceAll(line, nil)
	}
	if bytes.Contains(line, hardSpace) {
		line = bytes.ReplaceAll(line, hardSpace, []byte(" "))
	}
	return line
}

// readDocuments reads any JSON that comes next, and reports whether a line follows.
func (r *reader) readDocuments() bool {
	for s := &r.stream; ; {
		s.SkipPrefix("\ufeff") // each of several joined files may have one
		ahead := s.Peek(sniffSize)
		if zeros := len(ahead) - len(bytes.TrimLeft(ahead, "\x00")); zeros > 0 { // blocks that a crash left unwritten
			s.Skip(zeros)
			continue
		}
		start := bytes.TrimLeft(ahead, " \t")
		if len(start) == 0 || start[0] != '{' && start[0] != '[' || !documentRE.Match(start) {
			return len(ahead) > 0
		}
		array := start[0] == '['
		s.Skip(len(ahead) - len(start))
		r.document(array)
	}
}

// document reads the JSON array or object that comes next, and consumes some of
// it whatever it holds.
func (r *reader) document(array bool) {
	s := &r.stream
	start := s.Offset()
	s.Mark()
	for _, p := range r.documents {
		p.begin()
	}
	var fault error
	if array {
		_, fault = r.offer("")
	} else {
		fault = s.Members(r.member)
	}
	end := s.Offset()
	if e, ok := errors.AsType[*scan.Error](fault); ok {
		// If the document was cut short, what followed may have passed for a part of it.
		end = e.Offset
		s.Rewind(end)
	}
	claimed := false
	for _, p := range r.documents {
		var err error
		claimed, err = p.end(fault)
		if claimed {
			r.fail(err)
			break
		}
	}
	if !claimed {
		r.doubt = cmp.Or(r.doubt, fault)
	}
	s.Unmark()
	if s.Offset() == start {
		r.resume(int(end - start))
	}
}

// resume skips a document that has a fault after n bytes, up to the first report
// that starts within it, or else to the line of the fault.
func (r *reader) resume(n int) {
	const longestMatch = 32
	damaged := r.stream.Peek(n + longestMatch)
	// Source code has many lines such as {"a", 1}, which are not worth a search.
	if bytes.ContainsAny(damaged[1:min(n+1, len(damaged))], "{[=") {
		for _, at := range resumeRE.FindAllIndex(damaged, 2) {
			if at[0] > 0 && at[0] <= n {
				r.stream.Skip(at[0])
				return
			}
		}
	}
	if lineEnd := bytes.LastIndexAny(damaged[:min(n, len(damaged))], "\r\n"); lineEnd >= 0 {
		n = lineEnd + 1
	}
	r.stream.Skip(max(1, n))
}

func (r *reader) offer(key string) (consumed bool, err error) {
	for _, p := range r.documents {
		if s, ok := p.(streamer); ok && !consumed {
			consumed, err = s.stream(key)
		}
	}
	return consumed, err
}

func (r *reader) member(key string) error {
	if key != "" {
		if consumed, err := r.offer(key); consumed {
			return err
		}
	}
	value, err := r.stream.Value(maxMember(key))
	if len(r.stream.Marked()) > maxSnapshot {
		return &scan.Error{Offset: r.stream.Offset(), Err: fmt.Errorf("an object is longer than the limit of %d MiB", maxSnapshot>>20)}
	}
	for _, p := range r.documents {
		if err == nil {
			err = p.member(key, value)
		}
	}
	return err
}

// maxMember bounds a member that is not streamed. A snapshot's are decoded whole, and so is a compiler's output.
func maxMember(key string) int {
	switch key {
	case "rows", "tree", "processes", "details", "intervals", "inputs", "functions", "distributions", "schedule", "Output":
		return maxSnapshot
	}
	return scan.MaxValue
}
