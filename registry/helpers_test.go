package registry_test

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/passtime/passtime/internal/record/clock/faketime"
	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
	"github.com/passtime/passtime/stack"
)

const ms = time.Millisecond

// A rig is a registry on a fake clock.
type rig struct {
	*registry.Registry
	faketime.Clock
}

func newRig(opts registry.Options) *rig {
	r := new(rig)
	opts.Clock = r.Now
	r.Registry = registry.New(opts)
	return r
}

// run records one span of the given length.
func (r *rig) run(name string, d time.Duration) {
	defer r.Start(name).End()
	r.Advance(d)
}

// elsewhere runs f on a new goroutine, and waits for that to exit.
func elsewhere(f func()) {
	done := make(chan struct{})
	go func() { defer close(done); f() }()
	<-done
}

// startElsewhere leaves a span open on a goroutine that has exited.
func startElsewhere(r *registry.Registry, name string) (s stack.Span) {
	elsewhere(func() { s = r.Start(name) })
	return s
}

func rowOf(s *report.Snapshot, label string) report.Row {
	for _, r := range s.Rows {
		if r.Label == label {
			return r
		}
	}
	return report.Row{}
}

// wantRows compares "label count self total elapsed wait max", in milliseconds.
func wantRows(t *testing.T, s *report.Snapshot, want ...string) {
	t.Helper()
	var got []string
	for _, r := range s.Rows {
		got = append(got, fmt.Sprintf("%s %d %d %d %d %d %d", r.Label, r.Count, r.Self/ms, r.Total/ms, r.Elapsed/ms, r.Wait/ms, r.Max/ms))
	}
	if !slices.Equal(got, want) {
		t.Errorf("rows (label count self total elapsed wait max):\n got %q\nwant %q", got, want)
	}
}

// wantProblems compares "kind name count".
func wantProblems(t *testing.T, s *report.Snapshot, want ...string) {
	t.Helper()
	var got []string
	for _, p := range s.Problems {
		got = append(got, fmt.Sprintf("%s %s %d", p.Kind, p.Name, p.Count))
	}
	if !slices.Equal(got, want) {
		t.Errorf("problems:\n got %q\nwant %q", got, want)
	}
}

func liveHeap() int64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

func allocatedBytes() int64 {
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return int64(m.TotalAlloc)
}
