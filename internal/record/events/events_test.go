package events

import (
	"slices"
	"strings"
	"testing"
)

func sample() (all []Event) {
	const lane = 5
	for i := range 3000 {
		e := Event{ID: uint64(i+2)<<LaneBits | lane, Start: int64(1000 - i), End: int64(2000 + i%7), Goroutine: int64(1 + i/100)}
		e.Kind = Kind(i % 4)
		e.Node = uint32(i)
		e.Depth = int32(i % 3)
		e.Parent = 1<<LaneBits | lane
		e.Hidden = i%5 == 0
		e.Inherited = i%11 == 0
		e.Detail = strings.Repeat("x", i/2%40)
		all = append(all, e)
	}
	return all
}

func decode(chunks []Chunk) (all []Event) {
	for i := range chunks {
		all = slices.AppendSeq(all, chunks[i].All())
	}
	return all
}

func TestEventsComeBack(t *testing.T) {
	var log Log
	want := sample()
	for i := range want {
		log.Add(&want[i], []byte(want[i].Detail))
	}
	chunks := log.Take()
	if !slices.Equal(decode(chunks), want) || !log.Empty() {
		t.Fatal("the events differ")
	}
	var shown []Chunk
	for i := range chunks {
		shown = append(shown, chunks[i].WithoutHidden()...)
	}
	if !slices.Equal(decode(shown), slices.DeleteFunc(want, func(e Event) bool { return e.Hidden })) {
		t.Error("the timeline's events differ")
	}
}

func TestChunkThatIsCutShort(t *testing.T) {
	var log Log
	want := sample()[:10]
	for i := range want {
		log.Add(&want[i], []byte(want[i].Detail))
	}
	whole := log.Take()[0]
	for size := range whole.Data {
		got := decode([]Chunk{{Data: whole.Data[:size], Lane: whole.Lane}})
		if len(got) == len(want) || !slices.Equal(got, want[:len(got)]) {
			t.Fatalf("%d bytes give %+v", size, got)
		}
	}
}
