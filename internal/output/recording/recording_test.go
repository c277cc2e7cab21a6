package recording

import (
	"os"
	"syscall"
	"testing"
)

func TestFullDiskLeavesANotice(t *testing.T) {
	f := newRunFiles(t.TempDir())
	f.check(&os.PathError{Op: "write", Err: syscall.ENOSPC})
	if _, err := os.Stat(f.stem + string(DiskFull)); err != nil || !f.over {
		t.Errorf("got %v", err)
	}
}

func TestAllBlocked(t *testing.T) {
	const own = "goroutine 7 [running]:\nf()\ncreated by example.org/passtime/internal/output/recording.start in goroutine 1\n\n"
	for state, want := range map[string]bool{
		"chan receive": true, "select (no cases), 2 minutes": true, "sync.Mutex.Lock": true, "sync.WaitGroup.Wait": true,
		"sleep": false, "IO wait": false, "syscall": false, "runnable": false,
	} {
		if got := allBlocked([]byte(own + "goroutine 1 [" + state + "]:\nmain.main()\n")); got != want {
			t.Errorf("%s: got %v", state, got)
		}
	}
}
