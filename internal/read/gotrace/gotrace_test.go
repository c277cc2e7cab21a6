package gotrace

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"runtime"
	"runtime/trace"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/passtime/passtime/internal/analyze/replay"
	"github.com/passtime/passtime/internal/analyze/schedule"
)

// These tests read real traces, and so assert only what noise cannot change.

func traced(t *testing.T, program func()) []byte {
	var b bytes.Buffer
	if trace.Start(&b) != nil {
		t.Skip("the test is being traced")
	}
	program()
	trace.Stop()
	return b.Bytes()
}

func read(data []byte) (*Trace, error) {
	return Read(bytes.NewReader(data), data[:HeadSize], Options{Events: true})
}

func mustRead(t *testing.T, data []byte) *Trace {
	t.Helper()
	got, err := read(data)
	if err != nil {
		t.Fatal(err)
	}
	var sum time.Duration
	for _, step := range got.Schedule.Path {
		sum += step.Duration
	}
	if sum != got.Schedule.Elapsed || got.Schedule.Check() != nil {
		t.Errorf("the path adds up to %v in %+v", sum, got.Schedule)
	}
	return got
}

// awaitBlocked returns once some goroutine waits in the way that tracebacks name so.
func awaitBlocked(how string) {
	for buf := make([]byte, 1<<16); !bytes.Contains(buf[:runtime.Stack(buf, true)], []byte("["+how)); {
		runtime.Gosched()
	}
}

func region(name string, f func()) { trace.WithRegion(context.Background(), name, f) }

func TestWaitsOfATraceWithoutSpans(t *testing.T) {
	s := mustRead(t, traced(t, func() {
		var (
			mu sync.Mutex
			wg sync.WaitGroup
		)
		region("intern", func() {
			mu.Lock()
			defer mu.Unlock()
			wg.Go(func() {
				region("emit", func() {
					mu.Lock()
					defer mu.Unlock()
					awaitBlocked("sync.WaitGroup.Wait")
				})
			})
			awaitBlocked("sync.Mutex.Lock")
		})
		region("join", wg.Wait)
		region("nap", func() { time.Sleep(time.Millisecond) })
		done := make(chan struct{})
		go func() { time.Sleep(time.Millisecond); close(done) }()
		<-done
	})).Schedule
	for _, want := range []string{"emit lock intern", "join group ", "nap sleep ", "gotrace.TestWaitsOfATraceWithoutSpans.func1.3 sleep "} {
		if !slices.ContainsFunc(s.Waits, func(w schedule.Wait) bool {
			got := fmt.Sprint(w.Name.Name, " ", w.Reason, " ", w.Behind)
			return strings.HasPrefix(got, want) && strings.HasPrefix(w.At, "gotrace_test.go:")
		}) {
			t.Errorf("no wait %q in %+v", want, s.Waits)
		}
	}
}

func TestSpansTakeThePlaceOfRegions(t *testing.T) {
	got := mustRead(t, traced(t, func() {
		own := trace.StartRegion(context.Background(), "own")
		trace.Log(context.Background(), "passtime/1", "s 0 4 passouter")
		own.End()
		region("later", func() { trace.Log(context.Background(), "passtime/1", "s 1 4 lintinner") })
		trace.Log(context.Background(), "passtime/1", "s 0 4 passnext")
	}))
	var ended []string
	for _, e := range got.Snapshot.Processes[0].Events {
		ended = append(ended, e.Group+"/"+e.Name)
	}
	slices.Sort(ended)
	if !slices.Equal(ended, []string{"lint/inner", "pass/outer", "pass/own"}) {
		t.Errorf("got %q", ended)
	}
}

func fixture(t *testing.T) []byte {
	data, err := os.ReadFile("testdata/schedule-v1.trace")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// The file is from the first release with -time-schedule. It has two flushes.
func TestStoredSchedule(t *testing.T) {
	got := mustRead(t, fixture(t))
	var rows []string
	for _, r := range got.Snapshot.Rows {
		if r.Count > 0 {
			rows = append(rows, fmt.Sprintf("%s/%s×%d %s", r.Group, r.Name, r.Count, r.Slowest))
		}
	}
	slices.Sort(rows)
	want := []string{"lint/check×1 late.go", "pass/emit×1 ", "pass/load×1 app", "pass/parse×2 big.go"}
	if !slices.Equal(rows, want) || got.Schedule.ID == "" || len(got.Warnings) > 0 ||
		got.Schedule.Rows[0].Name.Name != "parse" || got.Schedule.Rows[0].Detail != "big.go" {
		t.Errorf("got %q, and %+v", rows, got.Schedule.Rows)
	}
}

func TestQueuedTimeIsWaiting(t *testing.T) {
	got := mustRead(t, fixture(t))
	var self, wait, running, queued, blocked time.Duration
	for _, r := range got.Snapshot.Rows {
		self = self + r.Self
		wait = wait + r.Wait
	}
	for _, r := range got.Schedule.Rows {
		running = running + r.Running
		queued = queued + r.Queued
		blocked = blocked + r.Blocked
	}
	if queued == 0 || self != running || wait != queued+blocked {
		t.Errorf("self is %v and wait %v, of %v running, %v queued and %v blocked", self, wait, running, queued, blocked)
	}
}

func TestCutShort(t *testing.T) {
	data := fixture(t)
	whole := mustRead(t, data).Schedule.Elapsed
	kept := 0
	for n := HeadSize; n < len(data); n += 997 {
		switch got, err := read(data[:n]); {
		case err != nil && (kept > 0 || !strings.Contains(err.Error(), "execution trace")):
			t.Errorf("%d bytes: %v", n, err)
		case err == nil && got.Schedule.Elapsed < whole && len(got.Warnings) == 0:
			t.Errorf("%d bytes: no warning", n)
		case err == nil:
			kept++
		}
	}
	if kept == 0 {
		t.Error("no part was kept")
	}
}

func TestNewerVersions(t *testing.T) {
	for from, to := range map[string]string{"go 1.26 trace": "go 1.99 trace", "passtime/1": "passtime/9"} {
		_, err := read(bytes.ReplaceAll(fixture(t), []byte(from), []byte(to)))
		if err == nil || !strings.Contains(err.Error(), "update passtime") {
			t.Errorf("%s: %v", to, err)
		}
	}
}

func TestLateTimersAreNoSleep(t *testing.T) {
	b := newBuilder(Options{})
	at := new(site)
	// Each has its length, and for how much of that a processor was free.
	for _, s := range [][2]time.Duration{{4, 0}, {10, 0}, {10, 8}, {10, 10}, {1000, 0}} {
		g := b.add(mainGoroutine, b.classOf(classKey{}))
		g.block = block{since: b.now, spare: b.spare, reason: schedule.Sleep, at: at}
		b.now = b.now + s[0]*ms
		b.spare = b.spare + s[1]*ms
		b.turn = turn{b.now, s[0] * ms}
		b.pause(g, replay.Pause)
		b.noteSleep(g)
	}
	b.discountLateTimers()
	var late []time.Duration
	for id := range replay.TaskID(b.graph.Len()) {
		task := b.graph.Task(id)
		late = append(late, (task.Length * time.Duration(task.Lost) / 0xffff).Round(ms))
	}
	if want := []time.Duration{0, 6 * ms, 2 * ms, 0, mostLate}; !slices.Equal(late, want) {
		t.Errorf("got %v, want %v", late, want)
	}
}
