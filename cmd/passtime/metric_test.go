package main

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/passtime/passtime/report"
)

const ms = time.Millisecond

// profiled returns a sampled run in which each metric has another pass first. The
// pass burn spends the given CPU time on the input hot.
func profiled(hot time.Duration) *report.Snapshot {
	s := &report.Snapshot{Sampled: true, Elapsed: 9 * time.Second, Groups: []report.Group{{Name: "pass", Title: "Passes"}}}
	add := func(name string, wall, cpu time.Duration, bytes int64) {
		s.Rows = append(s.Rows, report.Row{Group: "pass", Name: name, Label: name, Count: 20, Self: wall, Total: wall, Max: wall / 2, User: cpu, Allocated: bytes})
		s.Tree = append(s.Tree, report.Node{Group: "pass", Name: name, Label: name, Count: 20, Self: wall, Total: wall, User: cpu, Allocated: bytes})
		s.Functions = append(s.Functions,
			report.Function{Group: "pass", Name: name, Function: name + ".Loop", CPU: cpu / 2, Allocated: bytes / 10},
			report.Function{Group: "pass", Name: name, Function: "lib.Grow", CPU: cpu / 4, Allocated: bytes / 2})
		s.Distributions = append(s.Distributions, report.Distribution{Group: "pass", Name: name, Buckets: [][2]int64{{1 << 20, 20}}})
		s.ProcessCPU += cpu
	}
	add("burn", 3000*ms, 1000*ms+hot, 1e6)
	add("copy", 1000*ms, 800*ms, 9e6)
	add("sleep", 5000*ms, 200*ms, 0)
	s.Inputs = []report.Input{
		{Group: "pass", Name: "burn", Detail: "hot", CPU: hot, Max: 1100 * ms, Size: 70},
		{Group: "pass", Name: "burn", Detail: "preempted", CPU: 100 * ms, Max: 1500 * ms},
		{Group: "pass", Name: "copy", Detail: "hot", CPU: 300 * ms, Max: 500 * ms},
	}
	return s
}

// unprofiled returns the same run with only wall time.
func unprofiled() *report.Snapshot {
	s := profiled(0)
	s.Sampled, s.Functions, s.Tree = false, nil, nil
	for i := range s.Rows {
		s.Rows[i].User, s.Rows[i].Allocated = 0, 0
	}
	for i := range s.Inputs {
		s.Inputs[i].CPU = 0
	}
	return s
}

func populateSnapshots(t *testing.T, snapshots map[string]*report.Snapshot) {
	t.Helper()
	files := map[string]string{}
	for name, s := range snapshots {
		files[name] = written(t, report.WriteJSON, s)
	}
	populate(t, files)
}

// An expectation has regular expressions for a command's output, in which a space
// stands for any number.
type expectation struct {
	args         string
	status       int
	want, unless string
}

func expect(t *testing.T, cases []expectation) {
	t.Helper()
	for _, c := range cases {
		o := invoke("", strings.Fields(c.args)...)
		has := func(expr string) bool {
			return regexp.MustCompile("(?s)" + strings.ReplaceAll(expr, " ", `\s+`)).MatchString(o.stdout + o.stderr)
		}
		if o.status != c.status || !has(c.want) || c.unless != "" && has(c.unless) {
			t.Errorf("%s: status %d\n%s%swant status %d and %q, without %q", c.args, o.status, o.stdout, o.stderr, c.status, c.want, c.unless)
		}
	}
}

func TestMetric(t *testing.T) {
	populateSnapshots(t, map[string]*report.Snapshot{"cpu": profiled(time.Second), "wall": unprofiled()})
	expect(t, []expectation{
		{"report -top=1 cpu", 0, `burn 2.00s 66.7%.*\(2 more\) 1.00s`, "sleep|copy|Samples cover"},
		{"report -top=1 -metric=wall cpu", 0, `sleep 200ms 0 20 5.00s 55.6%`, "burn|copy"},
		{"report -top=1 -metric=memory cpu", 0, `copy 800ms 9.00MB 90.0%`, "burn|sleep"},
		{"report -top=1 -format=tree cpu", 0, `2.00s 66.7%.* burn.*1.00s 33.3% 1.00s 9.00MB 6.00s`, "sleep"},
		{"report -format=llvm cpu", 0, `sleep.*burn.*copy`, ""},
		{"report -top=2 -format=json cpu", 0, `"rows":.*burn.*copy.*"distributions"`, `sleep|process_cpu_ns`},
		{"report -metric=cpu wall", exitFailure, "needs CPU time.*-time-profile", ""},
		{"report -metric=memory wall", exitFailure, "needs allocation.*-time-profile", ""},
		{"report -metric=disk wall", exitUsage, "use one of cpu, wall, memory", ""},
	})
}

func TestCautionsAreOfTheWhole(t *testing.T) {
	older, pinned := unprofiled(), profiled(time.Second)
	older.ProcessCPU, pinned.Sampled, pinned.Functions = 0, false, nil
	busy := unprofiled()
	busy.ProcessCPU = 9 * time.Second
	populateSnapshots(t, map[string]*report.Snapshot{"cpu": profiled(time.Second), "wall": unprofiled(), "older": older, "pinned": pinned, "busy": busy})
	expect(t, []expectation{
		{"report -filter=burn cpu", 0, "\nPasses.*burn.Loop", "copy|parallelism|The rows hold|Samples cover"},
		{"report -filter=copy busy", 0, "\nPasses", "The rows hold"},
		{"report -filter=copy wall", 0, "\nThe rows hold 9.00s of wall time, but the process used only 2.00s", ""},
		{"report -filter=copy -format=json cpu", 0, "copy", "burn|process_cpu_ns"},
		{"report busy older", 0, "\nPasses", "The rows hold"},
		{"report cpu wall", 0, "\nOnly some inputs have CPU time: the others hold 9.00s", ""},
		{"report -format=tree pinned wall", 0, "^Only some inputs have CPU time", ""},
		{"report cpu pinned", 0, "\nOnly some inputs were sampled: the others hold 9.00s", ""},
		{"report cpu cpu", 0, "\nPasses", "Problems|Only some"},
	})
}

func TestInputsWithoutATimeline(t *testing.T) {
	nested, older := unprofiled(), unprofiled()
	nested.Rows[0].Total += time.Second // burn runs copy
	older.Inputs, older.Rows[0].Slowest = nil, "only"
	partial := unprofiled()
	partial.Processes = []report.Process{{Events: []report.Event{{Kind: report.EventRun, Lane: 1, Group: "pass", Name: "burn", Detail: "hot", Duration: 1100 * ms}}}}
	populateSnapshots(t, map[string]*report.Snapshot{"cpu": profiled(time.Second), "wall": unprofiled(), "nested": nested, "older": older, "partial": partial})
	expect(t, []expectation{
		{"report -by=detail partial", 0, `lack 19 of them.* - - - 1.50s - preempted 1.10s 1.10s 1 - 70 hot.*at least`, ""},
		{"report -by=detail cpu cpu", 0, `burn: 4.00s cpu.*only the top few.* 2.00s 1.10s 70 hot 200ms 1.50s - preempted.*at least.* 2.60s 2.00s burn hot`, ""},
		{"report -by=detail -metric=wall cpu", 0, `preempted.*hot.*copy:`, ""},
		{"report -by=detail wall", 0, `over all passes.* 1.60s 1.10s burn hot 1.50s`, ""},
		{"report -by=detail nested", 0, `over all passes.* preempted 1.10s 1.10s burn hot`, ""},
		{"report -by=detail older", 0, `top few inputs max detail 1.50s only`, ""},
	})
}

func TestDiffByMetric(t *testing.T) {
	heavy, runtime := profiled(time.Second), profiled(time.Second)
	heavy.Rows[1].Allocated += 2e6
	runtime.Rows = append(runtime.Rows, report.Row{Group: "runtime", Name: "(garbage collector)", User: time.Second})
	populateSnapshots(t, map[string]*report.Snapshot{
		"old": profiled(time.Second), "new": profiled(2 * time.Second), "wall": unprofiled(), "heavy": heavy, "runtime": runtime,
		"mixed/a": profiled(time.Second), "mixed/b": unprofiled(),
	})
	expect(t, []expectation{
		{"diff -fail-over=10% old new", exitRegression, `old cpu.*old wall.*burn 2.00s 3.00s \+1.00s \+50.0% 3.00s 3.00s 20`, ""},
		{"diff -fail-over=10% -metric=wall old new", 0, `old self`, "cpu"},
		{"diff -fail-over=10% -metric=memory -min-time=1s old heavy", exitRegression, `over 10% larger: copy: 9.00MB -> 11.0MB`, ""},
		{"diff -fail-over=10% wall runtime", 0, `old self.*compares wall time`, "garbage"},
		{"diff -fail-over=10% old runtime", 0, `old cpu`, "garbage"},
		{"diff runtime runtime", 0, `garbage`, ""},
		{"diff old mixed", 0, `old self.*compares wall time`, ""},
		{"diff -metric=cpu old wall", exitFailure, `on the new side, -metric=cpu needs CPU time`, ""},
		{"diff -metric=memory -by=detail old new", exitUsage, `not for inputs`, ""},
	})
}

func TestDiffByDetail(t *testing.T) {
	changed := profiled(2 * time.Second)
	changed.Inputs[1].Detail = "_Z5otherv"
	files := map[string]string{
		"old": written(t, report.WriteJSON, profiled(time.Second)), "new": written(t, report.WriteJSON, changed),
		"wall":   written(t, report.WriteJSON, unprofiled()),
		"before": traceOf("1 A 0 10 f", "1 A 10 60 g", "1 A 60 65 went", "1 B 70 80 f"),
		"after":  traceOf("1 A 0 40 f", "1 A 40 50 g", "1 A 50 57 came", "1 B 70 80 f"),
		"bare":   traceOf("1 A 0 10"),
	}
	for run := range 5 {
		a, b := unprofiled(), unprofiled()
		a.Inputs[0].Max += time.Duration(run) * ms
		b.Inputs[0].Max += 300*ms + time.Duration(run)*ms
		b.Inputs[1].Detail = fmt.Sprint("fluke", run)
		files[fmt.Sprint("a/", run)], files[fmt.Sprint("b/", run)] = written(t, report.WriteJSON, a), written(t, report.WriteJSON, b)
	}
	populate(t, files)
	expect(t, []expectation{
		{"diff -by=detail old new", 0, `detail burn 1.00s 2.00s \+1.00s \+100.0% hot.*burn \? 100ms ≥ \+100ms new other\(\).*burn 100ms \? ≤ -100ms .* preempted.*top few`, `gone| new hot`},
		{"diff -by=detail wall new", 0, `old max.*burn 1.10s 1.10s 0 0.0% hot`, ""},
		{"diff -by=detail before after", 0, `detail A 10.0ms 40.0ms \+30.0ms \+300.0% 1 f A - 7.00ms \+7.00ms new 0 -> 1 came A 50.0ms 10.0ms.* g A 5.00ms - -5.00ms gone.* went B`, `\?`},
		{"diff -by=detail -top=1 -filter=A before after", 0, `1 f \(3 more\)`, ""},
		{"diff -by=detail a b", 0, `detail burn 1.10s 1.40s \+300ms \+27.2% \+26.8% hot`, "fluke"},
		{"diff -by=detail bare after", exitFailure, `no input to compare`, ""},
		{"diff -format=html bare after", 0, `^<!DOCTYPE html>.*"passes":`, `"details":`},
		{"diff -format=html before after", 0, `^<!DOCTYPE html>.*"passes":.*"details":`, ""},
	})
}

func TestFunctions(t *testing.T) {
	populateSnapshots(t, map[string]*report.Snapshot{"cpu": profiled(time.Second), "wall": unprofiled()})
	expect(t, []expectation{
		{"report -by=function cpu", 0, `^burn: 2.00s cpu, 1.00MB allocated.* 1.00s 50.0% - 100kB burn.Loop 500ms 25.0% - 500kB lib.Grow copy:.*over all passes.* burn.Loop 750ms 25.0% - 5.00MB lib.Grow`, ""},
		{"report -by=function -metric=memory -top=1 cpu", 0, `^copy:.* 200ms - 4.50MB 50.0% lib.Grow burn:`, "copy.Loop"},
		{"report -by=function -metric=memory -top=1 -format=json cpu", 0, `"name":"copy","function":"lib.Grow"`, "copy.Loop"},
		{"report -by=function wall", exitFailure, `needs samples.*-time-profile`, ""},
		{"report -by=function -format=tree cpu", exitUsage, `-by=function needs -format=table or -format=json`, ""},
		{"report -by=detail -format=json -top=1 cpu", 0, `"overall":{"inputs":\[{"detail":"hot","time_ns":1300000000,"group":"pass","name":"burn","part_ns":1000000000}\],"by_cpu":true,"top_few":true}`, "preempted"},
		{"report -format=bench cpu", 0, `sleep 1 5000000000 ns/op.* 20 runs/op 200000000 cpu-ns/op 0 B/op\n`, ""},
		{"report -format=bench wall", 0, `runs/op\n`, "cpu|B/op"},
	})
}

func TestPercentilesOfOtherTools(t *testing.T) {
	var spans []string
	var compiled string
	for n := 1; n <= 100; n++ {
		spans = append(spans, fmt.Sprint("1 A ", 1000*n, " ", 1001*n))
		compiled += fmt.Sprintf("a.go:1:1: \tA\tTIME(ns)\t%d\tf\n", n*int(ms))
	}
	files := map[string]string{"trace/1": traceOf(spans[:30]...), "trace/2": traceOf(spans[30:]...), "go": compiled}
	for n := 1; n <= 100; n++ {
		files[fmt.Sprint("tidy/", n)] = fmt.Sprintf(`{"file":"a.c","profile":{"time.clang-tidy.A.wall":%g}}`, float64(n)/1000)
	}
	files["older"] = `{"version":1,"rows":[{"group":"pass","name":"A","count":50,"self_ns":1}]}`
	populate(t, files)
	for _, input := range []string{"trace", "go", "tidy"} {
		d := reportOf(t, input).Distributions[0]
		for want, got := range map[time.Duration]time.Duration{50 * ms: d.P50, 90 * ms: d.P90, 99 * ms: d.P99} {
			if (got - want).Abs() > want*7/100 {
				t.Errorf("%s: got %v, want %v", input, got, want)
			}
		}
	}
	expect(t, []expectation{{"report trace", 0, "p50", ""}, {"report trace older", 0, "A 150", "p50"}})
}

// The reader of the Go compiler's lines keeps only a pass's first few functions.
func TestInputThatIsFirstOnlyOverall(t *testing.T) {
	var compiled string
	for pass, time := range map[string]int{"a": 5, "b": 4, "c": 3} {
		compiled += fmt.Sprintf("a.go:1:1: \t%s\tTIME(ns)\t%d\tonly_%[1]s\na.go:2:1: \t%[1]s\tTIME(ns)\t%[3]d\teverywhere\n", pass, time*100, time*100-1)
	}
	populate(t, map[string]string{"go": compiled + "a.go:3:1: \td\tTIME(ns)\t9000\tonly_d\n"})
	expect(t, []expectation{{"report -by=detail -top=1 -filter=[abc] go", 0, `over all passes.* 1.20µs 499ns a everywhere\n$`, ""}})
}

func TestTimelineIsNotParallelismBesideCPUTime(t *testing.T) {
	s := profiled(time.Second)
	s.Processes = []report.Process{{Events: []report.Event{{Kind: report.EventRun, Lane: 1, Duration: ms}, {Kind: report.EventRun, Lane: 2, Duration: ms}}}}
	s.Concurrent = true
	populateSnapshots(t, map[string]*report.Snapshot{"cpu": s})
	expect(t, []expectation{{"report cpu", 0, `of CPU time \(parallelism 0.33\).*-time-schedule`, "Parallelism|Ran alone"}})
}

func TestOverflowOfLists(t *testing.T) {
	const most = "9223372036854775807"
	for _, member := range []string{
		`"process_cpu_ns":` + most, `"inputs":[{"cpu_ns":` + most + `}]`, `"functions":[{"allocated_bytes":` + most + `}]`,
		`"distributions":[{"buckets":[[1,` + most + `]]}]`, `"distributions":[{"sizes":[{"count":` + most + `}]}]`,
	} {
		if o := invoke(strings.Repeat(`{"version":1,"rows":[],`+member+"}\n", 2), "report", "-"); o.status != exitFailure || !strings.Contains(o.stderr, "add up to more than") {
			t.Errorf("%s: got %+v", member, o)
		}
	}
}
