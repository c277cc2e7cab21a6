package analyzers

import (
	"encoding/json"
	"errors"
	"flag"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/multichecker"
	"golang.org/x/tools/go/analysis/passes/assign"
	"golang.org/x/tools/go/analysis/passes/unreachable"
	"golang.org/x/tools/go/analysis/singlechecker"
	"golang.org/x/tools/go/analysis/unitchecker"

	"github.com/passtime/passtime"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

const toolVariable = "PASSTIME_TEST_TOOL"

// TestMain lets the test binary stand in for a user's tool.
func TestMain(m *testing.M) {
	tool := os.Getenv(toolVariable)
	if tool == "" {
		os.Exit(m.Run())
	}
	flag.CommandLine = flag.NewFlagSet("tool", flag.ExitOnError)
	list := []*analysis.Analyzer{assign.Analyzer, unreachable.Analyzer}
	switch tool {
	case "plain":
		multichecker.Main(list...)
	case "multi":
		Main(multichecker.Main, list...)
	case "unit":
		passtime.RegisterFlags(nil)
		Main(unitchecker.Main, list...)
	case "single":
		MainSingle(singlechecker.Main, assign.Analyzer)
	case "stats": // its name is one of the library's flags
		Main(multichecker.Main, doing("stats", func(*analysis.Pass) { passtime.NewCounter("tool", "runs", "Runs").Add(1) }))
	case "slow":
		Main(multichecker.Main, doing("slow", func(*analysis.Pass) { spin() }, assign.Analyzer))
	case "orphan": // what it requires fails, so it never runs
		failing := doing("failing", nil)
		failing.Run = func(*analysis.Pass) (any, error) { return nil, errors.New("no") }
		Main(unitchecker.Main, doing("orphan", nil, failing))
	case "interrupted":
		Main(multichecker.Main, doing("stuck", func(*analysis.Pass) { interruptParent() }, assign.Analyzer))
	case "panic":
		Main(multichecker.Main, doing("boom", func(*analysis.Pass) { panic("boom") }, assign.Analyzer))
	}
}

type outcome struct {
	stdout, stderr string
	status         int
}

// A workspace is a copy of testdata/mod, and a temporary folder for the tool.
type workspace struct {
	t               *testing.T
	self, dir, temp string
	passtime        string // the value of PASSTIME
}

func newWorkspace(t *testing.T) *workspace {
	t.Parallel()
	self, err := os.Executable()
	must(t, err)
	w := &workspace{t: t, self: self, dir: t.TempDir(), temp: t.TempDir()}
	must(t, os.CopyFS(w.dir, os.DirFS("testdata/mod")))
	return w
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (w *workspace) run(tool string, args ...string) outcome {
	return w.exec(tool, w.self, args...)
}

func (w *workspace) goVet(tool string, args ...string) outcome {
	return w.exec(tool, "go", append([]string{"vet", "-vettool=" + w.self}, args...)...)
}

func (w *workspace) exec(tool, program string, args ...string) outcome {
	w.t.Helper()
	var stdout, stderr strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Dir = w.dir
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.Env = append(cmd.Environ(), toolVariable+"="+tool, "PASSTIME="+w.passtime, "TMPDIR="+w.temp, "GORACE=atexit_sleep_ms=0")
	if err := cmd.Run(); cmd.ProcessState == nil {
		w.t.Fatal(err)
	}
	if left, _ := os.ReadDir(w.temp); len(left) > 0 {
		w.t.Errorf("%q left %v behind", args, left)
	}
	return outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// take removes times.json, and checks its number of reports and of runs.
func (w *workspace) take(reports int, want map[string]int64) *report.Snapshot {
	w.t.Helper()
	name := filepath.Join(w.dir, "times.json")
	data, err := os.ReadFile(name)
	must(w.t, err)
	must(w.t, os.Remove(name))
	s, err := report.ReadJSON(strings.NewReader(string(data)))
	must(w.t, err)
	got := map[string]int64{}
	for _, r := range s.Rows {
		if !snapshot.IsOutside(r.Group, r.Name) {
			got[r.Name] += r.Count
		}
		if r.Max > 0 && !strings.HasPrefix(r.Slowest, "example.test/mod/") {
			w.t.Errorf("%s was slowest on %q", r.Name, r.Slowest)
		}
	}
	s.Problems = slices.DeleteFunc(s.Problems, func(p report.Problem) bool { return p.Kind == snapshot.Children }) // go list is one
	if n := strings.Count(string(data), "\n"); n != reports || !maps.Equal(got, want) || len(s.Problems) > 0 {
		w.t.Errorf("got %d reports of %v with problems %v, want %d of %v", n, got, s.Problems, reports, want)
	}
	return s
}

var (
	toJSON       = []string{"-time-passes", "-time-format", "json", "--info-output-file=times.json"}
	bothPackages = map[string]int64{"assign": 2, "unreachable": 2, "inspect": 2}
)

func timed(args ...string) []string { return slices.Concat(toJSON, args) }

func TestMultichecker(t *testing.T) {
	w := newWorkspace(t)
	for _, args := range [][]string{{"./..."}, {"-json", "./..."}, {"-c", "1", "-debug=p", "./..."}} {
		plain := w.run("plain", args...)
		if !strings.Contains(plain.stdout+plain.stderr, "self-assignment") {
			t.Fatalf("no finding in %+v", plain)
		}
		if got := w.run("multi", args...); got != plain {
			t.Errorf("%q untimed: got %+v, want %+v", args, got, plain)
		}
		if got := w.run("multi", timed(args...)...); got != plain {
			t.Errorf("%q timed: got %+v, want %+v", args, got, plain)
		}
		w.take(1, bothPackages)
	}
}

func TestSinglecheckerByEnvironment(t *testing.T) {
	w := newWorkspace(t)
	w.passtime = strings.Join(toJSON, " ")
	got := w.run("single", "-time-cpu", "-time-concurrency=-1", "./...")
	if got.status != 3 || !strings.Contains(got.stderr, "self-assignment") {
		t.Errorf("got %+v", got)
	}
	w.take(1, map[string]int64{"assign": 2, "inspect": 2})
}

func TestGoVetGivesOneReportEveryTime(t *testing.T) {
	w := newWorkspace(t)
	plain := w.run("unit", "go", "vet", "./...") // fills go vet's cache
	if plain.status != 1 || !strings.Contains(plain.stderr, "self-assignment") || !strings.Contains(plain.stderr, "unreachable code") {
		t.Fatalf("got %+v", plain)
	}
	lines := func(s string) []string { return slices.Sorted(strings.Lines(s)) }
	for _, tool := range []string{"unit", "unit", "multi"} {
		got := w.run(tool, timed("go", "vet", "-time-trace", "-time-trace-granularity=0", "-time-trace-file=trace.json", "./...")...)
		if got.status != plain.status || got.stdout != "" || !slices.Equal(lines(got.stderr), lines(plain.stderr)) {
			t.Errorf("got %+v, want %+v", got, plain)
		}
		if s := w.take(1, bothPackages); len(s.Processes) != 2 {
			t.Errorf("%d processes, want one for each package", len(s.Processes))
		}
	}
	trace, err := os.ReadFile(filepath.Join(w.dir, "trace.json"))
	must(t, err)
	if n := strings.Count(string(trace), `"cat":"analyzer"`); n != 6 || !json.Valid(trace) {
		t.Errorf("the trace has %d runs, want 6:\n%s", n, trace)
	}
}

func TestGoVetInAnotherFolder(t *testing.T) {
	w := newWorkspace(t)
	for _, args := range []string{"vet -C lib", "vet --C lib", "vet -C=lib", "vet -time-cpu --C=lib", "-C lib vet", "--C=lib vet"} {
		got := w.run("unit", timed(strings.Fields("go "+args+" -assign ./...")...)...)
		if got.status != 1 || !strings.Contains(got.stderr, "self-assignment") {
			t.Errorf("go %s gave %+v", args, got)
		}
		w.take(1, map[string]int64{"assign": 1, "inspect": 1})
	}
	if got := w.run("unit", timed("go", "vet", "-C")...); got.status != 2 || strings.Contains(got.stderr, "chdir") {
		t.Errorf("-C without a folder gave %+v", got)
	}
}

func TestBuildSystemAppendsToOneFile(t *testing.T) {
	w := newWorkspace(t)
	w.passtime = `-time-passes -time-format=json "-info-output-file=` + filepath.Join(w.dir, "times.json") + `"`
	for range 2 {
		if got := w.goVet("unit", "./..."); got.status != 1 {
			t.Errorf("got %+v", got)
		}
		w.take(2, bothPackages)
	}
}

func TestSourceFoldersStayClean(t *testing.T) {
	w := newWorkspace(t)
	got := w.goVet("unit", "-time-passes", "-info-output-file=times.txt", "-time-trace", "./lib")
	if strings.Count(got.stderr, "must be an absolute path") != 2 || !strings.Contains(got.stderr, "Analyzer execution timing report") {
		t.Errorf("got %+v", got)
	}
	if files, _ := os.ReadDir(filepath.Join(w.dir, "lib")); len(files) != 1 {
		t.Errorf("the package's folder holds %v", files)
	}
}

func TestProtocolSurvivesAReportOnStdout(t *testing.T) {
	w := newWorkspace(t)
	version := w.run("multi", "-V=full")
	if again := w.run("multi", "-V=full"); again != version || version.status != 0 {
		t.Errorf("untimed versions differ, which defeats the cache: %+v and %+v", version, again)
	}

	w.passtime = "-time-passes -time-format=json -info-output-file=-"
	if got := w.run("multi", "-V=full"); got == version || len(strings.Fields(got.stdout)) != 4 || got.stderr != "" {
		t.Errorf("-V=full gave %+v", got)
	}
	got := w.run("multi", "-flags")
	if !json.Valid([]byte(got.stdout)) || !strings.Contains(got.stdout, `"time-concurrency"`) || got.stderr != "" {
		t.Errorf("-flags gave %+v", got)
	}
	for _, got := range []outcome{
		w.run("multi", "-json", "./lib"), w.run("unit", "go", "vet", "-json", "./lib"), w.goVet("unit", "-json", "./lib"),
	} {
		if !json.Valid([]byte(got.stdout)) || !strings.Contains(got.stdout, "self-assignment") ||
			!strings.Contains(got.stderr, `"rows":[{`) {
			t.Errorf("-json gave %+v", got)
		}
	}
}

func TestAnalyzerKeepsItsFlagAndStatisticsNeedNoTiming(t *testing.T) {
	w := newWorkspace(t)
	if got := w.run("stats", "-stats", "./..."); got != (outcome{}) {
		t.Errorf("-stats gave %+v", got)
	}
	if got := w.run("stats", "-stats-json", "./..."); got.status != 0 || !strings.Contains(got.stderr, `"tool.runs": 2`) {
		t.Errorf("-stats-json gave %+v", got)
	}
}

func TestPanicStillReports(t *testing.T) {
	w := newWorkspace(t)
	if got := w.run("panic", timed("./lib")...); got.status != 2 || !strings.Contains(got.stderr, "panic: boom") {
		t.Errorf("got %+v", got)
	}
	w.take(1, map[string]int64{"assign": 1, "inspect": 1, "boom": 1})
}

func TestBadTimingFlag(t *testing.T) {
	w := newWorkspace(t)
	for arg, want := range map[string]string{
		"-time-format=xml":  "want llvm, summary, table, tree or json",
		"-info-output-file": "needs an argument",
	} {
		if got := w.run("multi", arg); got.status != 2 || !strings.Contains(got.stderr, want) {
			t.Errorf("%s gave %+v", arg, got)
		}
	}
}

func TestDamagedSpoolsLoseOnlyTheDamage(t *testing.T) {
	const line = `{"version":1,"rows":[{"name":"a","count":1}]}` + "\n"
	dir := t.TempDir()
	for name, content := range map[string]string{"killed": line + line + line[:20], "empty": "", "garbled": "?\n", "whole": line} {
		must(t, os.WriteFile(filepath.Join(dir, name+timesSuffix), []byte(content), 0o600))
	}
	s, err := readSpools(dir)
	if err == nil || !strings.Contains(err.Error(), "garbled") || strings.Contains(err.Error(), "killed") {
		t.Errorf("got error %v", err)
	}
	if len(s.Rows) != 1 || s.Rows[0].Count != 3 {
		t.Errorf("got rows %+v, want 3 runs of a", s.Rows)
	}
}
