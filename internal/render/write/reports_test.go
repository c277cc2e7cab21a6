package write_test

import (
	"fmt"
	"maps"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/perf/benchfmt"

	"github.com/passtime/passtime/internal/read/readtest"
	"github.com/passtime/passtime/report"
)

func TestReportFormats(t *testing.T) {
	for request, want := range map[readtest.Request]string{
		{}: `Elapsed time 60.0ms.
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
		{By: "detail", Top: 1}: `alloc: 38.0ms self, 38.0ms total, 2 run(s)
  elapsed    self  count  detail
   30.0ms  30.0ms      1  g

parse: 10.0ms self, 10.0ms total, 1 run(s)
  elapsed    self  count  detail
   10.0ms  10.0ms      1  a.go

Costliest inputs over all passes
    self    most  in     detail
  30.0ms  30.0ms  alloc  g
`,
		{Format: "bench", Top: 2}: "BenchmarkTime/pass/alloc\t1\t38000000 ns/op\t38000000 total-ns/op\t2 runs/op\n" +
			"BenchmarkTime/pass/codegen\t1\t22000000 ns/op\t60000000 total-ns/op\t2 runs/op\n",
	} {
		if o := readtest.Pipe(readtest.ParallelCompile, request); o != (readtest.Outcome{Text: want, Read: 1}) {
			t.Errorf("%+v: got\n%s%s%swant\n%s", request, o.Errors, o.Warnings, o.Text, want)
		}
	}
}

func TestSelection(t *testing.T) {
	readtest.Populate(t, map[string]string{"a.json": readtest.ParallelCompile})
	for request, want := range map[readtest.Request]string{
		{Top: 1}:          "alloc | 0:(2 more)=20ms/20ms 0:codegen=22ms/60ms 1:alloc=38ms/38ms",
		{Filter: "alloc"}: "alloc | 0:codegen=0s/38ms 1:alloc=38ms/38ms",
		{Filter: "^[cl]"}: "codegen link | 0:codegen=22ms/22ms 0:link=10ms/10ms",
	} {
		request.Format = "json"
		s, err := report.ReadJSON(strings.NewReader(readtest.Text(t, request, "a.json")))
		if err != nil {
			t.Fatal(err)
		}
		s = report.Merge(s)
		got := ""
		for _, r := range s.Rows {
			got += r.Name + " "
		}
		got += "|"
		for _, n := range s.Tree {
			got += fmt.Sprintf(" %d:%s=%v/%v", n.Depth, n.Label, n.Self, n.Total)
		}
		if got != want {
			t.Errorf("%+v:\ngot  %s\nwant %s", request, got, want)
		}
	}
	if out := readtest.Text(t, readtest.Request{Top: 1}, "a.json"); !strings.Contains(out, "47.5%") || !strings.Contains(out, "(3 more)") {
		t.Errorf("-top changed the shares:\n%s", out)
	}
}

func TestReportsCanBeReadBack(t *testing.T) {
	readtest.Populate(t, map[string]string{"a.json": readtest.ParallelCompile})
	want := readtest.Text(t, readtest.Request{}, "a.json")
	for _, format := range []string{"json", "trace"} {
		got := readtest.Pipe(readtest.Text(t, readtest.Request{Format: format}, "a.json"), readtest.Request{})
		if got != (readtest.Outcome{Text: want, Read: 1}) {
			t.Errorf("through %s: got\n%s%swant\n%s", format, got.Warnings+got.Errors, got.Text, want)
		}
	}
}

func TestPprofReadsTheProfile(t *testing.T) {
	readtest.Populate(t, map[string]string{"a.pb.gz": readtest.Pipe(readtest.ParallelCompile, readtest.Request{Format: "pprof"}).Text})
	out := readtest.External(t, "go", "tool", "pprof", "-top", "-unit=ms", "a.pb.gz")
	if !regexp.MustCompile(`22ms .* 60ms .* codegen`).MatchString(out) {
		t.Errorf("got\n%s", out)
	}
}

// TestBenchFormat reads the output with the parser that benchstat uses.
func TestBenchFormat(t *testing.T) {
	const trace = `[{"ph":"X","ts":0,"dur":1,"name":"a b/c=d-8"},{"ph":"X","ts":1,"dur":2,"name":"a_b_c_d_8"},` +
		`{"ph":"X","ts":3,"dur":3,"name":"x\ny"}]`
	o := readtest.Pipe(trace, readtest.Request{Format: "bench"})
	got := map[string]float64{}
	for r := benchfmt.NewReader(strings.NewReader(o.Text), "out"); r.Scan(); {
		result, ok := r.Result().(*benchfmt.Result)
		if !ok {
			t.Fatal(r.Result())
		}
		got[result.Name.String()] = result.Values[0].OrigValue
	}
	want := map[string]float64{"Time/pass/a_b_c_d_8": 1000, "Time/pass/a_b_c_d_8~2": 2000, `Time/pass/x\ny`: 3000}
	if !maps.Equal(got, want) {
		t.Errorf("got %v from\n%s", got, o.Text)
	}
}
