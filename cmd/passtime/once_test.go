package main

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/passtime/passtime/internal/output"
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
		if rows := reportOf(t, strings.Fields(args)...).Rows; len(rows) != 1 || rows[0].Count != 3 || rows[0].Self != 3*time.Second {
			t.Errorf("%s: got %+v", args, rows)
		}
	}
}
