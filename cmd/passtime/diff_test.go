package main

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/passtime/passtime/internal/read/readtest"
	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
)

func TestDiff(t *testing.T) {
	files := map[string]string{
		"build1/a.json": readtest.Trace("1 A 0 100"), "build1/b.json": readtest.Trace("1 A 0 10"),
		"build2/a.json": readtest.Trace("1 A 0 100"), "build2/b.json": readtest.Trace("1 A 0 40"),
		"pids/cc.17.json": readtest.Trace("1 A 0 100"), "pids/cc.23.json": readtest.Trace("1 A 0 10", "1 A 10 20", "1 A 20 30"),
		"broken/a.json": readtest.Trace("1 A 0 100"), "broken/b.json": `{"traceEvents":[?]}`,
	}
	for i, jitter := range []int{0, 60, 5, 50, 10} {
		files[fmt.Sprintf("old/run%d.json", i)] = readtest.Trace(fmt.Sprint("1 A 0 ", 100+jitter))
		files[fmt.Sprintf("noisy/run%d.json", i)] = readtest.Trace(fmt.Sprint("1 A 0 ", 161-jitter))
		files[fmt.Sprintf("slow/%d/a.json", i)] = readtest.Trace(fmt.Sprint("1 A 0 ", 100+jitter))
		files[fmt.Sprintf("slow/%d/b.json", i)] = readtest.Trace("1 A 0 110")
		files[fmt.Sprintf("slower/%d.json", i)] = readtest.Trace(fmt.Sprint("1 A 0 ", 210+jitter))
		files["old.log"] += readtest.Trace(fmt.Sprint("1 A 0 ", 100+jitter)) + "\n"
	}
	for i := range foldEvery + 2 {
		files[fmt.Sprintf("large/%x.json", i)] = readtest.Trace("1 A 0 1")
	}
	readtest.Populate(t, files)
	for _, c := range []struct {
		args   string
		status int
		want   string
	}{
		{"build1 build2", 0, "+27.3%"},
		{"-fail-over=30% build1 build2", 0, "old: build1: 1 run, the sum of 2 files"},
		{"-fail-over=10% build1 build2", exitRegression, "over 10% slower: A: 110ms -> 140ms (+27.3%)"},
		{"-fail-over=10% -min-time=1s build1 build2", 0, "+27.3%"},
		{"-fail-over=10% old noisy", exitUnjudged, " ~ "},
		{"-fail-over=10% old slow", exitRegression, "A runs 2 times instead of 1, and takes 110ms longer"},
		{"-fail-over=10% old slower", exitRegression, "rose by 100.0% (+37.5% to +157.1%), from 110ms to 220ms"},
		{"-fail-over=37% old slower", exitRegression, "over 37% slower: A: 110ms -> 220ms (+100.0%, +37.5% to +157.1%)"},
		{"-fail-over=38% old slower", exitUnjudged, "could not judge whether this is over 38% slower"},
		{"-fail-over=10% build1 build2", exitRegression, "the gate cannot tell noise from change with 1 old and 1 new run(s)"},
		{"-fail-over=90% build1/a.json old", 0, "the gate cannot tell noise from change with 1 old and 5 new run(s)"},
		{"-fail-over=40% old noisy", 0, "The gate passed"},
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

func TestDiffByMetric(t *testing.T) {
	heavy := readtest.Profiled(time.Second)
	heavy.Rows[1].Allocated += 2e6
	runtime := readtest.Profiled(time.Second)
	runtime.Rows = append(runtime.Rows, report.Row{Group: "runtime", Name: "(garbage collector)", User: time.Second})
	readtest.PopulateSnapshots(t, map[string]*report.Snapshot{
		"old": readtest.Profiled(time.Second), "new": readtest.Profiled(2 * time.Second), "wall": readtest.Unprofiled(), "heavy": heavy,
		"runtime": runtime,
		"mixed/a": readtest.Profiled(time.Second), "mixed/b": readtest.Unprofiled(),
	})
	expect(t, []expectation{
		{"diff -fail-over=10% old new", exitRegression, `old cpu.*old wall.*burn 2.00s 3.00s \+1.00s \+50.0% -1.00s 3.00s 3.00s 20`, ""},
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
	changed := readtest.Profiled(2 * time.Second)
	changed.Inputs[1].Detail = "_Z5otherv"
	files := map[string]string{
		"old": readtest.Written(t, report.WriteJSON, readtest.Profiled(time.Second)), "new": readtest.Written(t, report.WriteJSON, changed),
		"wall":   readtest.Written(t, report.WriteJSON, readtest.Unprofiled()),
		"before": readtest.Trace("1 A 0 10 f", "1 A 10 60 g", "1 A 60 65 went", "1 B 70 80 f"),
		"after":  readtest.Trace("1 A 0 40 f", "1 A 40 50 g", "1 A 50 57 came", "1 B 70 80 f"),
		"bare":   readtest.Trace("1 A 0 10"),
	}
	for run := range 5 {
		a, b := readtest.Unprofiled(), readtest.Unprofiled()
		a.Inputs[0].Max += time.Duration(run) * time.Millisecond
		b.Inputs[0].Max += 300*time.Millisecond + time.Duration(run)*time.Millisecond
		b.Inputs[1].Detail = fmt.Sprint("fluke", run)
		files[fmt.Sprint("a/", run)] = readtest.Written(t, report.WriteJSON, a)
		files[fmt.Sprint("b/", run)] = readtest.Written(t, report.WriteJSON, b)
	}
	readtest.Populate(t, files)
	expect(t, []expectation{
		{"diff -by=detail old new", 0,
			`detail burn 1.00s 2.00s \+1.00s \+100.0% hot.*burn \? 100ms ≥ \+100ms new other\(\).*burn 100ms \? ≤ -100ms .* preempted.*` +
				`top few`, `gone| new hot`},
		{"diff -by=detail wall new", 0, `old max.*burn 1.10s 1.10s 0 0.0% hot`, ""},
		{"diff -by=detail before after", 0,
			`detail A 10.0ms 40.0ms \+30.0ms \+300.0% 1 f A - 7.00ms \+7.00ms new 0 -> 1 came A 50.0ms 10.0ms.*` +
				` g A 5.00ms - -5.00ms gone.* went B`, `\?`},
		{"diff -by=detail -top=1 -filter=A before after", 0, `1 f \(3 more\)`, ""},
		{"diff -by=detail a b", 0, `detail burn 1.10s 1.40s \+300ms \+27.2% \+26.8% to \+27.6% hot`, "fluke"},
		{"diff -by=detail bare after", exitFailure, `no input to compare`, ""},
		{"diff -format=html bare after", 0, `^<!DOCTYPE html>.*"passes":`, `"details":`},
		{"diff -format=html before after", 0, `^<!DOCTYPE html>.*"passes":.*"details":`, ""},
	})
}

func TestTraceDoesNotDifferFromItsSnapshot(t *testing.T) {
	for _, perRun := range []bool{false, true} {
		s := readtest.VariedRun(registry.Options{Granularity: 2 * time.Millisecond, PerRun: perRun})
		readtest.Populate(t, map[string]string{
			"trace":    readtest.Written(t, report.WriteTrace, s),
			"snapshot": readtest.Written(t, report.WriteJSON, s),
		})
		succeed(t, "diff", "-fail-over=0", "-min-time=1ns", "trace", "snapshot")
		succeed(t, "diff", "-fail-over=0", "-min-time=1ns", "snapshot", "trace")
	}
}

func TestDiffWarnsOfMissingRuns(t *testing.T) {
	s := readtest.VariedRun(registry.Options{Granularity: 2 * time.Millisecond})
	readtest.Populate(t, map[string]string{"t": readtest.Written(t, readtest.EventsOnly, s)})
	if o := invoke("", "diff", "t", "t"); o.status != 0 || !strings.Contains(o.stderr, "warning: 5 run(s)") {
		t.Errorf("got %+v", o)
	}
}
