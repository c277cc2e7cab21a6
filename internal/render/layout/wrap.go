package layout

import (
	"strings"

	"github.com/passtime/passtime/internal/render/clean"
)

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
		head := clean.Cut(s, width)
		return head + "\n" + Wrap(s[len(head):], width)
	}
	return s[:at] + "\n" + Wrap(s[at+1:], width)
}
