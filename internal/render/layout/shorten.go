package layout

import "unicode/utf8"

// Shorten returns s if it takes at most width columns, and otherwise puts an
// ellipsis in place of its middle. The ends say most: a symbol's scope and its
// own name, or a path's root and its file.
func Shorten(s string, width int) string {
	if len(s) <= width || Width(s) <= width {
		return s
	}
	if width < 1 {
		return ""
	}
	head, tail := 0, len(s)
	left := width - 1
	for fromEnd := true; ; fromEnd = !fromEnd {
		r, size := utf8.DecodeRuneInString(s[head:])
		if fromEnd {
			r, size = utf8.DecodeLastRuneInString(s[:tail])
		}
		left -= runeWidth(r)
		if left < 0 {
			return s[:head] + "…" + s[tail:]
		} else if fromEnd {
			tail -= size
		} else {
			head += size
		}
	}
}
