package read_test

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/passtime/passtime/internal/output"
	"github.com/passtime/passtime/internal/read/readtest"
	"github.com/passtime/passtime/internal/record/clock/faketime"
	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
)

func TestFilesOfOneProcessCountOnce(t *testing.T) {
	var (
		clock     faketime.Clock
		trace     output.Trace
		snapshots strings.Builder
	)
	t.Chdir(t.TempDir())
	r := registry.New(registry.Options{Trace: true, Clock: clock.Now})
	for range 3 {
		span := r.Start("parse")
		clock.Advance(time.Second)
		span.End()
		s := r.Drain()
		if trace.Add(output.NewPath("trace.json"), s, 1, nil) != nil || report.WriteJSON(&snapshots, s) != nil {
			t.Fatal("cannot write")
		}
	}
	if err := os.WriteFile("times.json", []byte(snapshots.String()), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, args := range []string{"trace.json", "trace.json trace.json.2 trace.json.3", "trace.json times.json", "."} {
		rows := readtest.Snapshot(t, strings.Fields(args)...).Rows
		if len(rows) != 1 || rows[0].Count != 3 || rows[0].Self != 3*time.Second {
			t.Errorf("%s: got %+v", args, rows)
		}
	}
}

func TestOutputIsIndependentOfCores(t *testing.T) {
	files := map[string]string{}
	for i := range 150 {
		files[fmt.Sprintf("%d.json", i)] = readtest.Trace(fmt.Sprintf("1 A 0 9 f%d", i), fmt.Sprintf("2 B%d 0 %d", i%7, i%5))
	}
	readtest.Populate(t, files)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	want := readtest.Text(t, readtest.Request{Format: "json", By: "detail"}, ".")
	runtime.GOMAXPROCS(8)
	if got := readtest.Text(t, readtest.Request{Format: "json", By: "detail"}, "."); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if s := readtest.Snapshot(t, "."); s.Rows[0].Count != 150 || s.Elapsed != 150*9*time.Millisecond || len(s.Processes) != 150 {
		t.Errorf("got %+v, %v elapsed in %d processes", s.Rows[0], s.Elapsed, len(s.Processes))
	}
}

func TestOverflowOfLists(t *testing.T) {
	const most = "9223372036854775807"
	for _, member := range []string{
		`"process_cpu_ns":` + most, `"inputs":[{"cpu_ns":` + most + `}]`, `"functions":[{"allocated_bytes":` + most + `}]`,
		`"distributions":[{"buckets":[[1,` + most + `]]}]`, `"distributions":[{"sizes":[{"count":` + most + `}]}]`,
	} {
		o := readtest.Pipe(strings.Repeat(`{"version":1,"rows":[],`+member+"}\n", 2), readtest.Request{})
		if !strings.Contains(o.Errors, "add up to more than") {
			t.Errorf("%s: got %+v", member, o)
		}
	}
}
