package gotrace

import (
	"hash/maphash"
	"strings"
	"testing"
	"time"

	"golang.org/x/exp/trace"

	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/record/marks"
)

// stackAt returns a call stack from its functions, outermost first.
func stackAt(calls string) trace.Stack {
	var frames []trace.StackFrame
	for function := range strings.FieldsSeq(calls) {
		pc := maphash.String(pathSeed, function)
		frames = append([]trace.StackFrame{{PC: pc, Func: function, File: "main.go", Line: 7}}, frames...)
	}
	return trace.MakeStack(frames)
}

// changeAt is change, with the actor's call stack and the goroutine's own.
func (s script) changeAt(at time.Duration, actor, id trace.GoID, from, to trace.GoState, reason, actorCalls, calls string) {
	s.t.Helper()
	change := trace.MakeGoStateTransition(id, from, to)
	change.Reason = reason
	change.Stack = stackAt(calls)
	ev, err := trace.MakeEvent(trace.EventConfig[trace.StateTransition]{
		Time: scriptOrigin + trace.Time(at), Kind: trace.EventStateTransition, Goroutine: actor, Details: change,
		Stack: stackAt(actorCalls),
	})
	if err != nil {
		s.t.Fatal(err)
	}
	s.event(&ev)
}

// start has main start a goroutine from some calls, in a function.
func (s script) start(id trace.GoID, calls, function string) {
	s.changeAt(s.now, mainGoroutine, id, trace.GoNotExist, trace.GoRunnable, "", calls, function)
	s.change(s.now, trace.NoGoroutine, id, trace.GoRunnable, trace.GoRunning, "")
}

// waitIn has a goroutine begin a span and block in it.
func (s script) waitIn(id trace.GoID, name, reason, calls string) {
	s.open(s.now, id, marks.KindStart, 0, name)
	s.changeAt(s.now, id, id, trace.GoRunning, trace.GoWaiting, reason, calls, calls)
}

// resume has the runtime end that wait, and the goroutine its span.
func (s script) resume(at time.Duration, id trace.GoID) {
	s.unblock(at, trace.NoGoroutine, id)
	s.end(at+time.Nanosecond, id, 0)
}

func (s script) wantSavings(want string) *schedule.Schedule {
	s.t.Helper()
	got := s.analyze()
	var list []string
	for _, r := range got.Rows {
		if r.MostSaving() >= ms || r.Saving == nil {
			list = append(list, r.Name.Name+" "+r.SavingText())
		}
	}
	if text := strings.Join(list, ", "); text != want {
		s.t.Errorf("got %s, want %s. %s", text, want, got.Withheld)
	}
	return got
}

func TestWaitThatDidNotBlock(t *testing.T) {
	const child = 2
	for function, want := range map[string]string{
		"sync.(*WaitGroup).Go.func1": "emit 20.0ms, parse 10.0ms",
		"main.index":                 "emit 20.0ms, parse 10.0ms to 50.0ms",
	} {
		s := newScript(t)
		s.start(child, "main.main main.load", function)
		s.waitIn(child, "index", "sleep", function+" time.Sleep")
		s.waitIn(mainGoroutine, "parse", "sleep", "main.main main.load main.parse time.Sleep")
		s.resume(90*ms, child)
		s.exit(s.now, child)
		s.resume(100*ms, mainGoroutine)
		s.waitIn(mainGoroutine, "emit", "sleep", "main.main main.emit time.Sleep")
		s.resume(140*ms, mainGoroutine)
		s.wantSavings(want)
	}
}

func TestNoOneWaitsForWhatOutlivesItsCall(t *testing.T) {
	const child = 2
	s := newScript(t)
	s.start(child, "main.main main.load", "main.upload")
	s.waitIn(child, "upload", "sleep", "main.upload time.Sleep")
	s.waitIn(mainGoroutine, "parse", "sleep", "main.main main.load main.parse time.Sleep")
	s.resume(100*ms, mainGoroutine)
	s.waitIn(mainGoroutine, "emit", "sleep", "main.main main.emit time.Sleep")
	s.resume(130*ms, child)
	s.exit(s.now, child)
	s.resume(140*ms, mainGoroutine)
	s.wantSavings("parse 50.0ms, emit 20.0ms")
}

func TestWhatADetachedGoroutineWaitsForHoldsNoOneUp(t *testing.T) {
	const detached, member = 2, 3
	s := newScript(t)
	s.start(detached, "main.main main.load", "main.upload")
	s.changeAt(0, detached, member, trace.GoNotExist, trace.GoRunnable, "", "main.upload", "sync.(*WaitGroup).Go.func1")
	s.change(0, trace.NoGoroutine, member, trace.GoRunnable, trace.GoRunning, "")
	s.waitIn(member, "send", "sleep", "sync.(*WaitGroup).Go.func1 time.Sleep")
	s.waitIn(detached, "pack", "sleep", "main.upload time.Sleep")
	s.waitIn(mainGoroutine, "parse", "sleep", "main.main main.parse time.Sleep")
	s.resume(90*ms, member)
	s.exit(s.now, member)
	s.resume(100*ms, mainGoroutine)
	s.flush(s.goroutine(mainGoroutine))
	s.wantSavings("parse 50.0ms")
}

func TestWaitFromBeforeTheTraceIsKnownByItsWaker(t *testing.T) {
	const worker = 2
	for calls, want := range map[string]schedule.Reason{
		"main.work runtime.chanrecv2": schedule.Channel, "main.work sync.(*WaitGroup).Done": schedule.Group,
		"main.work sync.(*Mutex).Unlock": schedule.Lock, "main.work": schedule.Other,
	} {
		s := script{newBuilder(Options{}), t}
		s.begins(worker)
		s.change(0, trace.NoGoroutine, mainGoroutine, trace.GoUndetermined, trace.GoWaiting, "")
		s.open(0, mainGoroutine, marks.KindStart, 0, "feed")
		s.changeAt(10*ms, worker, mainGoroutine, trace.GoWaiting, trace.GoRunnable, "", calls, "")
		if got := s.analyze().Waits; len(got) != 1 || got[0].Reason != want {
			t.Errorf("%s ends %+v", calls, got)
		}
	}
}

func TestLastAtALockGoesOnOnlyOnceItHasCome(t *testing.T) {
	const lock, unlock = "main.work sync.(*Mutex).Lock", "main.work sync.(*Mutex).Unlock"
	s := newScript(t)
	for i, name := range []string{"load", "load", "scan", "scan"} {
		s.start(trace.GoID(2+i), "main.main", "sync.(*WaitGroup).Go.func1")
		s.waitIn(trace.GoID(2+i), name, "sleep", "main.work time.Sleep")
	}
	s.changeAt(0, mainGoroutine, mainGoroutine, trace.GoRunning, trace.GoWaiting, "sync", "", "main.main sync.(*WaitGroup).Wait")
	meet := func(at time.Duration, holder, waiter trace.GoID) {
		s.resume(at, holder)
		s.resume(s.now, waiter)
		s.changeAt(s.now, waiter, waiter, trace.GoRunning, trace.GoWaiting, "sync", lock, lock)
		s.changeAt(s.now, holder, waiter, trace.GoWaiting, trace.GoRunnable, "", unlock, "")
		s.change(s.now, trace.NoGoroutine, waiter, trace.GoRunnable, trace.GoRunning, "")
		s.exit(s.now, holder)
	}
	meet(100*ms, 2, 3)
	s.waitIn(3, "emit", "sleep", "main.work time.Sleep")
	meet(110*ms, 4, 5)
	s.exit(s.now, 5)
	s.resume(160*ms, 3)
	s.unblock(s.now, 3, mainGoroutine)
	s.exit(s.now, 3)
	s.flush(s.goroutine(mainGoroutine))
	s.wantSavings("load 50.0ms, emit 30.0ms")
}

func TestReaderOfAPipeIsNotBlamed(t *testing.T) {
	const child = 2
	s := newScript(t)
	s.start(child, "main.main", "main.generate")
	s.waitIn(child, "generate", "sleep", "main.generate time.Sleep")
	s.waitIn(mainGoroutine, "await", "network", "main.main internal/poll.(*FD).Read")
	s.resume(100*ms, child)
	const writing = "main.generate internal/poll.(*FD).Write"
	s.changeAt(s.now, child, child, trace.GoRunning, trace.GoSyscall, "", writing, writing)
	s.change(s.now, child, child, trace.GoSyscall, trace.GoRunning, "")
	s.resume(s.now, mainGoroutine)
	s.exit(s.now, child)
	s.waitIn(mainGoroutine, "emit", "sleep", "main.main main.emit time.Sleep")
	s.resume(110*ms, mainGoroutine)
	s.wantSavings("generate 0 to 50.0ms, emit 5.00ms, await 0 to 50.0ms")
}

func TestLoopOnATickerMaySaveNothing(t *testing.T) {
	s := newScript(t)
	for range 4 {
		s.waitIn(mainGoroutine, "scan", "sleep", "main.main main.scan time.Sleep")
		s.resume(s.now+70*ms, mainGoroutine)
		s.waitIn(mainGoroutine, "idle", "chan receive", "main.main runtime.chanrecv1")
		s.resume(s.now+30*ms, mainGoroutine)
	}
	got := s.analyze()
	for _, r := range got.Rows[:2] {
		if r.Saving != nil || r.Range.Likely > ms || !strings.Contains(r.Range.Why, "at main.go:7 may be a ticker") {
			t.Errorf("%s saves %s", r.Name.Name, r.SavingText())
		}
	}
}

func TestDeadlockEndsInTheLastWait(t *testing.T) {
	const child, tracer = 2, 3
	s := newScript(t)
	s.nap(0, 10*ms, mainGoroutine, "configure")
	s.start(child, "main.main", "main.fetch")
	s.waitIn(mainGoroutine, "build", "sync", "main.main sync.(*WaitGroup).Wait")
	s.tick(scriptOrigin + trace.Time(11*ms))
	s.waitIn(child, "fetch", "chan receive", "main.fetch runtime.chanrecv1")
	s.mark(scriptOrigin+trace.Time(411*ms), tracer, marks.Mark{Kind: marks.KindCPU})
	if got := s.wantSavings("fetch 200ms, configure 5.00ms"); got.Elapsed != 411*ms {
		t.Errorf("the run took %v", got.Elapsed)
	}
	if len(s.notes) != 1 || !strings.Contains(s.notes[0], "fetch waits on a channel, at main.go:7") {
		t.Errorf("the notes are %q", s.notes)
	}
}

func TestStoppedRunIsNotBlamedOnTheWaiter(t *testing.T) {
	const child, tracer = 2, 3
	s := newScript(t)
	s.start(child, "main.main", "main.fetch")
	s.changeAt(0, child, child, trace.GoRunning, trace.GoWaiting, "sleep", "main.fetch time.Sleep", "main.fetch time.Sleep")
	s.waitIn(mainGoroutine, "build", "sync", "main.main sync.(*WaitGroup).Wait")
	s.mark(scriptOrigin+trace.Time(400*ms), tracer, marks.Mark{Kind: marks.KindCPU})
	s.wantSavings("main.fetch 200ms")
}

func TestRunThatIsStoppedInTheQueueLastsUntilThen(t *testing.T) {
	const tracer = 2
	s := newScript(t)
	s.open(0, mainGoroutine, marks.KindStart, 0, "check")
	s.change(10*ms, mainGoroutine, mainGoroutine, trace.GoRunning, trace.GoRunnable, "preempted")
	s.mark(scriptOrigin+trace.Time(400*ms), tracer, marks.Mark{Kind: marks.KindCPU})
	if got := s.analyze(); got.Elapsed != 400*ms || got.Rows[0].Queued != 390*ms {
		t.Errorf("got %+v", got)
	}
}

func TestTailsAreCarriedOver(t *testing.T) {
	const turns, work, tail = 3 * foldAfter, 10 * time.Microsecond, 500 * time.Nanosecond
	s := newScript(t)
	s.spawn(0, mainGoroutine, 2)
	s.open(0, 2, marks.KindStart, 0, "answer")
	s.block(0, 2, "chan receive")
	s.open(0, mainGoroutine, marks.KindStart, 0, "ask")
	for turn := range trace.GoID(turns) {
		waker := mainGoroutine + turn%2
		s.change(s.now+work, waker, 3-waker, trace.GoWaiting, trace.GoRunnable, "")
		s.block(s.now+tail, waker, "chan receive")
		s.change(s.now, trace.NoGoroutine, 3-waker, trace.GoRunnable, trace.GoRunning, "")
	}
	got := s.analyze()
	for _, r := range got.Rows[:2] {
		if r.Running != turns/2*(work+tail) || (*r.Saving-got.Elapsed/4).Abs() > got.Elapsed/200 || s.graph.Len() > turns+foldAfter {
			t.Errorf("%s ran for %v and saves %v of %v, in %d tasks", r.Name.Name, r.Running, *r.Saving, got.Elapsed, s.graph.Len())
		}
	}
}

func TestShortSpansAreFolded(t *testing.T) {
	const rounds = 5 * foldAfter
	s := newScript(t)
	for range rounds {
		s.open(s.now, mainGoroutine, marks.KindStart, 0, "scan")
		s.open(s.now+3*time.Microsecond, mainGoroutine, marks.KindStart, 1, "intern")
		s.end(s.now+time.Microsecond, mainGoroutine, 0)
	}
	got := s.wantSavings("scan 150ms, intern 50.0ms")
	if s.graph.Len() > 2*foldAfter || got.Rows[0].Running != 300*ms || got.Rows[1].Running != 100*ms {
		t.Errorf("%d tasks give %+v", s.graph.Len(), got.Rows)
	}
}
