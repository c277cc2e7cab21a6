//go:build unix

package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/passtime/passtime"
	"github.com/passtime/passtime/internal/child"
	"github.com/passtime/passtime/internal/read/readtest"
	"github.com/passtime/passtime/internal/render/layout"
)

// TestTool is the program that the others run, and does what its first argument says.
func TestTool(t *testing.T) {
	if os.Getenv("PASSTIME_TEST_TOOL") == "" {
		t.Skip("it is run as a program")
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
		fmt.Println("ready")
		time.Sleep(time.Minute)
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
	for _, want := range []string{"build  app", "came from the build cache"} {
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
	runs := []finished{{t.TempDir(), costOf(child.Result{Elapsed: time.Second, Resident: 50e6})}}
	var out strings.Builder
	err := r.reportMedian(runs, "", &out, console{stderr: io.Discard})
	if err != nil || !strings.Contains(out.String(), "resident memory") {
		t.Errorf("got %v:\n%s", err, &out)
	}
}
