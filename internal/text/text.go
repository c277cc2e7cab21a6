// Package text formats names and numbers for reports that people read.
package text

import (
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Printable returns s with Go escapes in place of whatever could break a line,
// drive a terminal or reorder the text around it.
func Printable(s string) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, disruptive) {
		return s
	}
	var b strings.Builder
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		if disruptive(r) || r == utf8.RuneError && size == 1 {
			quoted := strconv.QuoteToASCII(s[:size])
			b.WriteString(quoted[1 : len(quoted)-1])
		} else {
			b.WriteString(s[:size])
		}
		s = s[size:]
	}
	return b.String()
}

func disruptive(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Cut returns at most the first n bytes of s, without splitting a character.
func Cut(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for i := n; i >= 0 && i > n-utf8.UTFMax; i-- {
		if utf8.RuneStart(s[i]) {
			return s[:i]
		}
	}
	return s[:n]
}

// Duration formats d to three significant digits in the unit that fits it.
func Duration(d time.Duration) string { return scaled(float64(d), "ns", "µs", "ms", "s") }

// Bytes is Duration for a number of bytes, in powers of 1,000.
func Bytes(n int64) string { return scaled(float64(n), "B", "kB", "MB", "GB", "TB") }

func scaled(v float64, units ...string) string {
	if v == 0 {
		return "0"
	}
	sign := ""
	if v < 0 {
		sign, v = "-", -v
	}
	unit := 0
	for ; unit < len(units)-1 && v >= 999.5; unit++ {
		v /= 1000
	}
	decimals := 2
	switch {
	case unit == 0 || v >= 99.95:
		decimals = 0
	case v >= 9.995:
		decimals = 1
	}
	return sign + strconv.FormatFloat(v, 'f', decimals, 64) + units[unit]
}

// Share formats part as a percentage of whole, or "-" if whole is zero.
func Share[N ~int64](part, whole N) string {
	if whole == 0 {
		return "-"
	}
	return strconv.FormatFloat(100*float64(part)/float64(whole), 'f', 1, 64) + "%"
}

// Wrap breaks a paragraph into lines of at most width bytes, after a sentence or a
// colon if it can.
func Wrap(s string, width int) string {
	if len(s) <= width {
		return s
	}
	at := max(strings.LastIndex(s[:width], ". "), strings.LastIndex(s[:width], ": ")) + 1
	if at < width/3 {
		at = strings.LastIndexByte(s[:width], ' ')
	}
	if at <= 0 {
		head := Cut(s, width)
		return head + "\n" + Wrap(s[len(head):], width)
	}
	return s[:at] + "\n" + Wrap(s[at+1:], width)
}

// Either lists words as "a, b or c".
func Either(words []string) string {
	if n := len(words) - 1; n > 0 {
		return strings.Join(words[:n], ", ") + " or " + words[n]
	}
	return strings.Join(words, "")
}

// Others labels the line that stands for the n that were left out of a list.
func Others(n int) string { return "(" + strconv.Itoa(n) + " more)" }

// Plural returns a count with its noun.
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
