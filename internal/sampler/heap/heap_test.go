package heap

import (
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"testing"
)

var sink []byte

// allocate makes objects that are so large that each is sampled.
func allocate(bytes int) {
	const object = 4 << 20
	for range bytes / object {
		sink = make([]byte, object)
	}
}

func sum(r Reading) (bytes int64) {
	for _, a := range r.Allocated {
		bytes += a.Bytes
	}
	return bytes
}

func TestReadingSaysWhenTheProfileIsBehind(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	h := NewReader(OnePeak)
	defer h.Close()
	allocate(64 << 20)
	for !h.Take(false).Behind { // the watcher may have the lock
		runtime.Gosched()
	}
	if r := h.Take(true); r.Behind || sum(r) < 64<<20 {
		t.Errorf("a complete reading has %d bytes, and Behind is %v", sum(r), r.Behind)
	}
}

func TestCrowdedProcessGivesWhatTheProfileHas(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	h := NewReader(EachPeak)
	defer h.Close()
	allocate(64 << 20)
	runtime.GC()
	allocate(32 << 20)

	var (
		crowd sync.WaitGroup
		done  atomic.Bool
	)
	for range 50 {
		crowd.Go(func() {
			for !done.Load() {
				runtime.Gosched()
			}
		})
	}
	r := h.Take(true)
	done.Store(true)
	crowd.Wait()
	if got := sum(r) >> 20; !r.Behind || got < 64 || got >= 96 {
		t.Errorf("got %d MiB, and Behind is %v", got, r.Behind)
	}
}
