package main

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/passtime/passtime/internal/read/readtest"
	"github.com/passtime/passtime/internal/record/clock/faketime"
	"github.com/passtime/passtime/legacy"
	"github.com/passtime/passtime/registry"
	"github.com/passtime/passtime/report"
)

type legacyPass struct{ name, argument string }

func (p *legacyPass) Name() string     { return p.name }
func (p *legacyPass) Argument() string { return p.argument }

// changeRE finds a row that is new or gone, or has a sign on its change.
var changeRE = regexp.MustCompile(`(?m)  (?:new|gone|from 0|[+-][\d.]+(?:%|[nµm]?s))  | -> `)

func TestRunEqualsItsText(t *testing.T) {
	names := rapid.SampledFrom([]string{
		"LICM", "licm", "GVN", "GVN #2", "x #1", " padded ", "a\tb\n", "Total", "MyPassManager", "12 (3.0%)", "...",
	})
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		var clock faketime.Clock
		r := registry.New(registry.Options{Clock: clock.Now, PerRun: rapid.Bool().Draw(t, "per run")})
		passes := []*legacyPass{{"LICM", "licm"}, {"LICM", "licm"}, {"LICM", ""}, {"Verifier", "verify"}}
		groups := [][2]string{
			{"pass", ""}, {"analysis", ""}, {"link", "Linker\ttiming"}, {"link2", "Linker\ttiming"},
			{"late", "... Register Allocation ..."},
		}
		cpu := rapid.Bool().Draw(t, "CPU")
		var drains []*report.Snapshot
		for range rapid.IntRange(1, 4).Draw(t, "drains") {
			for range rapid.IntRange(1, 12).Draw(t, "spans") {
				timer := legacy.New(r).Timer(rapid.SampledFrom(passes).Draw(t, "pass"))
				if rapid.Bool().Draw(t, "named") {
					g := rapid.SampledFrom(groups).Draw(t, "group")
					timer = r.Group(g[0], g[1]).Timer(names.Draw(t, "name"))
				}
				span := timer.Start()
				clock.Advance(time.Duration(rapid.IntRange(0, 400).Draw(t, "time")) * 10 * time.Microsecond)
				span.End()
			}
			s := r.Drain()
			for i := range s.Rows {
				if row := &s.Rows[i]; cpu {
					row.User, row.System = row.Self/2, row.Self/3
				}
			}
			drains = append(drains, s)
		}
		text, json := readtest.Written(t, report.WriteText, drains...), dir+"/json"
		if err := os.WriteFile(json, []byte(readtest.Written(t, report.WriteJSON, drains...)), 0o666); err != nil {
			t.Fatal(err)
		}
		for _, sides := range [][2]string{{json, "-"}, {"-", json}} {
			o := invoke(text, "diff", "-fail-over=0%", "-min-time=0", "-min-share=0%", sides[0], sides[1])
			if strings.Contains(o.stderr, "no pass to compare") || strings.Contains(o.stderr, "no timings") {
				continue // it had only a manager
			}
			if o.status != 0 || changeRE.MatchString(o.stdout) {
				t.Fatalf("status %d\n%s%s%s", o.status, o.stderr, o.stdout, text)
			}
		}
	})
}

func passRun(rows ...report.Row) *report.Snapshot {
	for i := range rows {
		rows[i].Label, rows[i].Count = rows[i].Name, 1
	}
	return &report.Snapshot{
		Rows: rows, Groups: []report.Group{{Name: "pass", Title: "Pass execution timing report"}, {Name: "analysis", Title: "analysis"}},
	}
}

var managerRow = report.Row{Group: "pass", Name: "MyPassManager", Self: time.Second, User: time.Second}

func TestRowsThatTextLosesAreNoChange(t *testing.T) {
	licm := report.Row{Group: "analysis", Name: "LICM", Self: time.Second, User: time.Second}
	for name, drains := range map[string][]*report.Snapshot{
		"a table of only a manager": {passRun(managerRow, licm)},
		"a manager with and without CPU time": {
			passRun(report.Row{Group: "pass", Name: managerRow.Name, Self: time.Second}), passRun(managerRow, licm),
		},
		"Total in a table with no time": {
			passRun(report.Row{Group: "pass", Name: "GVN"}, report.Row{Group: "pass", Name: "Total"}, licm),
		},
	} {
		t.Run(name, func(t *testing.T) {
			readtest.Populate(t, map[string]string{
				"old": readtest.Written(t, report.WriteJSON, drains...),
				"new": readtest.Written(t, report.WriteText, drains...),
			})
			if o := invoke("", "diff", "old", "new"); o.status != 0 || changeRE.MatchString(o.stdout) {
				t.Errorf("got %+v", o)
			}
		})
	}
}

func TestOnlyAManagerIsNoTimings(t *testing.T) {
	o := invoke(readtest.Written(t, report.WriteText, passRun(managerRow)), "report", "-")
	if o.status != exitFailure || !strings.Contains(o.stderr, "no timings found") {
		t.Errorf("got %+v", o)
	}
}

func TestDiffWithTextFindsChanges(t *testing.T) {
	run := func(second time.Duration) *report.Snapshot {
		return &report.Snapshot{
			Groups: []report.Group{{Name: "legacy", Title: "Pass execution timing report"}},
			Rows: []report.Row{
				{Group: "legacy", Name: "licm", Label: "Hoist", Instance: 1, Count: 1, Self: 10 * time.Millisecond},
				{Group: "legacy", Name: "licm", Label: "Hoist #2", Instance: 2, Count: 1, Self: second},
				{Group: "legacy", Name: "gvn", Label: "Number", Instance: 1, Count: 1, Self: time.Second},
			},
		}
	}
	readtest.Populate(t, map[string]string{
		"old": readtest.Written(t, report.WriteJSON, run(10*time.Millisecond)),
		"new": readtest.Written(t, report.WriteText, run(12*time.Millisecond)),
	})
	o := invoke("", "diff", "-fail-over=10%", "-filter=^licm$", "old", "new")
	if o.status != exitRegression || !strings.Contains(o.stderr, "licm #2 (legacy): 10.0ms -> 12.0ms") ||
		!strings.Contains(o.stdout, "One side is text") {
		t.Errorf("got %+v", o)
	}
}
