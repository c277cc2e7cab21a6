package read

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/passtime/passtime/internal/analyze/timeline"
	"github.com/passtime/passtime/internal/read/damage"
	"github.com/passtime/passtime/internal/read/gotrace"
	"github.com/passtime/passtime/internal/read/scan"
)

// sniffSize is how far ahead the reader looks to guess what is coming.
const sniffSize = 4096

// A reader reads one file at a time, and keeps its buffers for the next.
type reader struct {
	opts      Options
	analysis  timeline.Options
	head      *bufio.Reader
	meter     meter
	stream    scan.Stream
	documents []documentParser
	lines     []lineParser // of the current file
	analyzer  timeline.Analyzer

	result *Result
	found  collection
	faults damage.Faults
	// doubt is the first fault in JSON that was not known to hold timings.
	doubt error
}

func newReader(opts Options) *reader {
	r := &reader{opts: opts, head: bufio.NewReader(nil)}
	for _, f := range formats {
		if f.documents != nil {
			r.documents = append(r.documents, f.documents(r))
		}
	}
	return r
}

func (r *reader) read(f File, analysis timeline.Options) *Result {
	r.analysis = analysis
	r.result = &Result{File: f}
	r.found = collection{}
	r.faults = damage.Faults{}
	r.doubt = nil
	r.fail(r.open(f))
	r.fail(r.finish())
	err := r.faults.Err()
	if err == nil && len(r.result.Parts) == 0 && !f.Found {
		err = errors.New("no timings found: expected " + Known())
		if r.doubt != nil {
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
	switch {
	case f.Trace != nil:
		r.addExecutionTrace(f.Trace)
		return nil
	case f.Content != nil:
		return r.decode(bytes.NewReader(f.Content))
	case f.Path == Stdin:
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
	src = r.head
	// Peek's errors come back at the next read.
	if magic, _ := r.head.Peek(2); string(magic) == "\x1f\x8b" {
		unzipped, err := gzip.NewReader(src)
		if err != nil {
			return &scan.Error{Err: fmt.Errorf("bad gzip header: %w", err)}
		}
		src = unzipped
	}
	content := bufio.NewReaderSize(src, 16) // r.head itself, unless it is compressed
	src = content
	head, _ := content.Peek(gotrace.HeadSize)
	for _, f := range formats {
		if f.is != nil && f.is(head) {
			return f.whole(r, r.meter.of(src), bytes.Clone(head))
		}
	}
	r.stream.Reset(transform.NewReader(r.meter.of(src), unicode.BOMOverride(transform.Nop)))
	// Objects, archives and programs have a zero byte early on. A log may have a
	// stray one later.
	if head := r.stream.Peek(128); r.result.File.Found && bytes.IndexByte(head, 0) >= 0 && !documentRE.Match(head) {
		return nil
	}
	return r.scan()
}

// fail records a fault, unless err is nil. The rest of the file is still read.
func (r *reader) fail(err error) {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err // the caller names the file
	}
	r.faults.Add(err)
}

// maxWarnings keeps a garbled log from filling the screen.
const maxWarnings = 10

func (r *reader) warn(format string, args ...any) {
	if len(r.result.Warnings) < maxWarnings {
		r.result.Warnings = append(r.result.Warnings, fmt.Sprintf(format, args...))
	}
}

// warnOnce gives the warnings that the file has not had, since a log may hold the
// same kind of table from each of its processes.
func (r *reader) warnOnce(warnings []string) {
	for _, w := range warnings {
		if !slices.Contains(r.result.Warnings, w) {
			r.warn("%s", w)
		}
	}
}
