package main

import (
	"encoding/json"
	"flag"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/go/analysis/suite/vet"

	"github.com/passtime/passtime/internal/read/readtest"
	"github.com/passtime/passtime/internal/record/goroutine"
	"github.com/passtime/passtime/report"
)

// enterVetModule changes to a new module. Its packages import nothing from the
// standard library, which keeps loading quick.
func enterVetModule(t *testing.T) {
	t.Helper()
	t.Setenv("PASSTIME", "")
	readtest.Populate(t, map[string]string{
		"go.mod":           "module m\n\ngo 1.26\n",
		"root.go":          "package m\n",
		"flawed/flawed.go": "package flawed\n\nfunc F(x int) {\n\tx = x\n}\n",
		"tagged/plain.go":  "package tagged\n",
		"tagged/extra.go":  "//go:build extra\n\npackage tagged\n\nfunc F(x int) { x = x }\n",
		"tested/a.go":      "package tested\n",
		"tested/a_test.go": "package tested\n\nfunc f(x int) { x = x }\n",
		"broken/broken.go": "package broken\n\nvar x int = \"\"\n",
	})
}

func vetOutput(args string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = runVet(strings.Fields(args), &out, &errs)
	return status, out.String(), errs.String()
}

func vetSnapshot(t *testing.T, args string) *report.Snapshot {
	t.Helper()
	_, stdout, stderr := vetOutput("-time-format=json -info-output-file=- " + args)
	s, err := report.ReadJSON(strings.NewReader(stdout))
	if err != nil {
		t.Fatalf("%v\n%s", err, stderr)
	}
	return s
}

func TestVetOutput(t *testing.T) {
	enterVetModule(t)
	for _, test := range []struct {
		args   string
		status int
		want   []string // in this order on standard error
		absent string
	}{
		{"", 0, []string{"load", "slowest", "printf"}, ".go:"},
		{"./flawed", 1, []string{"flawed.go:4:2: self-assignment", "load", "assign", "m/flawed"}, "driver"},
		{"./flawed -skip=assign,printf", 0, []string{"copylocks"}, "assign"},
		{"-analyzers=assign -time-passes-per-run ./flawed .", 1, []string{"assign #2"}, "printf"},
		{"-time-passes=false ./flawed", 1, []string{"self-assignment"}, "load"},
		{"-time-format=llvm -stats ./flawed", 1, []string{"--- Name ---", "1 assign - Findings"}, "slowest"},
		{"-compare .", 0, []string{"without loading", "driver's durations", "self time"}, "analyzers' CPU"},
		{"./tagged", 0, nil, "self-assignment"},
		{"-tags=extra ./tagged", 1, []string{"extra.go"}, "plain.go"},
		{"-test=false ./tested", 0, nil, "self-assignment"},
		{"./broken ./flawed", 1, []string{"broken.go:3:13", "self-assignment", "slowest"}, "skipped"},
		{"./missing", 1, []string{"missing"}, "panic"},
		{"m/none/...", 1, []string{"m/none/... matched no packages"}, "slowest"},
		{"-info-output-file=no/such/folder .", 1, []string{"slowest"}, "panic"},
		{"-analyzers=prntf", 2, []string{`no analyzer is called "prntf"`, "printf"}, "slowest"},
		{"-analyzers=assign -skip=assign", 2, []string{"leaves none"}, "slowest"},
		{"-time-format=xml", 2, []string{"want llvm"}, "slowest"},
		{"-json -info-output-file=-", 2, []string{"cannot share"}, "slowest"},
	} {
		status, stdout, stderr := vetOutput(test.args)
		ok := status == test.status && stdout == "" && !strings.Contains(stderr, test.absent)
		rest := stderr
		for _, want := range test.want {
			var found bool
			_, rest, found = strings.Cut(rest, want)
			ok = ok && found
		}
		if !ok {
			t.Errorf("%+v: got status %d, stdout %q and\n%s", test, status, stdout, stderr)
		}
	}
}

func TestVetHelp(t *testing.T) {
	status, stdout, stderr := vetOutput("-h")
	for _, want := range []string{"Usage: passtime vet", "-time-cpu", "-printf.funcs", "Examples:"} {
		if status != 0 || stderr != "" || !strings.Contains(stdout, want) {
			t.Errorf("no %q: status %d\n%s%s", want, status, stdout, stderr)
		}
	}
}

func TestVetJSONAndEnvironment(t *testing.T) {
	enterVetModule(t)
	t.Setenv("PASSTIME", "-time-format=llvm -time-trace -time-trace-granularity=0 -time-trace-file=trace.json")
	status, stdout, stderr := vetOutput("-json ./flawed")
	if status != 0 || !json.Valid([]byte(stdout)) || !strings.Contains(stdout, "self-assignment") ||
		!strings.Contains(stderr, "--- Name ---") {
		t.Errorf("status %d\n%s%s", status, stdout, stderr)
	}
	if trace, err := os.ReadFile("trace.json"); !strings.Contains(string(trace), `"detail":"m/flawed"`) {
		t.Errorf("trace: %v\n%s", err, trace)
	}
}

// A package with tests is slow to load, since its generated main imports package testing.
func TestVetChecksAndSizesEachFileOnce(t *testing.T) {
	enterVetModule(t)
	s := vetSnapshot(t, "-analyzers=assign ./tested")
	i := slices.IndexFunc(s.Rows, func(r report.Row) bool { return r.Name == "assign" })
	if i < 0 || s.Rows[i].Count != 1 || s.Stats[0].Name != "findings" || s.Stats[0].Value != 1 {
		t.Errorf("got rows %+v and statistics %+v, want one run and one finding", s.Rows, s.Stats)
	}
	want := len("package tested\n") + len("package tested\n\nfunc f(x int) { x = x }\n")
	if !slices.ContainsFunc(s.Inputs, func(in report.Input) bool { return in.Name == "assign" && in.Size == want }) {
		t.Errorf("no input has size %d: %+v", want, s.Inputs)
	}
}

// The bounds hold however slow or busy the machine is.
func TestVetTimesFitTheMachine(t *testing.T) {
	t.Setenv("PASSTIME", "")
	start := readUsage()
	s := vetSnapshot(t, "-time-cpu -test=false container/list container/ring unicode/utf8 unicode/utf16 math/bits cmp")
	used := readUsage().since(start)

	var self, cpu time.Duration
	counts := map[string]int64{}
	for _, r := range s.Rows {
		self += r.Self
		cpu += r.User + r.System
		counts[r.Name] = r.Count
	}
	for _, a := range vet.Suite {
		if counts[a.Name] < 6 && !slices.Contains(notInGoVet, a.Name) {
			t.Errorf("%s ran %d times on 6 packages", a.Name, counts[a.Name])
		}
	}
	if counts["load"] != 1 || self <= 0 || self > time.Duration(s.Cores)*s.Elapsed {
		t.Errorf("%d loads, and %v of work in %v on %d cores", counts["load"], self, s.Elapsed, s.Cores)
	}
	if used.cpu > 0 && cpu > used.cpu {
		t.Errorf("the rows have %v of CPU time, and the process %v", cpu, used.cpu)
	}
}

func TestVetProfileSeesTheLoadersGoroutines(t *testing.T) {
	t.Setenv("PASSTIME", "")
	if readUsage().cpu == 0 {
		t.Skip("this system has no CPU profiler")
	}
	file := filepath.Join(t.TempDir(), "cpu.pprof")
	s := vetSnapshot(t, "-time-profile-file="+file+" -analyzers=assign -test=false strings")
	var cpu time.Duration
	for _, r := range s.Rows {
		cpu += r.User
	}
	if !s.Sampled || cpu != s.ProcessCPU {
		t.Errorf("the rows have %v of CPU time, and the process %v", cpu, s.ProcessCPU)
	}
	if goroutine.ReadsLabels() && !slices.ContainsFunc(s.Functions, func(f report.Function) bool {
		return f.Name == "load" && f.CPU > 0 && strings.HasPrefix(f.Function, "go/")
	}) {
		t.Errorf("load has no time in the parser or type checker: %+v", s.Functions)
	}
	if info, err := os.Stat(file); err != nil || info.Size() == 0 {
		t.Errorf("there is no profile: %v", err)
	}
}

func TestSuiteIsThatOfGoVet(t *testing.T) {
	help, err := exec.Command("go", "tool", "vet", "help").Output()
	if err != nil {
		t.Fatal(err)
	}
	var want []string
	for _, m := range regexp.MustCompile(`(?m)^    (\w+) `).FindAllSubmatch(help, -1) {
		want = append(want, string(m[1]))
	}
	chosen := func(args ...string) (names []string) {
		var v vetCommand
		fs := flag.NewFlagSet("", flag.PanicOnError)
		v.registerSuite(fs)
		_ = fs.Parse(args)
		for _, a := range v.analyzers {
			names = append(names, a.Name)
		}
		slices.Sort(names)
		return names
	}
	if got := chosen(); !slices.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
	if got := chosen("-skip=shift", "-analyzers=scannererr,shift"); !slices.Equal(got, []string{"scannererr"}) {
		t.Errorf("by name: %v", got)
	}
}

func TestToolchainIsNewerOnlyByItsLanguage(t *testing.T) {
	own := version.Lang(runtime.Version())
	for v, want := range map[string]bool{
		"":                   false,
		"go1.21.0":           false,
		own + ".99":          false,
		"go1.999rc1":         own != "",
		"go1.999.0 X:jsonv2": own != "",
	} {
		if (toolchain{GOVERSION: v}).isNewer() != want {
			t.Errorf("%q: want %v", v, want)
		}
	}
}
