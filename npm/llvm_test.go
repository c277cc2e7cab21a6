package npm_test

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/passtime/passtime/npm"
	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
)

const (
	llvmPassTitle     = "Pass execution timing report"
	llvmAnalysisTitle = "Analysis execution timing report"
)

// TestRowsMatchLLVM replays a run of LLVM's opt through the callbacks, and
// requires the rows that opt itself printed for that run.
func TestRowsMatchLLVM(t *testing.T) {
	opt := findOpt(t)
	for name, passes := range map[string]string{
		"nested":  "coro-cleanup,function(instcombine,loop-mssa(licm,loop-deletion)),cgscc(devirt<2>(inline,function(sroa)))",
		"default": "default<O2>",
	} {
		for _, flag := range []string{"-time-passes", "-time-passes-per-run"} {
			t.Run(name+flag, func(t *testing.T) {
				run := runOpt(t, opt, flag, "-passes="+passes)
				r := registry.New(registry.Options{PerRun: flag == "-time-passes-per-run", Strict: true})
				handler := npm.NewHandler(r)
				var callbacks npm.Callbacks
				handler.Register(&callbacks)
				run.replay(t, &callbacks)

				if !hasNestedNode(r.Snapshot().Tree, "CoroCleanupPass", "SimplifyCFGPass") {
					t.Error("SimplifyCFGPass did not run inside CoroCleanupPass")
				}
				var printed strings.Builder
				handler.SetOutput(&printed)
				if err := handler.Print(); err != nil {
					t.Fatal(err)
				}
				got, want := llvmTables(printed.String()), llvmTables(run.report)
				for _, title := range []string{llvmPassTitle, llvmAnalysisTitle} {
					if len(want[title]) < 5 {
						t.Fatalf("opt printed too few rows under %q:\n%s", title, run.report)
					}
					if !maps.Equal(got[title], want[title]) {
						t.Errorf("%s:\nonly here: %q\nonly in LLVM: %q", title,
							surplusRows(got[title], want[title]), surplusRows(want[title], got[title]))
					}
				}
			})
		}
	}
}

func findOpt(t *testing.T) string {
	for _, name := range []string{"opt-22", "/usr/lib/llvm-22/bin/opt"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	const missing = "LLVM 22's opt is not installed (Debian package llvm-22)"
	if os.Getenv("PASSTIME_REQUIRE_TOOLS") == "1" {
		t.Fatal(missing)
	}
	t.Skip(missing)
	return ""
}

// An optRun is what one run of opt said about itself. Its log has only the
// starts of passes, so their ends are taken from its time trace.
type optRun struct {
	starts []optStart
	report string
}

type optStart struct {
	name, unit        string
	analysis, skipped bool
	end               int // its place in the order of ending
}

var optLogLine = regexp.MustCompile(`(?m)^ *(Running pass|Running analysis|Skipping pass): (.+?) on (.*)$`)

func runOpt(t *testing.T, opt string, args ...string) *optRun {
	dir := t.TempDir()
	reportFile, traceFile := filepath.Join(dir, "report"), filepath.Join(dir, "trace")
	cmd := exec.Command(opt, append(args, "-disable-output", "-debug-pass-manager=verbose", "-info-output-file="+reportFile,
		"-time-trace", "-time-trace-granularity=0", "-time-trace-file="+traceFile, filepath.Join("testdata", "coroutine.ll"))...)
	log, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", cmd, err, log)
	}
	read := func(name string) []byte {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	run := &optRun{report: string(read(reportFile))}
	for _, m := range optLogLine.FindAllStringSubmatch(string(log), -1) {
		run.starts = append(run.starts,
			optStart{name: m[2], unit: m[3], analysis: m[1] == "Running analysis", skipped: m[1] == "Skipping pass"})
	}
	run.findEnds(t, read(traceFile))
	return run
}

// findEnds pairs the runs of each name in the log with its events in the trace,
// which lists events as they end.
func (run *optRun) findEnds(t *testing.T, traceJSON []byte) {
	type event struct {
		Name string
		TS   int64
		end  int
	}
	var trace struct{ TraceEvents []event }
	if err := json.Unmarshal(traceJSON, &trace); err != nil {
		t.Fatal(err)
	}
	byName := make(map[string][]*optStart)
	for i, s := range run.starts {
		if !s.skipped {
			byName[s.name] = append(byName[s.name], &run.starts[i])
		}
	}
	events := slices.DeleteFunc(trace.TraceEvents, func(e event) bool { return byName[e.Name] == nil })
	for i := range events {
		events[i].end = i
	}
	slices.SortStableFunc(events, func(a, b event) int { return cmp.Compare(a.TS, b.TS) })
	for _, e := range events {
		starts := byName[e.Name]
		if len(starts) == 0 {
			t.Fatalf("opt's trace has more runs of %s than its log", e.Name)
		}
		starts[0].end, byName[e.Name] = e.end, starts[1:]
	}
}

func (run *optRun) replay(t *testing.T, callbacks *npm.Callbacks) {
	var (
		open         []optStart
		next         optStart
		skips, ended int
	)
	callbacks.Subscribe(npm.Hooks{ShouldRun: func(string, string) bool { return !next.skipped }})
	for _, next = range run.starts {
		if next.analysis {
			callbacks.BeforeAnalysis(next.name, next.unit)
		} else if !callbacks.BeforePass(next.name, next.unit) {
			skips++
			continue
		}
		open = append(open, next)
		for ; len(open) > 0 && open[len(open)-1].end == ended; ended++ {
			if top := open[len(open)-1]; top.analysis {
				callbacks.AfterAnalysis(top.name)
			} else {
				callbacks.AfterPass(top.name)
			}
			open = open[:len(open)-1]
		}
	}
	if len(open) > 0 {
		t.Fatalf("opt's log and trace disagree: %d runs are left open", len(open))
	}
	if skips == 0 {
		t.Error("opt skipped no pass on the optnone function")
	}
}

var llvmRowLine = regexp.MustCompile(`^(?: +[0-9.]+ \( *[0-9.]+%\)| +-----  +)+ +(?:[0-9]+  )*(\S.*)$`)

// llvmTables counts the labels in each table of a report, by the table's title.
func llvmTables(report string) map[string]map[string]int {
	tables := make(map[string]map[string]int)
	lines := strings.Split(report, "\n")
	title := ""
	for i, line := range lines {
		if i >= 2 && strings.HasPrefix(line, "===-") && line == lines[i-2] {
			title = strings.TrimSpace(lines[i-1])
		} else if m := llvmRowLine.FindStringSubmatch(line); m != nil {
			if tables[title] == nil {
				tables[title] = make(map[string]int)
			}
			tables[title][m[1]]++
		}
	}
	return tables
}

func surplusRows(a, b map[string]int) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(a)), func(label string) bool { return a[label] <= b[label] })
}

func hasNestedNode(tree []report.Node, parent, child string) bool {
	var path []string
	for _, n := range tree {
		path = append(path[:n.Depth], n.Name)
		if n.Name == child && n.Depth > 0 && path[n.Depth-1] == parent {
			return true
		}
	}
	return false
}
