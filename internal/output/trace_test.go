package output

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
	"weak"

	"github.com/passtime/passtime/report"
)

func TestFailedWriteLeavesTheOldFile(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "trace.json")
	if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	err := replace(path, func(w io.Writer) error {
		_, err := io.WriteString(w, "half")
		return errors.Join(err, io.ErrShortWrite)
	})
	data, _ := os.ReadFile(path)
	if files, _ := os.ReadDir(dir); !errors.Is(err, io.ErrShortWrite) || string(data) != "old" || len(files) != 1 {
		t.Errorf("error %v, content %q, files %v", err, data, files)
	}
}

func TestFullTraceContinuesInANewFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "trace.json")
	var f Trace
	for range 3 {
		drain := &report.Snapshot{Processes: []report.Process{{ID: "p", Events: []report.Event{{Name: "event"}}}}}
		if err := f.Add(NewPath(path), drain, 2, nil); err != nil {
			t.Fatal(err)
		}
	}
	for file, want := range map[string]int{path: 2, path + ".2": 1} {
		if data, err := os.ReadFile(file); strings.Count(string(data), `"event"`) != want {
			t.Errorf("%s: %s, %v", file, data, err)
		}
	}
	mustAdd(t, new(Trace), path, drain("of the next process"))
	if files, _ := filepath.Glob(path + "*"); len(files) != 1 {
		t.Errorf("the next trace left %q", files)
	}
}

// drain has one span that has ended and one that is still open.
func drain(name string) *report.Snapshot {
	return &report.Snapshot{Processes: []report.Process{{
		ID:     "p",
		Events: []report.Event{{Name: "open", Unfinished: true, Duration: time.Second}, {Name: name}},
		Totals: []report.Total{{Name: "any", Count: 1}},
	}}}
}

func mustAdd(t *testing.T, f *Trace, flag string, s *report.Snapshot) {
	t.Helper()
	if err := f.Add(NewPath(flag), s, 1000, nil); err != nil {
		t.Fatal(err)
	}
}

// spansIn requires a whole trace, and returns the names of its spans.
func spansIn(t *testing.T, path string) string {
	t.Helper()
	var trace struct {
		TraceEvents []struct {
			Ph, Name string
			Args     struct{ Count int }
		}
	}
	data, err := os.ReadFile(path)
	err = errors.Join(err, json.Unmarshal(data, &trace))
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, e := range trace.TraceEvents {
		if e.Args.Count > 0 {
			names = append(names, fmt.Sprint("total=", e.Args.Count))
		} else if e.Ph == "X" {
			names = append(names, e.Name)
		}
	}
	return strings.Join(names, " ")
}

func wantSpans(t *testing.T, path, want string) {
	t.Helper()
	if got := spansIn(t, path); got != want {
		t.Errorf("%s has %q, want %q", path, got, want)
	}
}

func TestDrainsAreAppended(t *testing.T) {
	path := filepath.Join(t.TempDir(), "trace.json")
	var f Trace
	first := drain("a")
	events := weak.Make(&first.Processes[0].Events[0])
	mustAdd(t, &f, path, first)
	wantSpans(t, path, "a open total=1")

	// What was written is not written again, and so a change to it stays.
	data, _ := os.ReadFile(path)
	if err := os.WriteFile(path, bytes.Replace(data, []byte(`"a"`), []byte(`"A"`), 1), 0o600); err != nil {
		t.Fatal(err)
	}
	mustAdd(t, &f, path, drain("b"))
	wantSpans(t, path, "A b open total=2")

	runtime.GC()
	if events.Value() != nil {
		t.Error("the first drain's events are still in memory")
	}
	runtime.KeepAlive(&f)
}

func TestDrainShorterThanTheTail(t *testing.T) {
	path := filepath.Join(t.TempDir(), "trace.json")
	var f Trace
	long := drain("a")
	long.Processes[0].Events[0].Detail = strings.Repeat("x", 5000)
	for _, s := range []*report.Snapshot{long, drain("b"), drain("c")} {
		mustAdd(t, &f, path, s)
	}
	wantSpans(t, path, "a b c open total=3")
}

func TestInterruptedAppendLeavesTheOldTrace(t *testing.T) {
	const old = `{"traceEvents":[1]}`
	path := filepath.Join(t.TempDir(), "trace.json")
	if err := os.WriteFile(path, []byte(old), 0o600); err != nil {
		t.Fatal(err)
	}
	err := replaceTail(path, int64(len(old)), len("]}"), func(w io.Writer) error {
		_, err := io.WriteString(w, ",2,3,4")
		if data, _ := os.ReadFile(path); string(data) != old+",3,4" {
			t.Errorf("a process that ended now would leave %s", data)
		}
		return errors.Join(err, io.ErrShortWrite)
	})
	if data, _ := os.ReadFile(path); !errors.Is(err, io.ErrShortWrite) || string(data) != old {
		t.Errorf("error %v, content %s", err, data)
	}
}

func TestFailedDrainsAreTriedAgain(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "later")
	path := filepath.Join(dir, "trace.json")
	var f Trace
	for _, name := range []string{"a", "b", "c"} {
		if err := f.Add(NewPath(path), drain(name), 4, nil); !errors.Is(err, os.ErrNotExist) {
			t.Fatal(err)
		}
	}
	if err := os.Mkdir(dir, 0o777); err != nil {
		t.Fatal(err)
	}
	mustAdd(t, &f, path, drain("d"))
	wantSpans(t, path, "b c d open total=3") // only two drains fit the limit
}

func TestFileChangedBetweenDrains(t *testing.T) {
	path := filepath.Join(t.TempDir(), "trace.json")
	var f, other Trace
	mustAdd(t, &f, path, drain("a"))
	if err := os.Rename(path, path+".old"); err != nil {
		t.Fatal(err)
	}
	mustAdd(t, &f, path, drain("b"))
	wantSpans(t, path+".old", "a open total=1")
	wantSpans(t, path, "b open total=1")

	mustAdd(t, &other, path, drain("other"))
	mustAdd(t, &f, path, drain("c"))
	wantSpans(t, path, "other open total=1")
	wantSpans(t, path+".2", "c open total=1")
}

func TestDefaultName(t *testing.T) {
	for _, c := range []struct {
		name           string
		written        time.Time
		running, taken bool
	}{
		{name: "an earlier run", written: started.Add(-time.Hour)},
		{name: "a wrong clock", written: time.Now().Add(time.Hour)},
		{name: "written during this run", taken: true},
		{name: "still running", written: started.Add(-time.Hour), running: true, taken: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			var stderr strings.Builder
			first, second, name := Trace{Stderr: &stderr}, Trace{Stderr: &stderr}, resolve(Path{})
			mustAdd(t, &first, "", drain("first"))
			if c.running && first.claimed == nil {
				t.Skip("this system has no file locks")
			}
			if !c.running {
				_ = first.claimed.Close() // it may be nil
			}
			if err := os.Chtimes(name, c.written, c.written); err != nil {
				t.Fatal(err)
			}
			mustAdd(t, &second, "", drain("a"))
			mustAdd(t, &second, "", drain("b"))
			wantSpans(t, second.path, "a b open total=2")
			files, _ := filepath.Glob("*")
			if !c.taken {
				if len(files) != 1 || files[0] != name || stderr.Len() > 0 {
					t.Errorf("files %q, and %q", files, &stderr)
				}
				return
			}
			wantSpans(t, name, "first open total=1")
			if len(files) != 2 || strings.Count(stderr.String(), second.path) != 1 {
				t.Errorf("files %q, and %q", files, &stderr)
			}
			runtime.KeepAlive(&first)
		})
	}
}

func TestDefaultNameIsClaimedOnce(t *testing.T) {
	const writers = 16
	t.Chdir(t.TempDir())
	errs := make(chan error)
	for range writers {
		go func() { errs <- (&Trace{Stderr: io.Discard}).Add(NewPath(""), drain("a"), 1000, nil) }()
	}
	for range writers {
		if err := <-errs; err != nil {
			t.Error(err)
		}
	}
	files, _ := filepath.Glob("*")
	wantSpans(t, resolve(Path{}), "a open total=1")
	if len(files) != writers {
		t.Errorf("files %q", files)
	}
}
