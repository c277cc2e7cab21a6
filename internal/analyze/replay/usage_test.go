package replay

import (
	"fmt"
	"testing"

	"github.com/passtime/passtime/internal/analyze/schedule"
)

func TestThreadsOfATaskFillTheFreeCores(t *testing.T) {
	r := newRun(4)
	compile := r.work("compile", 0, 1000)
	for range 3 {
		r.work("other", 0, 500)
	}
	r.Spills = []Spill{{compile, 500 * ms}}
	idle := r.Describe(compile, func(*schedule.Schedule) {}).Idle
	if len(idle) != 1 || fmt.Sprint(idle[0].Start.Round(10*ms), idle[0].Busy) != "500ms 2" {
		t.Errorf("got %+v", idle)
	}
}
