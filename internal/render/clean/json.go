package clean

import (
	"bytes"
	"fmt"
	"io"
	"unicode"
)

// JSON returns a writer for a json.Encoder, which writes whole values. It escapes the control characters that the
// encoder leaves raw, DEL and U+0080 to U+009F, since some of those drive a terminal. They can only be within strings.
func JSON(w io.Writer) io.Writer { return jsonWriter{w} }

type jsonWriter struct{ io.Writer }

func (w jsonWriter) Write(text []byte) (int, error) {
	const (
		del     = 0x7f
		c1First = 0xc2 // the first byte of each of the others
	)
	if bytes.IndexByte(text, del) < 0 && bytes.IndexByte(text, c1First) < 0 {
		return w.Writer.Write(text)
	}
	escaped := make([]byte, 0, len(text))
	for _, r := range string(text) {
		if r >= del && unicode.IsControl(r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, r)
		} else {
			escaped = append(escaped, string(r)...)
		}
	}
	if _, err := w.Writer.Write(escaped); err != nil {
		return 0, err
	}
	return len(text), nil
}
