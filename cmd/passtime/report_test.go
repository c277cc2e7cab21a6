package main

import (
	"fmt"
	"io"
	"os"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/passtime/passtime/internal/record/clock/faketime"
	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
)

var parallelCompile = traceOf("1 parse 0 10 a.go", "1 codegen 10 30", "1 alloc 12 20 f", "2 codegen 10 50", "2 alloc 15 45 g", "1 link 50 60")

func TestReportFormats(t *testing.T) {
	for args, want := range map[string]string{
		"": `Elapsed time 60.0ms.
Of the passes, alloc has the most wall time: 38.0ms (47.5%).

Pass execution timing report
  name     count    self   self%   total    mean     p50     p90     p99     max  slowest
  alloc        2  38.0ms   47.5%  38.0ms  19.0ms  8.11ms  30.0ms  30.0ms  30.0ms  g
  codegen      2  22.0ms   27.5%  60.0ms  11.0ms  19.9ms  40.0ms  40.0ms  40.0ms
  link         1  10.0ms   12.5%  10.0ms  10.0ms  10.0ms  10.0ms  10.0ms  10.0ms
  parse        1  10.0ms   12.5%  10.0ms  10.0ms  10.0ms  10.0ms  10.0ms  10.0ms  a.go
  Total        6  80.0ms  100.0%

Elapsed: 0.0600 seconds for 0.0800 seconds of work (parallelism 1.33)

What decides the elapsed time, and whether more cores would help, is not known. For a Go program,
record with -time-schedule=F.
`,
		"-by=detail -top=1": `alloc: 38.0ms self, 38.0ms total, 2 run(s)
  elapsed    self  count  detail
   30.0ms  30.0ms      1  g

parse: 10.0ms self, 10.0ms total, 1 run(s)
  elapsed    self  count  detail
   10.0ms  10.0ms      1  a.go

Costliest inputs over all passes
    self    most  in     detail
  30.0ms  30.0ms  alloc  g
`,
		"-format=bench -top=2": "BenchmarkTime/pass/alloc\t1\t38000000 ns/op\t38000000 total-ns/op\t2 runs/op\n" +
			"BenchmarkTime/pass/codegen\t1\t22000000 ns/op\t60000000 total-ns/op\t2 runs/op\n",
	} {
		if o := invoke(parallelCompile, strings.Fields("report - "+args)...); o != (outcome{stdout: want}) {
			t.Errorf("%s: status %d\n%s%swant\n%s", args, o.status, o.stderr, o.stdout, want)
		}
	}
}

func TestSelection(t *testing.T) {
	populate(t, map[string]string{"a.json": parallelCompile})
	for args, want := range map[string]string{
		"-top=1":        "alloc | 0:(2 more)=20ms/20ms 0:codegen=22ms/60ms 1:alloc=38ms/38ms",
		"-filter=alloc": "alloc | 0:codegen=0s/38ms 1:alloc=38ms/38ms",
		"-filter=^[cl]": "codegen link | 0:codegen=22ms/22ms 0:link=10ms/10ms",
	} {
		s := report.Merge(reportOf(t, args, "a.json"))
		got := ""
		for _, r := range s.Rows {
			got += r.Name + " "
		}
		got += "|"
		for _, n := range s.Tree {
			got += fmt.Sprintf(" %d:%s=%v/%v", n.Depth, n.Label, n.Self, n.Total)
		}
		if got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", args, got, want)
		}
	}
	if out := succeed(t, "report", "-top=1", "a.json"); !strings.Contains(out, "47.5%") || !strings.Contains(out, "(3 more)") {
		t.Errorf("-top changed the shares:\n%s", out)
	}
}

func TestBuildFolder(t *testing.T) {
	populate(t, map[string]string{
		"a.json": traceOf("1 A 0 1"), "deep/er/b": traceOf("1 A 0 2"), "cut.json": strings.TrimSuffix(traceOf("1 A 0 4", "1 A 5 6"), "}]"),
		"bad.json": `{"traceEvents":[oops]}`, "a.o": "\x7fELF\x00\x01", "Makefile": "all:\n", ".git/c.json": traceOf("1 A 0 8"),
	})
	// The second time, the report is in the folder.
	for range 2 {
		o := invoke("", "report", "-format=json", "-o", "out.json", ".", "missing.json")
		for _, want := range []string{"bad.json: offset 16: invalid character 'o'", "cut.json: warning: offset", "missing.json: ", "3 file(s) read, 2 skipped as unrelated, 2 broken"} {
			if o.status != exitFailure || !strings.Contains(o.stderr, want) {
				t.Errorf("got %+v, want failure and %q", o, want)
			}
		}
		if r := reportOf(t, "out.json").Rows[0]; r.Count != 3 || r.Self != 7*time.Millisecond || r.Slowest != "cut.json" {
			t.Errorf("got %+v", r)
		}
	}
	if o := invoke("", "report", "-o", "out.json", "Makefile"); o.status != exitFailure || !strings.Contains(o.stderr, "Makefile: no timings found") {
		t.Errorf("got %+v", o)
	}
	if len(reportOf(t, "out.json").Rows) != 1 {
		t.Error("a report of nothing replaced the last one")
	}
}

func TestOutputIsIndependentOfCores(t *testing.T) {
	files := map[string]string{}
	for i := range 150 {
		files[fmt.Sprintf("%d.json", i)] = traceOf(fmt.Sprintf("1 A 0 9 f%d", i), fmt.Sprintf("2 B%d 0 %d", i%7, i%5))
	}
	populate(t, files)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	want := succeed(t, "report", "-format=json", "-by=detail", ".")
	runtime.GOMAXPROCS(8)
	if got := succeed(t, "report", "-format=json", "-by=detail", "."); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if s := reportOf(t, "."); s.Rows[0].Count != 150 || s.Elapsed != 150*9*time.Millisecond || len(s.Processes) != 150 {
		t.Errorf("got %+v, %v elapsed in %d processes", s.Rows[0], s.Elapsed, len(s.Processes))
	}
}

func TestReportsCanBeReadBack(t *testing.T) {
	populate(t, map[string]string{"a.json": parallelCompile})
	want := succeed(t, "report", "a.json")
	for _, format := range []string{"json", "trace"} {
		if got := invoke(succeed(t, "report", "-format="+format, "a.json"), "report", "-"); got != (outcome{stdout: want}) {
			t.Errorf("through %s: got\n%s%swant\n%s", format, got.stderr, got.stdout, want)
		}
	}
}

// TestOwnOutput checks that a registry's trace yields the registry's own figures.
func TestOwnOutput(t *testing.T) {
	var clock faketime.Clock
	work := func(ms time.Duration) { clock.Advance(ms * time.Millisecond) }
	reg := registry.New(registry.Options{Trace: true, Clock: clock.Now})
	outer := reg.Start("compile")
	work(1)
	span := reg.Group("stage", "stage").Timer("Total codegen").Start()
	scope := reg.Trace("scope")
	work(2)
	scope.End()
	span.Wait(func() {
		done := make(chan bool)
		go func() {
			defer close(done)
			defer span.Attach().End()
			work(4)
			defer reg.Start("alloc").Detail("f").End()
			work(8)
		}()
		<-done
	})
	span.End()
	outer.End()
	want := reg.Snapshot()

	populate(t, nil)
	for name, write := range map[string]func(io.Writer, *report.Snapshot) error{"trace": report.WriteTrace, "snapshot": report.WriteJSON} {
		var b strings.Builder
		if err := write(&b, want); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(b.String()), 0o666); err != nil {
			t.Fatal(err)
		}
		if got := reportOf(t, name); !reflect.DeepEqual(got.Rows, want.Rows) || !reflect.DeepEqual(got.Tree, want.Tree) {
			t.Errorf("%s:\ngot  %+v\n     %+v\nwant %+v\n     %+v", name, got.Rows, got.Tree, want.Rows, want.Tree)
		}
		if out := succeed(t, "report", "-by=detail", name); !strings.Contains(out, "8.00ms  8.00ms      1  f\n") {
			t.Errorf("%s: got\n%s", name, out)
		}
	}
}

// The fixture was written by the first release, and is never regenerated.
func TestTraceOfTheFirstRelease(t *testing.T) {
	got := ""
	for _, n := range reportOf(t, "../../report/testdata/trace-first-release.json").Tree {
		got += fmt.Sprintf("%d:%s.%s×%d self=%v wait=%v total=%v\n", n.Depth, n.Group, n.Name, n.Count, n.Self, n.Wait, n.Total)
	}
	const want = `0:pass.compile×1 self=1ms wait=0s total=15ms
1:link.gc×1 self=6ms wait=12ms total=14ms
2:pass.alloc×1 self=8ms wait=0s total=8ms
0:pass.serve×0 self=16ms wait=0s total=16ms
`
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
