package tracer

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime/trace"
	"strings"
	"testing"
	"time"

	"github.com/passtime/passtime/internal/read/gotrace"
	"github.com/passtime/passtime/internal/record/marks"
)

func start(t *testing.T, limit int64) (r *Recording, path string) {
	if trace.IsEnabled() {
		t.Skip("the test is being traced")
	}
	path = filepath.Join(t.TempDir(), "run.trace")
	r, err := Start("id", func() (*os.File, error) { return os.Create(path) }, limit)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Stop)
	return r, path
}

func readWhole(t *testing.T, path string) *gotrace.Trace {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	got, err := gotrace.Read(bytes.NewReader(data), data, gotrace.Options{})
	if err != nil || len(got.Warnings) > 0 {
		t.Fatalf("got %+v, %v", got, err)
	}
	return got
}

func TestFileIsWholeAfterEachSync(t *testing.T) {
	r, path := start(t, Limit)
	for want := int64(1); want <= 2; want++ {
		marks.Start(0, "g", "parse", false)
		if err := r.Sync(); err != nil {
			t.Fatal(err)
		}
		// Each start ends the span before it, and the last is open.
		var ended int64
		got := readWhole(t, path)
		for _, row := range got.Snapshot.Rows {
			ended += row.Count
		}
		if got.Schedule.ID != "id" || ended != want-1 {
			t.Errorf("got %+v", got.Snapshot)
		}
	}
}

// A process that exits soon after Flush must not be in the middle of a write.
func TestGenerationAfterSyncWaitsForTheNext(t *testing.T) {
	// The test ends the generations itself, so that the runtime's timer cannot.
	path := filepath.Join(t.TempDir(), "run.trace")
	r := &Recording{open: func() (*os.File, error) { return os.Create(path) }, limit: Limit}
	defer r.Stop()
	endGeneration := func(want string) {
		t.Helper()
		_, _ = r.Write([]byte("gen"))
		_, _ = r.Write([]byte("."))
		if got, err := os.ReadFile(path); string(got) != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
	endGeneration("gen.")
	if err := r.Sync(); err != nil {
		t.Fatal(err)
	}
	endGeneration("gen.")
	endGeneration("gen.gen.gen.")
	endGeneration("gen.gen.gen.gen.")
}

func TestEndsWholeAtTheLimit(t *testing.T) {
	r, path := start(t, 1)
	for trace.IsEnabled() { // the first generation takes a second
		time.Sleep(10 * time.Millisecond)
	}
	if err := r.Sync(); err != nil {
		t.Fatal(err)
	}
	if notes := readWhole(t, path).Schedule.Notes; len(notes) == 0 || !strings.Contains(notes[0], "reached its limit") {
		t.Errorf("notes = %q", notes)
	}
}

func TestStopBeforeAnyWriteLeavesNoFile(t *testing.T) {
	r, path := start(t, Limit)
	r.Stop()
	if _, err := os.Stat(path); !errors.Is(err, os.ErrNotExist) || trace.IsEnabled() {
		t.Errorf("got %v", err)
	}
}

func TestFailedWriteIsReported(t *testing.T) {
	r, path := start(t, Limit)
	if err := os.Mkdir(path, 0o777); err != nil {
		t.Fatal(err)
	}
	if err := r.Sync(); err == nil || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v", err)
	}
}

func TestProgramsOwnTraceGoesOn(t *testing.T) {
	if trace.Start(io.Discard) == nil {
		defer trace.Stop()
	}
	if _, err := Start("id", nil, Limit); !errors.Is(err, ErrTracing) || !trace.IsEnabled() {
		t.Errorf("got %v", err)
	}
}
