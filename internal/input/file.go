package input

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/passtime/passtime/internal/chrometrace"
	"github.com/passtime/passtime/internal/llvmtext"
	"github.com/passtime/passtime/internal/scan"
	"github.com/passtime/passtime/internal/timeline"
)

const (
	// sniffSize is how far ahead the reader looks to guess what is coming.
	sniffSize = 4096
	// Objects, archives and programs have a zero byte this early. A log may have
	// a stray one later on.
	binaryHead = 128
)

var errNoTimings = errors.New("no timings found: expected snapshot JSON, a Chrome trace or LLVM's -time-passes text")

// A reader reads one file at a time, and keeps its buffers for the next.
type reader struct {
	opts     Options
	analysis timeline.Options
	head     bufio.Reader
	stream   scan.Stream
	trace    chrometrace.Reader
	analyzer timeline.Analyzer

	result *Result
	found  collection
	// doubt is the first fault in JSON that was not known to hold timings.
	doubt error
}

func (r *reader) read(f File, analysis timeline.Options) *Result {
	r.analysis, r.result, r.found, r.doubt = analysis, &Result{File: f}, collection{}, nil
	err := r.open(f)
	err = errors.Join(err, r.finish())
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err // the caller names the file
	}
	if err == nil && len(r.result.Parts) == 0 && !f.Found {
		if err = errNoTimings; r.doubt != nil {
			err = fmt.Errorf("%w (%w)", r.doubt, err)
		}
	}
	r.result.Err = err
	return r.result
}

func (r *reader) open(f File) error {
	if f.err != nil {
		return f.err
	}
	if f.Path == Stdin {
		return r.decode(r.opts.Stdin)
	}
	file, err := os.Open(f.Path)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // nothing was written
	return r.decode(file)
}

// decode undoes compression and encoding, and reads what is inside.
func (r *reader) decode(src io.Reader) error {
	r.head.Reset(src)
	in := &r.head
	// Peek's errors come back at the next read.
	if magic, _ := in.Peek(2); string(magic) == "\x1f\x8b" {
		unzipped, err := gzip.NewReader(in)
		if err != nil {
			return &scan.Error{Err: fmt.Errorf("bad gzip header: %w", err)}
		}
		in = bufio.NewReader(unzipped)
	}
	head, err := in.Peek(sniffSize)
	src = in
	if err != nil { // a short file, or a fault that must not be lost
		src = io.MultiReader(bytes.NewReader(head), failingReader{err})
	}
	switch {
	case bytes.HasPrefix(head, []byte("\xff\xfe")), bytes.HasPrefix(head, []byte("\xfe\xff")):
		src = transform.NewReader(src, unicode.BOMOverride(transform.Nop))
	case r.result.File.Found && bytes.IndexByte(head[:min(len(head), binaryHead)], 0) >= 0 && !documentRE.Match(head):
		return nil
	}
	r.stream.Reset(src)
	return r.scan()
}

type failingReader struct{ err error }

func (f failingReader) Read([]byte) (int, error) { return 0, f.err }

// documentRE tells the start of JSON from a log line such as "[3/90] Linking".
var documentRE = regexp.MustCompile(`^(?:\x{feff})?[ \t]*(?:\[\s*(?:\{\s*\}\s*,\s*)*)?\{\s*"`)

// scan reads the lines and JSON documents of a file. One -info-output-file may
// hold any mixture of them.
func (r *reader) scan() error {
	s := &r.stream
	var tables llvmtext.Parser
	for {
		s.SkipPrefix("\ufeff") // each of several joined files may have one
		ahead := s.Peek(sniffSize)
		if len(ahead) == 0 {
			break
		}
		if ahead = bytes.TrimLeft(ahead, " \t"); len(ahead) > 0 && (ahead[0] == '{' || ahead[0] == '[') && documentRE.Match(ahead) {
			from := s.Offset()
			if err := r.document(ahead[0] == '['); err != nil {
				return err
			}
			if s.Offset() > from {
				continue
			}
		}
		offset := s.Offset()
		table, err := tables.Line(s.Line())
		if err != nil {
			return &scan.Error{Offset: offset, Err: err}
		}
		r.addTable(table, offset)
	}
	r.addTable(tables.Flush(), s.Offset())

	err := s.Err()
	if errors.Is(err, scan.ErrCut) {
		if len(r.result.Warnings) == 0 {
			r.warn("%v", err)
		}
		return nil
	}
	return err
}

// maxWarnings keeps a garbled log from filling the screen.
const maxWarnings = 10

func (r *reader) warn(format string, args ...any) {
	if len(r.result.Warnings) < maxWarnings {
		r.result.Warnings = append(r.result.Warnings, fmt.Sprintf(format, args...))
	}
}

func (r *reader) addTable(t *llvmtext.Table, offset int64) {
	if t == nil {
		return
	}
	if !t.Complete {
		r.warn("offset %d: the table %q stops before its Total line; kept its %d row(s)", offset, t.Snapshot.Groups[0].Title, len(t.Snapshot.Rows))
	}
	// A process prints each of its tables once.
	title := t.Snapshot.Groups[0].Title
	if r.found.titles == nil || r.found.titles[title] {
		r.nextPart()
		r.found.titles = map[string]bool{}
	}
	r.found.titles[title] = true
	r.addSnapshot(t.Snapshot, nil)
}
