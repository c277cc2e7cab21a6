package passtime_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/passtime/passtime"
	"github.com/passtime/passtime/internal/output/global"
	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
)

// endings are what the program may do before it flushes.
var endings = map[string]func(){"": func() {}, "exit": func() { passtime.Exit(7) }, "chdir": func() { _ = os.Chdir("..") }}

// held gives the program a peak that is not passtime's own.
var held []byte //nolint:unused // it is only held

// Flags and the registry are global, so each test runs this binary as a program.
func TestMain(m *testing.M) {
	if os.Getenv("PASSTIME_TEST_PROGRAM") == "" {
		os.Exit(m.Run())
	}
	fs := flag.NewFlagSet("program", flag.ExitOnError)
	abandon, again := fs.Bool("abandon", false, ""), fs.Bool("again", false, "")
	ending := fs.String("ending", "", "")
	passtime.RegisterFlags(fs)
	_ = fs.Parse(os.Args[1:])

	passtime.NewCounter("demo", "Things", "Number of things").Add(3)
	held = make([]byte, 4<<20)
	passtime.Start("parse").Detail("a.go").End()
	if *abandon {
		passtime.Start("abandoned")
	}
	endings[*ending]()
	err := passtime.Flush()
	if *again {
		passtime.Start("later").End()
	}
	if err != nil || !*abandon && passtime.Flush() != nil {
		os.Exit(3)
	}
}

type result struct {
	stdout, stderr string
	exit           int
}

func run(t *testing.T, dir, env string, args ...string) result {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Error(err)
	}
	var stdout, stderr strings.Builder
	cmd := exec.Command(self, args...)
	if emulator := os.Getenv("PASSTIME_TEST_EMULATOR"); emulator != "" {
		cmd = exec.Command(emulator, cmd.Args...)
	}
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	cmd.Env = append(os.Environ(), "PASSTIME_TEST_PROGRAM=1", "PASSTIME="+env, "GORACE=atexit_sleep_ms=0")
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Error(err)
	}
	return result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func TestFlags(t *testing.T) {
	const banner = "Pass execution timing report"
	for _, c := range []struct {
		env, args      string
		stdout, stderr []string // each appears once, and an empty list means no output
		exit           int
	}{
		{},
		{args: "-time-passes", stderr: []string{banner, "  parse\n"}},
		{args: "-time-passes -ending=exit", stderr: []string{banner}, exit: 7},
		{args: "-time-labels"},
		{args: "-time-profile", stderr: []string{"peak heap", "More: -time-format=table"}},
		{env: "-time-profile -time-format=table", stderr: []string{banner, "peak heap", "a.go"}},
		{args: "-time-passes-per-run -time-format=table", stderr: []string{"parse #1", "a.go"}},
		{args: "-stats -info-output-file=-", stdout: []string{"3 demo - Number of things"}},
		{args: "-stats-json -time-passes", stderr: []string{banner, `"demo.Things": 3`, `"time.pass.parse.wall"`}},
		{args: "-time-passes -time-format=json", stderr: []string{`"version":1`}},
		{args: "-time-passes -abandon", stderr: []string{"abandoned, open for", "abandoned: a span was still open at Flush (once)"}},
		{args: "-time-format=yaml", stderr: []string{`"yaml" for flag -time-format`}, exit: 2},
		{args: "-time-passes -info-output-file=missing/out", stderr: []string{"missing/out", "  parse\n"}, exit: 3},
		{args: "-time-trace -time-trace-file=missing/out", stderr: []string{"time trace: open ", "missing/out"}, exit: 3},
		{env: "-time-passes -time-format tree", stderr: []string{"elapsed", "parse"}},
		{env: "-time-passes", args: "-time-passes=false"},
		{env: "-time-format=yaml -time-cpu -time-passes", stderr: []string{`"yaml"`, "CPU time is sampled"}},
	} {
		got := run(t, t.TempDir(), c.env, strings.Fields(c.args)...)
		matches := func(out string, want []string) bool {
			for _, s := range want {
				if strings.Count(out, s) != 1 {
					return false
				}
			}
			return len(want) > 0 || out == ""
		}
		if !matches(got.stdout, c.stdout) || !matches(got.stderr, c.stderr) || got.exit != c.exit {
			t.Errorf("PASSTIME=%q program %s:\n%+v", c.env, c.args, got)
		}
	}
}

func TestProcessesShareOneFileAndOneFolder(t *testing.T) {
	const processes = 8
	dir := t.TempDir()
	var wg sync.WaitGroup
	for range processes {
		wg.Go(func() {
			run(t, dir, `-time-passes -stats -time-format=json -info-output-file="all runs" -time-trace -time-trace-file=traces/`)
		})
	}
	wg.Wait()
	data, err := os.ReadFile(filepath.Join(dir, "all runs"))
	if err != nil {
		t.Fatal(err)
	}
	if s, err := report.ReadJSON(strings.NewReader(string(data))); err != nil || s.Rows[0].Count != processes ||
		s.Stats[0].Value != 3*processes {
		t.Errorf("%+v, %v", s, err)
	}
	if traces, err := os.ReadDir(filepath.Join(dir, "traces")); len(traces) != processes {
		t.Errorf("traces: %v, %v", traces, err)
	}
}

func TestTraceFileKeepsEveryFlush(t *testing.T) {
	for arg, want := range map[string]string{"-again": `"name":"later"`, "-abandon": `"unfinished":true`} {
		dir := t.TempDir()
		run(t, dir, "", "-time-trace", "-time-trace-granularity=0", arg)
		files, _ := filepath.Glob(filepath.Join(dir, "*"))
		if len(files) != 1 || filepath.Base(files[0]) != "passtime.test.time-trace.json" {
			t.Fatalf("files: %v", files)
		}
		data, err := os.ReadFile(files[0])
		if got := string(data); err != nil || !json.Valid(data) || strings.Count(got, `"name":"parse"`) != 1 ||
			!strings.Contains(got, want) {
			t.Errorf("%s: %s, %v", arg, got, err)
		}
	}
}

func TestPathsAreOfTheFolderTheyWereGivenIn(t *testing.T) {
	dir := t.TempDir()
	run(t, dir, "-time-trace -info-output-file=report -time-profile-file=cpu", "-time-schedule=schedule", "-ending=chdir")
	if files, err := os.ReadDir(dir); len(files) != 4 {
		t.Errorf("files: %v, %v", files, err)
	}
}

func TestRegisterFlagsSkipsTheProgramsOwn(t *testing.T) {
	fs := flag.NewFlagSet("program", flag.ContinueOnError)
	own := fs.String("stats", "", "")
	passtime.RegisterFlags(fs)
	passtime.RegisterFlags(fs)
	if err := fs.Parse([]string{"-stats=mine"}); err != nil || *own != "mine" || fs.Lookup("time-passes") == nil {
		t.Errorf("-stats = %q, %v", *own, err)
	}
}

func TestConfigureIsAllOrNothing(t *testing.T) {
	for _, bad := range []string{"-time-trace-granularity=-1", "-nonesuch", "stray"} {
		err := passtime.Configure("-time-passes", bad)
		if name, _, _ := strings.Cut(bad, "="); !strings.Contains(fmt.Sprint(err), name) || passtime.Enabled() {
			t.Errorf("%s: %v, enabled %v", bad, err, passtime.Enabled())
		}
	}
}

// pflag reads a flag as a boolean if it has IsBoolFlag at all, and shows its Type.
func TestFlagsSuitPflag(t *testing.T) {
	fs := flag.NewFlagSet("", flag.ContinueOnError)
	passtime.RegisterFlags(fs)
	for name, want := range map[string]string{"time-passes": "bool", "time-trace-file": "string"} {
		value := fs.Lookup(name).Value
		if _, isBool := value.(interface{ IsBoolFlag() bool }); isBool != (want == "bool") ||
			value.(interface{ Type() string }).Type() != want {
			t.Errorf("-%s is no %s", name, want)
		}
	}
}

func TestEnableLeavesTheFlagsInForce(t *testing.T) {
	t.Cleanup(func() {
		global.Reset()
		registry.Default().Disable()
		registry.Default().Drain()
	})
	if err := passtime.Configure("-time-trace"); err != nil {
		t.Fatal(err)
	}
	registry.Default().Enable(registry.Options{})
	if !passtime.Tracing() {
		t.Error("Enable has cancelled -time-trace")
	}
	if err := passtime.Configure("-time-trace=false"); err != nil || passtime.Tracing() || !passtime.Enabled() {
		t.Errorf("the flag has not cancelled just itself: %v", err)
	}
}
