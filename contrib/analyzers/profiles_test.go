package analyzers

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/pprof/profile"

	"github.com/passtime/passtime/internal/record/clock"
	"github.com/passtime/passtime/report"
)

var sink []byte

// spin allocates, and uses enough CPU time to be sure of some samples.
func spin() {
	for start := clock.ProcessCPU(); clock.ProcessCPU()-start < 200*time.Millisecond; {
		sink = make([]byte, 4096)
		for i := range sink {
			sink[i] = byte(i * i)
		}
	}
}

// interruptParent does not return: the parent passes the signal on.
func interruptParent() {
	if parent, err := os.FindProcess(os.Getppid()); err == nil && parent.Signal(os.Interrupt) == nil {
		time.Sleep(time.Minute)
	}
	os.Exit(99)
}

func TestSamplesOfAllProcessesAddUp(t *testing.T) {
	if clock.ProcessCPU() == 0 {
		t.Skip("this system has no CPU profiler")
	}
	w := newWorkspace(t)
	for args, processes := range map[string]int{"-time-concurrency=1 ./...": 1, "go vet ./...": 2} {
		w.run("slow", timed(strings.Fields("-time-profile-file=cpu.pprof "+args)...)...)
		data, err := os.ReadFile(filepath.Join(w.dir, "times.json"))
		must(t, err)
		must(t, os.Remove(filepath.Join(w.dir, "times.json")))
		s, err := report.ReadJSON(strings.NewReader(string(data)))
		must(t, err)
		var cpu time.Duration
		for _, r := range s.Rows {
			cpu += r.User
			if r.Name == "slow" && (r.Count != 2 || r.User == 0 || r.Allocated == 0) {
				t.Errorf("%s: got %+v", args, r)
			}
		}
		if !s.Sampled || cpu != s.ProcessCPU || len(s.Processes) != processes {
			t.Errorf("%s: the rows have %v, and %d processes used %v", args, cpu, len(s.Processes), s.ProcessCPU)
		}

		data, err = os.ReadFile(filepath.Join(w.dir, "cpu.pprof"))
		must(t, err)
		p, err := profile.ParseData(data)
		must(t, err)
		for _, pkg := range []string{"example.test/mod/app", "example.test/mod/lib"} {
			if !slices.ContainsFunc(p.Sample, func(s *profile.Sample) bool {
				return s.HasLabel("pass", "slow") && s.HasLabel("input", pkg)
			}) {
				t.Errorf("%s: the profile has no sample of %s", args, pkg)
			}
		}
	}
}

func TestRunIsSavedWhenWhatNeededItIsSkipped(t *testing.T) {
	w := newWorkspace(t)
	w.run("orphan", timed("go", "vet", "./lib")...)
	w.take(1, map[string]int64{"failing": 1})
}

func TestInterruptKeepsTheRunsSoFar(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send the signal")
	}
	w := newWorkspace(t)
	got := w.run("interrupted", timed("-time-on-interrupt", "./lib")...)
	if s := w.take(1, map[string]int64{"assign": 1, "inspect": 1, "stuck": 0}); got.status != 1 || len(s.Processes[0].Open) != 1 {
		t.Errorf("got %+v, with open spans %+v", got, s.Processes[0].Open)
	}
}
