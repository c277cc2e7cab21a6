package layout

import (
	"testing"
	"unicode"

	"golang.org/x/text/width"
)

func TestWidthAgreesWithUnicodeOnLetters(t *testing.T) {
	for r := rune(0); r <= unicode.MaxRune; r++ {
		kind := width.LookupRune(r).Kind()
		if wide := kind == width.EastAsianWide || kind == width.EastAsianFullwidth; unicode.IsLetter(r) && (runeWidth(r) == 2) != wide {
			t.Errorf("%U takes %d columns", r, runeWidth(r))
		}
	}
	if got := Width("e\u0301🚀"); got != 3 {
		t.Errorf("an accent and an emoji take %d columns", got)
	}
	if got := Shorten("寄存器分配", 8); got != "寄…分配" {
		t.Errorf("got %q", got)
	}
}
