package main

import (
	"fmt"
	"io"

	"github.com/passtime/passtime/internal/render/clean"
)

// A screen is standard error during repeated runs. It passes each message on only once, and on a
// terminal it shows a line of progress beneath them.
type screen struct {
	w   io.Writer
	bar progress
	// said has the messages so far. Each is one write.
	said map[string]bool
}

func newScreen(w io.Writer) *screen {
	s := &screen{w: w, said: map[string]bool{}}
	if isTerminal(w) {
		s.bar.w = w
	}
	return s
}

func (s *screen) Write(message []byte) (int, error) {
	if s.said[string(message)] {
		return len(message), nil
	}
	s.said[string(message)] = true
	s.bar.erase()
	return s.w.Write(message)
}

func (s *screen) show(line string) {
	s.erase()
	if s.bar.w != nil {
		s.bar.width, _ = fmt.Fprint(s.bar.w, "\r"+clean.Printable(line))
	}
}

func (s *screen) erase() { s.bar.erase() }
