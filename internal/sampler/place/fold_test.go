package place

import (
	"fmt"
	"strings"
	"testing"

	"github.com/passtime/passtime/internal/sampler/heap"
	"github.com/passtime/passtime/internal/snapshot"
)

func TestBytesThatTheProfileLacksAreAProblem(t *testing.T) {
	const mb = 1 << 20
	for _, c := range []struct {
		total, sampled int64
		behind         bool
	}{{1000 * mb, 950 * mb, false}, {1000 * mb, 600 * mb, true}, {10 * mb, 0, false}, {0, 500 * mb, false}} {
		f := NewFolder(func(uintptr) Frame { return Frame{Function: "main.load"} }, true)
		f.AddHeap(&heap.Reading{Total: c.total, Allocated: []heap.Allocation{{Stack: []uintptr{1}, Bytes: c.sampled}}})
		samples, _ := f.Take()
		if got := fmt.Sprint(samples.Problems); strings.Contains(got, snapshot.HeapBehind) != c.behind {
			t.Errorf("%+v has the problems %s", c, got)
		}
	}
}
