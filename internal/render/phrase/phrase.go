// Package phrase joins words and counts into English.
package phrase

import (
	"strconv"
	"strings"
)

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
