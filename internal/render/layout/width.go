package layout

import (
	"slices"
	"unicode"
)

// wide holds the characters that take two columns of a terminal: Unicode's East Asian
// Wide and Fullwidth, by whole blocks. The core may not import golang.org/x/text.
var wide = [][2]rune{
	{0x1100, 0x115F}, {0x231A, 0x231B}, {0x2614, 0x2615}, {0x26A1, 0x26A1}, {0x2705, 0x2705},
	{0x2728, 0x2728}, {0x274C, 0x274C}, {0x2B50, 0x2B50}, {0x2E80, 0x303E}, {0x3041, 0x3247},
	{0x3250, 0x4DBF}, {0x4E00, 0xA4C6}, {0xA960, 0xA97C}, {0xAC00, 0xD7A3}, {0xF900, 0xFAFF},
	{0xFE10, 0xFE19}, {0xFE30, 0xFE6B}, {0xFF01, 0xFF60}, {0xFFE0, 0xFFE6},
	{0x16FE0, 0x1B2FB}, {0x1F200, 0x1F64F}, {0x1F680, 0x1F6FC}, {0x1F7E0, 0x1F7F0}, {0x1F90C, 0x1F9FF},
	{0x1FA70, 0x1FAFF}, {0x20000, 0x3FFFD},
}

func runeWidth(r rune) int {
	switch {
	case r < 0x300:
		return 1
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		return 0
	case slices.ContainsFunc(wide, func(block [2]rune) bool { return block[0] <= r && r <= block[1] }):
		return 2
	}
	return 1
}

// Width returns how many columns of a terminal s takes. It must be [Printable].
func Width(s string) (n int) {
	for _, r := range s {
		n += runeWidth(r)
	}
	return n
}
