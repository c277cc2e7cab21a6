// Package output delivers reports, traces and profiles to their files, whole or not at all.
package output

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
)

// An Appender is a Writer that can keep several writes together.
type Appender interface {
	Append(write func(io.Writer) error) error
}

// oneWrite is the longest report that is written in one call. A longer one is not held whole.
const oneWrite = 16 << 20

// Deliver writes a report in one call, so that processes appending to one file
// don't interleave. Its numbers exist nowhere else by now, so if that fails it
// goes to stderr, after the error.
func Deliver(w, stderr io.Writer, report func(io.Writer) error) (err error) {
	write := func(w io.Writer) error {
		b := holdingWriter{w: w}
		return cmp.Or(report(&b), b.flush())
	}
	if a, ok := w.(Appender); ok {
		err = a.Append(write)
	} else {
		err = write(w)
	}
	if err != nil {
		err = fmt.Errorf("passtime: writing the report: %w", err)
		_, _ = fmt.Fprintln(stderr, err) // there is nowhere left to complain
		_ = write(stderr)
	}
	return err
}

// A holdingWriter is a bufio.Writer whose buffer starts small.
type holdingWriter struct {
	w    io.Writer
	held bytes.Buffer
}

func (h *holdingWriter) Write(b []byte) (int, error) {
	if h.held.Len()+len(b) > oneWrite {
		if err := h.flush(); err != nil {
			return 0, err
		}
	}
	return h.held.Write(b)
}

func (h *holdingWriter) flush() error {
	defer h.held.Reset()
	_, err := h.held.WriteTo(h.w)
	return err
}
