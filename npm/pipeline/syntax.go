package pipeline

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/passtime/passtime/internal/render/clean"
)

// maxDepth bounds the nesting of parentheses and aliases together, and so the
// recursion of both parsing and running.
const maxDepth = 64

// A ParseError is a mistake in pipeline text.
type ParseError struct {
	// Text is the whole text that was given to [Parser.Parse].
	Text string
	// Column is where the mistake is, in characters from 1.
	Column int
	// Err is the mistake.
	Err error
}

// Error returns one line: the column and the mistake.
func (e *ParseError) Error() string {
	if e == nil {
		return "<nil>"
	}
	return fmt.Sprintf("column %d: %s", e.Column, clean.Printable(fmt.Sprint(e.Err)))
}

// Unwrap returns Err.
func (e *ParseError) Unwrap() error {
	if e == nil {
		return nil
	}
	return e.Err
}

// Excerpt returns two lines that are safe to print: the text around the
// mistake, and a caret under it.
func (e *ParseError) Excerpt() string {
	if e == nil {
		return ""
	}
	const margin = 60
	chars := []rune(e.Text)
	at := max(0, min(e.Column-1, len(chars)))
	before := clean.Printable(string(chars[max(0, at-margin):at]))
	after := clean.Printable(string(chars[at:min(at+margin, len(chars))]))
	if at > margin {
		before = "..." + before
	}
	if at+margin < len(chars) {
		after += "..."
	}
	return before + after + "\n" + strings.Repeat(" ", utf8.RuneCountInString(before)) + "^"
}

// A position is a place in pipeline text.
type position struct {
	text   string
	offset int
}

func (p position) column() int { return 1 + utf8.RuneCountInString(p.text[:p.offset]) }

func (p position) errorf(format string, args ...any) error {
	return &ParseError{Text: p.text, Column: p.column(), Err: fmt.Errorf(format, args...)}
}

// An element is NAME, with or without <PARAMS> and (INNER).
type element struct {
	at           position
	depth        int
	name, params string
	inner        []element
	nested       bool // it has parentheses, perhaps empty
}

// A scanner reads pipeline text from its position onwards.
type scanner struct{ position }

const endOfText = -1

// scan splits src into elements, as if it stood inside depth parentheses.
func scan(src string, depth int) ([]element, error) {
	s := scanner{position{text: src}}
	list, err := s.list(depth)
	if err == nil && s.peek() != endOfText {
		return nil, s.unexpected(`"," or the end`)
	}
	return list, err
}

// peek skips white space and returns the next character.
func (s *scanner) peek() rune {
	rest := strings.TrimLeftFunc(s.text[s.offset:], unicode.IsSpace)
	s.offset = len(s.text) - len(rest)
	if rest == "" {
		return endOfText
	}
	r, _ := utf8.DecodeRuneInString(rest)
	return r
}

func (s *scanner) accept(punctuation rune) bool {
	if s.peek() != punctuation {
		return false
	}
	s.offset++
	return true
}

func (s *scanner) unexpected(want string) error {
	if r := s.peek(); r != endOfText {
		return s.errorf("expected %s, found %q", want, string(r))
	}
	return s.errorf("expected %s, found the end", want)
}

func (s *scanner) list(depth int) ([]element, error) {
	if depth > maxDepth {
		return nil, s.errorf("pipeline is nested more than %d deep", maxDepth)
	}
	var list []element
	for more := true; more; more = s.accept(',') {
		e, err := s.element(depth)
		if err != nil {
			return nil, err
		}
		list = append(list, e)
	}
	return list, nil
}

func (s *scanner) element(depth int) (e element, err error) {
	if !isNameChar(s.peek()) {
		return e, s.unexpected("a pass name")
	}
	rest := s.text[s.offset:]
	e = element{at: s.position, depth: depth, name: rest[:len(rest)-len(strings.TrimLeftFunc(rest, isNameChar))]}
	s.offset += len(e.name)
	if s.peek() == '<' {
		e.params, err = s.params()
		if err != nil {
			return e, err
		}
	}
	e.nested = s.accept('(')
	if !e.nested || s.accept(')') {
		return e, nil
	}
	open := position{s.text, strings.LastIndexByte(s.text[:s.offset], '(')}
	e.inner, err = s.list(depth + 1)
	if err != nil {
		return e, err
	}
	switch {
	case s.accept(')'):
		return e, nil
	case s.peek() == endOfText:
		return e, open.errorf(`"(" is never closed`)
	}
	return e, s.unexpected(`"," or ")"`)
}

// params reads from a "<" to its matching ">", and returns what is between.
func (s *scanner) params() (string, error) {
	rest, open := s.text[s.offset:], 0
	for i := range len(rest) {
		switch rest[i] {
		case '<':
			open++
		case '>':
			open--
			if open == 0 {
				s.offset += i + 1
				return rest[1:i], nil
			}
		}
	}
	return "", s.errorf(`"<" is never closed`)
}

func isNameChar(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' || r == '_' || r == '.'
}
