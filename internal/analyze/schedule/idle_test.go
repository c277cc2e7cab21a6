package schedule

import (
	"slices"
	"testing"
	"time"
)

func TestFindIdle(t *testing.T) {
	link := Name{Name: "link"}
	full := Slice{Busy: [][2]int{{0, 200}}}
	alone := Slice{Busy: [][2]int{{0, 100}}}
	collecting := Slice{Busy: [][2]int{{0, 100}, {-1, 100}}}
	s := &Schedule{
		Elapsed: 10 * time.Second, Cores: 2,
		Slices: []Slice{{}, {}, full, collecting, collecting, alone, alone, full, alone, full},
		Path: []Step{
			{Name: Name{Name: Unrecorded}, Duration: 2 * time.Second},
			{Name: Name{Name: "parse"}, Duration: 4 * time.Second},
			{Name: link, Detail: "app", Duration: 4 * time.Second},
		},
	}
	s.FindIdle()
	// Neither the time in no recording nor the collector's is idle.
	want := []Stretch{{Start: 5 * time.Second, Duration: 4 * time.Second, Busy: 1.25, Name: link, Detail: "app"}}
	if !slices.Equal(s.Idle, want) {
		t.Errorf("got %+v, want %+v", s.Idle, want)
	}
}
