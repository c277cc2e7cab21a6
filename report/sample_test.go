package report_test

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/passtime/passtime/report"
)

const (
	us = time.Microsecond
	ms = time.Millisecond
)

var epoch = time.Date(2026, 1, 2, 3, 4, 5, 6000, time.UTC)

// sample sets every field. It is the content of testdata/snapshot-v1.json.
func sample() *report.Snapshot {
	return &report.Snapshot{
		Start: epoch, Elapsed: 20 * ms, Cores: 2, Concurrent: true,
		Intervals: []report.Interval{{Start: epoch, Elapsed: 15 * ms}, {Start: epoch.Add(time.Second), Elapsed: 5 * ms}},
		Groups:    []report.Group{{Name: "pass", Title: "Passes"}, {Name: "legacy", Title: "Legacy"}},
		Rows: []report.Row{
			{
				Group: "pass", Name: "codegen", Label: "codegen #1", Run: 1, Count: 1,
				Self: 2 * ms, Total: 32 * ms, Elapsed: 20 * ms, Wait: 18 * ms, Max: 20 * ms,
			},
			{
				Group: "legacy", Name: "ra", Label: "RegAlloc #2", Instance: 2, Count: 40, Self: 30 * ms, Total: 30 * ms,
				Elapsed: 30 * ms, Max: 4500 * us, User: 25 * ms, System: 1 * ms, Slowest: "main.<出力>",
			},
		},
		Tree: []report.Node{
			{Group: "pass", Name: "codegen", Label: "codegen", Count: 1, Self: 2 * ms, Total: 32 * ms, Elapsed: 20 * ms, Wait: 18 * ms},
			{
				Depth: 1, Group: "legacy", Name: "ra", Label: "RegAlloc #2", Instance: 2, Count: 40,
				Self: 30 * ms, Total: 30 * ms, Elapsed: 30 * ms, User: 25 * ms, System: 1 * ms,
			},
		},
		Stats: []report.Stat{
			{Group: "count-visits", Name: "MaxVisited", Description: "Most visits", Maximum: true, Value: 2},
			{Group: "ra", Name: "Spills", Description: "Spilled values", Value: 1234},
		},
		Problems: []report.Problem{{Kind: "cpu-unmeasured", Group: "pass", Name: "codegen", Count: 2, Duration: 2 * ms}},
		Processes: []report.Process{{
			ID: "p1", Name: "cc", PID: 4242, Start: epoch, Taken: 20 * ms,
			Open: []report.OpenSpan{
				{
					Goroutine: 7, Lane: 9, Depth: 1, Group: "pass", Name: "codegen",
					Label: "codegen #1", Detail: "f", Age: 9 * ms, Attached: true, Waiting: true,
				},
			},
			Events: []report.Event{
				{ID: 1, Kind: report.EventRun, Lane: 5, Group: "pass", Name: "codegen", Start: 400, Duration: 20 * ms},
				{
					ID: 2, Parent: 1, Kind: report.EventAttach, Lane: 9, Group: "pass", Name: "codegen",
					Detail: "f", Start: 11 * ms, Duration: 9 * ms, Unfinished: true,
				},
			},
			Lanes:  []report.Lane{{Number: 5, Name: "main"}},
			Totals: []report.Total{{Name: "codegen", Count: 8, Duration: 20 * ms}},
		}},
	}
}

type writer = func(io.Writer, *report.Snapshot) error

var writers = map[string]writer{
	"text": report.WriteText, "table": report.WriteTable, "tree": report.WriteTree, "stats": report.WriteStats,
	"json": report.WriteJSON, "stats-json": report.WriteStatsJSON, "trace": report.WriteTrace,
}

func render(t testing.TB, write writer, s *report.Snapshot) string {
	t.Helper()
	var b strings.Builder
	if err := write(&b, s); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
