package gotrace

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/exp/trace"

	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/record/marks"
)

func TestBehindCountsSleep(t *testing.T) {
	const worker = 2
	s := newScript(t)
	s.spawn(0, mainGoroutine, worker)
	s.block(0, mainGoroutine, "chan receive")
	s.nap(0, 90*ms, worker, "fetch")
	s.open(90*ms, worker, marks.KindStart, 0, "unpack")
	s.unblock(100*ms, worker, mainGoroutine)
	if w := s.analyze().Waits[0]; w.Blocked != 100*ms || w.Behind != "fetch" {
		t.Errorf("got %+v", w)
	}
}

func TestTimersGoroutineFollowsWhomItWakes(t *testing.T) {
	const callback = 2
	s := newScript(t)
	s.nap(0, 100*ms, mainGoroutine, "scan")
	s.open(100*ms, mainGoroutine, marks.KindStart, 0, "debounce")
	s.block(100*ms, mainGoroutine, "chan receive")
	s.spawn(140*ms, trace.NoGoroutine, callback)
	s.nap(140*ms, 160*ms, callback, "rebuild")
	s.unblock(160*ms, callback, mainGoroutine)
	s.exit(160*ms, callback)
	got := s.analyze()
	if savings(got) != "scan 50ms, debounce 20ms, rebuild 10ms" || !slices.ContainsFunc(got.Waits, func(w schedule.Wait) bool {
		return w.Name.Name == "debounce" && w.Behind == "rebuild" && w.Blocked == 20*ms
	}) {
		t.Errorf("got %s, and %+v", savings(got), got.Waits)
	}
}

func TestJoinHasMembersThatSlept(t *testing.T) {
	const first, last = 2, 3
	s := newScript(t)
	s.spawn(0, mainGoroutine, first)
	s.spawn(0, mainGoroutine, last)
	s.block(0, mainGoroutine, "chan receive")
	s.open(0, last, marks.KindStart, 0, "upload")
	s.nap(0, 90*ms, first, "sign")
	s.exit(90*ms, first)
	s.unblock(100*ms, last, mainGoroutine)
	s.exit(100*ms, last)
	s.nap(100*ms, 108*ms, mainGoroutine, "publish")
	if got := savings(s.analyze()); got != "upload 10ms, publish 4ms" {
		t.Errorf("got %s", got)
	}
}

func TestGOMAXPROCSIsFollowed(t *testing.T) {
	const worker = 2
	s := newScript(t)
	s.spawn(0, mainGoroutine, worker)
	s.open(0, worker, marks.KindStart, 0, "fold")
	s.open(0, mainGoroutine, marks.KindStart, 0, "fold")
	s.exit(100*ms, worker)
	s.setProcs(1, s.goroutines[mainGoroutine])
	s.end(120*ms, mainGoroutine, 0)
	got := s.analyze()
	if got.Cores != 4 || savings(got) != "fold 60ms" || len(s.notes) != 1 || !strings.Contains(s.notes[0], "between 1 and 4") {
		t.Errorf("got %s on %d cores, and %q", savings(got), got.Cores, s.notes)
	}
}
