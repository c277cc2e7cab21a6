package spans

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime/trace"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/passtime/passtime/internal/output/recording"
	"github.com/passtime/passtime/internal/read/gotrace"
	"github.com/passtime/passtime/internal/record"
	"github.com/passtime/passtime/report"
)

type rig struct {
	*Recording
	path string
}

func newRig(t *testing.T, limit int64) rig {
	if trace.IsEnabled() {
		t.Skip("the test is being traced")
	}
	path := filepath.Join(t.TempDir(), "run.trace")
	c := start(record.New(), Options{Schedule: path}, limit)
	t.Cleanup(c.Stop)
	return rig{c, path}
}

func (r rig) sync(t *testing.T) *gotrace.Trace {
	t.Helper()
	if err := r.Sync(); err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(r.path)
	if err != nil {
		t.Fatal(err)
	}
	return readWhole(t, data)
}

func readWhole(t *testing.T, data []byte) *gotrace.Trace {
	t.Helper()
	got, err := gotrace.Read(bytes.NewReader(data), data, gotrace.Options{})
	if err != nil || len(got.Warnings) > 0 {
		t.Fatalf("got %+v, %v", got, err)
	}
	return got
}

func rowOf(got *gotrace.Trace, name string) report.Row {
	for _, row := range got.Snapshot.Rows {
		if row.Name == name {
			return row
		}
	}
	return report.Row{}
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%s never came", what)
		}
	}
}

func TestFileIsWholeAfterEachSync(t *testing.T) {
	r := newRig(t, recording.Limit)
	outer := r.source.registry.Start("outer")
	for want := int64(1); want <= 2; want++ {
		r.source.registry.Start("parse").End()
		got := r.sync(t)
		if got.Schedule.ID != r.source.registry.Recorder().ID() || rowOf(got, "parse").Count != want || rowOf(got, "outer").Count != 0 {
			t.Errorf("got %+v", got.Snapshot)
		}
	}
	outer.Detail("late.go")
	outer.End()
	r.source.registry.Start("last").End()
	if row := rowOf(r.sync(t), "outer"); row.Count != 1 || row.Slowest != "late.go" {
		t.Errorf("got %+v", row)
	}
}

func TestFileGrowsWithoutSync(t *testing.T) {
	r := newRig(t, recording.Limit)
	r.source.registry.Start("parse").End()
	await(t, "the span", func() bool {
		data, _ := os.ReadFile(r.path)
		if !gotrace.Is(data) {
			return false
		}
		got, err := gotrace.Read(bytes.NewReader(data), data, gotrace.Options{})
		return err == nil && rowOf(got, "parse").Count == 1
	})
}

// A span that seemed to start a microsecond late would leave its sleep to the span around it.
func TestSpansFallInTheirPlaceAmongEvents(t *testing.T) {
	r := newRig(t, recording.Limit)
	outer := r.source.registry.Start("outer")
	for range 50 {
		span := r.source.registry.Start("sleeps")
		time.Sleep(200 * time.Microsecond)
		span.End()
	}
	outer.End()
	var slept []string
	for _, wait := range r.sync(t).Schedule.Waits {
		if wait.Reason == "sleep" {
			slept = append(slept, wait.Name.Name)
		}
	}
	if !slices.Contains(slept, "sleeps") || slices.Contains(slept, "outer") {
		t.Errorf("these slept: %q", slept)
	}
}

func TestTimelineAndScheduleShareTheLog(t *testing.T) {
	r := newRig(t, recording.Limit)
	r.source.registry.Ask(record.Flags, record.Wish{Trace: true, Granularity: time.Hour})
	r.source.registry.Start("brief").End()
	r.source.registry.Ask(record.Flags, record.Wish{Trace: true})
	r.source.registry.Start("shown").End()
	if shown := r.source.registry.Read(record.Timeline).Processes[0].Events; len(shown) != 1 || shown[0].Name != "shown" {
		t.Errorf("the timeline has %+v", shown)
	}
	if got := r.sync(t); rowOf(got, "brief").Count != 1 || rowOf(got, "shown").Count != 1 {
		t.Errorf("the schedule has %+v", got.Snapshot.Rows)
	}
}

func TestEndsWholeAtTheLimit(t *testing.T) {
	r := newRig(t, 1)
	r.source.registry.Start("parse").End()
	await(t, "the end of the trace", func() bool { return !trace.IsEnabled() })
	if notes := r.sync(t).Schedule.Notes; len(notes) == 0 || !strings.Contains(notes[0], "reached its limit") {
		t.Errorf("notes = %q", notes)
	}
}

func TestStopBeforeAnyWriteLeavesNoFile(t *testing.T) {
	r := newRig(t, recording.Limit)
	r.Stop()
	if _, err := os.Stat(r.path); !errors.Is(err, os.ErrNotExist) || trace.IsEnabled() || r.source.registry.Recorder().Enabled() {
		t.Errorf("got %v", err)
	}
}

func TestFailedWriteIsReported(t *testing.T) {
	r := newRig(t, recording.Limit)
	if err := os.Mkdir(r.path, 0o777); err != nil {
		t.Fatal(err)
	}
	if err := r.Sync(); err == nil || !strings.Contains(err.Error(), r.path) {
		t.Errorf("got %v", err)
	}
}

func TestProgramTracesItselfMeanwhile(t *testing.T) {
	r := newRig(t, recording.Limit)
	r.source.registry.Start("parse").End()
	var own bytes.Buffer
	if err := trace.Start(&own); err != nil {
		t.Fatal(err)
	}
	r.source.registry.Start("parse").End()
	r.sync(t)
	trace.Stop()
	r.source.registry.Start("parse").End()
	readWhole(t, own.Bytes())
	if row := rowOf(r.sync(t), "parse"); row.Count != 3 {
		t.Errorf("got %+v", row)
	}
}

func TestProgramHasTheFlightRecorder(t *testing.T) {
	own := trace.NewFlightRecorder(trace.FlightRecorderConfig{})
	if err := own.Start(); err != nil {
		t.Skip(err)
	}
	defer own.Stop()
	path := filepath.Join(t.TempDir(), "run.trace")
	r := rig{Start(record.New(), Options{Schedule: path}), path}
	defer r.Stop()
	r.source.registry.Start("parse").End()
	if row := rowOf(r.sync(t), "parse"); row.Count != 1 {
		t.Errorf("got %+v", row)
	}
	if _, err := own.WriteTo(io.Discard); err != nil {
		t.Error(err)
	}
}

func TestProcessThatIsLeftBehindStops(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "gone")
	r := record.New()
	c := Start(r, Options{Run: dir})
	await(t, "the end of the recording", func() bool { return c.Sync() == nil && !r.Recorder().Enabled() })
	if _, err := os.Stat(dir); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestLogsNothingOnceTheTraceHasEnded(t *testing.T) {
	r := newRig(t, 1)
	registry := r.source.registry
	registry.Start("parse").End()
	await(t, "the end of the trace", func() bool { return !trace.IsEnabled() })
	r.sync(t)
	registry.Start("parse").End()
	if logged := registry.Recorder().Collect().Events; len(logged) > 0 {
		t.Errorf("got %d chunks of events", len(logged))
	}
}

func TestSpanSurvivesABlockWhileItsDetailIsBuilt(t *testing.T) {
	r := newRig(t, recording.Limit)
	registry := r.source.registry
	span := registry.Start("sleeps")
	time.Sleep(time.Millisecond)
	span.EndWith(func() string {
		registry.Collect(true)
		return "a.go"
	})
	if row := rowOf(r.sync(t), "sleeps"); row.Count != 1 || row.Slowest != "a.go" || row.Wait < time.Millisecond {
		t.Errorf("got %+v", row)
	}
}

func TestBlockFromInsideABubbleHasRealTimes(t *testing.T) {
	r := newRig(t, recording.Limit)
	span := r.source.registry.Start("sleeps")
	time.Sleep(time.Millisecond)
	span.End()
	synctest.Test(t, func(*testing.T) { r.source.registry.Collect(true) })
	if row := rowOf(r.sync(t), "sleeps"); row.Wait < time.Millisecond {
		t.Errorf("got %+v", row)
	}
}

// The program's own trace ends generations that have no block, so the reader has to look past those.
func TestSpanIsInALaterGenerationThanItsEvents(t *testing.T) {
	r := newRig(t, recording.Limit)
	span := r.source.registry.Start("sleeps")
	time.Sleep(time.Millisecond)
	span.End()
	for range 3 {
		if err := trace.Start(io.Discard); err != nil {
			t.Fatal(err)
		}
		trace.Stop()
	}
	if row := rowOf(r.sync(t), "sleeps"); row.Count != 1 || row.Wait < time.Millisecond {
		t.Errorf("got %+v", row)
	}
}
