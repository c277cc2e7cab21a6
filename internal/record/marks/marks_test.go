package marks

import (
	"encoding/binary"
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/passtime/passtime/internal/record/events"
)

// The messages are version 1 of the format, which stored traces hold. They never change.
func TestVersion1(t *testing.T) {
	for _, c := range []struct {
		message string
		mark    Mark
	}{
		{"s 2 6 my ownlex 1", Mark{Kind: KindStart, Depth: 2, Group: "my own", Name: "lex 1"}},
		{"a 0 0", Mark{Kind: KindAttach}},
		{"d 7 1  a b.go", Mark{Kind: KindDetail, Goroutine: 7, Depth: 1, Text: " a b.go"}},
		{"e 7 1", Mark{Kind: KindEnd, Goroutine: 7, Depth: 1}},
		{"l 7 0 x", Mark{Kind: KindLateDetail, Goroutine: 7, Text: "x"}},
		{"p 8 abc", Mark{Kind: KindProcess, CPUs: 8, Text: "abc"}},
		{"c 1500", Mark{Kind: KindCPU, CPU: 1500}},
		{"x", Mark{Kind: KindLimit}},
	} {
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
	_, err := Parse("passtime/3", "e 1 0")
	if err == nil || !strings.Contains(err.Error(), "update passtime") {
		t.Errorf("a newer version: %v", err)
	}
}

func TestDamagedBlocks(t *testing.T) {
	whole := binary.AppendUvarint([]byte{1, 2, 3}, math.Float64bits(0.5))
	whole = append(whole, 1, 2, 1, 1, 'g', 1, 'n', 1, 't', 0, 0, 1, 7, 2, 'x', 'y')
	want := &Block{
		Before: 1, Tick: 2, Wall: 3, NanosPerTick: 0.5,
		Nodes: []Node{{ID: 2, Parent: 1, Group: "g", Name: "n", Title: "t"}}, Ended: []events.Chunk{{Lane: 7, Data: []byte("xy")}},
	}
	if got, err := ParseBlock(whole); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	for size := range whole {
		if _, err := ParseBlock(whole[:size]); err == nil {
			t.Errorf("%d bytes are taken for a block", size)
		}
	}
}
