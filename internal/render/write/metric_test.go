package write_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/passtime/passtime/internal/read/readtest"
	"github.com/passtime/passtime/report"
)

const ms = time.Millisecond

// An expectation has patterns for the report of some files, as [readtest.Matches] takes them.
type expectation struct {
	request      readtest.Request
	paths        string
	want, unless string
}

func expect(t *testing.T, cases []expectation) {
	t.Helper()
	for _, c := range cases {
		o := readtest.Report(c.request, strings.Fields(c.paths)...)
		if o.Errors != "" || !readtest.Matches(o.Text+o.Warnings, c.want, c.unless) {
			t.Errorf("%+v of %s:\n%s%s%swant %q, without %q", c.request, c.paths, o.Text, o.Warnings, o.Errors, c.want, c.unless)
		}
	}
}

func TestMetric(t *testing.T) {
	readtest.PopulateSnapshots(t, map[string]*report.Snapshot{"cpu": readtest.Profiled(time.Second), "wall": readtest.Unprofiled()})
	expect(t, []expectation{
		{readtest.Request{Top: 1}, "cpu", `burn 2.00s 66.7%.*\(2 more\) 1.00s`, "sleep|copy|Samples cover"},
		{readtest.Request{Top: 1, Metric: "wall"}, "cpu", `sleep 200ms 0 20 5.00s 55.6%`, "burn|copy"},
		{readtest.Request{Top: 1, Metric: "memory"}, "cpu", `copy 800ms 9.00MB 90.0%`, "burn|sleep"},
		{readtest.Request{Top: 1, Format: "tree"}, "cpu", `2.00s 66.7%.* burn.*1.00s 33.3% 1.00s 9.00MB 6.00s`, "sleep"},
		{readtest.Request{Format: "llvm"}, "cpu", `sleep.*burn.*copy`, ""},
		{readtest.Request{Top: 2, Format: "json"}, "cpu", `"rows":.*burn.*copy.*"distributions"`, `sleep|process_cpu_ns`},
	})
}

func TestCautionsAreOfTheWhole(t *testing.T) {
	older := readtest.Unprofiled()
	older.ProcessCPU = 0
	pinned := readtest.Profiled(time.Second)
	pinned.Sampled = false
	pinned.Functions = nil
	busy := readtest.Unprofiled()
	busy.ProcessCPU = 9 * time.Second
	readtest.PopulateSnapshots(t, map[string]*report.Snapshot{
		"cpu":    readtest.Profiled(time.Second),
		"wall":   readtest.Unprofiled(),
		"older":  older,
		"pinned": pinned,
		"busy":   busy,
	})
	expect(t, []expectation{
		{readtest.Request{Filter: "burn"}, "cpu", "\nPasses.*burn.Loop", "copy|parallelism|The rows hold|Samples cover"},
		{readtest.Request{Filter: "copy"}, "busy", "\nPasses", "The rows hold"},
		{readtest.Request{Filter: "copy"}, "wall", "\nThe rows hold 9.00s of wall time, but the process used only 2.00s", ""},
		{readtest.Request{Filter: "copy", Format: "json"}, "cpu", "copy", "burn|process_cpu_ns"},
		{readtest.Request{}, "busy older", "\nPasses", "The rows hold"},
		{readtest.Request{}, "cpu wall", "\nOnly some inputs have CPU time: the others hold 9.00s", ""},
		{readtest.Request{Format: "tree"}, "pinned wall", "^Only some inputs have CPU time", ""},
		{readtest.Request{}, "cpu pinned", "\nOnly some inputs were sampled: the others hold 9.00s", ""},
		{readtest.Request{}, "cpu cpu", "\nPasses", "Problems|Only some"},
	})
}

func TestInputsWithoutATimeline(t *testing.T) {
	nested := readtest.Unprofiled()
	nested.Rows[0].Total += time.Second // burn runs copy
	older := readtest.Unprofiled()
	older.Inputs = nil
	older.Rows[0].Slowest = "only"
	partial := readtest.Unprofiled()
	partial.Processes = []report.Process{
		{Events: []report.Event{{Kind: report.EventRun, Lane: 1, Group: "pass", Name: "burn", Detail: "hot", Duration: 1100 * ms}}},
	}
	readtest.PopulateSnapshots(t, map[string]*report.Snapshot{
		"cpu":     readtest.Profiled(time.Second),
		"wall":    readtest.Unprofiled(),
		"nested":  nested,
		"older":   older,
		"partial": partial,
	})
	expect(t, []expectation{
		{readtest.Request{By: "detail"}, "partial", `lack 19 of them.* - - - 1.50s - preempted 1.10s 1.10s 1 - 70 hot.*at least`, ""},
		{readtest.Request{By: "detail"}, "cpu cpu",
			`burn: 4.00s cpu.*only the top few.* 2.00s 1.10s 70 hot 200ms 1.50s - preempted.*at least.* 2.60s 2.00s burn hot`, ""},
		{readtest.Request{By: "detail", Metric: "wall"}, "cpu", `preempted.*hot.*copy:`, ""},
		{readtest.Request{By: "detail"}, "wall", `over all passes.* 1.60s 1.10s burn hot 1.50s`, ""},
		{readtest.Request{By: "detail"}, "nested", `over all passes.* preempted 1.10s 1.10s burn hot`, ""},
		{readtest.Request{By: "detail"}, "older", `top few inputs max detail 1.50s only`, ""},
	})
}

func TestFunctions(t *testing.T) {
	readtest.PopulateSnapshots(t, map[string]*report.Snapshot{"cpu": readtest.Profiled(time.Second), "wall": readtest.Unprofiled()})
	expect(t, []expectation{
		{readtest.Request{By: "function"}, "cpu",
			`^burn: 2.00s cpu, 1.00MB allocated.* 1.00s 50.0% - 100kB burn.Loop 500ms 25.0% - 500kB lib.Grow copy:.*over all passes.*` +
				` burn.Loop 750ms 25.0% - 5.00MB lib.Grow`, ""},
		{readtest.Request{By: "function", Metric: "memory", Top: 1}, "cpu", `^copy:.* 200ms - 4.50MB 50.0% lib.Grow burn:`, "copy.Loop"},
		{readtest.Request{By: "function", Metric: "memory", Top: 1, Format: "json"}, "cpu", `"name":"copy","function":"lib.Grow"`,
			"copy.Loop"},
		{readtest.Request{By: "detail", Format: "json", Top: 1}, "cpu",
			`"overall":{"inputs":\[{"detail":"hot","time_ns":1300000000,"group":"pass","name":"burn","part_ns":1000000000}\],` +
				`"by_cpu":true,"top_few":true}`, "preempted"},
		{readtest.Request{Format: "bench"}, "cpu", `sleep 1 5000000000 ns/op.* 20 runs/op 200000000 cpu-ns/op 0 B/op\n`, ""},
		{readtest.Request{Format: "bench"}, "wall", `runs/op\n`, "cpu|B/op"},
	})
}

func TestPercentilesOfOtherTools(t *testing.T) {
	var spans []string
	var compiled string
	for n := 1; n <= 100; n++ {
		spans = append(spans, fmt.Sprint("1 A ", 1000*n, " ", 1001*n))
		compiled += fmt.Sprintf("a.go:1:1: \tA\tTIME(ns)\t%d\tf\n", n*int(ms))
	}
	files := map[string]string{"trace/1": readtest.Trace(spans[:30]...), "trace/2": readtest.Trace(spans[30:]...), "go": compiled}
	for n := 1; n <= 100; n++ {
		files[fmt.Sprint("tidy/", n)] = fmt.Sprintf(`{"file":"a.c","profile":{"time.clang-tidy.A.wall":%g}}`, float64(n)/1000)
	}
	files["older"] = `{"version":1,"rows":[{"group":"pass","name":"A","count":50,"self_ns":1}]}`
	readtest.Populate(t, files)
	for _, input := range []string{"trace", "go", "tidy"} {
		d := readtest.Snapshot(t, input).Distributions[0]
		for want, got := range map[time.Duration]time.Duration{50 * ms: d.P50, 90 * ms: d.P90, 99 * ms: d.P99} {
			if (got - want).Abs() > want*7/100 {
				t.Errorf("%s: got %v, want %v", input, got, want)
			}
		}
	}
	expect(t, []expectation{
		{readtest.Request{}, "trace", "p50", ""},
		{readtest.Request{}, "trace older", "A 150", "p50"},
	})
}

// The reader of the Go compiler's lines keeps only a pass's first few functions.
func TestInputThatIsFirstOnlyOverall(t *testing.T) {
	var compiled string
	for pass, time := range map[string]int{"a": 5, "b": 4, "c": 3} {
		compiled += fmt.Sprintf("a.go:1:1: \t%s\tTIME(ns)\t%d\tonly_%[1]s\na.go:2:1: \t%[1]s\tTIME(ns)\t%[3]d\teverywhere\n", pass,
			time*100, time*100-1)
	}
	readtest.Populate(t, map[string]string{"go": compiled + "a.go:3:1: \td\tTIME(ns)\t9000\tonly_d\n"})
	expect(t, []expectation{
		{readtest.Request{By: "detail", Top: 1, Filter: "[abc]"}, "go", `over all passes.* 1.20µs 499ns a everywhere\n$`, ""},
	})
}

func TestTimelineIsNotParallelismBesideCPUTime(t *testing.T) {
	s := readtest.Profiled(time.Second)
	s.Processes = []report.Process{
		{Events: []report.Event{{Kind: report.EventRun, Lane: 1, Duration: ms}, {Kind: report.EventRun, Lane: 2, Duration: ms}}},
	}
	s.Concurrent = true
	readtest.PopulateSnapshots(t, map[string]*report.Snapshot{"cpu": s})
	expect(t, []expectation{{readtest.Request{}, "cpu", `of CPU time \(parallelism 0.33\).*-time-schedule`, "Parallelism|Ran alone"}})
}
