package read_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/passtime/passtime/internal/read/readtest"
	"github.com/passtime/passtime/report"
)

// reportOfLog returns the snapshot of a log, and the warnings about it.
func reportOfLog(t *testing.T, log string) (*report.Snapshot, string) {
	t.Helper()
	o := readtest.Pipe(log, readtest.Request{Format: "json"})
	s, err := report.ReadJSON(strings.NewReader(o.Text))
	if o.Errors != "" || err != nil {
		t.Fatalf("%v\n%s%sfrom\n%s", err, o.Errors, o.Warnings, log)
	}
	return s, o.Warnings
}

func selfOf(s *report.Snapshot) (sum time.Duration) {
	for _, r := range s.Rows {
		sum += r.Self
	}
	return sum
}

const loopSource = "#include \"a.h\"\nint g(int *a, int n) { int s = 0; for (int i = 0; i < n; i++) s += a[i] * i; return s; }\n"

func TestClangTextAndJSON(t *testing.T) {
	readtest.Populate(t, map[string]string{"a.c": loopSource, "a.h": ""})
	compile := func(flags ...string) *report.Snapshot {
		s, _ := reportOfLog(t, readtest.External(t, "clang-22", append([]string{"-O2", "-c", "a.c"}, flags...)...))
		return s
	}
	groups := func(s *report.Snapshot) (names []string) {
		for _, g := range s.Groups {
			names = append(names, g.Name+": "+g.Title)
		}
		// JSON has other names for the passes of the legacy manager.
		for _, r := range s.Rows {
			if r.Group != "pass" {
				names = append(names, r.Group+"/"+r.Name)
			}
		}
		return slices.Sorted(slices.Values(names))
	}
	text, json := groups(compile("-ftime-report")), groups(compile("-ftime-report-json"))
	if !slices.Equal(text, json) || !slices.Contains(text, "clang/Front end") {
		t.Errorf("text has %q\nJSON has %q", text, json)
	}

	runs, instances := 0, 0
	for _, r := range compile("-ftime-report=per-pass-run").Rows {
		switch {
		case r.Name == "InstCombinePass" && r.Run > 0:
			runs++
		case r.Name == "Dominator Tree Construction" && r.Instance > 1:
			instances++
		case r.Run > 0 && r.Group == "pass" && strings.Contains(r.Name, " ") && !strings.Contains(r.Name, "<"):
			t.Errorf("a legacy instance was taken for a run: %+v", r)
		}
	}
	if runs < 2 || instances == 0 {
		t.Errorf("got %d runs and %d instances", runs, instances)
	}

	stats := compile("-mllvm", "-stats", "-Xclang", "-print-stats").Stats
	if !slices.ContainsFunc(stats, func(s report.Stat) bool { return s.Group == "file-search" && s.Value == 1 }) {
		t.Errorf("the one #include is not in %+v", stats)
	}
}

func TestOlderOpt(t *testing.T) {
	readtest.Populate(t, map[string]string{"a.ll": "define void @f() {\n  ret void\n}\n"})
	log := readtest.External(t, "opt-14", "-O2", "-disable-output", "-time-passes", "a.ll")
	s, warnings := reportOfLog(t, log)
	readtest.FindRow(t, s, "InstCombinePass")
	const manager = "ModuleInlinerWrapperPass"
	if slices.ContainsFunc(s.Rows, func(r report.Row) bool { return r.Name == manager }) || !strings.Contains(warnings, manager) {
		t.Errorf("got %+v\n%s", s.Rows, warnings)
	}
}

func TestMLIROpt(t *testing.T) {
	var source strings.Builder
	for i := range 300 {
		fmt.Fprintf(&source, "func.func @f%d(%%a: i32) -> i32 {\n  %%0 = arith.addi %%a, %%a : i32\n  return %%0 : i32\n}\n", i)
	}
	readtest.Populate(t, map[string]string{"a.mlir": source.String()})
	for _, display := range []string{"tree", "list"} {
		for _, format := range []string{"text", "json"} {
			log := readtest.External(t, "mlir-opt-22", "a.mlir", "-o", os.DevNull,
				"-pass-pipeline=builtin.module(func.func(cse,canonicalize),symbol-dce)",
				"-mlir-disable-threading", "-mlir-timing", "-mlir-timing-display="+display, "-mlir-output-format="+format)
			s, warnings := reportOfLog(t, log)
			lines := strings.Split(strings.TrimRight(log, "]\n"), "\n")
			var seconds float64
			_, err := fmt.Sscan(strings.NewReplacer(`{"wall": {"duration":`, "", ",", " ").Replace(lines[len(lines)-1]), &seconds)
			if err != nil {
				t.Fatal(err)
			}
			readtest.FindRow(t, s, "CSE")
			if display == "list" {
				s.Rows = slices.DeleteFunc(s.Rows, func(r report.Row) bool { return r.Group == "analysis" })
			}
			rounding := time.Duration(len(lines)) * 100 * time.Microsecond
			if total := time.Duration(seconds * 1e9); (selfOf(s)-total).Abs() > rounding || (warnings != "") != (display == "list") {
				t.Errorf("%s as %s: the rows add up to %v\n%s%s", display, format, selfOf(s), warnings, log)
			}
		}
	}
}

func TestClangTidy(t *testing.T) {
	readtest.Populate(t, map[string]string{"a.c": loopSource, "b.c": loopSource, "a.h": ""})
	const check = "bugprone-branch-clone"
	readtest.External(t, "clang-tidy-22", "-checks=-*,"+check, "-enable-check-profile", "-store-check-profile=profiles", "a.c", "b.c", "--")
	stored := readtest.FindRow(t, readtest.Snapshot(t, "profiles"), check)
	printed, _ := reportOfLog(t, readtest.External(t, "clang-tidy-22", "-checks=-*,"+check, "-enable-check-profile", "a.c", "--"))
	if stored.Count != 2 || !strings.HasSuffix(stored.Slowest, ".c") || stored.Group != readtest.FindRow(t, printed, check).Group {
		t.Errorf("got %+v and %+v", stored, printed.Rows)
	}
}

func TestGoCompiler(t *testing.T) {
	readtest.Populate(t, map[string]string{
		"go.mod": "module example.test/m\n",
		"a/a.go": "package a\n\nfunc F(n int) int { return n * n }\n",
		"b/b.go": "package b\n\nfunc F(n int) int { return n + n }\n",
	})
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	log := readtest.External(t, "go", "build", "-gcflags=-d=ssa/all/time -bench="+dir+"/phases.txt", "./...")
	o := readtest.Pipe(log, readtest.Request{By: "detail", Filter: "^regalloc$"})
	if o.Warnings != "" || !strings.Contains(o.Text, "2 run(s)") || !strings.Contains(o.Text, " example.test/m/a.F\n") ||
		!strings.Contains(o.Text, " example.test/m/b.F\n") {
		t.Errorf("got %+v", o)
	}

	phases, err := os.ReadFile("phases.txt")
	if err != nil {
		t.Fatal(err)
	}
	var total time.Duration
	for line := range strings.Lines(string(phases)) {
		var ns time.Duration
		if _, after, ok := strings.Cut(line, ":total "); ok {
			_, _ = fmt.Sscan(after, new(int), &ns) // a failure leaves the sums unequal
		}
		total += ns
	}
	s := readtest.Snapshot(t, "phases.txt")
	if r := readtest.FindRow(t, s, "fe:parse"); selfOf(s) != total || r.Count != 2 || !strings.HasPrefix(r.Slowest, "example.test/m/") {
		t.Errorf("got %+v, want %v in all", s.Rows, total)
	}
}

func TestUnknownFileListsTheFormats(t *testing.T) {
	o := readtest.Pipe("time:   0.001; rss:   40MB ->   41MB (   +1MB)\tparse_crate\n", readtest.Request{})
	for _, want := range []string{
		"Chrome trace", "-time-passes", "-mlir-timing", "clang-tidy", "-stats text", "-d=ssa/all/time", "-bench",
	} {
		if !strings.Contains(o.Errors, want) {
			t.Errorf("got %+v, want failure and %q", o, want)
		}
	}
}
