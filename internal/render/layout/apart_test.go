package layout

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestShortenApart(t *testing.T) {
	pad := strings.Repeat("std::allocator<char>, ", 6)
	instance := func(key, value string) string {
		return "std::map<" + pad + key + ", " + pad + value + ", " + pad + ">::at"
	}
	names := []string{
		instance("int", "α"), instance("int", "β"), instance("long", "α"), instance("long", "β"), instance("int", "α"), "main",
	}
	got := ShortenApart(names, 60)
	for i, short := range got {
		if Width(short) > 60 || !utf8.ValidString(short) {
			t.Errorf("%q does not fit, or is broken", short)
		}
		if slices.Index(got, short) != slices.Index(names, names[i]) {
			t.Errorf("%q stands for two names, or is a second form of one", short)
		}
	}
	if last := got[3]; !strings.HasPrefix(last, "std::map") || !strings.Contains(last, "long") || !strings.Contains(last, "β") {
		t.Errorf("%q lacks its start or a difference", last)
	}
}

func TestShortenApartKeepsWholeWhatCannotFit(t *testing.T) {
	names := []string{"aaaaaaXaaaaaa", "aaaaaaYaaaaaa", "bbbbbbbb"}
	if got, want := ShortenApart(names, 3), []string{names[0], names[1], "b…b"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
