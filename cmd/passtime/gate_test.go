package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/passtime/passtime/internal/read/readtest"
)

// tasks returns a trace of n tasks of that many milliseconds, on some threads.
func tasks(n, length, threads int) string {
	var spans []string
	for i := range n {
		start := i / threads * length
		spans = append(spans, fmt.Sprint(i%threads, " compile ", start, " ", start+length))
	}
	return readtest.Trace(spans...)
}

func TestGateSeesElapsedTime(t *testing.T) {
	readtest.Populate(t, map[string]string{"parallel.json": tasks(16, 100, 8), "serial.json": tasks(16, 100, 1)})
	o := invoke("", "diff", "-fail-over=10%", "parallel.json", "serial.json")
	if o.status != exitRegression || !strings.Contains(o.stderr, "Elapsed") ||
		!strings.Contains(o.stdout, "less parallel, as its parallelism went from 8.0 to 1.0") {
		t.Errorf("got %+v", o)
	}
	succeed(t, "diff", "-fail-over=10%", "serial.json", "parallel.json")
}

func TestGateOnDifferentAmountsOfWork(t *testing.T) {
	readtest.Populate(t, map[string]string{"old.json": tasks(20, 10, 1), "faster.json": tasks(60, 5, 1), "slower.json": tasks(10, 15, 1)})
	for args, want := range map[string]outcome{
		"faster.json":              {stdout: "compile runs 60 times instead of 20", status: exitRegression},
		"faster.json -per=compile": {stdout: "-50.0%"},
		"slower.json -per=compile": {stdout: "+50.0%", stderr: "over 10% slower", status: exitRegression},
		"slower.json -per=missing": {stderr: "missing", status: exitFailure},
	} {
		o := invoke("", strings.Fields("diff -fail-over=10% old.json "+args)...)
		if o.status != want.status || !strings.Contains(o.stdout, want.stdout) || !strings.Contains(o.stderr, want.stderr) {
			t.Errorf("%s: got %+v", args, o)
		}
	}
}

func TestGateAndFunctionsByPeak(t *testing.T) {
	snapshot := func(peak int) string {
		return fmt.Sprintf(`{"version":1,"elapsed_ns":1000,"sampled":true,"peak_heap_bytes":%d,
			"rows":[{"group":"pass","name":"load","count":1,"self_ns":1000,"user_ns":1000,"allocated_bytes":900000000,"peak_bytes":%[1]d}],
			"functions":[{"group":"pass","name":"load","function":"main.keep","peak_bytes":%[1]d}]}`, peak<<20)
	}
	readtest.Populate(t, map[string]string{"old.json": snapshot(100), "new.json": snapshot(200)})
	succeed(t, "diff", "-fail-over=10%", "-metric=memory", "old.json", "new.json")
	o := invoke("", "diff", "-fail-over=10%", "-metric=peak", "-by=function", "old.json", "new.json")
	if o.status != exitRegression || !strings.Contains(o.stdout, "main.keep") || !strings.Contains(o.stderr, "larger") {
		t.Errorf("got %+v", o)
	}
	if s := reportOf(t, "old.json", "new.json"); s.PeakHeap != 200<<20 || s.Rows[0].Peak != s.PeakHeap {
		t.Errorf("together they have %+v", s)
	}
}
