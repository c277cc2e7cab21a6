package gotrace

import (
	"fmt"
	"testing"
	"time"

	"golang.org/x/exp/trace"

	"github.com/passtime/passtime/internal/record/marks"
	"github.com/passtime/passtime/report"
)

func TestTotalHasWorkThatOutlastsTheSpan(t *testing.T) {
	const pooled, inheritor = 2, 3
	s := newScript(t)
	s.spawn(0, mainGoroutine, pooled)
	s.open(0, mainGoroutine, marks.KindStart, 0, "build")
	s.open(0, mainGoroutine, marks.KindStart, 1, "lower")
	s.spawn(0, mainGoroutine, inheritor)
	s.open(0, inheritor, marks.KindStart, 0, "fold")
	s.open(0, inheritor, marks.KindStart, 1, "fold")
	s.end(1*ms, mainGoroutine, 1)
	s.end(2*ms, mainGoroutine, 0)
	s.open(10*ms, pooled, marks.KindAttach, 0, "lower")
	s.open(10*ms, pooled, marks.KindStart, 1, "verify")
	s.end(20*ms, inheritor, 0)
	s.end(110*ms, pooled, 0)
	s.want(func(r report.Row) string { return r.Total.String() }, "build 122ms", "fold 20ms", "lower 121ms", "verify 100ms")
}

func TestMarksThatAreALittleOff(t *testing.T) {
	const off = 300 * time.Nanosecond
	const worker, stranger = 2, 9
	s := newScript(t)
	s.open(ms-off, worker, marks.KindStart, 0, "early")
	s.spawn(ms, mainGoroutine, worker)
	s.block(2*ms, mainGoroutine, "sleep")
	s.open(2*ms+off, mainGoroutine, marks.KindStart, 0, "nap")
	if got := s.spanOn(mainGoroutine); got == nil || s.graph.Rows[got.timer.row].Name != "nap" || s.spanOn(stranger) != nil {
		t.Errorf("the main goroutine is in %+v", got)
	}
	s.change(4*ms, worker, worker, trace.GoRunning, trace.GoSyscall, "")
	s.end(4*ms+off, worker, 0)
	s.change(4*ms+2*off, worker, worker, trace.GoSyscall, trace.GoRunning, "")
	s.exit(6*ms, worker)
	s.open(6*ms+off, worker, marks.KindStart, 0, "late")
	s.end(6*ms-off, worker, 0)
	s.end(7*ms, stranger, 0)
	s.unblock(12*ms, trace.NoGoroutine, mainGoroutine)
	s.end(12*ms, mainGoroutine, 0)
	s.want(func(r report.Row) string { return fmt.Sprint(r.Self.Round(ms), " ", r.Wait.Round(ms)) },
		"early 3ms 0s", "nap 0s 10ms")
	if s.goroutines[worker] != nil {
		t.Error("a goroutine that exited is still kept")
	}
}
