package scan

import (
	"bytes"
	"strings"
)

const blanks = " \t"

// A Prefix is what a log put before one line, such as "12:00:01.5 3>". Its times
// change from line to line, and the rest tells which process wrote the line.
type Prefix string

// Source returns the prefix without its times and spaces.
func (p Prefix) Source() string {
	var source []byte
	for p != "" {
		n, isTime := token(p)
		if !isTime && p[0] != ' ' && p[0] != '\t' {
			source = append(source, p[:n]...)
		}
		p = p[n:]
	}
	return string(source)
}

// HasTime reports whether the prefix has a time.
func (p Prefix) HasTime() bool {
	for p != "" {
		n, isTime := token(p)
		p = p[n:]
		if isTime {
			return true
		}
	}
	return false
}

// Cut returns line without its prefix, if that has the same source as p.
func (p Prefix) Cut(line []byte) (rest []byte, ok bool) {
	// Most lines are tried against prefixes that are not theirs.
	if p != "" && len(line) > 0 && p[0] != line[0] && max(p[0], line[0]) > '9' && min(p[0], line[0]) > ' ' {
		return nil, false
	}
	body := strings.TrimRight(string(p), blanks)
	padding := len(p) - len(body)
	for body != "" {
		body = strings.TrimLeft(body, blanks)
		line = bytes.TrimLeft(line, blanks)
		if len(line) == 0 {
			return nil, false
		}
		n, wantTime := token(body)
		m, isTime := token(line)
		if wantTime != isTime || !isTime && body[:n] != string(line[:m]) {
			return nil, false
		}
		body = body[n:]
		line = line[m:]
	}
	return line[min(padding, len(line)-len(bytes.TrimLeft(line, blanks))):], true
}

// token measures the number, or else the one byte, that s starts with. A number
// is a time if it has several parts, a unit, or enough digits to count from 1970.
func token[S ~string | ~[]byte](s S) (n int, isTime bool) {
	digit := func(i int) bool { return i < len(s) && '0' <= s[i] && s[i] <= '9' }
	if !digit(0) {
		return 1, false
	}
	for ; n < len(s); n++ {
		if c := s[n]; c == 'h' || c == 'm' || c == 's' || digit(n+1) && strings.IndexByte(":.,/-", c) >= 0 {
			isTime = true
		} else if !digit(n) {
			break
		}
	}
	return n, isTime || n >= 9
}
