package marks

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Mark is a parsed mark. Its Kind says which of the other fields are set.
type Mark struct {
	Kind        Kind
	Goroutine   int64
	Depth       int
	Group, Name string
	Text        string // a detail, the process's ID, or a piece of a block
	CPUs        int
	CPU         time.Duration
	// InBlocks says that the trace has its spans in blocks, as it has from version 2.
	InBlocks bool
}

// IsPiece reports whether the mark is part of a [Block].
func (m *Mark) IsPiece() bool {
	return m.Kind == KindFirstPiece || m.Kind == KindPiece || m.Kind == KindLastPiece
}

// ErrNotMark is the error for a log event that is the program's own.
var ErrNotMark = errors.New("not a mark")

// Parse reads the mark in a log event. Its texts may have been cut in the middle of a character.
func Parse(cat, message string) (Mark, error) {
	if name, isCall := strings.CutPrefix(cat, CallPrefix); isCall {
		return Mark{Kind: KindCall, Name: name, Text: message, InBlocks: true}, nil
	}
	if cat != category && cat != prefix+"1" {
		return Mark{}, otherCategory(cat)
	}
	if message == "" {
		return Mark{}, errors.New("a span's mark is empty")
	}
	m := Mark{Kind: Kind(message[0]), InBlocks: cat == category}
	f := fields{rest: strings.TrimPrefix(message[1:], " ")}
	switch m.Kind {
	case KindStart, KindAttach:
		m.Depth = int(f.number(1 << 30))
		n := int(f.number(1 << 30))
		if n > len(f.rest) {
			f.bad = true
			break
		}
		m.Group = f.rest[:n]
		m.Name = f.rest[n:]
	case KindDetail, KindEnd, KindLateDetail:
		m.Goroutine = f.number(1 << 62)
		m.Depth = int(f.number(1 << 30))
		m.Text = f.rest
	case KindProcess:
		m.CPUs = int(f.number(1 << 30))
		m.Text = f.rest
	case KindCPU:
		m.CPU = time.Duration(f.number(1 << 62))
	case KindFirstPiece, KindPiece, KindLastPiece:
		m.Text = message[1:]
	case KindFlush, kindFlushed, KindLimit, KindReturn:
	default:
		f.bad = true
	}
	if f.bad {
		return Mark{}, fmt.Errorf("a span's mark is damaged: %.40q", message)
	}
	return m, nil
}

func otherCategory(cat string) error {
	digits, ours := strings.CutPrefix(cat, prefix)
	if !ours {
		return ErrNotMark
	}
	v, err := strconv.Atoi(digits)
	if err != nil || v <= version {
		return ErrNotMark
	}
	return fmt.Errorf("its spans are marked in version %d, and this passtime reads up to version %d: update passtime", v, version)
}

// fields takes numbers off the front of a message, and remembers whether any was bad.
type fields struct {
	rest string
	bad  bool
}

func (f *fields) number(most int64) int64 {
	var digits string
	digits, f.rest, _ = strings.Cut(f.rest, " ")
	n, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || n < 0 || n > most {
		f.bad = true
		return 0
	}
	return n
}
