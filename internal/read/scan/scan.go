// Package scan reads a stream that mixes lines of text with JSON documents,
// through a window that is reused, and knows the offset of whatever it reads.
//
// The JSON itself is tokenized by jx, which is fast and free of allocations
// only on a byte slice. This package supplies the slices.
package scan

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-faster/jx"

	"github.com/passtime/passtime/internal/read/damage"
)

const (
	windowSize = 256 << 10
	// MaxLine is the longest line that [Stream.Line] returns whole.
	MaxLine = 64 << 10
)

// ErrCut means that the input ended in the middle of something.
var ErrCut = errors.New("the file is cut short")

// An Error is a fault at a known place in the input.
type Error = damage.OffsetError

func errorAt(offset int64, err error) error { return &Error{Offset: offset, Err: err} }

// A Stream is a window on a reader. The slices that it returns are valid until
// its next call. The zero value is ready for [Stream.Reset].
type Stream struct {
	r    io.Reader
	buf  []byte
	pos  int   // of the next byte in buf
	base int64 // the offset of buf[0]
	err  error // why r gave no more
	dec  jx.Decoder
	// While marked, the window keeps everything from buf[mark] on.
	marked bool
	mark   int
	replay damage.Replay
}

// Reset starts on r.
func (s *Stream) Reset(r io.Reader) {
	if cap(s.buf) != windowSize {
		s.buf = make([]byte, 0, windowSize)
	}
	*s = Stream{r: r, buf: s.buf[:0]}
}

// Excerpt returns a stream of data, which stands at the given offset of an input.
func Excerpt(data []byte, offset int64) Stream { return Stream{buf: data, base: offset, err: io.EOF} }

// Mark keeps what is consumed from here on, until [Stream.Unmark] or
// [Stream.Elements].
func (s *Stream) Mark() {
	s.marked = true
	s.mark = s.pos
}

// Unmark lets go of the mark.
func (s *Stream) Unmark() { s.marked = false }

// Marked returns what has been consumed since the mark, or nil if there is none.
func (s *Stream) Marked() []byte {
	if !s.marked {
		return nil
	}
	return s.buf[s.mark:s.pos]
}

// Rewind goes back to the mark after a fault, unless there is no mark or too much
// has been read again already.
func (s *Stream) Rewind(fault int64) {
	if s.marked && s.replay.Allow(s.base+int64(s.mark), fault-s.base-int64(s.mark)) {
		s.pos = s.mark
	}
}

// Offset returns the offset of the next byte.
func (s *Stream) Offset() int64 { return s.base + int64(s.pos) }

// Err returns the reader's failure, if it has had one. Compressed data that
// stops early gives [ErrCut].
func (s *Stream) Err() error {
	switch {
	case s.err == nil || errors.Is(s.err, io.EOF):
		return nil
	case errors.Is(s.err, io.ErrUnexpectedEOF):
		return s.endError(ErrCut)
	}
	return s.endError(s.err)
}

func (s *Stream) endError(err error) error { return errorAt(s.base+int64(len(s.buf)), err) }

// cut returns the error for running out of input.
func (s *Stream) cut() error {
	if err := s.Err(); err != nil {
		return err
	}
	return s.endError(ErrCut)
}

// fill reads more, and reports whether there was any. It always fills the
// window, and doubles one that is mostly unread, so that parsing a large value
// afresh after each call stays linear.
func (s *Stream) fill() bool {
	if s.err != nil {
		return false
	}
	keep := s.pos
	if s.marked {
		keep = s.mark
		s.mark = 0
	}
	rest := s.buf[keep:]
	if len(rest) > cap(s.buf)/2 {
		s.buf = make([]byte, 0, 2*cap(s.buf))
	}
	s.buf = append(s.buf[:0], rest...)
	s.base += int64(keep)
	s.pos -= keep
	for len(s.buf) < cap(s.buf) && s.err == nil {
		var n int
		n, s.err = s.r.Read(s.buf[len(s.buf):cap(s.buf)])
		s.buf = s.buf[:len(s.buf)+n]
	}
	return len(s.buf) > len(rest)
}

// Peek returns the next n bytes, or all that are left, without consuming them.
func (s *Stream) Peek(n int) []byte {
	for len(s.buf)-s.pos < n && s.fill() {
	}
	return s.buf[s.pos:min(len(s.buf), s.pos+n)]
}

// SkipPrefix consumes prefix if it comes next.
func (s *Stream) SkipPrefix(prefix string) {
	if string(s.Peek(len(prefix))) == prefix {
		s.pos += len(prefix)
	}
}

// SkipAll consumes the rest of the input.
func (s *Stream) SkipAll() {
	for s.pos = len(s.buf); s.fill(); {
		s.pos = len(s.buf)
	}
}

// Skip consumes n bytes, or all that are left.
func (s *Stream) Skip(n int) {
	n = len(s.Peek(n))
	s.pos += n
}

// Line consumes a line and returns it without its ending, which is LF, CRLF or
// CR. A line longer than [MaxLine] comes in pieces, all but the last with more set.
func (s *Stream) Line() (line []byte, more bool) {
	ahead := s.Peek(MaxLine + len("\r\n"))
	line = ahead[:min(len(ahead), MaxLine+1)]
	end := bytes.IndexAny(line, "\r\n")
	if end < 0 {
		s.pos += len(line)
		return line, len(line) > MaxLine
	}
	s.pos += end + 1
	if bytes.HasPrefix(ahead[end:], []byte("\r\n")) {
		s.pos++
	}
	return line[:end], false
}
