package marks

import (
	"errors"
	"strings"
	"testing"
)

// The messages are version 1 of the format, which stored traces hold. They never change.
func TestVersion1(t *testing.T) {
	for _, c := range []struct {
		message    string
		mark       Mark
		text, more string
		numbers    []int64
	}{
		{"s 2 6 my ownlex 1", Mark{Kind: KindStart, Depth: 2, Group: "my own", Name: "lex 1"}, "my own", "lex 1", []int64{2, 6}},
		{"a 0 0", Mark{Kind: KindAttach}, "", "", []int64{0, 0}},
		{"d 7 1  a b.go", Mark{Kind: KindDetail, Goroutine: 7, Depth: 1, Text: " a b.go"}, " a b.go", "", []int64{7, 1}},
		{"e 7 1", Mark{Kind: KindEnd, Goroutine: 7, Depth: 1}, "", "", []int64{7, 1}},
		{"l 7 0 x", Mark{Kind: KindLateDetail, Goroutine: 7, Text: "x"}, "x", "", []int64{7, 0}},
		{"p 8 abc", Mark{Kind: KindProcess, CPUs: 8, Text: "abc"}, "abc", "", []int64{8}},
		{"c 1500", Mark{Kind: KindCPU, CPU: 1500}, "", "", []int64{1500}},
		{"x", Mark{Kind: KindLimit}, "", "", nil},
	} {
		if got := string(format(nil, c.mark.Kind, c.text, c.more, c.numbers)); got != c.message {
			t.Errorf("wrote %q, want %q", got, c.message)
		}
		got, err := Parse("passtime/1", c.message)
		if err != nil || got != c.mark {
			t.Errorf("Parse(%q) = %+v, %v; want %+v", c.message, got, err, c.mark)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for _, message := range []string{"", "q", "s 1", "s 1 9 short", "e -1 0", "c many"} {
		_, err := Parse(category, message)
		if err == nil || errors.Is(err, ErrNotMark) {
			t.Errorf("Parse(%q): %v, want it called damaged", message, err)
		}
	}
	for _, cat := range []string{"", "mine", "passtime/mine"} {
		_, err := Parse(cat, "e 1 0")
		if !errors.Is(err, ErrNotMark) {
			t.Errorf("category %q: %v, want ErrNotMark", cat, err)
		}
	}
	_, err := Parse("passtime/2", "e 1 0")
	if err == nil || !strings.Contains(err.Error(), "update passtime") {
		t.Errorf("a newer version: %v", err)
	}
}
