package goroutine

import "testing"

func TestIDsDifferAndMatchTheTraceback(t *testing.T) {
	other := make(chan int64)
	go func() { other <- ID() }()
	if id, theirs := ID(), <-other; id <= 0 || id != tracebackID() || theirs == id {
		t.Errorf("ids %d and %d, traceback %d", id, theirs, tracebackID())
	}
	if Quick() != haveQuickID {
		t.Error("goid does not know this Go release, so every span takes microseconds")
	}
}

func TestCheckCatchesAFieldThatIsRightOnlyOnce(t *testing.T) {
	if mine := ID(); agrees(func() int64 { return mine }) {
		t.Error("a constant passed the check")
	}
}
