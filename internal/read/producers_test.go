package read

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/snapshot"
	"github.com/passtime/passtime/report"
)

// wantRows checks what show says of each row, in the order of their names, and a part of the only warning.
func wantRows(t *testing.T, data string, show func(*report.Row) string, want, warning string) {
	t.Helper()
	for _, opts := range []Options{{}, everything} {
		r := read(data, opts)
		var got []string
		for _, row := range total(r).Snapshot.Rows {
			got = append(got, row.Name+"="+show(&row))
		}
		slices.Sort(got)
		if strings.Join(got, "; ") != want || r.Err != nil || len(r.Warnings) != min(1, len(warning)) ||
			!strings.Contains(fmt.Sprint(r.Warnings), warning) {
			t.Errorf("got  %s\nwant %s\nwarnings %q, error %v", strings.Join(got, "; "), want, r.Warnings, r.Err)
		}
	}
}

func cpuOf(r *report.Row) string  { return (r.User + r.System).String() }
func runsOf(r *report.Row) string { return fmt.Sprint(r.Count, " ", r.Self, " ", r.Slowest) }

// threaded returns MLIR's table for lines of user time, wall time and name, of which the last is the total.
func threaded(lines ...string) string {
	var user, wall float64
	_, _ = fmt.Sscan(lines[len(lines)-1], &user, &wall)
	table := rule + "  ... Execution time report ...\n" + rule +
		fmt.Sprintf("  Total Execution Time: %.4f seconds\n\n  ----User Time----  ----Wall Time----  ----Name----\n", wall)
	for _, line := range lines {
		var u, w float64
		_, _ = fmt.Sscan(line, &u, &w)
		table += fmt.Sprintf("%10.4f (%5.1f%%)%10.4f (%5.1f%%)  %s\n", u, 100*u/user, w, 100*w/wall, strings.SplitN(line, " ", 3)[2])
	}
	return table
}

func TestMLIRWaitsAreNoCPUTime(t *testing.T) {
	wantRows(t, threaded("9 3 Pipeline Collection : ['a', 'b']", "6 3   'a' Pipeline", "6 3     CSE", "1 1 Rest", "10 4 Total"),
		cpuOf, "'a' Pipeline=0s; CSE=6s; Pipeline Collection : ['a', 'b']=0s; Rest=1s", "")
	// A composite pass on the main thread, whose pipeline is printed beside it.
	wantRows(t, threaded("5 5 Fix", "10 4 'any' Pipeline", "6 3   'a' Pipeline", "6 3     CSE", "1 1   DCE", "-3 -3 Rest", "12 6 Total"),
		cpuOf, "'a' Pipeline=0s; 'any' Pipeline=0s; CSE=6s; DCE=1s; Fix=0s; Rest=1s", "")
	// One on the other threads, whose pipeline is printed last.
	wantRows(t, threaded("8 4 'a' Pipeline", "8 4   Fix", "5 5 Output", "6 3 'any' Pipeline", "6 3   CSE", "1 -2 Rest", "20 10 Total"),
		cpuOf, "'a' Pipeline=0s; 'any' Pipeline=0s; CSE=6s; Fix=2s; Output=5s; Rest=1s", "")
}

// events returns a trace of spans written as "THREAD|START|END|CATEGORY|NAME|DETAIL", in milliseconds.
func events(spans ...string) string {
	for i, span := range spans {
		f := strings.Split(span, "|")
		start, _ := strconv.Atoi(f[1])
		end, _ := strconv.Atoi(f[2])
		spans[i] = fmt.Sprintf(`{"ph":"X","tid":%s,"ts":%d,"dur":%d,"cat":%q,"name":%q,"args":{"detail":%q,"loc":"a.d:1"}}`,
			f[0], start*1000, (end-start)*1000, f[3], f[4], f[5])
	}
	return "[" + strings.Join(spans, ",") + "]"
}

func TestBazelWaits(t *testing.T) {
	wantRows(t, events(
		"1|0|2|action resource lock|lock|", "1|2|5|Remote execution queuing time|queue|", "1|5|6|borrowing a worker|borrow|",
		"1|6|9|waiting for response from worker|worker|", "1|0|10|action processing|Compiling|",
		"1|10|12||merged 2 events|", "1|12|15||merged 31 events|", "1|15|16||7x various events|",
	), func(r *report.Row) string { return fmt.Sprint(r.Self, "+", r.Wait) },
		"(merged events)=6ms+0s; Compiling=1ms+0s; borrow=0s+1ms; lock=0s+2ms; queue=0s+3ms; worker=3ms+0s", "--noslim_profile")
}

func TestInputInTheName(t *testing.T) {
	wantRows(t, events(
		"1|0|1||Sema1: Func f|m.f", "1|1|4||Sema1: Func g|m.g", "1|4|6||Sema3: cube|m.cube", "1|6|7||Codegen module m|",
		"1|7|9||Codegen module n|", "1|0|10||ExecuteCompiler|",
	), runsOf, "Codegen module=2 3ms n; ExecuteCompiler=1 1ms ; Sema1: Func=2 4ms m.g; Sema3=1 2ms m.cube", "")
}

func TestPassInTheDetail(t *testing.T) {
	trace := events(
		"1|0|1||RunPass|ISel", "1|0|9||OptFunction|long", "1|9|10||RunLoopPass|LICM", "1|9|11||RunPass|Loops", "1|11|14||RunPass|ISel",
		"1|9|15||OptFunction|short",
	)
	wantRows(t, trace, runsOf, "ISel=2 4ms short; LICM=1 1ms short; Loops=1 1ms short; OptFunction=2 9ms long", "")
	for count, missing := range map[int]int{3: 0, 10: 1} {
		withTotal := strings.TrimSuffix(trace, "]") +
			fmt.Sprintf(`,{"ph":"X","tid":2,"ts":0,"dur":6500,"name":"Total RunPass","args":{"count":%d}}]`, count)
		if got := total(read(withTotal, Options{})).Snapshot.Problems; len(got) != missing || missing > 0 && got[0].Count != 7 {
			t.Errorf("with a total of %d runs: %+v", count, got)
		}
	}
}

func TestTableWithoutItsLastRows(t *testing.T) {
	wantRows(t, table[:strings.Index(table, "   0.1000 ( 33.3%)")], func(r *report.Row) string { return fmt.Sprint(r.Self, " ", cpuOf(r)) },
		"(unlisted)=100ms 100ms; LICM=250ms 200ms", "stops before its Total")
}

func TestTrackMemory(t *testing.T) {
	bytes := func(r *report.Row) string { return fmt.Sprint(r.Allocated) }
	wantRows(t, table, bytes, "2 Address Pass=64; LICM=0", "")
	wantRows(t, strings.Replace(statsJSON, "\n}", `,"time.pass.LICM.mem": 4.096e+03}`, 1), bytes, "LICM=4096", "")
}

func TestTidyOnWindows(t *testing.T) {
	for written, want := range map[string]string{
		`C:\work\a.cpp`:    "",
		`src\new\table.c`:  "",
		`\\host\users\a.c`: "",
		`C:\\b\\a.c`:       `C:\b\a.c`,
	} {
		profile := "{\r\n\"file\": \"" + written +
			"\",\r\n\"timestamp\": \"2026\",\r\n\"profile\": {\"time.clang-tidy.check.wall\": 0.5}\r\n}\r\n"
		wantRows(t, profile+profile, runsOf, "check=2 1s "+cmp.Or(want, written), "")
	}
}

// compiled returns the compiler's lines for "# PACKAGE" and "FILE FUNCTION NANOSECONDS".
func compiled(lines ...string) (log string) {
	for _, line := range lines {
		if f := strings.Fields(line); f[0] != "#" {
			line = fmt.Sprintf("%s:1:1: \topt\tTIME(ns)\t%s\t%s", f[0], f[2], f[1])
		}
		log += line + "\n"
	}
	return log
}

func TestGenericFunctionIsOfThePackageThatDeclaresIt(t *testing.T) {
	for file, want := range map[string]string{
		"b/own.go": "m/x/b", "./a/a.go": "m/x/a", `c\d\e.go`: "m/x/c/d", "./root.go": "m/x", "/usr/lib/go/src/slices/z.go": "slices",
		"/h/go/pkg/mod/github.com/!big/set@v1.2.0/tree/t.go": "github.com/Big/set/tree", "vendor/v.org/p/p.go": "v.org/p",
		"/h/go/pkg/mod/golang.org/toolchain@v0.0.1-go1.27.1.linux-amd64/src/maps/m.go": "maps",
	} {
		log := compiled("# m/x/b", file+" (*T[go.shape.int]).M 9", file+" Load.F[int].func1 1", "b/b.go Load 1")
		wantRows(t, log, runsOf, "opt=3 11ns "+want+".(*T[go.shape.int]).M", "")
	}
	// With -trimpath, a folder is its package.
	wantRows(t, compiled("# m/b", "m/b/b.go Load 1", "slices/z.go F[int] 9"), runsOf, "opt=2 10ns slices.F[int]", "")
	log := compiled("# m/a", "a/a.go F[int] 2", "a/a.go Run 1", "# m/b", "./a/a.go F[int] 3", "b/b.go Load 1")
	details := total(read(log, everything)).Details
	if d := details[0]; len(details) != 3 || d.Detail != "m/a.F[int]" || d.Count != 2 || d.Self != 5 {
		t.Errorf("got %+v", details)
	}
}

func TestGoCompilerMemory(t *testing.T) {
	const timed, measured = "a.go:1:1: \topt\tTIME(ns)\t40\tF\n", "a.go:1:1: \topt\tTIME(ns):BYTES:ALLOCS\t40\t500\t3\tF\n"
	for _, log := range []string{measured, timed + measured, strings.ReplaceAll(measured, "\t", "   ")} {
		wantRows(t, "# p\n"+log, func(r *report.Row) string { return fmt.Sprint(runsOf(r), " ", r.Allocated) }, "opt=1 40ns p.F 500", "")
	}
}

func TestTextInTheGoCommandsJSON(t *testing.T) {
	event := func(action, output string) string {
		return fmt.Sprintf("{\"Action\":%q,\"Output\":%q}\n", action, output)
	}
	log := compiled("# p", "a.go F 7", "a.go G 2")
	wantRows(t, event("build-output", log)+`{"Action":"build-fail"}`+"\n", runsOf, "opt=2 9ns p.F", "")
	wantRows(t, event("output", log[:20])+event("output", log[20:]), runsOf, "opt=2 9ns p.F", "")
}

func TestBuildsOfGoTestAreNotRuns(t *testing.T) {
	build := func(packages string) (log string) {
		for pkg := range strings.FieldsSeq(packages) {
			log += fmt.Sprintf("BenchmarkCompile:%s:fe:parse 1 1000 ns/op 100.00 %%\nBenchmarkCompile:%[1]s:total 1 1000 ns/op 100.00 %%\n",
				pkg)
		}
		return log
	}
	for packages, want := range map[string]string{
		"a a b main":              "[4]",
		"a a main a a main":       "[3 3]",
		"a main main a main main": "[3 3]",
		"a b a b a":               "[2 2 1]",
	} {
		var got []int64
		for _, part := range read(build(packages), Options{Split: true}).Parts {
			got = append(got, part.Snapshot.Rows[0].Count)
		}
		if fmt.Sprint(got) != want {
			t.Errorf("%s: got %v, want %s", packages, got, want)
		}
	}
}

func TestTimingsFromTheCache(t *testing.T) {
	first, second := compiled("# p", "a.go F 7", "a.go G 2", "a.go H 1"), compiled("# p", "a.go F 7", "a.go G 2", "a.go H 2")
	wantRows(t, first+second, runsOf, "opt=6 21ns p.F", "")
	wantRows(t, first+second+first, runsOf, "opt=9 31ns p.F", "1 package, such as p, are exactly those earlier")
}

func TestSumOfSplitLogsKeepsWhatLeads(t *testing.T) {
	needs := snapshot.Needs{Details: true, TopDetails: 1}
	sum := analyze.Sum{Needs: needs}
	for i := range 50 {
		log := compiled("# p", "a.go Steady 3", fmt.Sprintf("a.go Once%d 100", i))
		sum.Add(read(log, Options{Needs: snapshot.Needs{Details: true}}).Parts[0])
	}
	s := sum.Summary()
	if len(s.Details) != 1 || s.Details[0].Detail != "p.Steady" || s.Details[0].Self != 150 || s.FirstInputs(1).Known[""] != 51 {
		t.Errorf("got %+v of %v", s.Details, s.FirstInputs(1).Known)
	}
}
