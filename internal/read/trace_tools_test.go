package read_test

import (
	"encoding/json"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/passtime/passtime/internal/read/readtest"
)

// checkTotals compares the report of an LLVM trace with the trace's own totals.
func checkTotals(t *testing.T, file string) {
	type event struct {
		Ph, Name string
		TS, Dur  int64
		Args     struct {
			Count  int64
			Detail string
		}
	}
	var trace struct{ TraceEvents []event }
	data, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(data, &trace)
	}
	if err != nil {
		t.Fatal(err)
	}
	var all []event
	spans := map[string][]event{}
	totals := map[string]event{}
	for i, e := range trace.TraceEvents {
		if e.Ph == "b" {
			e.Dur = trace.TraceEvents[i+1].TS - e.TS
		}
		if e.Name == "RunPass" || e.Name == "RunLoopPass" {
			e.Name = e.Args.Detail
		}
		if e.Name == "Total RunPass" || e.Name == "Total RunLoopPass" { // which is of no one row
			continue
		}
		if name, ok := strings.CutPrefix(e.Name, "Total "); ok {
			totals[name] = e
		} else if e.Ph == "X" || e.Ph == "b" {
			spans[e.Name] = append(spans[e.Name], e)
			all = append(all, e)
		}
	}

	s := readtest.Snapshot(t, file)
	if len(s.Rows) != len(spans) || len(totals) < 20 {
		t.Fatalf("%d rows for %d names, with %d totals", len(s.Rows), len(spans), len(totals))
	}
	if len(s.Problems) > 0 {
		t.Errorf("at granularity 0, no run is missing: %v", s.Problems)
	}
	// LLVM counts only the runs that are not inside another of the same name.
	outermost := map[string]int64{}
	var path []string
	for _, n := range s.Tree {
		path = path[:n.Depth]
		if !slices.Contains(path, n.Name) {
			outermost[n.Name] += n.Count
		}
		path = append(path, n.Name)
	}
	for name := range spans {
		row := readtest.FindRow(t, s, name)
		total := totals[name]
		// Where a Source partly overlaps another span, LLVM leaves the one that ends
		// first out of its totals. And an empty span that touches a namesake may be
		// inside it or not.
		var omitted, omittedTime, empty int64
		for _, e := range spans[name] {
			end := e.TS + e.Dur
			if slices.ContainsFunc(all, func(o event) bool { return o.Ph != e.Ph && e.TS <= o.TS && o.TS <= end && end <= o.TS+o.Dur }) {
				omitted++
				omittedTime += e.Dur
			}
			if e.Dur == 0 && row.Count != total.Args.Count {
				empty++
			}
		}
		if total.Name == "" && row.Count == int64(len(spans[name])) { // it was in a detail, and has no total
			continue
		}
		extra := outermost[name] - total.Args.Count
		if row.Count != int64(len(spans[name])) || extra < -empty || extra > omitted+empty {
			t.Errorf("%s: %d runs, %d outermost; the trace has %d, and counts %d",
				name, row.Count, outermost[name], len(spans[name]), total.Args.Count)
		}
		rounding := outermost[name] + 1 // each span is rounded to the microsecond
		if extra := row.Total.Microseconds() - total.Dur; extra < -rounding || extra > rounding+omittedTime {
			t.Errorf("%s: total %v; the trace says %dµs", name, row.Total, total.Dur)
		}
	}
}

func TestClang(t *testing.T) {
	readtest.Populate(t, map[string]string{
		"inner.h": "template <int N> int fib() { if constexpr (N < 2) return N; else return fib<N-1>() + fib<N-2>(); }\n",
		"outer.h": "int before();\n#include \"inner.h\"\nstruct S { int f() { return fib<12>(); } };\n",
		"a.cpp":   "#include \"outer.h\"\nint g(int n) { int s = 0; for (int i = 0; i < n; i++) s += S().f() * i; return s; }\n",
	})
	log := readtest.External(t, "clang-22", "-O2", "-c", "-ftime-trace", "-ftime-trace-granularity=0", "-ftime-report", "a.cpp")
	checkTotals(t, "a.json")
	out := readtest.Text(t, readtest.Request{By: "detail", Filter: "^(Source|InstantiateFunction)$"}, ".")
	if !strings.Contains(out, "inner.h\n") || !strings.Contains(out, "fib<12>\n") {
		t.Errorf("got\n%s", out)
	}
	checkText(t, log)
}

// checkText checks that every line of LLVM's tables comes back, in its layout.
func checkText(t *testing.T, log string) {
	o := readtest.Pipe(log, readtest.Request{Format: "llvm"})
	if o.Errors != "" || o.Warnings != "" {
		t.Fatalf("got %+v", o)
	}
	sums := func(text string) map[string]time.Duration {
		sums := map[string]time.Duration{}
		for _, m := range regexp.MustCompile(`(?m)(\d+\.\d+) \([ \d.]+%\)  ([A-Za-z'].*?) *$`).FindAllStringSubmatch(text, -1) {
			if d, err := time.ParseDuration(m[1] + "s"); err == nil && m[2] != "Total" && d > 0 {
				sums[m[2]] += d
			}
		}
		return sums
	}
	if got, want := sums(o.Text), sums(log); len(want) == 0 || !maps.Equal(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
}

func TestOpt(t *testing.T) {
	readtest.Populate(t, map[string]string{"a.ll": "define i32 @twice(i32 %x) {\n  %y = add i32 %x, %x\n  ret i32 %y\n}\n"})
	checkText(t, readtest.External(t, "opt-22", "-O2", "-disable-output", "-time-passes",
		"-time-trace", "-time-trace-granularity=0", "-time-trace-file=t.json", "a.ll"))
	checkTotals(t, "t.json")
	if r := readtest.FindRow(t, readtest.Snapshot(t, "t.json"), "InstCombinePass"); r.Slowest != "twice" {
		t.Errorf("got %+v", r)
	}
}

func TestGoBuild(t *testing.T) {
	readtest.Populate(t, map[string]string{
		"go.mod": "module example.test/m\n",
		"a/a.go": "package a\n",
		"b/b.go": "package b\n\nimport _ \"example.test/m/a\"\n",
	})
	readtest.External(t, "go", "build", "-debug-trace=t.json", "./...")
	if o := readtest.Report(readtest.Request{}, "t.json"); o.Warnings != "" {
		t.Errorf("got %+v", o)
	}
	s := readtest.Snapshot(t, "t.json")
	if r := readtest.FindRow(t, s, "build"); r.Count != 2 || !strings.HasPrefix(r.Slowest, "example.test/m/") {
		t.Errorf("got %+v", r)
	}
	if r := readtest.FindRow(t, s, "exec.Builder.Do"); r.Self != 0 || r.Wait == 0 || time.Since(s.Start).Abs() > time.Hour {
		t.Errorf("got %+v, starting at %v", r, s.Start)
	}
}

func TestTypeScript(t *testing.T) {
	readtest.Populate(t, map[string]string{"a.ts": "export const a: number[] = [1].map(x => x)\n"})
	readtest.External(t, "tsc", "--noEmit", "--skipLibCheck", "--lib", "es5", "--generateTrace", "out", "a.ts")
	o := readtest.Report(readtest.Request{By: "detail", Filter: "^bindSourceFile$"}, "out")
	if o.Errors != "" || !strings.Contains(o.Text, "a.ts\n") || o.Warnings != "" || o.Read != 1 || o.Skipped != 1 {
		t.Errorf("got %+v", o)
	}
}

func TestThinLTO(t *testing.T) {
	readtest.Populate(t, map[string]string{
		"a.cpp": "int twice(int x) { return 2 * x; }\n",
		"b.cpp": "int thrice(int x) { return 3 * x; }\n",
	})
	readtest.External(t, "clang-22", "-O2", "-flto=thin", "-fPIC", "-c", "a.cpp", "b.cpp")
	readtest.External(t, "ld.lld-22", "-shared", "--thinlto-jobs=2", "--time-trace=t.json", "--time-trace-granularity=0", "a.o", "b.o")
	s := readtest.Snapshot(t, "t.json")
	if r := readtest.FindRow(t, s, "Run ThinLTO"); r.Self != 0 || r.Wait == 0 {
		t.Errorf("got %+v", r)
	}
	if r := readtest.FindRow(t, s, "InstCombinePass"); r.Slowest != "twice(int)" && r.Slowest != "thrice(int)" {
		t.Errorf("got %+v", r)
	}
}

func TestCMake(t *testing.T) {
	readtest.Populate(t, map[string]string{
		"CMakeLists.txt": "cmake_minimum_required(VERSION 3.18)\nproject(p NONE)\nfind_package(Nonesuch QUIET)\n",
	})
	readtest.External(t, "cmake", "-S.", "-Bout", "--profiling-format=google-trace", "--profiling-output=t.json")
	if r := readtest.FindRow(t, readtest.Snapshot(t, "t.json"), "find_package"); r.Slowest != "Nonesuch QUIET" {
		t.Errorf("got %+v", r)
	}
}

func TestNode(t *testing.T) {
	readtest.Populate(t, nil)
	readtest.External(t, "node", "--trace-event-categories=node.fs.async", "--trace-event-file-pattern=t.json",
		"-e", "for (let i = 0; i < 12000; i++) require('fs').stat('.', () => {})")
	if r := readtest.FindRow(t, readtest.Snapshot(t, "t.json"), "stat"); r.Count != 12000 || r.Self != 0 || r.Wait != r.Elapsed {
		t.Errorf("got %+v", r)
	}
}
