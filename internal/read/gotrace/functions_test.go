package gotrace

import (
	"io"
	"os"
	"os/exec"
	"runtime/pprof"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/passtime/passtime/internal/analyze/schedule"
)

func nod() { time.Sleep(20 * time.Millisecond) }

// descend is so deep at the end that the profiler loses its callers.
func descend(depth int, until time.Time) {
	if depth > 0 {
		descend(depth-1, until)
	}
	for time.Now().Before(until) { //nolint:revive // it is only there to be sampled
	}
}

func compute() {
	descend(0, time.Now().Add(150*time.Millisecond))
	descend(100, time.Now().Add(150*time.Millisecond))
}

func TestFunctionsComeFromSamplesAndPauses(t *testing.T) {
	s := mustRead(t, traced(t, func() {
		if pprof.StartCPUProfile(io.Discard) != nil {
			t.Log("the test is being profiled already")
		} else {
			defer pprof.StopCPUProfile()
		}
		nod()
		compute()
	})).Schedule
	find := func(name string) schedule.Function {
		at := slices.IndexFunc(s.Functions, func(f schedule.Function) bool { return schedule.ShortName(f.Name) == name })
		if at < 0 {
			t.Fatalf("there is no %s in %+v", name, s.Functions)
		}
		return s.Functions[at]
	}
	if f := find("gotrace.nod"); f.Time < 10*time.Millisecond || !strings.HasPrefix(f.Source, "functions_test.go:") {
		t.Errorf("got %+v", f)
	}
	if f := find("time.Sleep"); f.IsOwn() {
		t.Errorf("got %+v", f)
	}
	if f := find("gotrace.descend"); schedule.ShortName(f.Caller) != "gotrace.compute" || find("gotrace.compute").Time < f.Time {
		t.Errorf("got %+v, called from %+v", f, find("gotrace.compute"))
	}
}

func TestWaitForProcessIsAnAwait(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Skip(err)
	}
	s := mustRead(t, traced(t, func() {
		region("sleep", nod)
		region("await", func() { err = exec.Command(self, "-test.run=^TestFunctionsComeFrom").Run() })
	})).Schedule
	if err != nil {
		t.Skip(err)
	}
	if len(s.Awaits) != 1 || s.Awaits[0].Name.Name != "await" {
		t.Errorf("got %+v", s.Awaits)
	}
	if !slices.ContainsFunc(s.Waits, func(w schedule.Wait) bool { return w.Name.Name == "sleep" && w.Cost > 0 }) {
		t.Errorf("the sleep on the critical path has no cost: %+v", s.Waits)
	}
}
