package layout

import "testing"

func TestShorten(t *testing.T) {
	for _, c := range []struct {
		s     string
		width int
		want  string
	}{
		{"abcdef", 6, "abcdef"},
		{"abcdef", 5, "ab…ef"},
		{"abcdef", 4, "a…ef"},
		{"abcdef", 1, "…"},
		{"abcdef", 0, ""},
		{"", -1, ""},
		{"αβγδεζ", 6, "αβγδεζ"},
		{"αβγδεζ", 5, "αβ…εζ"},
		{"\xffbcde\xfe", 3, "\xff…\xfe"},
	} {
		if got := Shorten(c.s, c.width); got != c.want {
			t.Errorf("Shorten(%q, %d) = %q, want %q", c.s, c.width, got, c.want)
		}
	}
}
