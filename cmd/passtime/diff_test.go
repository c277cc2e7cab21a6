package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestDiff(t *testing.T) {
	files := map[string]string{
		"build1/a.json": traceOf("1 A 0 100"), "build1/b.json": traceOf("1 A 0 10"),
		"build2/a.json": traceOf("1 A 0 100"), "build2/b.json": traceOf("1 A 0 40"),
		"pids/cc.17.json": traceOf("1 A 0 100"), "pids/cc.23.json": traceOf("1 A 0 10", "1 A 10 20", "1 A 20 30"),
		"broken/a.json": traceOf("1 A 0 100"), "broken/b.json": `{"traceEvents":[?]}`,
	}
	for i, jitter := range []int{0, 60, 5, 50, 10} {
		files[fmt.Sprintf("old/run%d.json", i)] = traceOf(fmt.Sprint("1 A 0 ", 100+jitter))
		files[fmt.Sprintf("noisy/run%d.json", i)] = traceOf(fmt.Sprint("1 A 0 ", 161-jitter))
		files[fmt.Sprintf("slow/%d/a.json", i)] = traceOf(fmt.Sprint("1 A 0 ", 100+jitter))
		files[fmt.Sprintf("slow/%d/b.json", i)] = traceOf("1 A 0 110")
		files[fmt.Sprintf("slower/%d.json", i)] = traceOf(fmt.Sprint("1 A 0 ", 210+jitter))
		files["old.log"] += traceOf(fmt.Sprint("1 A 0 ", 100+jitter)) + "\n"
	}
	for i := range foldEvery + 2 {
		files[fmt.Sprintf("large/%x.json", i)] = traceOf("1 A 0 1")
	}
	populate(t, files)
	for _, c := range []struct {
		args   string
		status int
		want   string
	}{
		{"build1 build2", 0, "+27.3%"},
		{"-fail-over=30% build1 build2", 0, "old: build1: 1 run, the sum of 2 files"},
		{"-fail-over=10% build1 build2", exitRegression, "over 10% slower: A: 110ms -> 140ms (+27.3%)"},
		{"-fail-over=10% -min-time=1s build1 build2", 0, "+27.3%"},
		{"-fail-over=10% old noisy", 0, " ~ "},
		{"-fail-over=10% old slow", 0, "no verdict: the new side ran its passes 2 times as often"},
		{"-fail-over=10% old slower", exitRegression, "+100.0%    +37.5%"},
		{"-fail-over=37% old slower", exitRegression, "over 37% slower: A: 110ms -> 220ms (+100.0%, at least +37.5%)"},
		{"-fail-over=38% old slower", 0, "cannot tell from noise whether 3 row(s) are over 38% slower, such as Elapsed: "},
		{"-fail-over=10% build1 build2", exitRegression, "the gate cannot tell noise from change with 1 old and 1 new run(s)"},
		{"-fail-over=90% build1/a.json old", 0, "the gate cannot tell noise from change with 1 old and 5 new run(s)"},
		{"-fail-over=10% old noisy", 0, "runs of one build differ by about 42%"},
		{"-runs=one old slow", 0, "5 -> 10"},
		{"-runs=each old.log slow", 0, "old: old.log: 5 runs"},
		{"build1/a.json old", 0, "new: old: 5 runs"},
		{"build1 large", 0, "2 -> 130"},
		{"build1 pids", 0, "2 -> 4"},
		{"build1 old", exitUsage, "say -runs=each or -runs=one"},
		{"-fail-over=10% build1 broken", exitFailure, "b.json: offset 16"},
		{"-filter=B build1 build2", exitFailure, "no pass to compare"},
		{"build1 missing", exitFailure, "missing: "},
	} {
		if o := invoke("", strings.Fields("diff "+c.args)...); o.status != c.status || !strings.Contains(o.stdout+o.stderr, c.want) {
			t.Errorf("%s: status %d\n%s%swant status %d and %q", c.args, o.status, o.stdout, o.stderr, c.status, c.want)
		}
	}
	if o := invoke("", "diff", "-fail-over=100%", "slow", "slow"); o.stderr != "" || strings.Contains(o.stdout, "may be noise") {
		t.Errorf("with enough runs and no change:\n%s%s", o.stdout, o.stderr)
	}
}
