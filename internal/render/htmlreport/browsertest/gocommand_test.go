//go:build !wasm

package browsertest

import (
	"strings"
	"testing"

	"github.com/passtime/passtime/internal/analyze"
	"github.com/passtime/passtime/internal/analyze/schedule"
	"github.com/passtime/passtime/internal/analyze/verdict"
	"github.com/passtime/passtime/internal/render/write"
	"github.com/passtime/passtime/report"
)

// goTest compiles a large import, and then runs two tests at once. The longer of those is not on the path.
func goTest() *analyze.Summary {
	compile := schedule.Name{Name: "big.org/sdk", Group: "build"}
	last := verdict.TestName("app/db", "TestLast")
	long := verdict.TestName("app/api", "TestLong")
	s := &analyze.Summary{Snapshot: &report.Snapshot{Elapsed: 100 * ms, Cores: 2, Rows: []report.Row{
		{Group: compile.Group, Name: compile.Name, Count: 1, Self: 60 * ms},
		{Group: last.Group, Name: last.Name, Count: 1, Self: 40 * ms},
		{Group: long.Group, Name: long.Name, Count: 1, Self: 45 * ms},
	}}}
	s.Go = &verdict.GoRun{Built: 9, Cached: 4, RunTests: 2, Roots: []verdict.Root{{Package: "app/config", Packages: 7, Time: 55 * ms}}}
	s.Schedule = &schedule.Schedule{
		Elapsed: 100 * ms, Cores: 2,
		Rows: []schedule.Row{
			{Name: compile, Running: 60 * ms, Saving: new(30 * ms), OnPath: 60 * ms},
			{Name: last, Running: 40 * ms, Saving: new(20 * ms), OnPath: 40 * ms},
			{Name: long, Running: 45 * ms, Saving: new(0 * ms)},
		},
		Path: []schedule.Step{{Name: compile, Duration: 60 * ms}, {Name: last, Duration: 40 * ms}},
		Changes: []schedule.Change{
			{Kind: schedule.DropImport, Name: "big.org/sdk", By: []string{"app/db"}, Packages: 3, Work: 60 * ms, Saving: 50 * ms},
			{Kind: schedule.RaiseWorkers, From: 2, To: 4, Saving: 10 * ms},
		},
	}
	return s
}

func TestGoCommandSaysWhatTheTextSays(t *testing.T) {
	s := goTest()
	text := textOf(t, s, write.Named("table").Write)
	b := openSummary(t, s)
	b.want("#path tbody td:nth-child(-n+2)", "big.org/sdk (build)|60.0ms|TestLast in app/db (test)|40.0ms")
	b.saysInText(text, "#path tbody tr", 0, 3, 1, 2)
	b.saysInText(text, "#imports tbody tr", 0, 1, 3, 4, 5)
	b.saysInText(text, "#rebuilt tbody tr", 0, 2, 1)
	b.has("#imports .answer", "dropping it would save 50.0ms (50.0%)")
	b.has("#rebuilt .answer", "Rebuilding app/config led to 7")
	for _, answer := range strings.Split(b.text("#imports .answer, #rebuilt .answer"), "|") {
		b.has("#verdict", answer)
	}
	b.fitsPhone()
}

func TestTestsGoByTheirSaving(t *testing.T) {
	s := goTest()
	b := openSummary(t, s)
	b.has("#tests .answer p:first-child", "look at TestLast in app/db: if it took half as long, the run would end 20.0ms (20.0%) sooner.")
	b.has("#tests .answer", "-p=4 in place of 2")
	b.want("#tests td", "TestLast in app/db|20.0ms|20.0%|40.0ms|TestLong in app/api|0|0.0%|45.0ms")

	s.Schedule = nil
	b = openSummary(t, s)
	b.want("#tests .answer p:first-child", "The slowest test is TestLong in app/api, at 45.0ms.")
	b.want("#tests th", "Test|Time")
}
