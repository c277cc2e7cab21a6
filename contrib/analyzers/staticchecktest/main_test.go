package main

import (
	"maps"
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"

	"github.com/passtime/passtime/contrib/analyzers"
	"github.com/passtime/passtime/registry"
)

func TestStaticcheckReportsTheSame(t *testing.T) {
	pkgs, err := packages.Load(&packages.Config{Mode: packages.LoadAllSyntax | packages.NeedModule}, "./testdata/flawed")
	if err != nil || packages.PrintErrors(pkgs) > 0 {
		t.Fatalf("loading failed: %v", err)
	}
	list := suite()
	analyze := func() (findings string, runs map[string]int64) {
		graph, err := checker.Analyze(list, pkgs, nil)
		if err != nil {
			t.Fatal(err)
		}
		var b strings.Builder
		if err := graph.PrintJSON(&b); err != nil {
			t.Fatal(err)
		}
		runs = map[string]int64{}
		for act := range graph.All() {
			if act.Err != nil {
				t.Errorf("%v: %v", act, act.Err)
			}
			runs[act.Analyzer.Name]++
		}
		return b.String(), runs
	}
	plain, want := analyze()
	// SA4017 needs a fact about package strings.
	for _, check := range []string{"SA4017", "S1002", "S1003", "ST1005", "QF1004"} {
		if !strings.Contains(plain, `"`+check+`"`) {
			t.Errorf("no finding of %s in\n%s", check, plain)
		}
	}

	reg := registry.New(registry.Options{Strict: true})
	analyzers.Options{Registry: reg}.Instrument(list...)
	if timed, _ := analyze(); timed != plain {
		t.Errorf("timed:\n%s\nplain:\n%s", timed, plain)
	}
	got := map[string]int64{}
	for _, r := range reg.Snapshot().Rows {
		got[r.Name] = r.Count
	}
	if !maps.Equal(got, want) {
		t.Errorf("got runs %v, want the driver's %v", got, want)
	}
	t.Logf("%d checks, %d rows", len(list), len(got))
}
