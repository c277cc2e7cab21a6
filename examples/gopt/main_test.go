package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/passtime/passtime/report"
)

var workload = flag.String("workload", "math unicode/utf8 container/list ./testdata/devirt ./testdata/facts",
	"the `packages` that TestWorkersChangeNothing compiles, such as std")

// TestMain lets the test binary stand in for gopt, race detector and all.
func TestMain(m *testing.M) {
	if os.Getenv("GOPT_TEST_MAIN") == "1" {
		flag.CommandLine = flag.NewFlagSet("gopt", flag.ExitOnError)
		flag.CommandLine.Usage = func() { flag.Usage() }
		main()
	}
	os.Exit(m.Run())
}

func runGopt(t *testing.T, wantStatus int, args ...string) (stdout, stderr string) {
	t.Helper()
	needTool(t, "go")
	var out, errOut strings.Builder
	cmd := exec.Command(os.Args[0], args...)
	cmd.Env = append(os.Environ(), "GOPT_TEST_MAIN=1", "PASSTIME=", "GORACE=atexit_sleep_ms=0")
	cmd.Stdout, cmd.Stderr = &out, &errOut
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	if got := cmd.ProcessState.ExitCode(); got != wantStatus {
		t.Fatalf("gopt %q: exit status %d, want %d\n%s", args, got, wantStatus, &errOut)
	}
	return out.String(), errOut.String()
}

func timeGopt(t *testing.T, args ...string) (stdout string, s *report.Snapshot) {
	t.Helper()
	stdout, stderr := runGopt(t, 0, append([]string{"-time-passes", "-time-format=json"}, args...)...)
	s, err := report.ReadJSON(strings.NewReader(stderr))
	if err != nil {
		t.Fatalf("%v\n%s", err, stderr)
	}
	if len(s.Problems) > 0 {
		t.Errorf("problems: %v", s.Problems)
	}
	return stdout, s
}

func runCounts(s *report.Snapshot, group string) (rows []string) {
	for _, r := range s.Rows {
		if r.Group == group {
			rows = append(rows, fmt.Sprintf("%s*%d", r.Label, r.Count))
		}
	}
	return rows
}

func shape(s *report.Snapshot) string {
	var b strings.Builder
	for _, n := range s.Tree {
		fmt.Fprintf(&b, "%*s%s*%d\n", 2*n.Depth, "", n.Label, n.Count)
	}
	for _, g := range s.Groups {
		fmt.Fprintln(&b, g.Name, runCounts(s, g.Name))
	}
	return b.String()
}

func TestWorkersChangeNothing(t *testing.T) {
	for _, mode := range []string{"-passes=default<O2>", "-passes=default<O3>", "-legacy"} {
		t.Run(mode, func(t *testing.T) {
			var want string
			for _, workers := range []int{1, 2, 16} {
				args := []string{mode, "-j", strconv.Itoa(workers), "-count-cgscc-max-visits", "-most-visited=5"}
				stdout, s := timeGopt(t, append(args, strings.Fields(*workload)...)...)
				got := stdout + shape(s)
				if workers == 1 {
					want = got
				} else if got != want {
					t.Errorf("-j %d gives\n%s\n-j 1 gives\n%s", workers, got, want)
				}
				var self time.Duration
				for _, r := range s.Rows {
					self += r.Self
				}
				if self <= 0 || self > time.Duration(workers)*s.Elapsed {
					t.Errorf("-j %d: %v of work in %v", workers, self, s.Elapsed)
				}
				t.Logf("-j %d: %v of work in %v", workers, self, s.Elapsed)
			}
		})
	}
}

func TestSummaryAndTree(t *testing.T) {
	stdout, s := timeGopt(t, "-passes=cleanup,function(constprop,constprop,loop(invariants))", "./testdata/facts")
	const want = `       1 packages
       4 functions
       1 blocks unreachable after folding
       1 constant values
       1 foldable branches
       3 loop-invariant values
load*1
  build-ssa*1
  create-ssa*1
  list*1
  parse*1
  typecheck*1
optimize*1
  LoopAnalysis*4
    DominatorTreeAnalysis*4
  CleanupPass*4
    DCEPass*4
  ConstPropPass*8
    CFGAnalysis*5
  LoopInvariantsPass*1
`
	if got := stdout + shape(s); !strings.HasPrefix(got, want) {
		t.Errorf("got\n%s\nwant it to begin\n%s", got, want)
	}
	for _, r := range s.Rows {
		if r.Group == "stage" && !strings.HasSuffix(r.Slowest, "testdata/facts") {
			t.Errorf("the detail of %s is %q, want the package", r.Name, r.Slowest)
		}
	}
}

func TestMaxVisited(t *testing.T) {
	for flags, want := range map[string]int{
		"-passes=count-visits":                        1,
		"-passes=cgscc(count-visits)":                 1,
		"-passes=cgscc(count-visits,devirt)":          2,
		"-passes=cgscc<1>(count-visits,devirt)":       1,
		"-passes=count-visits,count-visits":           1,
		"-count-cgscc-max-visits":                     2,
		"-count-cgscc-max-visits -passes=default<O1>": 1,
		"-count-cgscc-max-visits -skip-pass=devirt":   1,
	} {
		_, stderr := runGopt(t, 0, append(strings.Fields(flags), "-stats", "./testdata/devirt")...)
		line := fmt.Sprintf(" %d count-visits - Max number of times we visited a function", want)
		if !strings.Contains(strings.Join(strings.Fields(stderr), " "), line) {
			t.Errorf("%s: want%s, got\n%s", flags, line, stderr)
		}
	}
	stdout, _ := runGopt(t, 0, "-count-cgscc-max-visits", "-most-visited=1", "./testdata/devirt")
	_, list, _ := strings.Cut(stdout, "Most visited functions:\n")
	if !strings.HasPrefix(list, "       2 ") || !strings.HasSuffix(list, "/devirt.F\n") {
		t.Errorf("-most-visited=1 does not list F with 2:\n%s", stdout)
	}
}

func TestLegacy(t *testing.T) {
	args := []string{"-passes=constprop,invariants,attributor,constprop,cse", "-skip-pass=CSEPass", "./testdata/facts"}
	want, _ := runGopt(t, 0, args...)
	got, s := timeGopt(t, append([]string{"-legacy"}, args...)...)
	if got != want {
		t.Errorf("-legacy finds\n%s\nwant\n%s", got, want)
	}
	rows := []string{"AttributorPass*1", "ConstPropPass*4", "ConstPropPass #2*4", "LoopInvariantsPass*1"}
	if got := runCounts(s, "legacy"); !slices.Equal(got, rows) || runCounts(s, "pass") != nil || runCounts(s, "analysis") == nil {
		t.Errorf("want legacy rows %q, analyses and no npm passes, got\n%s", rows, shape(s))
	}
}

func TestTimeline(t *testing.T) {
	file := filepath.Join(t.TempDir(), "trace.json")
	_, plain := timeGopt(t, "./testdata/facts")
	_, traced := timeGopt(t, "-time-trace", "-time-trace-granularity=0", "-time-trace-file="+file, "./testdata/facts")
	if shape(traced) != shape(plain) {
		t.Errorf("with tracing:\n%s\nwithout:\n%s", shape(traced), shape(plain))
	}
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	var trace struct{ TraceEvents []struct{ Name string } }
	if err := json.Unmarshal(data, &trace); err != nil {
		t.Fatal(err)
	}
	for name := range strings.FieldsSeq(`Attributor::run Attributor::runTillFixpoint Attributor::manifestAttributes
		Attributor::cleanupIR AANoWrite::initialize AANoWrite::updateAA AANoReturn::initialize AANoReturn::updateAA
		PassManager<module> PassManager<function> CGSCCPassAdaptor ModuleToFunctionPassAdaptor FunctionToLoopPassAdaptor`) {
		if !slices.Contains(trace.TraceEvents, struct{ Name string }{name}) {
			t.Errorf("%s is not on the timeline", name)
		}
	}
}

func TestDumpAndPrint(t *testing.T) {
	_, stderr := runGopt(t, 0, "-j=1", "-time-passes", "-passes=cleanup", "-dump-timers-in=dce", "./testdata/facts")
	dump, _, _ := strings.Cut(stderr, "===-")
	for _, name := range []string{"CleanupPass", "DCEPass"} {
		if !strings.Contains(dump, name) {
			t.Errorf("the dump does not show %s running:\n%s", name, dump)
		}
	}
	_, stderr = runGopt(t, 0, "-time-passes", "-passes=dce,attributor", "-print-timers-before=attributor", "./testdata/facts")
	reports := strings.Split(stderr, "Pass execution timing report")
	if len(reports) != 3 || strings.Contains(reports[1], "AttributorPass") || strings.Contains(reports[2], "DCEPass") {
		t.Errorf("want one table with DCEPass and then one with AttributorPass:\n%s", stderr)
	}
}

func TestErrors(t *testing.T) {
	for _, test := range []struct {
		args   string
		status int
		want   string
	}{
		{"", exitUsage, "no packages given"},
		{"-j=0 math", exitUsage, "-j must be at least 1"},
		{"math -stats", exitUsage, "-stats must come before"},
		{"-skip-pass=dce,nope math", exitUsage, `unknown pass "nope"`},
		{"-passes=function(dce,nope) math", exitUsage, `column 14: unknown function pass "nope"`},
		{"-passes=dce,,dce math", exitUsage, "\ndce,,dce\n    ^\n"},
		{"-passes=default<O4> math", exitUsage, `unknown level "O4"`},
		{"-passes=cgscc<0>(dce) math", exitUsage, "must be a positive number"},
		{"-passes=function<2>(dce) math", exitUsage, "unexpected parameters"},
		{"-most-visited=3 math", exitFailure, "needs the count-visits pass"},
		{"./testdata/nowhere", exitFailure, "testdata/nowhere"},
		{"-time-passes ./testdata/nowhere", exitFailure, "Compilation stage timing report"},
	} {
		stdout, stderr := runGopt(t, test.status, strings.Fields(test.args)...)
		if stdout != "" || !strings.Contains(stderr, test.want) {
			t.Errorf("gopt %s: stdout %q, stderr %q; want only an error with %q", test.args, stdout, stderr, test.want)
		}
	}
	_, stderr := runGopt(t, exitFailure, "-time-passes", "-info-output-file="+t.TempDir(), "./testdata/devirt")
	if !strings.Contains(stderr, "Pass execution timing report") {
		t.Errorf("a report that could not be saved was lost:\n%s", stderr)
	}
}
