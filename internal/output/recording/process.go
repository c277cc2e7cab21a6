package recording

import (
	"bytes"
	"regexp"
	"runtime"
	"time"

	"github.com/passtime/passtime/internal/record/clock"
	"github.com/passtime/passtime/internal/record/goroutine"
	"github.com/passtime/passtime/internal/sampler/evidence"
)

// startProfiler has the runtime write CPU samples into the trace. It does not go through package pprof,
// which would then refuse the program a profile of its own. If the program has one, its samples serve.
func startProfiler() {
	if bytes.Contains(goroutine.Tracebacks(), []byte("created by runtime/pprof.StartCPUProfile")) {
		return
	}
	runtime.SetCPUProfileRate(int(time.Second / evidence.SamplePeriod))
	clock.StopIntervalTimer()
}

// A sleepWatch looks for what may be a deadlock. The runtime finds one only if no timer is pending
// (see checkdead in its proc.go), and its tracer always has one. Nothing tells whether the program has
// one too, so this can only say what it sees.
type sleepWatch struct {
	since time.Duration
	cpu   time.Duration // the process's, then
	told  bool
}

// fellAsleep reports, at most once, that the program has been idle for a while, and that each of its goroutines is blocked.
func (w *sleepWatch) fellAsleep() bool {
	const patience, mostGoroutines = 2 * time.Second, 10_000
	now := clock.Steady()
	passed := now - w.since
	if w.told || passed < patience {
		return false
	}
	cpu := clock.ProcessCPU()
	idle := w.since != 0 && cpu-w.cpu < passed/5
	w.since = now
	w.cpu = cpu
	w.told = idle && runtime.NumGoroutine() <= mostGoroutines && allBlocked(goroutine.Tracebacks())
	return w.told
}

var (
	blockedRE = regexp.MustCompile(`^goroutine [^[]*\[(chan |select|sync\.|semacquire|coroutine)`)
	ownRE     = regexp.MustCompile(`\ncreated by (runtime/trace\.|\S+/passtime/internal/(sampler|output/recording))`)
)

// allBlocked reports whether only another goroutine, or a timer's channel, can wake any of the program's.
func allBlocked(tracebacks []byte) bool {
	for one := range bytes.SplitSeq(tracebacks, []byte("\n\n")) {
		if !blockedRE.Match(one) && !ownRE.Match(one) {
			return false
		}
	}
	return true
}
