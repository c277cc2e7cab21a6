//go:build unix

package main

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"runtime/pprof"
	"runtime/trace"

	"github.com/passtime/passtime"
	"github.com/passtime/passtime/internal/analyze/verdict"
	"github.com/passtime/passtime/internal/child"
	"github.com/passtime/passtime/internal/output/recording"
	"github.com/passtime/passtime/internal/read/readtest"
	"github.com/passtime/passtime/internal/record/clock"
	"github.com/passtime/passtime/internal/render/layout"
	"github.com/passtime/passtime/npm"
	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
)

// TestTool is the program that the others run, and does what its first argument says.
func TestTool(t *testing.T) {
	if os.Getenv("PASSTIME_TEST_TOOL") == "" {
		t.Skip("it is run as a program")
	}
	if flag.Arg(0) == "clock" {
		var now time.Duration
		registry.Default().Enable(registry.Options{Clock: func() time.Duration { now++; return now }})
	}
	span := passtime.Start("fetch").Detail("slow.go")
	time.Sleep(100 * time.Millisecond)
	switch flag.Arg(0) {
	case "echo":
		in, _ := io.ReadAll(os.Stdin)
		fmt.Printf("%s %q", in, flag.Args()[1:])
		span.End()
		passtime.Exit(7)
	case "hang":
		awaitRecording()
		fmt.Println("ready")
		time.Sleep(time.Minute)
	case "exit":
		span.End()
		passtime.Start("link")
		awaitRecording()
		os.Exit(3)
	case "profile":
		var own bytes.Buffer
		if pprof.StartCPUProfile(&own) != nil || trace.Start(io.Discard) != nil {
			os.Exit(1)
		}
		trace.Stop()
		pprof.StopCPUProfile()
	case "print":
		span.End()
		_ = npm.NewHandler(registry.Default()).Print()
		span = passtime.Start("fetch")
	case "leak":
		var leaker sync.WaitGroup
		leaker.Go(func() { passtime.Start("leaked") })
		leaker.Wait()
		awaitRecording()
	case "hold":
		held := make([]byte, 64<<20)
		runtime.GC()
		runtime.KeepAlive(held)
	case "spin":
		for start := clock.ProcessCPU(); clock.ProcessCPU()-start < 200*time.Millisecond; {
		}
	case "wander":
		_ = os.Chdir("/")
	case "flood":
		for i := range 200 {
			span := passtime.Start(strings.Repeat("長い", 40) + fmt.Sprint(i)).Detail(strings.Repeat("dir/", 90))
			time.Sleep(time.Millisecond)
			span.End()
			span.End()
		}
	}
	span.End()
	passtime.Exit(0)
}

// awaitRecording returns once all that has happened is in the files: two writes have begun since, and a third.
func awaitRecording() {
	var last time.Time
	for writes := 0; writes < 4; time.Sleep(5 * time.Millisecond) {
		files, _ := filepath.Glob(filepath.Join(os.Getenv(recording.RunVariable), "*"+recording.TimesSuffix))
		for _, file := range files {
			if info, err := os.Stat(file); err == nil && !info.ModTime().Equal(last) {
				last = info.ModTime()
				writes++
			}
		}
	}
}

// tool returns its command line, and changes to a new folder with an awkward name. Temporary files go there.
func tool(t *testing.T, args ...string) []string {
	self, err := os.Executable()
	dir := filepath.Join(t.TempDir(), `it's a "folder"`)
	if err != nil || os.Mkdir(dir, 0o777) != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	for name, value := range map[string]string{"TMPDIR": dir, "PASSTIME_TEST_TOOL": "1", "GORACE": "atexit_sleep_ms=0"} {
		t.Setenv(name, value)
	}
	return append([]string{self, "-test.run=^TestTool$"}, args...)
}

func wantNoFiles(t *testing.T) {
	t.Helper()
	if left, _ := filepath.Glob("*"); len(left) > 0 {
		t.Errorf("left behind: %q", left)
	}
}

func TestRunLeavesTheCommandItsOwn(t *testing.T) {
	o := invoke("input", append([]string{"run"}, tool(t, "echo", "a b", "$HOME", "-o", "*")...)...)
	if o.status != 7 || o.stdout != `input ["a b" "$HOME" "-o" "*"]` || !strings.HasPrefix(o.stderr, "Elapsed time ") ||
		!strings.Contains(o.stderr, "fetch  slow.go") {
		t.Errorf("got %+v", o)
	}
	wantNoFiles(t)
}

func TestSummaryFitsOneScreen(t *testing.T) {
	o := invoke("", append([]string{"run", "--"}, tool(t, "flood")...)...)
	lines := strings.Split(strings.TrimSuffix(o.stderr, "\n"), "\n")
	if o.status != 0 || len(lines) < 15 || len(lines) > 35 ||
		slices.ContainsFunc(lines, func(line string) bool { return layout.Width(line) > 100 }) {
		t.Errorf("status %d, and %d lines:\n%s", o.status, len(lines), o.stderr)
	}
}

func TestRunKeepsRunsForDiff(t *testing.T) {
	args := append([]string{"run", "-n=2", "-keep=kept", "--"}, tool(t, "wander")...)
	t.Setenv("PASSTIME", "-time-format=tree -time-trace -time-trace-file=kept/run-1/")
	succeed(t, args...)
	if out := succeed(t, "diff", "-fail-over=10%", "kept", "kept"); strings.Count(out, "2 runs") != 2 || !strings.Contains(out, "Elapsed") {
		t.Errorf("got\n%s", out)
	}
	// The first run's folder has its snapshot, trace and schedule, and the second run's trace.
	if rows := reportOf(t, "-filter=fetch", "kept").Rows; len(rows) != 1 || rows[0].Count != 2 {
		t.Errorf("got %+v", rows)
	}
	before, _ := filepath.Glob("kept/*/*")
	o := invoke("", args...)
	after, _ := filepath.Glob("kept/*/*")
	if o.status != exitFailure || !strings.Contains(o.stderr, "holds timings already") || !slices.Equal(before, after) {
		t.Errorf("got %+v, and %q", o, after)
	}
}

// study returns the report on the tool, and what it wrote to standard error.
func study(t *testing.T, mode string, status int) (rows map[string]report.Row, s *report.Snapshot, stderr string) {
	t.Helper()
	o := invoke("", append([]string{"run", "-format=json", "-o", "-", "--"}, tool(t, mode)...)...)
	s, err := report.ReadJSON(strings.NewReader(o.stdout))
	if err != nil || o.status != status {
		t.Fatalf("got %+v, %v", o, err)
	}
	rows = map[string]report.Row{}
	for _, row := range s.Rows {
		rows[row.Name] = row
	}
	return rows, s, o.stderr
}

func TestRunNeedsNoFlush(t *testing.T) {
	rows, s, _ := study(t, "exit", 3)
	if rows["fetch"].Count != 1 || rows["link"].Self == 0 || !s.Sampled || len(s.Problems) > 0 {
		t.Errorf("got %+v", s)
	}
}

func TestRunLetsTheProgramProfileAndTraceItself(t *testing.T) {
	if rows, _, _ := study(t, "profile", 0); rows["fetch"].Count != 1 {
		t.Errorf("got %+v", rows)
	}
}

func TestRunIsNotDrainedOrShownByPrint(t *testing.T) {
	if rows, _, stderr := study(t, "print", 0); rows["fetch"].Count != 2 || stderr != "" {
		t.Errorf("got %+v, and %q", rows, stderr)
	}
}

func TestRunChargesALeakedSpanOnlyWhileItsGoroutineLives(t *testing.T) {
	rows, s, _ := study(t, "leak", 0)
	if waited := rows["fetch"].Self - 100*time.Millisecond; rows["leaked"].Self > waited/2 || len(s.Problems) != 1 {
		t.Errorf("got %+v, and %+v", rows, s.Problems)
	}
}

func TestRunCountsSamplesOnceBesideTheProgramsOwnSampler(t *testing.T) {
	t.Setenv("PASSTIME", "-time-profile")
	_, s, _ := study(t, "spin", 0)
	var cpu time.Duration
	for _, row := range s.Rows {
		cpu += row.User
	}
	if cpu == 0 || cpu > s.ProcessCPU*11/10 {
		t.Errorf("the rows have %v of %v", cpu, s.ProcessCPU)
	}
}

func TestRunDoesNotReadTheProgramsClock(t *testing.T) {
	if rows, _, _ := study(t, "clock", 0); rows["fetch"].Self != 1 {
		t.Errorf("got %+v", rows)
	}
}

func TestRunWritesTheProgramsScheduleWithoutFlush(t *testing.T) {
	t.Setenv("PASSTIME", "-time-schedule=own.trace")
	study(t, "exit", 3)
	if rows := reportOf(t, "-filter=fetch", "own.trace").Rows; len(rows) != 1 {
		t.Errorf("got %+v", rows)
	}
}

func TestRunFindsThePeak(t *testing.T) {
	if _, s, _ := study(t, "hold", 0); s.PeakHeap < 62<<20 || s.PeakHeap > 72<<20 {
		t.Errorf("the peak is %d", s.PeakHeap)
	}
}

func TestRunWithoutSpans(t *testing.T) {
	tool(t)
	o := invoke("", "run", "false")
	if o.status != 1 || !strings.Contains(o.stderr, "passtime.Start") {
		t.Errorf("got %+v", o)
	}
	o = invoke("", "run", "no-such-command")
	if o.status != child.StatusNotFound || o.stderr != "passtime: no-such-command: command not found\n" {
		t.Errorf("got %+v", o)
	}
	wantNoFiles(t)
}

// A trigger calls itself at each write.
type trigger func()

func (f trigger) Write(b []byte) (int, error) {
	f()
	return len(b), nil
}

func TestRunReportsAfterASignal(t *testing.T) {
	var stderr strings.Builder
	stop := trigger(func() { _ = syscall.Kill(os.Getpid(), syscall.SIGTERM) })
	status := run(append([]string{"run", "-n=3"}, tool(t, "hang")...), console{nil, stop, &stderr})
	if status != 128+int(syscall.SIGTERM) || !strings.Contains(stderr.String(), "fetch  slow.go") ||
		strings.Contains(stderr.String(), "median") {
		t.Errorf("status %d:\n%s", status, &stderr)
	}
	wantNoFiles(t)
}

func TestRunGoBuild(t *testing.T) {
	readtest.Populate(t, map[string]string{"go.mod": "module app", "app.go": fmt.Sprintf("package app // %s", t.TempDir())})
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip(err)
	}
	for _, want := range []string{"app (build)", "came from the build cache"} {
		if o := invoke("", "run", "go", "build", "."); o.status != 0 || !strings.Contains(o.stderr, want) {
			t.Errorf("want %q in %+v", want, o)
		}
	}
}

func TestRunRepeatsStandardInput(t *testing.T) {
	tool(t)
	if o := invoke("input ", "run", "-n=3", "cat"); o.status != 0 || o.stdout != "input input input " {
		t.Errorf("got %+v", o)
	}
	wantNoFiles(t)
}

func TestRunIsQuietAboutAClosedPipe(t *testing.T) {
	tool(t)
	reader, writer, err := os.Pipe()
	if err != nil || reader.Close() != nil {
		t.Fatal(err)
	}
	defer writer.Close() //nolint:errcheck // nothing can be written
	var stderr strings.Builder
	if status := run([]string{"run", "-o", "-", "true"}, console{nil, writer, &stderr}); status != 141 || stderr.Len() > 0 {
		t.Errorf("status %d:\n%s", status, &stderr)
	}
	wantNoFiles(t)
}

func TestSummaryGivesResidentMemory(t *testing.T) {
	r := reportCommand{output: "-"}
	r.registerAll(new(flag.FlagSet), "summary")
	if err := r.check(io.Discard); err != nil {
		t.Fatal(err)
	}
	runs := []finished{{Command: verdict.Command{Elapsed: time.Second, Resident: 50e6, Runs: 1}}}
	var out strings.Builder
	err := r.reportMedian(runs, "", &out, console{stderr: io.Discard})
	if err != nil || !strings.Contains(out.String(), "resident memory") {
		t.Errorf("got %v:\n%s", err, &out)
	}
}
