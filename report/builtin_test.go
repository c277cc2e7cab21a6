package report_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/passtime/passtime/report"
)

func TestBuiltinIsDerivedForOlderFiles(t *testing.T) {
	for _, c := range []struct {
		name, keys string
		want       []bool
	}{
		{"the catch-all", `"rows":[{"name":"(other)"},{"name":"(x)"}]`, []bool{true, false}},
		{
			"the sampler's rows",
			`"sampled":true,"rows":[{"group":"runtime","name":"(no timer)"},{"group":"runtime","name":"gc"},{"name":"(unplaced)"}]`,
			[]bool{true, false, false},
		},
		{"no samples", `"rows":[{"group":"runtime","name":"(no timer)"}]`, []bool{false}},
		{
			"the program's own group",
			`"sampled":true,"groups":[{"name":"runtime"},{"name":"(runtime)"}],` +
				`"rows":[{"group":"runtime","name":"(no timer)"},{"group":"(runtime)","name":"(no timer)"}]`,
			[]bool{false, true},
		},
		{"a reader's row", `"rows":[{"name":"(unlisted)"}]`, []bool{true}},
		{"a program's pass of that name", `"cores":2,"rows":[{"name":"(unlisted)"}]`, []bool{false}},
		{"a file that says", `"rows":[{"name":"(other)"},{"name":"(unlisted)","builtin":true}]`, []bool{false, true}},
	} {
		s, err := report.ReadJSON(strings.NewReader(`{"version":1,` + c.keys + `}`))
		if err != nil {
			t.Fatal(err)
		}
		var got []bool
		for _, r := range s.Rows {
			got = append(got, r.Builtin)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestNamesDoNotMakeARowBuiltin(t *testing.T) {
	s := report.Merge(&report.Snapshot{Sampled: true, Rows: []report.Row{
		{Group: "runtime", Name: "(no timer)", Count: 1, Self: 900 * ms, User: 900 * ms},
		{Group: "pass", Name: "(other)", Count: 1, Self: 500 * ms, User: 500 * ms},
		{Group: "pass", Name: "small", Count: 1, Self: 100 * ms, User: 100 * ms},
		{Group: "(runtime)", Name: "(no timer)", Builtin: true, User: 2000 * ms},
	}})
	got := render(t, report.WriteTable, s)
	if !strings.Contains(got, "Of the passes, (no timer) (runtime) uses the most CPU time: 900ms") {
		t.Errorf("the verdict does not name the program's own pass:\n%s", got)
	}
	if strings.Index(got, "(other)") > strings.Index(got, "small") {
		t.Errorf("a pass was put last for its name:\n%s", got)
	}
}
