package stacks

import (
	"runtime"
	"testing"
	"weak"
)

func TestLaterRunsDoNotKeepEarlierOnesAlive(t *testing.T) {
	r := New()
	r.Enable(Settings{PerRun: true})
	outer, inner := r.timer("outer"), r.timer("inner")
	var first weak.Pointer[Run]
	for i := range 3 {
		sp := outer.Start()
		if i == 0 {
			first = weak.Make(sp.run)
		}
		for range 5 {
			inner.Start().End()
		}
		sp.End()
	}
	r.Collect()
	runtime.GC()
	if first.Value() != nil {
		t.Error("a run that was collected is still held")
	}
	runtime.KeepAlive(r)
}
