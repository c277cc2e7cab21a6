package scan

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-faster/jx"
)

const (
	// MaxValue is the usual limit on the size of one JSON value.
	MaxValue = 16 << 20
	// MaxNesting is the limit that jx and encoding/json put on a value's depth.
	MaxNesting = 10000
	// burstLength is how many elements are parsed between two known offsets.
	burstLength = 64
)

// next skips white space and returns the next byte without consuming it.
func (s *Stream) next() (byte, error) {
	for {
		for ; s.pos < len(s.buf); s.pos++ {
			if c := s.buf[s.pos]; c != ' ' && c != '\n' && c != '\r' && c != '\t' {
				return c, nil
			}
		}
		if !s.fill() {
			return 0, s.cut()
		}
	}
}

// expect consumes the next byte, which must be one of those given.
func (s *Stream) expect(oneOf string) (byte, error) {
	c, err := s.next()
	if err != nil {
		return 0, err
	}
	if strings.IndexByte(oneOf, c) < 0 {
		want := strings.Join(strings.Split(oneOf, ""), "' or '")
		return 0, s.syntaxError(s.pos, fmt.Errorf("invalid character %q, expected '%s'", c, want))
	}
	s.pos++
	return c, nil
}

// syntaxError reports a fault at buf[at], unless only zeros follow: that is how
// a file system shows blocks that a crash kept from being written.
func (s *Stream) syntaxError(at int, err error) error {
	s.pos = at
	offset := s.Offset()
	for len(bytes.TrimLeft(s.buf[s.pos:], "\x00")) == 0 {
		s.pos = len(s.buf)
		if !s.fill() {
			return errorAt(offset, ErrCut)
		}
	}
	return errorAt(offset, err)
}

// Value consumes one JSON value of at most limit bytes and returns its text.
func (s *Stream) Value(limit int) ([]byte, error) {
	if _, err := s.next(); err != nil {
		return nil, err
	}
	for {
		rest := s.buf[s.pos:]
		s.dec.ResetBytes(rest)
		raw, err := s.dec.Raw()
		// A number that touches the end of the window may go on beyond it.
		whole := err == nil && (len(raw) < len(rest) || raw.Type() != jx.Number)
		switch {
		case whole && len(raw) <= limit:
			s.pos += len(raw)
			return raw, nil
		case err != nil && !errors.Is(err, io.ErrUnexpectedEOF):
			if err := s.diagnose(); err != nil {
				return nil, err
			}
		}
		if len(rest) > limit {
			return nil, errorAt(s.Offset(), fmt.Errorf("a string or other value is longer than the limit of %d MiB", limit>>20))
		}
		if !s.fill() {
			return nil, s.cut()
		}
	}
}

// diagnose explains why jx refused the next value, or returns nil if the window
// just ends too soon. It asks encoding/json, whose errors have an offset.
func (s *Stream) diagnose() error {
	dec := json.NewDecoder(bytes.NewReader(s.buf[s.pos:]))
	err := dec.Decode(new(json.RawMessage))
	syntax, ok := errors.AsType[*json.SyntaxError](err)
	switch {
	case err == nil: // a number with something stuck to it
		return s.syntaxError(s.pos+int(dec.InputOffset()), errors.New("invalid character after a number"))
	case !ok:
		return nil
	case strings.Contains(syntax.Error(), "max depth"):
		err = fmt.Errorf("JSON is nested deeper than the limit of %d levels", MaxNesting)
	}
	return s.syntaxError(s.pos+max(0, int(syntax.Offset)-1), err)
}

// Members consumes an object. For each key it calls member, which must consume
// the value.
func (s *Stream) Members(member func(key string) error) error {
	return s.sequence("{", "}", func() error {
		if _, err := s.expect(`"`); err != nil {
			return err
		}
		s.pos--
		raw, err := s.Value(MaxValue)
		if err != nil {
			return err
		}
		s.dec.ResetBytes(raw)
		key, err := s.dec.Str()
		if err != nil {
			return errorAt(s.Offset(), err)
		}
		if _, err := s.expect(":"); err != nil {
			return err
		}
		return member(key)
	})
}

// sequence consumes brackets and the commas between items. It allows a last
// comma, which writers that append one item at a time leave behind.
func (s *Stream) sequence(opener, closer string, item func() error) error {
	if _, err := s.expect(opener); err != nil {
		return err
	}
	for separators := "," + closer; ; {
		if c, err := s.next(); err != nil {
			return err
		} else if c == closer[0] {
			s.pos++
			return nil
		}
		if err := item(); err != nil {
			return err
		}
		if c, err := s.expect(separators); err != nil || c == closer[0] {
			return err
		}
	}
}

// Elements consumes an array of objects, each of at most [MaxValue] bytes.
//
// It calls parse to consume each element from the decoder. If parse fails it
// must have had no effect, since it may have met the end of the window and will
// then be given the element again, with last set. That failure ends the array.
// Until then, parse may as well guess a value's type, and fail if it is wrong.
func (s *Stream) Elements(parse func(d *jx.Decoder, last bool) error) error {
	s.Unmark()
	parsed := 0 // elements ahead that a burst parsed before it lost its place
	return s.sequence("[", "]", func() error {
		raw, err := s.Value(MaxValue)
		if err != nil {
			return err
		}
		if parsed > 0 {
			parsed--
			return nil
		}
		for raw != nil {
			s.dec.ResetBytes(raw)
			if err := parse(&s.dec, true); err != nil {
				return errorAt(s.Offset()-int64(len(raw)), cause(err))
			}
			raw, parsed = s.burst(parse)
		}
		return nil
	})
}

// burst parses the elements after the next comma in one pass each, where Value
// and then parse would take two, and add a third to a whole report.
// A jx.Decoder does not tell its position, so
// the last element is taken as raw text, whose place in the window is known.
//
// It either consumes up to that element and returns it, unparsed, or consumes
// nothing and returns how many elements it parsed.
func (s *Stream) burst(parse func(*jx.Decoder, bool) error) (last []byte, parsed int) {
	rest := bytes.TrimLeft(s.buf[s.pos:min(len(s.buf), s.pos+MaxValue)], " \t\r\n")
	if len(rest) == 0 || rest[0] != ',' {
		return nil, 0
	}
	rest[0] = '[' // to the decoder, the remaining elements are an array
	s.dec.ResetBytes(rest)
	elements, err := s.dec.ArrIter()
	rest[0] = ','
	for ; err == nil && elements.Next(); parsed++ {
		if parsed == burstLength {
			last, err = s.dec.Raw()
			if err != nil {
				break
			}
			s.pos = cap(s.buf) - cap(last) + len(last)
			return bytes.TrimLeft(last, " \t\r\n"), 0
		}
		if parse(&s.dec, false) != nil {
			break
		}
	}
	return nil, parsed
}

// cause strips what jx wraps around an error from a callback.
func cause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}
