package main

import (
	"strings"
	"testing"
	"time"

	"github.com/passtime/passtime/internal/read/readtest"
	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
)

// The reports themselves are tested beside their writers. Here each flag must reach them.
func TestReportFlags(t *testing.T) {
	readtest.PopulateSnapshots(t, map[string]*report.Snapshot{"cpu": readtest.Profiled(time.Second), "wall": readtest.Unprofiled()})
	for flags, request := range map[string]readtest.Request{
		"":                          {},
		"-top=1 -metric=wall":       {Top: 1, Metric: "wall"},
		"-top=2 -format=json":       {Top: 2, Format: "json"},
		"-format=tree -filter=burn": {Format: "tree", Filter: "burn"},
		"-by=detail -top=1":         {By: "detail", Top: 1},
		"-by=function -metric=memory -format=json": {By: "function", Metric: "memory", Format: "json"},
	} {
		want := readtest.Text(t, request, "cpu")
		if o := invoke("", strings.Fields("report cpu "+flags)...); o != (outcome{stdout: want}) {
			t.Errorf("%s: status %d\n%s%swant\n%s", flags, o.status, o.stderr, o.stdout, want)
		}
	}
	expect(t, []expectation{
		{"report -metric=cpu wall", exitFailure, "needs CPU time.*-time-profile", ""},
		{"report -metric=memory wall", exitFailure, "needs allocation.*-time-profile", ""},
		{"report -metric=disk wall", exitUsage, "use one of cpu, wall, memory", ""},
		{"report -by=function wall", exitFailure, `needs samples.*-time-profile`, ""},
		{"report -by=function -format=tree cpu", exitUsage, `-by=function needs -format=table or -format=json`, ""},
	})
}

func TestBuildFolder(t *testing.T) {
	readtest.Populate(t, map[string]string{
		"a.json": readtest.Trace("1 A 0 1"), "deep/er/b": readtest.Trace("1 A 0 2"),
		"cut.json": strings.TrimSuffix(readtest.Trace("1 A 0 4", "1 A 5 6"), "}]"),
		"bad.json": `{"traceEvents":[oops]}`, "a.o": "\x7fELF\x00\x01", "Makefile": "all:\n", ".git/c.json": readtest.Trace("1 A 0 8"),
	})
	// The second time, the report is in the folder.
	for range 2 {
		o := invoke("", "report", "-format=json", "-o", "out.json", ".", "missing.json")
		for _, want := range []string{
			"bad.json: offset 16: invalid character 'o'", "cut.json: warning: offset", "missing.json: ",
			"3 file(s) read, 2 skipped as unrelated, 2 broken",
		} {
			if o.status != exitFailure || !strings.Contains(o.stderr, want) {
				t.Errorf("got %+v, want failure and %q", o, want)
			}
		}
		if r := reportOf(t, "out.json").Rows[0]; r.Count != 3 || r.Self != 7*time.Millisecond || r.Slowest != "cut.json" {
			t.Errorf("got %+v", r)
		}
	}
	o := invoke("", "report", "-o", "out.json", "Makefile")
	if o.status != exitFailure || !strings.Contains(o.stderr, "Makefile: no timings found") {
		t.Errorf("got %+v", o)
	}
	if len(reportOf(t, "out.json").Rows) != 1 {
		t.Error("a report of nothing replaced the last one")
	}
}

func TestTraceWithoutSpans(t *testing.T) {
	for _, trace := range []string{
		`{"traceEvents":[]}`, `[{"ph":"M","name":"thread_name"},{"ph":"i","ts":1}]`, `[{"ph":"B","ts":1,"name":"never ends"}]`,
		readtest.Written(t, report.WriteTrace, readtest.NewTraced(registry.Options{}).Drain()),
	} {
		readtest.Populate(t, map[string]string{"old": readtest.Trace("1 A 0 1"), "new/t": trace})
		for _, args := range []string{"report new", "report new/t", "diff -fail-over=1% old new", "diff -fail-over=1% old new/t"} {
			o := invoke("", strings.Fields(args)...)
			if o.status != exitFailure || o.stdout != "" || !strings.Contains(o.stderr, "no timings found") {
				t.Errorf("%s with %s: got %+v", args, trace, o)
			}
		}
	}
}
